package allocator_test

import (
	"fmt"
	"math"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/grpc/codes"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/fleettest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	multiclusterv1 "github.com/fleetbus/fleetbus/pkg/api/multicluster/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/allocator"
)

const anyCluster = `{"multiClusterSetting": {"enabled": true}}`

// region is an installation whose allocator has mutual TLS and a folder of secrets.
type region struct {
	*site
	client
	name      string
	id        *identity
	cfg       allocator.Config
	allocator *replica
}

func newRegion(t *testing.T, name string, adjust ...func(*allocator.Config)) *region {
	r := &region{site: newSite(t), name: name, id: newIdentity(t)}
	r.cfg = r.id.config()
	r.cfg.Address, r.cfg.SecretsDir = freeAddress(t), t.TempDir()
	for _, change := range adjust {
		change(&r.cfg)
	}
	if r.cfg.SyncPolicies {
		_, err := r.env.Conn.Subscribe(wire.CheckedSubject, func(msg *nats.Msg) { _ = msg.Respond(nil) })
		fleettest.Check(t, err)
	}
	r.allocator = r.start(r.cfg)
	r.client = dial(t, r.cfg.Address, r.id.clientTLS())
	return r
}

// policy lets r allocate from other, which may be r itself. Any endpoints given go before the real one.
func (r *region) policy(other *region, priority int32, endpoints ...string) *multiclusterv1.GameServerAllocationPolicy {
	info := multiclusterv1.ClusterConnectionInfo{ClusterName: other.name, Namespace: "default"}
	if other != r {
		info.AllocationEndpoints, info.SecretName, info.ServerCA = slices.Concat(endpoints, []string{other.cfg.Address}), "to-"+other.name, other.id.ca.Cert
		writeFile(r.site.t, other.id.client.Cert, r.cfg.SecretsDir, "default", info.SecretName, "tls.crt")
		writeFile(r.site.t, other.id.client.Key, r.cfg.SecretsDir, "default", info.SecretName, "tls.key")
	}
	return &multiclusterv1.GameServerAllocationPolicy{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: other.name, Labels: map[string]string{"region": other.name}},
		Spec:       multiclusterv1.GameServerAllocationPolicySpec{Priority: priority, Weight: 100, ConnectionInfo: info},
	}
}

func (r *region) link(other *region, priority int32, endpoints ...string) {
	fleettest.Create(r.site.t, r.env.Store.Policies, r.policy(other, priority, endpoints...))
}

func (r *region) wantFrom(request string, from *region) string {
	r.site.t.Helper()
	got, source := r.allocate(request), from.cfg.Address
	if from == r {
		source = "local"
	}
	if got.GetSource() != source || !strings.HasPrefix(got.GetGameServerName(), from.name) {
		r.site.t.Errorf("%s got %s from %s, want one from %s", r.name, got.GetGameServerName(), got.GetSource(), from.name)
	}
	return got.GetGameServerName()
}

func TestTwoInstallationsAllocateFromEachOtherAndFailOver(t *testing.T) {
	eu, us := newRegion(t, "eu"), newRegion(t, "us")
	eu.wantRefusal(anyCluster, codes.Unknown, "no multi-cluster allocation policy")
	eu.link(us, 1)
	eu.link(eu, 2)
	us.link(eu, 1)
	us.link(us, 2)
	eu.wantRefusal(anyCluster, codes.ResourceExhausted, noneAvailable)
	if gsa, err := eu.command(events.Command{Body: []byte(anyCluster)}); err != nil || gsa.Status.State != allocationv1.GameServerAllocationUnAllocated {
		t.Errorf("the bus gave %+v, %v", gsa, err)
	}

	eu.add("eu", 5)
	us.add("us", 1)
	eu.wantFrom(anyCluster, us)
	us.wantFrom(anyCluster, eu)
	eu.wantFrom(anyCluster, eu) // The first choice is full.

	us.add("us-more", 10)
	eu.wantFrom(`{"multiClusterSetting": {"enabled": true, "policySelector": {"matchLabels": {"region": "eu"}}}}`, eu)
	eu.wantFrom(`{"multiClusterSetting": {"enabled": true, "latencies": [{"eu": 60, "us": 10}, {"eu": 50, "us": 90}]}}`, eu)

	// A key that was served during an outage keeps its server once the first choice is back.
	const keyed = `{"multiClusterSetting": {"enabled": true}, "idempotencyKey": "match-1"}`
	us.allocator.stop()
	first := eu.wantFrom(keyed, eu)
	eu.wantRefusal(`{"multiClusterSetting": {"enabled": true, "policySelector": {"matchLabels": {"region": "us"}}}}`, codes.Unavailable, us.cfg.Address)
	us.start(us.cfg)
	fleettest.Eventually(t, "the other cluster is used again", func() bool {
		_, err := eu.call(fleettest.Context(t), anyCluster)
		return err == nil
	})
	if again := eu.wantFrom(keyed, eu); again != first {
		t.Errorf("the repeat got %s, and the first %s", again, first)
	}
	us.wantAllocated(2)
}

func TestARequestArrivesWholeAtAnotherCluster(t *testing.T) {
	eu, us := newRegion(t, "eu"), newRegion(t, "us", func(cfg *allocator.Config) { cfg.UnallocatedStatusCode = 503 })
	eu.link(eu, 1)
	eu.link(us, 2)
	us.add("us-casual", 1, withCounter("n", 0, 1))
	request := fmt.Sprintf(`{"multiClusterSetting": {"enabled": true}, "idempotencyKey": "match-1", "claimSeconds": 600,
		"gameServerSelectors": [{"matchExpressions": [{"key": "agones.dev/fleet", "operator": "In", "values": ["ranked"]}]}],
		"metadata": {"annotations": {"map": "dunes"}}, "counters": {"n": {"action": "Increment", "amount": %d}}}`, math.MaxInt64-2)
	eu.wantRefusal(request, codes.ResourceExhausted, noneAvailable)

	us.add("us-ranked", 2, fleettest.InFleet("ranked"), withCounter("n", 1, math.MaxInt64))
	got := eu.allocate(request)
	if got.GetGameServerName() != "us-ranked-000" || got.GetCounters()["n"].GetCount().GetValue() != math.MaxInt64-1 ||
		got.GetMetadata().GetAnnotations()["map"] != "dunes" || us.servers()[1].Status.ClaimDeadline == nil {
		t.Errorf("got %v", got)
	}

	// The key holds at the other cluster, and here even though the first choice now has room.
	eu.add("eu", 1, fleettest.InFleet("ranked"))
	eu.wantFrom(request, us)
	us.wantFrom(strings.Replace(request, `"enabled": true`, "", 1), us)
	us.wantAllocated(1)
	eu.wantAllocated(0)
}

func TestWaitingAtAnotherCluster(t *testing.T) {
	eu, us := newRegion(t, "eu"), newRegion(t, "us")
	eu.link(us, 1)
	eu.link(eu, 2)
	const request = `{"multiClusterSetting": {"enabled": true}, "waitSeconds": 600}`
	eu.add("eu", 1)
	eu.wantFrom(request, eu) // A server that is free now goes before a wait.
	pending := eu.begin(t.Context(), request)
	us.allocator.awaitWaiting(t, 1)
	us.add("us", 1)
	if got := <-pending; got.GetGameServerName() != "us-000" {
		t.Errorf("got %v, %v", got, got.err)
	}
}

func TestASilentEndpointIsPassedOver(t *testing.T) {
	// Connections to a listener that never accepts are made, and then hear nothing.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	fleettest.Check(t, err)
	defer silent.Close()
	eu, us := newRegion(t, "eu", func(cfg *allocator.Config) { cfg.RemoteTimeout = 3 * time.Second }), newRegion(t, "us")
	eu.link(us, 1, silent.Addr().String())
	us.add("us", 100)
	ctx := fleettest.Context(t)
	for range 100 { // With a time-out each, these would outlast the test's patience.
		_, err := eu.call(ctx, anyCluster)
		fleettest.Check(t, err)
	}
	us.wantAllocated(100)
	fleettest.Update(t, eu.env.Store.Policies, "us", func(p *multiclusterv1.GameServerAllocationPolicy) error {
		p.Spec.ConnectionInfo.AllocationEndpoints = []string{silent.Addr().String()}
		return nil
	})
	eu.wantRefusal(anyCluster, codes.Unavailable, silent.Addr().String()+" is down")
}

func TestAnUntrustedClusterAndAMissingSecretAreNamed(t *testing.T) {
	eu, us := newRegion(t, "eu"), newRegion(t, "us")
	us.add("us", 1)
	policy := eu.policy(us, 1)
	policy.Spec.ConnectionInfo.ServerCA = eu.id.ca.Cert
	fleettest.Create(t, eu.env.Store.Policies, policy)
	eu.wantRefusal(anyCluster, codes.Unavailable, "certificate")
	fleettest.Update(t, eu.env.Store.Policies, "us", func(p *multiclusterv1.GameServerAllocationPolicy) error {
		p.Spec.ConnectionInfo.SecretName = "absent"
		return nil
	})
	eu.wantRefusal(anyCluster, codes.Unknown, "secret default/absent")
	us.wantAllocated(0)
}

// The controller is asked for the policies that Kubernetes has. Without it, the stored ones count.
func TestAPolicyCountsAsSoonAsKubernetesHasIt(t *testing.T) {
	eu := newRegion(t, "eu", func(cfg *allocator.Config) { cfg.SyncPolicies = true })
	eu.add("eu", 2, func(gs *agonesv1.GameServer) { gs.Namespace = "games" })
	var copied atomic.Bool
	controller, err := eu.env.Conn.Subscribe("fleetbus.kube.v1.policies.default", func(msg *nats.Msg) {
		if !copied.Swap(true) {
			policy := eu.policy(eu, 1)
			policy.Spec.ConnectionInfo.Namespace = "games"
			if _, err := eu.env.Store.Policies.Create(t.Context(), policy); err != nil {
				t.Error(err)
			}
		}
		_ = msg.Respond(nil)
	})
	fleettest.Check(t, err)
	fleettest.Check(t, eu.env.Conn.Flush())
	eu.wantFrom(anyCluster, eu)
	fleettest.Check(t, controller.Unsubscribe())
	eu.wantFrom(anyCluster, eu)
}
