//go:build e2e

package e2e

import (
	"encoding/base64"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/service/pki"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

func TestATLSWebhookScalesAFleetOfPods(t *testing.T) {
	t.Parallel()
	c := cluster.New(t)
	ca, err := pki.NewCA("test")
	c.Check(err)
	pair, err := ca.Server("scaler." + c.Namespace + ".svc")
	c.Check(err)
	c.Create(cluster.Fleet("arena", 0), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "scaler"}, Data: map[string][]byte{"tls.crt": pair.Cert, "tls.key": pair.Key},
	})
	c.Eventually("the default service account", func() error { return c.Get("default", &corev1.ServiceAccount{}) })
	c.Apply(fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: scaler, labels: {app: scaler}}
spec:
  containers:
  - name: scaler
    image: %q
    args: [-tls-cert-file=/tls/tls.crt, -tls-key-file=/tls/tls.key, -min-spare=1]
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
  sync: {type: FixedInterval, fixedInterval: {seconds: 2}}
  policy:
    type: Webhook
    webhook:
      service: {name: scaler, namespace: %s, path: scale}
      caBundle: %s
`, cluster.Image("webhook"), c.Namespace, base64.StdEncoding.EncodeToString(ca.Cert)))

	c.AwaitServers("arena", "Ready", 1)
	c.Allocate("arena")
	cluster.OnBus(c, "arena", "a spare beside the match", func(f *agonesv1.Fleet) bool {
		return f.DesiredReplicas() == 2 && f.Status.ReadyReplicas == 1 && f.Status.AllocatedReplicas == 1
	})
	c.AwaitField("fleet/arena", "{.spec.replicas} {.status.readyReplicas} {.status.allocatedReplicas}", "2 1 1")
	c.AwaitField("fleetautoscaler/arena", "{.status.desiredReplicas} {.status.ableToScale} {.status.lastAppliedPolicy}", "2 true Webhook")
	c.AwaitEvent("arena", "AutoScalingFleet", "")
}
