//go:build e2e

package e2e

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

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

// stillPlays fails the test unless a match is Allocated on the bus, with the same Pod and port, and answers.
func stillPlays(c *cluster.Cluster, match *agonesv1.GameServer) {
	c.T.Helper()
	now := cluster.OnBus(c, match.Name, "a match", func(gs *agonesv1.GameServer) bool { return gs.Status.Reason != "Recovering" })
	var pod corev1.Pod
	c.Check(c.Get(match.Name, &pod))
	if now.Status.State != "Allocated" || now.DeletionTimestamp != nil || now.UID != match.UID || now.Status.Ports[0] != match.Status.Ports[0] ||
		pod.DeletionTimestamp != nil || pod.Status.ContainerStatuses[0].RestartCount > 0 {
		c.T.Fatalf("the match on %s was disturbed: %+v", match.Name, now)
	}
	c.Say(now, "hello")
}
