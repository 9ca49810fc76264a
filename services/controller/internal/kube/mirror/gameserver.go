package mirror

import (
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/fleetbus/fleetbus/internal/model/counters"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// Render returns a resource as it should be to show a record, and whether that is a change.
// It overwrites a user's edits, so Merge them into the record first.
func Render(resource, record *agonesv1.GameServer, revision uint64) (*agonesv1.GameServer, bool) {
	want, from := resource.DeepCopy(), record.DeepCopy()
	want.Labels = from.Labels
	want.Annotations = map[string]string{}
	maps.Copy(want.Annotations, Annotations(from, resource.Annotations))
	if record.UID != resource.UID {
		want.Annotations[RecordUID] = string(record.UID)
	}
	want.Spec.Ports = from.Spec.Ports
	want.Status = from.Status
	want.Status.ImmutableReplicas = 1
	if resource.Status.State == agonesv1.GameServerStateStarting && want.Status.State == resource.Status.State {
		want.Status.StateSince = resource.Status.StateSince.DeepCopy() // Created as Starting a moment early: not worth a write.
	}
	if base, _ := LastWritten(resource); base.Matches(want) && equality.Semantic.DeepEqual(want, resource) {
		return resource, false
	}
	want.Annotations[Written] = BaseOf(want).encode(revision, resource.Generation)
	return want, true
}

// Merge copies into a record the fields, other than the state, in which a resource differs from its base.
// Without a base, edits cannot be told from lag, so it only adds the metadata that the record lacks.
func Merge(base Base, resource, record *agonesv1.GameServer) {
	resource = resource.DeepCopy()
	shared := Annotations(resource, nil)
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

// StateEdit returns the state that a user wrote to a resource, or "" if there is none to carry out.
// It is stale if the record has since entered a match or reservation that the user could not see.
func StateEdit(base Base, resource, record *agonesv1.GameServer) (want agonesv1.GameServerState, stale bool) {
	want = resource.Status.State
	if base == nil || !base.differs(BaseOf(resource), state, "") || want == record.Status.State {
		return "", false
	}
	now := BaseOf(record)
	moved := base.differs(now, state, "")
	switch record.Status.State {
	case agonesv1.GameServerStateAllocated:
		ends := want == agonesv1.GameServerStateShutdown || want == agonesv1.GameServerStateUnhealthy
		return want, moved || !ends && base.differs(now, annotation, agonesv1.LastAllocatedAnnotation)
	case agonesv1.GameServerStateReserved:
		return want, moved && want != agonesv1.GameServerStateAllocated
	default:
		return want, false
	}
}

// HidesMatch reports whether a resource still shows as free a server that is in a match.
func HidesMatch(resource, record *agonesv1.GameServer) bool {
	if record.Status.State != agonesv1.GameServerStateAllocated || record.IsBeingDeleted() {
		return false
	}
	if base, _ := LastWritten(resource); base != nil {
		return base.differs(BaseOf(record), state, "")
	}
	return resource.Status.State != agonesv1.GameServerStateAllocated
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
