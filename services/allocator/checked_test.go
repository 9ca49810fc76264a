package allocator_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/fleettest"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	"github.com/fleetbus/fleetbus/services/allocator"
)

// A cluster's controller finds the store to be an older copy only after the allocator has loaded it.
func TestANewAllocatorWaitsForTheStoreToBeChecked(t *testing.T) {
	t.Parallel()
	bus := fleettest.NewBus(t)
	fleettest.Create(t, bus.Env().Store.GameServers, fleettest.ReadyServer("stale"))
	controller, env := bus.Env(), bus.Env()
	var asked, checked atomic.Bool
	_, err := controller.Conn.Subscribe(wire.CheckedSubject, func(msg *nats.Msg) {
		if asked.Store(true); checked.Load() {
			_ = msg.Respond(nil)
		}
	})
	fleettest.Check(t, err)
	fleettest.Go(t, func(ctx context.Context) error {
		return allocator.Run(ctx, allocator.Config{DisableGRPC: true, DisableREST: true, SyncPolicies: true}, env)
	})
	fleettest.Eventually(t, "the allocator to ask", asked.Load)
	if env.Ready() == nil {
		t.Fatal("it serves an unchecked store")
	}
	_, err = controller.Store.EndEpochIf(fleettest.Context(t), "a test", func() bool { return true })
	fleettest.Check(t, err)
	checked.Store(true)
	fleettest.Eventually(t, "the allocator", func() bool { return env.Ready() == nil })
	result, err := controller.Events.Allocate(fleettest.Context(t), fleettest.Namespace, allocationv1.GameServerAllocationSpec{})
	if err != nil || result.Status.State != allocationv1.GameServerAllocationUnAllocated {
		t.Errorf("got %+v, %v", result, err)
	}
}
