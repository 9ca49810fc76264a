//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	multiclusterv1 "github.com/fleetbus/fleetbus/pkg/api/multicluster/v1"
	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

// The other cluster is this one, reached through its Service with a client certificate from a Secret.
func TestARemotePolicyUsesItsSecret(t *testing.T) {
	t.Parallel()
	c := cluster.New(t)
	c.Create(cluster.Elsewhere("one"))
	c.AwaitState("one", "Ready")

	meta := metav1.ObjectMeta{Namespace: "default", Name: c.Namespace, Labels: map[string]string{"test": c.Namespace}}
	secret := &corev1.Secret{ObjectMeta: *meta.DeepCopy(), Data: c.Secret("default", "allocator-client.default")}
	secret.Data["ca.crt"] = c.Secret(cluster.System, "allocator-tls-ca")["tls-ca.crt"]
	host := "agones-allocator." + cluster.System + ".svc"
	policy := &multiclusterv1.GameServerAllocationPolicy{ObjectMeta: *meta.DeepCopy(), Spec: multiclusterv1.GameServerAllocationPolicySpec{
		Weight:         1,
		ConnectionInfo: multiclusterv1.ClusterConnectionInfo{ClusterName: "other", Namespace: c.Namespace, AllocationEndpoints: []string{host}, SecretName: secret.Name},
	}}
	c.Create(secret, policy)
	defer func() {
		c.Check(c.Client.Delete(t.Context(), policy))
		c.Check(c.Client.Delete(t.Context(), secret))
	}()

	c.Eventually("the other cluster allocates", func() error {
		gsa := &allocationv1.GameServerAllocation{ObjectMeta: metav1.ObjectMeta{Namespace: "default"}}
		gsa.Spec.IdempotencyKey = c.Namespace
		gsa.Spec.MultiClusterSetting = allocationv1.MultiClusterSetting{Enabled: true, PolicySelector: metav1.LabelSelector{MatchLabels: meta.Labels}}
		if err := c.Client.Create(t.Context(), gsa); err != nil {
			return err
		}
		if gsa.Status.GameServerName != "one" || gsa.Status.Source != host+":443" {
			return fmt.Errorf("the status is %+v", gsa.Status)
		}
		return nil
	})
}
