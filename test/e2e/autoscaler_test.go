//go:build e2e

package e2e

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/fleetbus/fleetbus/internal/pki"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

func TestATLSWebhookScalesAFleet(t *testing.T) {
	t.Parallel()
	c := cluster.New(t)
	ca, err := pki.NewCA("webhook")
	c.Check(err)
	pair, err := ca.Server("scaler." + c.Namespace + ".svc")
	c.Check(err)
	encode := base64.StdEncoding.EncodeToString
	c.Create(cluster.Fleet("arena", 0))
	c.Eventually("the namespace's service account", func() error {
		_, err := c.TryKubectl("", "get", "serviceaccount", "default")
		return err
	})
	c.Apply(fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata: {name: scaler}
data: {tls.crt: %s, tls.key: %s}
---
apiVersion: v1
kind: Pod
metadata: {name: scaler, labels: {app: scaler}}
spec:
  containers:
    - name: scaler
      image: %q
      args: [-min-spare=1, -tls-cert-file=/tls/tls.crt, -tls-key-file=/tls/tls.key]
      volumeMounts: [{name: tls, mountPath: /tls}]
  volumes: [{name: tls, secret: {secretName: scaler}}]
---
apiVersion: v1
kind: Service
metadata: {name: scaler}
spec: {selector: {app: scaler}, ports: [{port: 8000}]}
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata: {name: arena}
spec:
  fleetName: arena
  policy:
    type: Webhook
    webhook:
      service: {name: scaler, namespace: %s, path: scale}
      caBundle: %s
  sync: {type: FixedInterval, fixedInterval: {seconds: 2}}
`, encode(pair.Cert), encode(pair.Key), cluster.Image("webhook"), c.Namespace, encode(ca.Cert)))

	c.AwaitServers("arena", "Ready", 1)
	c.Allocate("arena")
	c.Eventually("kubectl and the bus to show one match and one spare", func() error {
		var resource, record agonesv1.Fleet
		c.Check(c.Get("arena", &resource))
		c.Check(c.Bus().Get(t.Context(), c.Namespace, "arena", &record))
		for source, fleet := range map[string]agonesv1.Fleet{"kubectl": resource, "the bus": record} {
			if *fleet.Spec.Replicas != 2 || fleet.Status.ReadyReplicas != 1 || fleet.Status.AllocatedReplicas != 1 {
				return fmt.Errorf("%s shows %d replicas and %+v", source, *fleet.Spec.Replicas, fleet.Status)
			}
		}
		if desired := c.Kubectl("get", "fas", "arena", "-o", "jsonpath={.status.desiredReplicas}"); desired != "2" {
			return fmt.Errorf("the autoscaler's status shows %q", desired)
		}
		return nil
	})
}
