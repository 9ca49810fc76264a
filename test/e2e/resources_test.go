//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

// expect turns a condition into an error for Eventually.
func expect(holds bool, got any) error {
	if holds {
		return nil
	}
	return fmt.Errorf("got %+v", got)
}

// onBus waits until the bus's record of an object meets a condition.
func onBus[T any, P interface {
	*T
	events.Object
}](c *cluster.Cluster, name, what string, holds func(P) bool) (record P) {
	c.T.Helper()
	c.Eventually(what+" on the bus", func() error {
		record = new(T)
		if err := c.Bus().Get(context.Background(), c.Namespace, name, record); err != nil {
			return err
		}
		return expect(holds(record), *record)
	})
	return record
}

// shows waits until kubectl prints a text for an object's JSONPath.
func shows(c *cluster.Cluster, object, path, want string) {
	c.T.Helper()
	c.Eventually(fmt.Sprintf("%s of %s to be %q", path, object, want), func() error {
		got, err := c.TryKubectl("", "get", object, "-o", "jsonpath="+path)
		if err != nil {
			return err
		}
		return expect(got == want, got)
	})
}

// awaitRemoved waits until a server has no resource, Pod or record.
func awaitRemoved(c *cluster.Cluster, name string) {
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

// awaitNothing waits until the namespace has no Fleet, set, server or Pod, in the cluster or on the bus.
func awaitNothing(c *cluster.Cluster) {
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

// awaitEvent waits for a Kubernetes Event about an object, with a text in its message.
func awaitEvent(c *cluster.Cluster, name, reason, text string) {
	c.T.Helper()
	c.Eventually(fmt.Sprintf("the Event %s on %s", reason, name), func() error {
		var list corev1.EventList
		if err := c.Client.List(context.Background(), &list, client.InNamespace(c.Namespace), client.MatchingFields{"involvedObject.name": name, "reason": reason}); err != nil {
			return err
		}
		return expect(strings.Contains(list.String(), text) && len(list.Items) > 0, list.Items)
	})
}

// watchServers records the writes to GameServer resources from now on, until the returned function is called.
func watchServers(c *cluster.Cluster) (stop func() []watch.Event) {
	c.T.Helper()
	var list agonesv1.GameServerList
	c.Check(c.Client.List(c.T.Context(), &list, client.InNamespace(c.Namespace)))
	options := &client.ListOptions{Namespace: c.Namespace}
	options.Raw = &metav1.ListOptions{ResourceVersion: list.ResourceVersion}
	watcher, err := c.Client.Watch(c.T.Context(), &list, options)
	c.Check(err)
	done := make(chan []watch.Event, 1)
	go func() {
		var seen []watch.Event
		for event := range watcher.ResultChan() {
			if event.Type != watch.Error {
				seen = append(seen, event)
			}
		}
		done <- seen
	}()
	return func() []watch.Event {
		watcher.Stop()
		return <-done
	}
}

func created(writes []watch.Event) (n int) {
	for _, write := range writes {
		if write.Type == watch.Added {
			n++
		}
	}
	return n
}

// holdMirror makes the API server refuse the controller's updates of the namespace's servers, so that they lag.
// It names a webhook that does not exist, since Kubernetes 1.29 has no admission policies.
func holdMirror(c *cluster.Cluster, anyServer string) (release func()) {
	c.T.Helper()
	const controller = "system:serviceaccount:" + cluster.System + ":agones-controller"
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
		return expect(err != nil && strings.Contains(err.Error(), "held.test.fleetbus.dev"), err)
	})
	return release
}

// stillPlays fails the test unless a match is Allocated on the bus, with the same Pod and port, and answers.
func stillPlays(c *cluster.Cluster, match *agonesv1.GameServer) {
	c.T.Helper()
	now := onBus(c, match.Name, "a match", func(gs *agonesv1.GameServer) bool { return gs.Status.Reason != "Recovering" })
	var pod corev1.Pod
	c.Check(c.Get(match.Name, &pod))
	if now.Status.State != "Allocated" || now.DeletionTimestamp != nil || now.UID != match.UID || now.Status.Ports[0] != match.Status.Ports[0] ||
		pod.DeletionTimestamp != nil || pod.Status.ContainerStatuses[0].RestartCount > 0 {
		c.T.Fatalf("the match on %s was disturbed: %+v", match.Name, now)
	}
	c.Say(now, "hello")
}
