package sdkops

import (
	"math/big"
	"slices"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// Counter looks up a counter.
func Counter(gs *agonesv1.GameServer, name string) (agonesv1.CounterStatus, error) {
	counter, ok := gs.Status.Counters[name]
	if !ok {
		return counter, Refuse("counter not found: %s", name)
	}
	return counter, nil
}

// List looks up a list.
func List(gs *agonesv1.GameServer, name string) (agonesv1.ListStatus, error) {
	list, ok := gs.Status.Lists[name]
	if !ok {
		return list, Refuse("list not found: %s", name)
	}
	return list, nil
}

func updateCounter(gs *agonesv1.GameServer, op Op) (bool, error) {
	old, err := Counter(gs, op.Key)
	if err != nil {
		return false, err
	}
	counter := old
	if op.Capacity != nil {
		if *op.Capacity < 0 {
			return false, Refuse("out of range. Capacity must be greater than or equal to 0. Found Capacity: %d", *op.Capacity)
		}
		counter.Capacity, counter.Count = *op.Capacity, min(counter.Count, *op.Capacity)
	}
	if op.Count != nil {
		if counter.Count, err = sumWithin(*op.Count, 0, counter.Capacity); err != nil {
			return false, err
		}
	}
	if op.Diff != 0 {
		if counter.Count, err = sumWithin(counter.Count, op.Diff, counter.Capacity); err != nil {
			return false, err
		}
	}
	gs.Status.Counters[op.Key] = counter
	return counter != old, nil
}

// sumWithin adds exactly, so that an overflow is refused with the true figure.
func sumWithin(count, diff, capacity int64) (int64, error) {
	sum := new(big.Int).Add(big.NewInt(count), big.NewInt(diff))
	if sum.Sign() < 0 || !sum.IsInt64() || sum.Int64() > capacity {
		return 0, Refuse("out of range. Count must be within range [0,Capacity]. Found Count: %s, Capacity: %d", sum, capacity)
	}
	return sum.Int64(), nil
}

func changeList(gs *agonesv1.GameServer, op Op) (bool, error) {
	old, err := List(gs, op.Key)
	if err != nil {
		return false, err
	}
	list := agonesv1.ListStatus{Capacity: old.Capacity, Values: append([]string{}, old.Values...)}
	at := slices.Index(list.Values, op.Value)
	switch {
	case op.Kind == UpdateList:
		err = updateList(&list, op)
	case op.Kind == RemoveListValue && at < 0:
		err = Refuse("not found: value %s not in list %s", op.Value, op.Key)
	case op.Kind == RemoveListValue:
		list.Values = slices.Delete(list.Values, at, at+1)
	case int64(len(list.Values)) >= list.Capacity:
		err = Refuse("out of range. No available capacity. Current Capacity: %d, List Size: %d", list.Capacity, len(list.Values))
	case at >= 0:
		err = Refuse("already exists. Value: %s already in List: %s", op.Value, op.Key)
	default:
		list.Values = append(list.Values, op.Value)
	}
	if err != nil {
		return false, err
	}
	gs.Status.Lists[op.Key] = list
	return list.Capacity != old.Capacity || !slices.Equal(list.Values, old.Values), nil
}

func updateList(list *agonesv1.ListStatus, op Op) error {
	if op.Capacity != nil {
		if *op.Capacity < 0 || *op.Capacity > agonesv1.ListMaxCapacity {
			return Refuse("out of range. Capacity must be within range [0,%d]. Found Capacity: %d", agonesv1.ListMaxCapacity, *op.Capacity)
		}
		list.Capacity = *op.Capacity
	}
	if op.Values != nil {
		list.Values = withMembers(list.Values, *op.Values)
	}
	list.Values = list.Values[:min(int64(len(list.Values)), max(list.Capacity, 0))]
	return nil
}

// withMembers returns each wanted value once: first those already there, in their order, and then the new ones.
func withMembers(current, wanted []string) []string {
	missing := make(map[string]bool, len(wanted))
	for _, value := range wanted {
		missing[value] = true
	}
	values := []string{}
	for _, value := range slices.Concat(current, wanted) {
		if missing[value] {
			values = append(values, value)
			delete(missing, value)
		}
	}
	return values
}
