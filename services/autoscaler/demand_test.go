package autoscaler_test

import (
	"testing"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/service"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/allocator"
)

func TestDemandSurvivesARestartAndExpires(t *testing.T) {
	w := newWorld(t)
	_, stop := w.startAutoscaler()
	w.addFleet("arena", 0)
	w.autoscale("arena", buffer(1, 12))
	w.wantSize("arena", 1)
	w.demand("arena", "eu.matchmaker *", 4, 600)
	w.wantSize("arena", 5)

	stop()
	w.startAutoscaler()
	// Serving a demand is no reason to grow again.
	w.allocate("arena")
	w.demand("arena", "us", 3, 600)
	w.wantSize("arena", 8)
	w.demand("arena", "us", 1000, 600)
	w.wantSize("arena", 12)
	w.demand("arena", "us", 1000, 1)
	w.wantSize("arena", 5)
	w.wantResizes("arena", 1, 5, 8, 12, 5)
}

func TestRepeatedOrDryDemandChangesNothing(t *testing.T) {
	w := newWorld(t)
	w.startAutoscaler()
	w.addFleet("arena", 0)
	w.demand("arena", "mm", 5, 600, events.WithID("first"))
	w.demand("arena", "mm", 2, 600)
	w.demand("arena", "mm", 5, 600, events.WithID("first"))
	w.demand("arena", "mm", 7, 600, events.DryRun())
	w.autoscale("arena", buffer(1, 12))
	w.wantSize("arena", 3)
	w.wantResizes("arena", 3)
}

func TestBadDemandNamesItsCause(t *testing.T) {
	w := newWorld(t)
	w.startAutoscaler()
	w.addFleet("arena", 0)
	for _, c := range []struct{ fleet, body, want string }{
		{"arena", `{"servers":1}`, "source: Required"},
		{"arena", `{"source":"mm","servers":-1}`, "servers: Invalid value: -1"},
		{"arena", `{"source":"mm","servers":1,"ttlSeconds":3601}`, "between 1 and 3600"},
		{"arena", `{"source":"mm","server":1}`, `unknown field "server"`},
		{"arena", `{"source":"mm","servers":1,"ifUid":"other"}`, "it has UID"},
		{"absent", `{"source":"mm","servers":1}`, `"absent" not found`},
	} {
		_, err := w.env.Events.Do(fleettest.Context(t), events.Command{
			Kind: events.KindFleet, Namespace: fleettest.Namespace, Name: c.fleet, Verb: events.VerbDemand, Body: []byte(c.body),
		})
		fleettest.WantError(t, err, c.want)
	}
}

func TestIdleFleetGoesToZeroAndTheNextRequestWakesIt(t *testing.T) {
	w := newWorld(t)
	_, stop := w.startAutoscaler()
	cfg := service.Defaults[allocator.Config]()
	cfg.Address = "127.0.0.1:0"
	fleettest.Serve(t, w.bus.Env(), allocator.Run, cfg)
	w.addFleet("arena", 2)
	w.autoscale("arena", buffer(2, 9), func(s *spec) { s.IdleSeconds = 1 })
	w.wantCondition("arena", "Idle", "True")
	w.wantSize("arena", 0)

	// A new leader leaves it asleep, even with an idle time that it has not yet seen pass.
	stop()
	w.autoscale("arena", buffer(2, 9), func(s *spec) { s.IdleSeconds = 3600 })
	w.startAutoscaler()
	fleettest.Await(t, "the generation seen", func() int64 { return w.status("arena").Conditions[0].ObservedGeneration }, 2)
	w.wantResizes("arena", 0)

	request := fleettest.FromFleet("arena")
	result, err := w.env.Events.Allocate(fleettest.Context(t), fleettest.Namespace, request)
	if err != nil || result.Status.State != allocationv1.GameServerAllocationUnAllocated {
		t.Fatalf("a request that does not wait: %+v (%v)", result, err)
	}
	w.wantSize("arena", 2)

	w.autoscale("arena", buffer(2, 9), func(s *spec) { s.IdleSeconds = 1 })
	w.wantSize("arena", 0)
	request.WaitSeconds = 50
	result, err = w.env.Events.Allocate(fleettest.Context(t), fleettest.Namespace, request)
	if err != nil || result.Status.State != allocationv1.GameServerAllocationAllocated {
		t.Fatalf("a request that waits: %+v (%v)", result, err)
	}
	w.wantSize("arena", 3)
}
