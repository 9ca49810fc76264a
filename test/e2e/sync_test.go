//go:build e2e

package e2e

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

func TestKubectlAndTheBusAgreeOnAFleet(t *testing.T) {
	t.Parallel()
	c := cluster.New(t)
	fleet := cluster.Fleet("arena", 0)
	fleet.Spec.Replicas = nil
	c.Create(fleet.DeepCopy())
	shows(c, "fleet/arena", "{.spec.replicas} {.status.replicas} {.status.allocatedReplicas}", "0 0 0")

	c.Kubectl("scale", "fleet/arena", "--replicas=1")
	c.Kubectl("label", "fleet/arena", "tier=gold")
	c.Kubectl("patch", "fleet/arena", "--type=merge", "-p", `{"spec":{"scheduling":"Distributed"}}`)
	record := onBus(c, "arena", "kubectl's changes", func(f *agonesv1.Fleet) bool {
		return f.DesiredReplicas() == 1 && f.Labels["tier"] == "gold" && f.Spec.Scheduling == agonesv1.Distributed
	})
	shows(c, "fleet/arena", "{.metadata.uid} {.status.readyReplicas}", string(record.UID)+" 1")
	shows(c, "gameserversets", "{.items[*].spec.scheduling} {.items[*].status.readyReplicas}", "Distributed 1")
	awaitEvent(c, "arena", "CreatingGameServerSet", "arena-")

	// A command's reply means that the API server has it.
	fleet.Namespace, fleet.Labels = c.Namespace, map[string]string{"by": "bus"}
	c.Check(c.Bus().Apply(t.Context(), fleet))
	if got := c.Kubectl("get", "fleet/arena", "-o", "jsonpath={.metadata.labels.by} {.spec.replicas}"); got != "bus 1" {
		t.Errorf("after an apply without replicas, kubectl shows %q", got)
	}
	if _, err := c.Bus().Scale(t.Context(), c.Namespace, "arena", 5, events.IfUID("another")); !apierrors.IsConflict(err) {
		t.Errorf("scaling another Fleet of the name: %v", err)
	}
	scaled, err := c.Bus().Scale(t.Context(), c.Namespace, "arena", 0)
	c.Check(err)
	if got := c.Kubectl("get", "fleet/arena", "-o", "jsonpath={.spec.replicas}"); got != "0" || scaled.DesiredReplicas() != 0 {
		t.Errorf("after a scale to 0, kubectl shows %q and the reply %d", got, scaled.DesiredReplicas())
	}
	c.Check(c.Bus().Delete(t.Context(), events.KindFleet, c.Namespace, "arena"))
	awaitNothing(c)
}

func TestKubectlAndTheGameAgreeOnAServer(t *testing.T) {
	t.Parallel()
	c := cluster.New(t)
	solo := cluster.GameServer("solo")
	solo.Namespace = c.Namespace
	solo.Spec.Counters = map[string]agonesv1.CounterSpec{"rooms": {Capacity: new(int64(math.MaxInt64))}}
	c.Eventually("an apply on the bus", func() error { return c.Bus().Apply(t.Context(), solo) })
	gs := c.AwaitState("solo", "Ready")
	if seen := c.Say(gs, "GAMESERVER"); !strings.Contains(seen, string(gs.UID)) {
		t.Errorf("the game does not see the resource's UID %s: %s", gs.UID, seen)
	}

	c.Say(gs, "COUNTER rooms 2")
	c.Kubectl("label", "gameserver/solo", "mode=duel", "gone=soon")
	c.Say(gs, "ANNOTATION map dust")
	shows(c, "gameserver/solo", `{.status.counters.rooms.count} {.status.counters.rooms.capacity} {.metadata.labels.mode} {.metadata.annotations.agones\.dev/sdk-map}`,
		"2 "+strconv.Itoa(math.MaxInt64)+" duel dust")
	c.Kubectl("label", "gameserver/solo", "gone-")
	c.Kubectl("patch", "gameserver/solo", "--type=merge", "-p", `{"status":{"counters":{"rooms":{"capacity":9}}}}`)
	onBus(c, "solo", "the edits", func(gs *agonesv1.GameServer) bool {
		return gs.Labels["mode"] == "duel" && gs.Labels["gone"] == "" && gs.Status.Counters["rooms"] == agonesv1.CounterStatus{Count: 2, Capacity: 9}
	})
	awaitEvent(c, "solo", "UpdateCounter", "rooms")

	// F14: metadata that Kubernetes would refuse is refused at once, and holds up nothing after it.
	for _, bad := range []string{"LABEL mode two words", "ANNOTATION a/b c"} {
		if answer := c.Say(gs, bad); !strings.HasPrefix(answer, "ERROR") || !strings.Contains(answer, "invalid") {
			t.Errorf("%s: %s", bad, answer)
		}
	}
	c.Say(gs, "LABEL good yes")
	c.Say(gs, "ALLOCATE")
	shows(c, "gameserver/solo", `{.status.state} {.metadata.labels.agones\.dev/sdk-good}`, "Allocated yes")

	c.Kubectl("patch", "gameserver/solo", "--type=merge", "-p", `{"status":{"state":"Ready"}}`)
	onBus(c, "solo", "the new state", func(gs *agonesv1.GameServer) bool { return gs.Status.State == "Ready" })
	c.Kubectl("delete", "gameserver/solo")
	awaitRemoved(c, "solo")
}

func TestALaggingResourceCannotEndAMatch(t *testing.T) {
	t.Parallel()
	c := cluster.New(t)
	c.Create(cluster.Fleet("arena", 1))
	name := c.AwaitServers("arena", "Ready", 1)[0].Name
	release := holdMirror(c, name)
	match := c.Allocate("arena")

	for _, args := range [][]string{
		{"delete", "gameserver", name, "--wait=false"},
		{"patch", "gameserver", name, "--type=merge", "-p", `{"status":{"state":"Shutdown"}}`},
	} {
		if _, err := c.TryKubectl("", args...); err == nil || !strings.Contains(err.Error(), "(Conflict)") {
			t.Errorf("kubectl %s: %v, want a conflict", args[0], err)
		}
	}
	// This edit carries the stale state along, and must change only the label.
	c.Kubectl("label", "gameserver", name, "seen=late")
	onBus(c, name, "the label", func(gs *agonesv1.GameServer) bool { return gs.Labels["seen"] == "late" })
	stillPlays(c, match)

	release()
	shows(c, "gameserver/"+name, "{.status.state} {.metadata.labels.seen}", "Allocated late")
	c.Kubectl("delete", "gameserver", name, "--wait=false")
	awaitRemoved(c, name)
}

func TestADevelopmentServerHasNoPod(t *testing.T) {
	t.Parallel()
	c := cluster.New(t)
	c.Create(elsewhere("dev"))
	shows(c, "gameserver/dev", "{.status.state} {.status.address}:{.status.ports[0].port}", "Ready 192.0.2.7:7654")
	if err := c.Get("dev", &corev1.Pod{}); !apierrors.IsNotFound(err) {
		t.Errorf("its Pod: %v", err)
	}
	_, err := c.Bus().Server(c.Namespace, "dev").Shutdown(t.Context(), events.EndRequest{})
	c.Check(err)
	awaitNothing(c)
}

// The life is: start, Ready, one allocation, Shutdown, removal.
func TestAServersLifeTakesFewWrites(t *testing.T) {
	t.Parallel()
	c := cluster.New(t)
	stop := watchServers(c)
	c.Create(cluster.Fleet("arena", 1))
	c.AwaitServers("arena", "Ready", 1)
	match := c.Allocate("arena")
	c.AwaitState(match.Name, "Allocated")
	c.Kubectl("scale", "fleet/arena", "--replicas=0")
	onBus(c, "arena", "the new size", func(f *agonesv1.Fleet) bool { return f.DesiredReplicas() == 0 })
	c.Say(match, "EXIT")
	awaitRemoved(c, match.Name)

	var states []string
	for _, write := range stop() {
		if gs := write.Object.(*agonesv1.GameServer); gs.Name == match.Name {
			states = append(states, string(gs.Status.State))
		}
	}
	var list corev1.EventList
	c.Check(c.Client.List(t.Context(), &list, client.InNamespace(c.Namespace), client.MatchingFields{"involvedObject.name": match.Name, "involvedObject.kind": "GameServer"}))
	var reasons []string
	for _, event := range list.Items {
		reasons = append(reasons, event.Reason)
	}
	t.Logf("API server writes: %d to the GameServer %v, 2 to its Pod, %d Events %v", len(states), states, len(reasons), reasons)
	// Seven are certain or likely. A slow start adds RequestReady, or the report of a stall and its end.
	if len(states) > 10 || !slices.Contains(states, "Shutdown") {
		t.Errorf("the resource went through %v", states)
	}
	for _, reason := range []string{"PortAllocation", "Creating", "Ready", "Allocated"} {
		if !slices.Contains(reasons, reason) {
			t.Errorf("no Event %s among %v", reason, reasons)
		}
	}
}
