package controller_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/internal/service/queue"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/controller"
)

// rig is a controller on a real bus, and a second program that plays the user and the runtime.
type rig struct {
	*service.Env
	t    *testing.T
	ctx  context.Context
	bus  *fleettest.Bus
	stop func()
}

func newRig(t *testing.T, cfg controller.Config) *rig {
	t.Parallel()
	r := &rig{t: t, bus: fleettest.NewBus(t)}
	r.Env, r.ctx = r.bus.Env(), t.Context()
	r.stop = fleettest.Serve(t, r.bus.Env(), controller.Run, cfg)
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) apply(obj events.Object) {
	r.t.Helper()
	fleettest.Check(r.t, r.Events.Apply(r.ctx, obj))
}

func (r *rig) scale(replicas int32) { must(r.Events.Scale(r.ctx, "", "arena", replicas)) }

func image(name string) func(*agonesv1.Fleet) {
	return func(fleet *agonesv1.Fleet) {
		fleet.Spec.Template.Spec.Template.Spec.Containers[0].Image = name
		fleet.Spec.Template.Labels = map[string]string{"build": name}
	}
}

// servers returns those in a state that are not being deleted.
func (r *rig) servers(state agonesv1.GameServerState) (found []*agonesv1.GameServer) {
	fleettest.Check(r.t, r.Store.Sync(r.ctx))
	for _, record := range r.Store.GameServers.List("") {
		if record.Object.Status.State == state && record.Object.DeletionTimestamp == nil {
			found = append(found, record.Object)
		}
	}
	return found
}

// counts are a fleet's status.
type counts struct{ total, ready, allocated, updated int32 }

func (r *rig) fleet() *agonesv1.Fleet {
	return must(r.Store.Fleets.Read(r.ctx, fleettest.Key("arena"))).Object
}

// settle waits until the fleet's status is want, and no other server is left.
func (r *rig) settle(want counts) {
	r.t.Helper()
	fleettest.Await(r.t, "the fleet's status", func() counts {
		status := r.fleet().Status
		return counts{max(status.Replicas, int32(len(r.Store.GameServers.List("")))), status.ReadyReplicas, status.AllocatedReplicas, status.UpdatedReplicas}
	}, want)
}

func (r *rig) allocate(n int) (names []string) {
	for _, gs := range r.servers(agonesv1.GameServerStateReady)[:n] {
		must(r.Events.Server("", gs.Name).Allocate(r.ctx))
		names = append(names, gs.Name)
	}
	return names
}

func (r *rig) server(name string) *agonesv1.GameServer {
	return must(r.Store.GameServers.Read(r.ctx, fleettest.Key(name))).Object
}

// runtime starts no process: it takes each server as far as its game function says, and removes those that end.
type runtime struct {
	game    atomic.Pointer[func(*agonesv1.GameServer) error]
	started atomic.Int32
	r       *rig
	queue   *queue.Queue
}

func becomeReady(gs *agonesv1.GameServer) error { return lifecycle.Ready(gs, time.Now()) }

func (r *rig) runtime(game func(*agonesv1.GameServer) error) *runtime {
	rt := &runtime{r: r, queue: queue.New("runtime", 0, r.Log)}
	rt.game.Store(&game)
	r.t.Cleanup(r.Store.GameServers.Watch(func(change store.Change[*agonesv1.GameServer]) { rt.queue.Add(change.Latest().Key(), "") }))
	fleettest.Go(r.t, func(ctx context.Context) error {
		rt.queue.Run(ctx, 4, rt.step)
		return nil
	})
	return rt
}

func (rt *runtime) set(game func(*agonesv1.GameServer) error) {
	rt.game.Store(&game)
	for _, record := range rt.r.Store.GameServers.List("") {
		rt.queue.Add(record.Key(), "")
	}
}

func (rt *runtime) step(ctx context.Context, key store.Key) (_ time.Duration, err error) {
	servers := rt.r.Store.GameServers
	record := servers.Get(key)
	if record == nil {
		return 0, nil
	}
	switch gs := record.Copy(); {
	case gs.IsBeingDeleted():
		_, err = servers.Delete(ctx, record)
	case lifecycle.NeedsRuntime(gs):
		_ = lifecycle.Start(gs, time.Now())
		_ = lifecycle.Schedule(gs, lifecycle.Placement{NodeName: "node", Address: "127.0.0.1"}, time.Now())
		if _, err = servers.Swap(ctx, record, gs); err == nil {
			rt.started.Add(1)
		}
	case gs.Status.State == agonesv1.GameServerStateScheduled:
		if err = (*rt.game.Load())(gs); err == nil {
			_, err = servers.Swap(ctx, record, gs)
		}
	}
	return 0, err
}
