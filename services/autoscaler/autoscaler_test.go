package autoscaler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/service"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/autoscaler"
)

func TestBufferFollowsMatches(t *testing.T) {
	w := newWorld(t)
	w.startAutoscaler()
	w.autoscale("arena", buffer(2, 3))
	w.wantCondition("arena", "AbleToScale", "False FailedGetFleet: there is no fleet arena")

	w.addFleet("arena", 0)
	w.wantSize("arena", 2)
	first := w.allocate("arena")
	w.wantSize("arena", 3)
	second := w.allocate("arena")
	w.wantCondition("arena", "ScalingLimited", "True ScalingLimited: The size of fleet arena is limited by the maxReplicas of 3")
	if s := w.status("arena"); !s.AbleToScale || !s.ScalingLimited || s.CurrentReplicas != 3 || s.DesiredReplicas != 3 || s.LastScaleTime == nil || s.LastAppliedPolicy != "Buffer" {
		t.Errorf("status %+v", s)
	}

	w.endMatch(first)
	w.endMatch(second)
	w.wantSize("arena", 2)
	w.wantCondition("arena", "Scaled", "AutoScalingFleet: Scaling fleet arena from 3 to 2")
	w.wantReasons("arena", "FailedGetFleet AutoScalingFleet AutoScalingFleet ScalingLimited AutoScalingFleet")

	// A size set by hand does not last.
	_, err := w.env.Events.Scale(fleettest.Context(t), fleettest.Namespace, "arena", 1)
	fleettest.Check(w, err)
	fleettest.Eventually(t, "the size is put back", func() bool { return len(w.resizes("arena")) == 5 })
	w.wantResizes("arena", 2, 3, 2, 1, 2)
}

func TestCounterFollowsTheGamesCounts(t *testing.T) {
	w := newWorld(t)
	w.startAutoscaler()
	w.addFleet("arena", 0, func(f *agonesv1.Fleet) {
		f.Spec.Template.Spec.Counters = map[string]agonesv1.CounterSpec{"rooms": {Capacity: new(int64(10))}}
	})
	w.autoscale("arena", policy{Type: autoscalingv1.CounterPolicyType, Counter: &autoscalingv1.CounterPolicy{
		Key: "rooms", BufferSize: intstr.FromInt(15), MaxCapacity: 100,
	}})
	w.wantSize("arena", 2)
	server := w.env.Events.Server(fleettest.Namespace, w.allocate("arena"))
	for _, step := range []struct {
		rooms int64
		want  int
	}{{6, 3}, {5, 2}} {
		_, err := server.Patch(fleettest.Context(t), events.Patch{Counters: map[string]events.CounterPatch{"rooms": {Count: &step.rooms}}})
		fleettest.Check(w, err)
		w.wantSize("arena", step.want)
	}
	w.wantResizes("arena", 2, 3, 2)
}

func TestScheduleEndsOnTimeWithoutAnEvent(t *testing.T) {
	w := newWorld(t)
	w.startAutoscaler()
	w.addBufferedFleet("arena", 1)
	// Written past validation, which on a slow machine could find the end already gone.
	end := time.Now().Add(3 * time.Second).Truncate(time.Second)
	fleettest.Update(t, w.env.Store.FleetAutoscalers, "arena", func(fas *autoscalingv1.FleetAutoscaler) error {
		fas.Spec.Policy = policy{Type: autoscalingv1.ChainPolicyType, Chain: []autoscalingv1.ChainEntry{
			{ID: "launch", Type: autoscalingv1.SchedulePolicyType, Schedule: &autoscalingv1.SchedulePolicy{
				Between: autoscalingv1.Between{End: metav1.NewTime(end)},
				Policy:  autoscalingv1.LeafPolicy{Type: autoscalingv1.BufferPolicyType, Buffer: buffer(5, 9).Buffer},
			}},
			{ID: "default", Type: autoscalingv1.BufferPolicyType, Buffer: buffer(2, 9).Buffer},
		}}
		return nil
	})
	w.wantCondition("arena", "AbleToScale", "True ChainPolicy: Chain:default:Buffer decides")
	if time.Now().Before(end) {
		t.Error("the default entry decided while the schedule was active")
	}
	w.wantSize("arena", 2)
}

func TestScaleDownDelayOutlastsAChangeOfLeader(t *testing.T) {
	w := newWorld(t)
	_, stopFirst := w.startAutoscaler()
	w.addBufferedFleet("arena", 1, func(s *spec) { s.ScaleDownDelaySeconds = 3600 })
	match := w.allocate("arena")
	w.wantSize("arena", 2)
	w.endMatch(match)
	w.wantCondition("arena", "AbleToScale", "True ScaleDownDelayed")

	second, _ := w.startAutoscaler()
	stopFirst()
	fleettest.Eventually(t, "the second replica leads", func() bool { return len(gauges(t, second)) > 0 })
	w.demand("arena", "mm", 2, 60)
	w.wantSize("arena", 3)
	w.demand("arena", "mm", 0, 0)
	w.wantCondition("arena", "AbleToScale", "True ScaleDownDelayed")
	w.wantResizes("arena", 1, 2, 3)

	w.autoscale("arena", buffer(1, 9), func(s *spec) { s.ScaleDownDelaySeconds = 1 })
	w.wantSize("arena", 1)
}

func TestAnotherReplicaTakesOverFromADeadLeader(t *testing.T) {
	w := newWorld(t)
	quick := func(c *autoscaler.Config) { c.LeaseTTL = 2 * time.Second }
	first, _ := w.startAutoscaler(quick)
	w.addBufferedFleet("arena", 2)
	w.startAutoscaler(quick)
	first.Conn.Close()
	w.allocate("arena")
	w.wantSize("arena", 3)
	w.wantResizes("arena", 2, 3)
}

func TestTwoAutoscalersOnOneFleetDoNotFight(t *testing.T) {
	w := newWorld(t)
	w.addFleet("arena", 0)
	w.autoscale("arena", buffer(2, 9))
	w.autoscale("second", buffer(5, 9), func(s *spec) { s.FleetName = "arena" })
	w.startAutoscaler()
	w.wantCondition("second", "AbleToScale", "False FleetAutoscaler: fleet arena is already sized by the autoscaler arena")
	w.wantCondition("arena", "Contested", "are ignored: second")
	w.wantSize("arena", 2)

	// The first moves on to another fleet, and the second takes its place.
	w.addFleet("duel", 0)
	w.autoscale("arena", buffer(1, 9), func(s *spec) { s.FleetName = "duel" })
	w.wantSize("arena", 5)
	w.wantSize("duel", 1)
	w.wantCondition("second", "AbleToScale", "True")
	w.wantResizes("arena", 2, 5)
}

func TestResizeIsRetriedOnceTheControllerIsBack(t *testing.T) {
	w := newWorld(t)
	w.startAutoscaler()
	w.addBufferedFleet("arena", 2)
	w.stopController()
	w.allocate("arena")
	w.wantCondition("arena", "AbleToScale", "False AutoScalingFleetError: scale fleet arena from 2 to 3")
	w.startController()
	w.wantSize("arena", 3)
	w.wantCondition("arena", "AbleToScale", "True")
}

func TestCarriesOnAfterTheBusRestarts(t *testing.T) {
	w := newWorld(t)
	w.startAutoscaler()
	w.addBufferedFleet("arena", 2)
	w.bus.Stop(0)
	w.bus.Start(0)
	fleettest.Check(w, w.env.Store.Sync(fleettest.Context(t)))
	w.allocate("arena")
	w.wantSize("arena", 3)
	w.wantResizes("arena", 2, 3)
}

// After a loss of data the Fleet may be back before its matches are.
func TestDoesNotShrinkJustAfterTheBusLostItsData(t *testing.T) {
	w := newWorld(t)
	w.startAutoscaler()
	epoch := w.env.Store.Epoch()
	w.bus.Wipe()
	fleettest.Eventually(t, "a new epoch", func() bool { return w.env.Store.Epoch() != epoch })
	w.addFleet("arena", 5)
	w.autoscale("arena", buffer(2, 9))
	w.wantCondition("arena", "AbleToScale", "True ScaleDownDelayed")
	w.wantResizes("arena")
}

func gauges(t *testing.T, env *service.Env) (lines []string) {
	families, err := env.Metrics.Gather()
	fleettest.Check(t, err)
	for _, family := range families {
		if name, ok := strings.CutPrefix(family.GetName(), "agones_fleet_autoscalers_"); ok {
			for _, metric := range family.GetMetric() {
				line := name
				for _, label := range metric.GetLabel() {
					line += " " + label.GetName() + "=" + label.GetValue()
				}
				lines = append(lines, fmt.Sprint(line, " ", metric.GetGauge().GetValue()))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func TestMetricsHaveAgonesNamesAndGoWithTheObject(t *testing.T) {
	w := newWorld(t)
	env, _ := w.startAutoscaler()
	w.addFleet("arena", 0)
	w.autoscale("sizer", buffer(2, 9), func(s *spec) { s.FleetName = "arena" })
	got := func() string {
		return strings.ReplaceAll(strings.Join(gauges(t, env), "; "), " fleet_name=arena name=sizer namespace=default", "")
	}
	fleettest.Await(t, "the gauges", got, "able_to_scale 1; buffer_limits type=max 9; buffer_limits type=min 0; "+
		"buffer_size type=count 2; current_replicas_count 2; desired_replicas_count 2; limited 0")
	fleettest.Check(w, w.env.Events.Delete(fleettest.Context(t), events.KindFleetAutoscaler, fleettest.Namespace, "sizer"))
	fleettest.Await(t, "the gauges", got, "")
}

func TestBadSettingsAreRefusedByName(t *testing.T) {
	t.Setenv("FLEETBUS_AUTOSCALER_WASM_MEMORY_MIB", "0")
	cfg, err := service.Load[autoscaler.Config]("autoscaler")
	if err == nil {
		err = autoscaler.Run(fleettest.Context(t), cfg, fleettest.NewBus(t).Env())
	}
	fleettest.WantError(t, err, "FLEETBUS_AUTOSCALER_WASM_MEMORY_MIB must be above zero")
}
