package edits

import (
	"maps"

	"github.com/fleetbus/fleetbus/internal/model/counters"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/link"
)

// Merge copies into a record the fields, other than the state, in which a resource differs from its base.
// Without a base, edits cannot be told from lag, so it only adds the metadata that the record lacks.
func Merge(base Base, resource, record *agonesv1.GameServer) {
	resource = resource.DeepCopy()
	shared := link.Annotations(resource, nil)
	if base == nil {
		lacks := func(m map[string]string) func(string) bool {
			return func(key string) bool { _, ok := m[key]; return !ok }
		}
		record.Labels = mergeMap(record.Labels, resource.Labels, lacks(record.Labels))
		record.Annotations = mergeMap(record.Annotations, shared, lacks(record.Annotations))
		return
	}
	now := BaseOf(resource)
	edited := func(kind string) func(string) bool {
		return func(key string) bool { return base.differs(now, kind, key) }
	}
	record.Labels = mergeMap(record.Labels, resource.Labels, edited(label))
	record.Annotations = mergeMap(record.Annotations, shared, edited(annotation))

	for key, theirs := range resource.Status.Counters {
		if ours, ok := record.Status.Counters[key]; ok {
			theirs.Count = pick(edited(counterCount)(key), theirs.Count, ours.Count)
			theirs.Capacity = pick(edited(counterCapacity)(key), theirs.Capacity, ours.Capacity)
		}
		resource.Status.Counters[key] = counters.Resize(theirs, theirs.Capacity)
	}
	record.Status.Counters = mergeMap(record.Status.Counters, resource.Status.Counters, either(edited(counterCount), edited(counterCapacity)))

	for key, theirs := range resource.Status.Lists {
		if ours, ok := record.Status.Lists[key]; ok {
			theirs.Values = pick(edited(listValues)(key), theirs.Values, ours.Values)
			theirs.Capacity = pick(edited(listCapacity)(key), theirs.Capacity, ours.Capacity)
		}
		theirs.Values = counters.Fill(nil, theirs.Capacity, theirs.Values...)
		resource.Status.Lists[key] = theirs
	}
	record.Status.Lists = mergeMap(record.Status.Lists, resource.Status.Lists, either(edited(listValues), edited(listCapacity)))

	if either(edited(playerIDs), edited(playerCapacity))("") {
		theirs, ours := resource.Status.Players, record.Status.Players
		if theirs != nil && ours != nil {
			theirs.IDs = pick(edited(playerIDs)(""), theirs.IDs, ours.IDs)
			theirs.Capacity = pick(edited(playerCapacity)(""), theirs.Capacity, ours.Capacity)
			theirs.Count = int64(len(theirs.IDs))
		}
		record.Status.Players = theirs
	}
}

func mergeMap[V any](ours, theirs map[string]V, edited func(key string) bool) map[string]V {
	out := maps.Clone(ours)
	maps.DeleteFunc(out, func(key string, _ V) bool { return edited(key) })
	for key, value := range theirs {
		if edited(key) {
			if out == nil {
				out = map[string]V{}
			}
			out[key] = value
		}
	}
	return out
}

func either(a, b func(string) bool) func(string) bool {
	return func(key string) bool { return a(key) || b(key) }
}

func pick[T any](edited bool, theirs, ours T) T {
	if edited {
		return theirs
	}
	return ours
}
