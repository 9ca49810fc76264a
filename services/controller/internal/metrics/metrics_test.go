package metrics

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// scrape returns each series as its name and label values, in the order of their labels' names. Namespaces are left out.
func scrape(t *testing.T, registry *prometheus.Registry) map[string]float64 {
	t.Helper()
	families, err := registry.Gather()
	fleettest.Check(t, err)
	found := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			name := family.GetName()
			for _, label := range m.GetLabel() {
				if label.GetName() != "namespace" {
					name += " " + label.GetValue()
				}
			}
			found[name] = m.GetGauge().GetValue() + m.GetCounter().GetValue() + float64(m.GetHistogram().GetSampleCount())
		}
	}
	return found
}

func serve(t *testing.T, st *store.Store) (registry *prometheus.Registry, stop func()) {
	registry = prometheus.NewPedanticRegistry()
	stop = fleettest.Go(t, func(ctx context.Context) error { return Serve(ctx, st, registry) })
	fleettest.Eventually(t, "the metrics are served", func() bool { return len(scrape(t, registry)) > 0 })
	return registry, stop
}

func expect(t *testing.T, registry *prometheus.Registry, want map[string]float64) {
	t.Helper()
	got := scrape(t, registry)
	for name, value := range want {
		if have, ok := got[name]; !ok || have != value {
			t.Errorf("%s is %v (served: %t), want %v", name, have, ok, value)
		}
	}
}

func TestGaugesShowTheView(t *testing.T) {
	st := fleettest.NewBus(t).Env().Store
	fleettest.Create(t, st.Fleets, fleettest.Fleet("arena", 9, func(fleet *agonesv1.Fleet) {
		fleet.Status = agonesv1.FleetStatus{
			Replicas: 8, ReadyReplicas: 4, AllocatedReplicas: 3, ReservedReplicas: 1, UpdatedReplicas: 5,
			Counters:   map[string]agonesv1.AggregatedCounterStatus{"rooms": {AllocatedCount: 1, AllocatedCapacity: 2, Count: 3, Capacity: 4}},
			Lists:      map[string]agonesv1.AggregatedListStatus{"seats": {AllocatedCount: 5, AllocatedCapacity: 6, Count: 7, Capacity: 8}},
			Conditions: []metav1.Condition{{Type: "Stalled", Status: metav1.ConditionTrue}},
		}
	}))
	fleettest.Create(t, st.GameServers, fleettest.ReadyServer("a", fleettest.InFleet("arena")))
	loose := fleettest.ReadyServer("loose")
	loose.Status.Players = &agonesv1.PlayerStatus{Count: 3, Capacity: 10}
	fleettest.Create(t, st.GameServers, loose)

	registry, stop := serve(t, st)
	expect(t, registry, map[string]float64{
		"agones_gameservers_count arena Ready": 1, "agones_gameservers_count arena Allocated": 0, "agones_gameservers_count none Ready": 1,
		"agones_gameservers_total arena Ready":     0, // It was Ready before this leader's term.
		"agones_fleets_replicas_count arena total": 8, "agones_fleets_replicas_count arena desired": 9,
		"agones_fleets_replicas_count arena ready": 4, "agones_fleets_replicas_count arena allocated": 3,
		"agones_fleets_replicas_count arena reserved":         1,
		"agones_fleet_rollout_percent arena current_replicas": 5, "agones_fleet_rollout_percent arena desired_replicas": 9,
		"agones_fleet_counters rooms arena allocated_count": 1, "agones_fleet_counters rooms arena allocated_capacity": 2,
		"agones_fleet_counters rooms arena total_count": 3, "agones_fleet_counters rooms arena total_capacity": 4,
		"agones_fleet_lists seats arena allocated_count": 5, "agones_fleet_lists seats arena total_capacity": 8,
		"agones_gameserver_player_connected_total none loose": 3, "agones_gameserver_player_capacity_total none loose": 7,
		"fleetbus_fleet_condition arena Stalled": 1, "fleetbus_fleet_condition arena ReplicaFailure": 0,
	})
	stop()
	if left := scrape(t, registry); len(left) > 0 {
		t.Errorf("a replica that no longer leads serves %v", left)
	}
}

func TestEachEndingCountsOnceAndGoesWithItsFleet(t *testing.T) {
	st, ctx := fleettest.NewBus(t).Env().Store, fleettest.Context(t)
	fleet := fleettest.Create(t, st.Fleets, fleettest.Fleet("arena", 0))
	registry, _ := serve(t, st)
	type change = func(*agonesv1.GameServer) error
	allocate := func(gs *agonesv1.GameServer) error { return lifecycle.Allocate(gs, time.Now()) }
	for name, changes := range map[string][]change{
		"played": {allocate, allocate, func(gs *agonesv1.GameServer) error { return lifecycle.Shutdown(gs, "MatchOver", "", time.Now()) }},
		"crashed": {
			allocate,
			func(gs *agonesv1.GameServer) error { return lifecycle.Unhealthy(gs, "ProcessFailed", "", time.Now()) },
			func(gs *agonesv1.GameServer) error { lifecycle.Retire(gs, time.Now()); return nil },
		},
		"deleted": {func(gs *agonesv1.GameServer) error {
			lifecycle.Delete(gs, lifecycle.ReasonOwnerDeleted, time.Now())
			return nil
		}},
	} {
		fleettest.Create(t, st.GameServers, fleettest.ReadyServer(name, fleettest.InFleet("arena")))
		for _, next := range changes {
			fleettest.Update(t, st.GameServers, name, next)
		}
	}
	want := map[string]float64{
		"agones_gameservers_total arena Ready": 3, "agones_gameservers_total arena Allocated": 2, "agones_gameservers_total arena Shutdown": 2,
		"agones_gameserver_state_duration arena Ready": 2, "agones_gameserver_state_duration arena Allocated": 2,
		"fleetbus_gameserver_endings_total arena Allocated Shutdown MatchOver":      1,
		"fleetbus_gameserver_endings_total arena Allocated Unhealthy ProcessFailed": 1,
		"fleetbus_gameserver_endings_total arena Ready Deleted OwnerDeleted":        1,
	}
	// A fleet's record goes before its servers do.
	_, err := st.Fleets.Delete(ctx, fleet)
	fleettest.Check(t, err)
	for _, server := range st.GameServers.List("") {
		expect(t, registry, want)
		_, err := st.GameServers.Delete(ctx, server)
		fleettest.Check(t, err)
	}
	if left := scrape(t, registry); len(left) != 1 || left["fleetbus_controller_leading"] != 1 {
		t.Errorf("a deleted fleet left %v", left)
	}
}

func record(gs *agonesv1.GameServer) *store.GameServer {
	return &store.GameServer{Object: gs, Time: time.Now()}
}

func TestMadeUpReasonsAreBoundedAndLooseServersExpire(t *testing.T) {
	tally, registry := newTally(), prometheus.NewRegistry()
	registry.MustRegister(tally.endings)
	end := func(how func(*agonesv1.GameServer, string, string, time.Time) error, reason string) {
		ready := record(fleettest.ReadyServer("a"))
		ended := record(ready.Copy())
		_ = how(ended.Object, reason, "", time.Now())
		tally.serverChanged(store.Change[*agonesv1.GameServer]{New: ready})
		tally.serverChanged(store.Change[*agonesv1.GameServer]{Old: ready, Tombstone: ended})
	}
	for i := range 100 {
		end(lifecycle.Shutdown, fmt.Sprint("Match", i))
	}
	end(lifecycle.Unhealthy, "ProcessFailed")
	lost := record(fleettest.ReadyServer("lost"))
	tally.serverChanged(store.Change[*agonesv1.GameServer]{New: lost})
	tally.serverChanged(store.Change[*agonesv1.GameServer]{Old: lost})

	tally.expire(time.Now())
	expect(t, registry, map[string]float64{
		"fleetbus_gameserver_endings_total none Ready Shutdown Other":          100 - maxReasons,
		"fleetbus_gameserver_endings_total none Ready Unhealthy ProcessFailed": 1,
	})
	for name := range scrape(t, registry) {
		if strings.Contains(name, "Deleted") {
			t.Errorf("a record that only went missing was counted: %s", name)
		}
	}
	if n := len(scrape(t, registry)); n != maxReasons+2 {
		t.Errorf("%d series, want %d", n, maxReasons+2)
	}
	if tally.expire(time.Now().Add(keepLoose)); len(scrape(t, registry)) > 0 {
		t.Error("the series of servers outside fleets stay for ever")
	}
}

// BenchmarkAllocation is what the metrics add to the write that allocates a server.
func BenchmarkAllocation(b *testing.B) {
	tally, ready := newTally(), record(fleettest.ReadyServer("a"))
	allocated := record(ready.Copy())
	_ = lifecycle.Allocate(allocated.Object, time.Now())
	tally.start()
	b.ReportAllocs()
	for b.Loop() {
		tally.serverChanged(store.Change[*agonesv1.GameServer]{Old: ready, New: allocated})
	}
}
