//go:build e2e

package upgrade

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/wrapperspb"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/api/allocationpb"
	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

var chart = flag.String("chart", "", "the packaged chart to upgrade to")

// Two matches and a Ready server run on old sidecars. Throughout the upgrade, players join the matches by
// gRPC, new matches start by the bus, and the games are played.
func TestAnUpgradeEndsNoMatchAndLosesNoAllocation(t *testing.T) {
	c := cluster.New(t)
	c.AwaitSystem()
	arena := cluster.Fleet("arena", 3)
	arena.Spec.Template.Spec.Counters = map[string]agonesv1.CounterSpec{"seats": {Capacity: new(int64(1 << 30))}}
	c.Create(arena, cluster.Fleet("duel", 2))
	c.AwaitServers("arena", "Ready", 3)
	c.AwaitServers("duel", "Ready", 2)
	c.Kubectl("wait", "pods", "--all", "--for=condition=Ready", "--timeout=3m") // the kubelet reports after the game does
	matches := []*agonesv1.GameServer{c.Allocate("arena"), c.Allocate("arena")}
	spare := c.AwaitServers("arena", "Ready", 1)[0].Name
	before := map[string]life{}
	for _, name := range []string{matches[0].Name, matches[1].Name, spare} {
		before[name] = lifeOf(c, name)
	}
	if old := before[spare].sidecar; old == cluster.Image("fleetbus-sdk") {
		t.Fatalf("the installation already has %s: run this test through scripts/upgrade-test", old)
	}

	joins := joinMatches(c)
	stop := start(t, joins, startMatches(c), play(matches))
	defer stop()
	c.Helm("upgrade", cluster.Release, *chart, "--reset-values", "--values", cluster.Root("test/e2e/values.yaml"), "--wait", "--timeout=15m")
	c.AwaitSystem()
	awaitNewImages(c)
	stop()

	if last := c.Allocate("arena"); last.Name != spare {
		t.Errorf("allocated %s, want %s, which was Ready before the upgrade", last.Name, spare)
	}
	seats := 0
	for name, was := range before {
		var gs agonesv1.GameServer
		c.Eventually("the record of "+name, func() error { return c.Bus().Get(t.Context(), c.Namespace, name, &gs) })
		if gs.Status.State != "Allocated" {
			t.Fatalf("%s is %s (%s: %s)", name, gs.Status.State, gs.Status.Reason, gs.Status.Message)
		}
		seats += int(gs.Status.Counters["seats"].Count)
		awaitSidecar(c, &gs)
		if is := lifeOf(c, name); is != was {
			t.Errorf("the Pod of %s went from %+v to %+v", name, was, is)
		}
	}
	if seats != joins.done {
		t.Errorf("%d seats are taken after %d allocations", seats, joins.done)
	}

	c.Create(cluster.GameServer("new"))
	c.AwaitState("new", "Ready")
	if got, want := lifeOf(c, "new").sidecar, cluster.Image("fleetbus-sdk"); got != want {
		t.Errorf("a new server has the sidecar %s, want %s", got, want)
	}
	t.Log(c.Helm("test", cluster.Release))
}

// joinMatches takes one seat a request, so the counters show any allocation that was lost or made twice.
func joinMatches(c *cluster.Cluster) *load {
	allocator := c.Allocator(c.AllocatorTLS())
	return &load{name: "join", pause: 50 * time.Millisecond, request: func(ctx context.Context, key string) error {
		_, err := allocator.Allocate(ctx, &allocationpb.AllocationRequest{
			Namespace: c.Namespace, IdempotencyKey: key,
			GameServerSelectors: []*allocationpb.GameServerSelector{{
				MatchLabels: map[string]string{cluster.FleetLabel: "arena"}, GameServerState: allocationpb.GameServerSelector_ALLOCATED,
			}},
			Counters: map[string]*allocationpb.CounterAction{"seats": {Action: wrapperspb.String("Increment"), Amount: wrapperspb.Int64(1)}},
		})
		return err
	}}
}

// startMatches takes a Ready server and ends its match, so the fleet keeps needing new Pods.
func startMatches(c *cluster.Cluster) *load {
	bus, keyOf := c.Bus(), map[string]string{}
	return &load{name: "start", pause: 5 * time.Second, request: func(ctx context.Context, key string) error {
		spec := fleettest.FromFleet("duel")
		spec.IdempotencyKey = key
		result, err := bus.Allocate(ctx, c.Namespace, spec)
		if err != nil {
			return err
		}
		server := result.Status
		if server.GameServerName == "" {
			return fmt.Errorf("it is %s", server.State)
		}
		if other, taken := keyOf[server.GameServerName]; taken && other != key {
			c.T.Errorf("%s went to both %s and %s", server.GameServerName, other, key)
		}
		keyOf[server.GameServerName] = key
		_, err = c.TryKubectl("", "delete", "gameserver", server.GameServerName, "--wait=false", "--ignore-not-found")
		return err
	}}
}

func play(matches []*agonesv1.GameServer) *load {
	return &load{name: "play", pause: 250 * time.Millisecond, request: func(_ context.Context, key string) error {
		for _, gs := range matches {
			answer, err := cluster.Exchange("udp", cluster.Address(gs.Status.Address, gs.Status.Ports[0].Port), key)
			if err != nil {
				return err
			}
			if answer != key {
				return fmt.Errorf("%s says %q", gs.Name, answer)
			}
		}
		return nil
	}}
}

// life differs if a Pod is replaced or either of its containers restarts.
type life struct {
	uid, sidecar string
	restarts     int32
	ending       bool
}

func lifeOf(c *cluster.Cluster, name string) life {
	var pod corev1.Pod
	c.Check(c.Get(name, &pod))
	l := life{uid: string(pod.UID), sidecar: pod.Spec.InitContainers[0].Image, ending: pod.DeletionTimestamp != nil}
	for _, container := range append(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses...) {
		l.restarts += container.RestartCount
		l.ending = l.ending || container.State.Terminated != nil
	}
	return l
}

// awaitNewImages outlasts the old Pods' shutdown, which helm does not wait for.
func awaitNewImages(c *cluster.Cluster) {
	for _, component := range []string{"controller", "allocator", "autoscaler", "ping", "nats"} {
		c.Eventually("the old "+component+" to go", func() error {
			for _, pod := range c.Pods(component) {
				if image := pod.Spec.Containers[0].Image; image != cluster.Image("fleetbus-"+component) {
					return fmt.Errorf("%s runs %s", pod.Name, image)
				}
			}
			return nil
		})
	}
}

// awaitSidecar checks both directions: the game sees its allocation, and its SDK call reaches kubectl.
func awaitSidecar(c *cluster.Cluster, gs *agonesv1.GameServer) {
	c.Eventually("the old sidecar of "+gs.Name, func() error {
		if seen := c.Say(gs, "GAMESERVER"); !strings.Contains(seen, "Allocated") {
			return fmt.Errorf("the game sees %s", seen)
		}
		answer := c.Say(gs, "LABEL upgraded yes")
		var resource agonesv1.GameServer
		if err := c.Get(gs.Name, &resource); err != nil {
			return err
		}
		if resource.Labels["agones.dev/sdk-upgraded"] != "yes" {
			return fmt.Errorf("no label yet; the game says %q", answer)
		}
		return nil
	})
}
