package cluster

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

// Expect turns a condition into an error for Eventually.
func Expect(holds bool, got any) error {
	if holds {
		return nil
	}
	return fmt.Errorf("got %+v", got)
}

// OnBus waits until the bus's record of an object meets a condition.
func OnBus[T any, P interface {
	*T
	events.Object
}](c *Cluster, name, what string, holds func(P) bool) (record P) {
	c.T.Helper()
	c.Eventually(what+" on the bus", func() error {
		record = new(T)
		if err := c.Bus().Get(context.Background(), c.Namespace, name, record); err != nil {
			return err
		}
		return Expect(holds(record), *record)
	})
	return record
}

// AwaitField waits until kubectl prints a text for an object's JSONPath.
func (c *Cluster) AwaitField(object, path, want string) {
	c.T.Helper()
	c.Eventually(fmt.Sprintf("%s of %s to be %q", path, object, want), func() error {
		got, err := c.TryKubectl("", "get", object, "-o", "jsonpath="+path)
		if err != nil {
			return err
		}
		return Expect(got == want, got)
	})
}

// AwaitRemoved waits until a server has no resource, Pod or record.
func (c *Cluster) AwaitRemoved(name string) {
	c.T.Helper()
	c.Eventually(name+" to be removed", func() error {
		for what, err := range map[string]error{
			"resource": c.Get(name, &agonesv1.GameServer{}),
			"Pod":      c.Get(name, &corev1.Pod{}),
			"record":   c.Bus().Get(context.Background(), c.Namespace, name, &agonesv1.GameServer{}),
		} {
			if !apierrors.IsNotFound(err) {
				return fmt.Errorf("its %s is left (%w)", what, err)
			}
		}
		return nil
	})
}

// AwaitNothing waits until the namespace has no Fleet, set, server or Pod, in the cluster or on the bus.
func (c *Cluster) AwaitNothing() {
	c.T.Helper()
	c.Eventually("nothing to be left", func() error {
		if left := c.Kubectl("get", "fleets,gameserversets,gameservers,pods", "-o", "name"); left != "" {
			return fmt.Errorf("the cluster has %s", left)
		}
		for _, kind := range []events.Kind{events.KindFleet, events.KindGameServerSet, events.KindGameServer} {
			list, err := c.Bus().Do(context.Background(), events.Command{Kind: kind, Namespace: c.Namespace, Verb: events.VerbList})
			if err != nil || strings.Contains(string(list), `"uid"`) {
				return fmt.Errorf("the bus has %.300s (%w)", list, err)
			}
		}
		return nil
	})
}

// AwaitEvent waits for a Kubernetes Event about an object, with a text in its message.
func (c *Cluster) AwaitEvent(name, reason, text string) {
	c.T.Helper()
	c.Eventually(fmt.Sprintf("the Event %s on %s", reason, name), func() error {
		var list corev1.EventList
		if err := c.Client.List(context.Background(), &list, client.InNamespace(c.Namespace), client.MatchingFields{"involvedObject.name": name, "reason": reason}); err != nil {
			return err
		}
		return Expect(strings.Contains(list.String(), text) && len(list.Items) > 0, list.Items)
	})
}

// HoldMirror makes the API server refuse the controller's updates of the namespace's servers, so that they lag.
// It names a webhook that does not exist, since Kubernetes 1.29 has no admission policies.
func (c *Cluster) HoldMirror(anyServer string) (release func()) {
	c.T.Helper()
	const controller = "system:serviceaccount:" + System + ":agones-controller"
	c.Apply(fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
  - name: held.test.fleetbus.dev
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    rules: [{apiGroups: [agones.dev], apiVersions: [v1], resources: [gameservers], operations: [UPDATE]}]
    matchConditions: [{name: controller, expression: 'request.userInfo.username == %[2]q'}]
    clientConfig: {service: {namespace: %[1]s, name: absent}}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]
`, c.Namespace, controller))
	release = func() {
		c.Kubectl("delete", "validatingwebhookconfiguration", c.Namespace, "--ignore-not-found")
	}
	c.T.Cleanup(release)
	c.Eventually("the webhook to hold", func() error {
		_, err := c.TryKubectl("", "label", "gameserver", anyServer, "probe=1", "--dry-run=server", "--as", controller)
		return Expect(err != nil && strings.Contains(err.Error(), "held.test.fleetbus.dev"), err)
	})
	return release
}
