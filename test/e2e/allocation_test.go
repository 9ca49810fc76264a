//go:build e2e

package e2e

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/pkg/api/allocationpb"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

// allocated is the part of an allocation's result that is the same in every API.
type allocated struct {
	GameServerName, Address string
	Ports                   []struct{ Port int32 }
}

func reshape[T any](c *cluster.Cluster, result T) (a allocated) {
	text, err := json.Marshal(result)
	c.Check(err)
	c.Check(json.Unmarshal(text, &a))
	return a
}

func postAllocation(c *cluster.Cluster, config *tls.Config, fleet string) (*http.Response, error) {
	client := http.Client{Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}, Timeout: time.Minute}
	body := fmt.Sprintf(`{"namespace":%q,"gameServerSelectors":[{"matchLabels":{"agones.dev/fleet":%q}}]}`, c.Namespace, fleet)
	return client.Post("https://"+c.Endpoint("agones-allocator")+"/gameserverallocation", "application/json", strings.NewReader(body))
}

// The namespace is made after the installation, and the Fleet is a plain Agones manifest.
func TestEveryWayToAllocateReachesAGame(t *testing.T) {
	t.Parallel()
	c := cluster.New(t)
	c.Apply(fmt.Sprintf(`
apiVersion: agones.dev/v1
kind: Fleet
metadata: {name: arena}
spec:
  replicas: 4
  template:
    spec:
      ports: [{name: default, containerPort: 7654}]
      health: {periodSeconds: 30}
      template:
        metadata:
          labels: {team: red}
        spec:
          containers: [{name: game, image: %q, args: [demo-game]}]
`, cluster.Image("fleetbus")))
	c.AwaitServers("arena", "Ready", 4)
	if pods := strings.Fields(c.Kubectl("get", "pods", "-l", "team=red", "-o", "name")); len(pods) != 4 {
		t.Errorf("Pods with the template's label: %v, want 4", pods)
	}
	c.Check(c.Get("agones-sdk", &corev1.ServiceAccount{}))
	c.Check(c.Get("agones-gameserver-safe-to-evict-false", &policyv1.PodDisruptionBudget{}))

	taken := map[string]string{}
	for way, allocate := range map[string]func() allocated{
		"gRPC": func() allocated {
			result, err := c.Allocator(c.AllocatorTLS()).Allocate(t.Context(), &allocationpb.AllocationRequest{
				Namespace:           c.Namespace,
				GameServerSelectors: []*allocationpb.GameServerSelector{{MatchLabels: map[string]string{cluster.FleetLabel: "arena"}}},
			})
			c.Check(err)
			return reshape(c, result)
		},
		"REST": func() (a allocated) {
			response, err := postAllocation(c, c.AllocatorTLS(), "arena")
			c.Check(err)
			defer response.Body.Close()
			c.Check(json.NewDecoder(response.Body).Decode(&a))
			return a
		},
		"kubectl": func() (a allocated) {
			out, err := c.TryKubectl(`{"apiVersion": "allocation.agones.dev/v1", "kind": "GameServerAllocation",
				"spec": {"selectors": [{"matchLabels": {"agones.dev/fleet": "arena"}}]}}`, "create", "-f", "-", "-o", "jsonpath={.status}")
			c.Check(err)
			c.Check(json.Unmarshal([]byte(out), &a))
			return a
		},
		"the bus": func() allocated {
			result, err := events.NewClient(c.NATS("matchmaker")).Allocate(t.Context(), c.Namespace, fleettest.FromFleet("arena"))
			c.Check(err)
			return reshape(c, result.Status)
		},
	} {
		got := allocate()
		if len(got.Ports) != 1 || taken[got.GameServerName] != "" {
			t.Fatalf("%s returned %+v, after %v", way, got, taken)
		}
		taken[got.GameServerName] = way
		c.Eventually("the game that "+way+" returned", func() error {
			answer, err := cluster.Exchange("udp", cluster.Address(got.Address, got.Ports[0].Port), "GAMESERVER")
			if err == nil && (!strings.Contains(answer, got.GameServerName) || !strings.Contains(answer, "Allocated")) {
				err = fmt.Errorf("it says %s", answer)
			}
			return err
		})
	}
	c.AwaitServers("arena", "Allocated", 4)
}

func TestPingServicesAnswer(t *testing.T) {
	t.Parallel()
	c := cluster.Connect(t)
	for path, want := range map[string]string{"/": "ok", "/v1/availability": `"region":"e2e"`} {
		response, err := http.Get("http://" + c.Endpoint("agones-ping-http-service") + path)
		c.Check(err)
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil || response.StatusCode != http.StatusOK || !strings.Contains(string(body), want) {
			t.Errorf("GET %s: %s %q, %v; want %s", path, response.Status, body, err, want)
		}
	}
	c.Eventually("a UDP echo", func() error {
		answer, err := cluster.Exchange("udp", c.Endpoint("agones-ping-udp-service"), "hello")
		if err == nil && answer != "hello" {
			t.Fatalf("the echo of hello is %q", answer)
		}
		return err
	})
}
