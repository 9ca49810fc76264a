package scaling

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

// slots is a counter or a list, of one server or of many.
type slots struct{ count, capacity int64 }

func (s slots) free() int64 { return s.capacity - s.count }

// slotPolicy is a Counter or List policy together with what it measures.
type slotPolicy struct {
	name                     string
	bufferSize               intstr.IntOrString
	minCapacity, maxCapacity int64
	template, fleet          slots
	allocatedCount           int64
	of                       func(*agonesv1.GameServer) slots
}

func evaluateCounter(policy *autoscalingv1.CounterPolicy, s Snapshot) (Target, error) {
	spec, ok := s.Fleet.Spec.Template.Spec.Counters[policy.Key]
	if !ok {
		return Target{}, fmt.Errorf("the template of fleet %s has no counter %q", s.Fleet.Name, policy.Key)
	}
	initial, sum := spec.Initial(), s.Status.Counters[policy.Key]
	return slotPolicy{
		name: fmt.Sprintf("counter %q", policy.Key), bufferSize: policy.BufferSize,
		minCapacity: policy.MinCapacity, maxCapacity: policy.MaxCapacity,
		template: slots{initial.Count, initial.Capacity},
		fleet:    slots{sum.Count, sum.Capacity}, allocatedCount: sum.AllocatedCount,
		of: func(gs *agonesv1.GameServer) slots {
			counter := gs.Status.Counters[policy.Key]
			return slots{counter.Count, counter.Capacity}
		},
	}.evaluate(s)
}

func evaluateList(policy *autoscalingv1.ListPolicy, s Snapshot) (Target, error) {
	spec, ok := s.Fleet.Spec.Template.Spec.Lists[policy.Key]
	if !ok {
		return Target{}, fmt.Errorf("the template of fleet %s has no list %q", s.Fleet.Name, policy.Key)
	}
	initial, sum := spec.Initial(), s.Status.Lists[policy.Key]
	return slotPolicy{
		name: fmt.Sprintf("list %q", policy.Key), bufferSize: policy.BufferSize,
		minCapacity: policy.MinCapacity, maxCapacity: policy.MaxCapacity,
		template: slots{int64(len(initial.Values)), initial.Capacity},
		fleet:    slots{sum.Count, sum.Capacity}, allocatedCount: sum.AllocatedCount,
		of: func(gs *agonesv1.GameServer) slots {
			list := gs.Status.Lists[policy.Key]
			return slots{int64(len(list.Values)), list.Capacity}
		},
	}.evaluate(s)
}

func (p slotPolicy) evaluate(s Snapshot) (Target, error) {
	size, err := ParseBufferSize(p.bufferSize)
	if err != nil {
		return Target{}, err
	}
	unmet := s.unmet()
	demanded := times(unmet, max(p.template.free(), 0))
	wantFree := add(size.free(add(p.allocatedCount, demanded)), demanded)
	// Free slots scattered over busy servers are no use to those who ask for a server.
	fewest := int64(0)
	if unmet > 0 {
		fewest = s.busy() + unmet
	}

	var target Target
	switch {
	case wantFree == 0 && p.template.capacity >= p.minCapacity:
		// A share of nothing is nothing, but a fleet without a server could never be used.
		target = Target{Replicas: 1, Limit: p.minLimit()}
	case p.fleet.capacity <= p.maxCapacity &&
		(p.fleet.free() < wantFree || p.fleet.capacity < p.minCapacity || int64(s.Status.Replicas) < fewest):
		target, err = p.grow(s, wantFree, fewest)
	default:
		target = p.shrink(s, wantFree, fewest)
	}
	target.Most = target.Replicas
	if p.fleet.capacity <= p.maxCapacity {
		target.Most = max(target.Most, toReplicas(add(int64(s.Status.Replicas), p.serversThatFit())))
	}
	return target, err
}

func (p slotPolicy) minLimit() string { return fmt.Sprintf("minCapacity of %d", p.minCapacity) }
func (p slotPolicy) maxLimit() string { return fmt.Sprintf("maxCapacity of %d", p.maxCapacity) }

func (p slotPolicy) serversThatFit() int64 {
	return (p.maxCapacity - p.fleet.capacity) / max(p.template.capacity, 1)
}

func (p slotPolicy) grow(s Snapshot, wantFree, fewest int64) (Target, error) {
	short := add(wantFree, p.fleet.count) - p.fleet.capacity
	if p.template.capacity == 0 || (short > 0 && p.template.free() <= 0) {
		return Target{}, fmt.Errorf("a new server of fleet %s has no room in %s, so growing would not help", s.Fleet.Name, p.name)
	}
	more, limit := max(fewest-int64(s.Status.Replicas), 0), ""
	if short > 0 {
		more = max(more, divideUp(short, p.template.free()))
	}
	if below := p.minCapacity - p.fleet.capacity; below > 0 {
		if forMinimum := divideUp(below, p.template.capacity); forMinimum >= more {
			more, limit = forMinimum, p.minLimit()
		}
	}
	// Where no whole number of servers lies between the limits, the maximum wins.
	// Otherwise the fleet would swing from one to the other.
	if fit := p.serversThatFit(); more > fit {
		more, limit = fit, p.maxLimit()
	}
	return Target{Replicas: toReplicas(add(int64(s.Status.Replicas), more)), Limit: limit}, nil
}

// shrink reckons with the servers that a scale-down would really remove, in its order.
func (p slotPolicy) shrink(s Snapshot, wantFree, fewest int64) Target {
	var removable, busy []slots
	for _, gs := range s.Servers() {
		if state := gs.Status.State; state == agonesv1.GameServerStateAllocated || state == agonesv1.GameServerStateReserved {
			busy = append(busy, p.of(gs))
		} else {
			removable = append(removable, p.of(gs))
		}
	}

	target, left := Target{Replicas: s.Status.Replicas}, p.fleet
	for i, server := range append(removable, busy...) {
		if target.Replicas <= 1 {
			break
		}
		after := slots{max(left.count-server.count, 0), max(left.capacity-server.capacity, 0)}
		spare := i < len(removable) && after.free() >= wantFree && int64(target.Replicas) > fewest
		switch over := left.capacity > p.maxCapacity; {
		case over && !spare:
			// A busy server counts too: it keeps running, but is not replaced when it ends.
			target.Limit = p.maxLimit()
		case !spare:
			return target
		case !over && after.capacity < p.minCapacity:
			target.Limit = p.minLimit()
			return target
		}
		target.Replicas, left = target.Replicas-1, after
	}
	if left.capacity > p.maxCapacity {
		target.Limit = p.maxLimit()
	}
	return target
}
