package fleetplan

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// Size is a set as a rollout sees it.
type Size struct {
	// Spec is the set's spec.replicas.
	Spec int
	// Live counts the servers that have not ended. Ready and Busy (Allocated or Reserved) are among them.
	Live, Ready, Busy int
}

// SizeOf measures a set by its servers, and not by its status, which may be a moment old.
func SizeOf(set *agonesv1.GameServerSet, servers []*agonesv1.GameServer) Size {
	size := Size{Spec: int(set.Spec.Replicas)}
	for _, gs := range servers {
		if lifecycle.Ended(gs) {
			continue
		}
		size.Live++
		if lifecycle.Busy(gs) {
			size.Busy++
		} else if gs.Status.State == agonesv1.GameServerStateReady {
			size.Ready++
		}
	}
	return size
}

// Rollout is a fleet's sets at one moment.
type Rollout struct {
	Replicas int
	Strategy appsv1.DeploymentStrategy
	// Current is the set with the fleet's template; all zero if it does not exist yet.
	Current Size
	// Old holds the others, newest first.
	Old []Size
}

// Sizes are the spec.replicas that the sets of a Rollout should have now.
type Sizes struct {
	Current int
	Old     []int
}

// Step returns the next sizes. Recreate is the rolling update that keeps no old server Ready and has no limit on surge.
func (r Rollout) Step() Sizes {
	oldBusy, oldNow := 0, 0
	for _, old := range r.Old {
		oldBusy += old.Busy
		oldNow += max(old.Spec, old.Live)
	}
	// Old matches count toward the total, so the current set grows as they end.
	target := max(r.Replicas-oldBusy, 0)
	next := Sizes{Current: target, Old: make([]int, len(r.Old))}
	if r.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return next
	}

	// Unavailability is a share of the servers that are not in use, which is what the next players depend on.
	idle := max(target-r.Current.Busy, 0)
	surge, unavailable := r.limits(idle)
	kept := r.keep(max(idle-unavailable-r.Current.Ready, 0))
	oldNext := oldBusy
	for i, old := range r.Old {
		oldNext += kept[i]
		// A set that only waits for its matches is sized zero, so that it replaces none of them.
		if kept[i] > 0 {
			next.Old[i] = old.Busy + kept[i]
		}
	}
	ceiling := r.Replicas + surge
	grown := max(r.Current.Spec, ceiling-oldNow)
	next.Current = max(min(target, grown, ceiling-oldNext), 0)
	return next
}

// keep spreads the idle servers that must stay over the old sets: Ready ones first, and never more than a set has.
func (r Rollout) keep(needed int) []int {
	kept := make([]int, len(r.Old))
	for _, readyOnly := range []bool{true, false} {
		for i, old := range r.Old {
			room := max(old.Spec-old.Busy, 0)
			if readyOnly {
				room = min(room, old.Ready)
			}
			more := min(room-kept[i], needed)
			kept[i] += more
			needed -= more
		}
	}
	return kept
}

func (r Rollout) limits(idle int) (surge, unavailable int) {
	given := ptr.Deref(r.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
	// Validation has refused what cannot be scaled.
	quarter := intstr.FromString("25%")
	surge, _ = intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(given.MaxSurge, quarter), r.Replicas, true)
	unavailable, _ = intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(given.MaxUnavailable, quarter), idle, false)
	return surge, max(unavailable, 1)
}

// SameTemplate compares by meaning: a quantity spelt another way, or a default written out, starts no rollout.
func SameTemplate(a, b *agonesv1.GameServerTemplateSpec) bool {
	a, b = a.DeepCopy(), b.DeepCopy()
	a.Spec.Default()
	b.Spec.Default()
	return equality.Semantic.DeepEqual(a, b)
}
