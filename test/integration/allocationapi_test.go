//go:build integration

package integration

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	multiclusterv1 "github.com/fleetbus/fleetbus/pkg/api/multicluster/v1"
	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

func TestTheAllocationAPI(t *testing.T) {
	c := install(t)
	c.awaitAllocationAPI()
	c.Create(cluster.Elsewhere("one"))
	c.AwaitState("one", "Ready")
	create := func(spec string, args ...string) (string, error) {
		manifest := "apiVersion: allocation.agones.dev/v1\nkind: GameServerAllocation\nspec: " + spec
		return c.TryKubectl(manifest, append([]string{"create", "-f", "-", "-o", "jsonpath={.status.state} {.metadata.name}"}, args...)...)
	}
	refused := func(spec, says string, args ...string) {
		t.Helper()
		if out, err := create(spec, args...); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s %v: %q, %v; want %s", spec, args, out, err, says)
		}
	}
	c.Eventually("kubectl explain", func() error {
		out, err := c.TryKubectl("", "explain", "gsa.spec.waitSeconds")
		return cluster.Expect(strings.Contains(out, "how long to wait"), err)
	})

	matchmaker := "--as=system:serviceaccount:" + c.Namespace + ":matchmaker"
	refused("{}", "Forbidden", matchmaker)
	refused("{metadata: {labels: {a$b: c}}}", "spec.metadata.labels")
	refused("{selector: {}}", "unknown field")
	if _, err := c.TryKubectl("", "get", "gsa"); err == nil || !strings.Contains(err.Error(), "MethodNotAllowed") {
		t.Errorf("listing allocations: %v", err)
	}
	_, err := create("{}", "--dry-run=server")
	c.Check(err)

	c.Kubectl("create", "role", "allocate", "--verb=create", "--resource=gameserverallocations.allocation.agones.dev")
	c.Kubectl("create", "rolebinding", "allocate", "--role=allocate", "--serviceaccount="+c.Namespace+":matchmaker")
	var got string
	c.Eventually("the role to count", func() (err error) {
		got, err = create("{idempotencyKey: m1}", matchmaker)
		return err
	})
	if got != "Allocated one" {
		t.Fatalf("got %q", got)
	}
	refused("{}", "Forbidden", matchmaker, "--namespace=default")
	if got, err := create("{}"); got != "UnAllocated" {
		t.Errorf("with none left: %q, %v", got, err)
	}

	// The resource agrees with each reply by the time that it arrives.
	for i := range 10 {
		gsa := &allocationv1.GameServerAllocation{}
		gsa.Spec.Selectors = []allocationv1.GameServerSelector{{GameServerState: new(agonesv1.GameServerStateAllocated)}}
		gsa.Spec.MetaPatch.Labels = map[string]string{"match": fmt.Sprint(i)}
		c.Create(gsa)
		var gs agonesv1.GameServer
		if c.Check(c.Get("one", &gs)); gs.Labels["match"] != fmt.Sprint(i) {
			t.Fatalf("after allocation %d (%s), the resource has %v", i, gsa.Status.State, gs.Labels)
		}
	}
}

func TestANewPolicyCountsAtOnce(t *testing.T) {
	c := install(t)
	c.awaitAllocationAPI()
	c.Create(cluster.Elsewhere("one"))
	c.AwaitState("one", "Ready")
	for i := range 5 {
		labels := map[string]string{"round": fmt.Sprint(i)}
		policy := &multiclusterv1.GameServerAllocationPolicy{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("here-", i), Labels: labels}}
		policy.Spec.Weight, policy.Spec.ConnectionInfo.Namespace = 1, c.Namespace
		request := func() *allocationv1.GameServerAllocation {
			gsa := &allocationv1.GameServerAllocation{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace}}
			gsa.Spec.MultiClusterSetting = allocationv1.MultiClusterSetting{Enabled: true, PolicySelector: metav1.LabelSelector{MatchLabels: labels}}
			gsa.Spec.Selectors = []allocationv1.GameServerSelector{{}, {GameServerState: new(agonesv1.GameServerStateAllocated)}}
			return gsa
		}
		gsa := request()
		if c.Create(policy, gsa); gsa.Status.GameServerName != "one" {
			t.Fatalf("round %d: %+v", i, gsa.Status)
		}
		c.Check(c.Client.Delete(t.Context(), policy))
		if gsa = request(); c.Client.Create(t.Context(), gsa) == nil && gsa.Status.GameServerName != "" {
			t.Fatalf("round %d: a deleted policy still counts", i)
		}
	}
}
