//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/fleetbus/fleetbus/cmd/fleetbus/internal/dashboard"
	"github.com/fleetbus/fleetbus/internal/fleettest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

// test/observe checks every other metric that the alerts, the Grafana dashboard and the docs name.
func TestClusterMetricsAreServed(t *testing.T) {
	t.Parallel()
	c := cluster.Connect(t)
	c.Eventually("the leading controller serves the cluster's metrics", func() error {
		var served string
		for _, pod := range c.Pods("controller") {
			text, err := cluster.Run("", "kubectl", "get", "--raw", fmt.Sprintf("/api/v1/namespaces/%s/pods/%s:8080/proxy/metrics", pod.Namespace, pod.Name))
			if err != nil {
				return err
			}
			served += text
		}
		for _, name := range []string{
			"agones_nodes_count", "agones_gameservers_node_count", "fleetbus_controller_leading",
			"fleetbus_mirror_lag_seconds", "fleetbus_mirror_pending", "fleetbus_kubernetes_requests_total",
		} {
			if !strings.Contains(served, "# TYPE "+name+" ") {
				return fmt.Errorf("%s is not served", name)
			}
		}
		return nil
	})
}

func TestTheDashboardNeedsOnlyAnObserver(t *testing.T) {
	t.Parallel()
	c := cluster.New(t)
	c.Create(cluster.Fleet("arena", 1))
	gs := c.AwaitServers("arena", agonesv1.GameServerStateReady, 1)[0]
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	c.Check(err)
	options := dashboard.Options{Conn: c.NATS("observer"), Log: fleettest.Logger(t), Namespace: gs.Namespace}
	fleettest.Go(t, func(ctx context.Context) error { return dashboard.Serve(ctx, listener, options) })

	for _, page := range [][2]string{
		{"/api/view", `"ready":1`},
		{"/api/view", `"name":"` + gs.Name + `","fleet":"arena","state":"Ready"`},
		{"/api/servers/" + gs.Namespace + "/" + gs.Name, `"type":"scheduled"`},
	} {
		c.Eventually(page[0]+" shows "+page[1], func() error {
			response, err := http.Get("http://" + listener.Addr().String() + page[0])
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), page[1]) {
				return fmt.Errorf("it shows %s", body)
			}
			return nil
		})
	}
}
