package commands

import (
	"fmt"
	"maps"
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/model/sdkops"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

// applyPatch returns every fault. With any, the server is left half changed and must be dropped.
func applyPatch(gs *agonesv1.GameServer, patch events.Patch) field.ErrorList {
	before := sdkops.SizeOfData(gs)
	labels, annotations := field.NewPath("labels"), field.NewPath("annotations")
	gs.Labels, gs.Annotations = patchMap(gs.Labels, patch.Labels), patchMap(gs.Annotations, patch.Annotations)
	faults := append(metavalidation.ValidateLabels(gs.Labels, labels), apivalidation.ValidateAnnotations(gs.Annotations, annotations)...)
	for _, key := range []string{agonesv1.DevAddressAnnotation, agonesv1.LastAllocatedAnnotation} {
		if _, ok := patch.Annotations[key]; ok {
			faults = append(faults, field.Forbidden(annotations.Key(key), "cannot be patched"))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(patch.Counters)) {
		if fault := patchCounter(gs.Status.Counters, key, patch.Counters[key]); fault != nil {
			faults = append(faults, fault)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(patch.Lists)) {
		if fault := patchList(gs.Status.Lists, key, patch.Lists[key]); fault != nil {
			faults = append(faults, fault)
		}
	}
	if err := sdkops.CheckGrowth(gs, before); err != nil {
		faults = append(faults, field.Forbidden(field.NewPath("patch"), err.Error()))
	}
	if len(patch.Counters)+len(patch.Lists) > 0 {
		lifecycle.ConfirmClaim(gs)
	}
	return faults
}

func patchMap(values map[string]string, patch map[string]*string) map[string]string {
	for key, value := range patch {
		switch {
		case value == nil:
			delete(values, key)
		case values == nil:
			values = map[string]string{key: *value}
		default:
			values[key] = *value
		}
	}
	return values
}

func patchCounter(counters map[string]agonesv1.CounterStatus, key string, patch events.CounterPatch) *field.Error {
	path := field.NewPath("counters").Key(key)
	counter, ok := counters[key]
	if !ok {
		return field.NotFound(path, key)
	}
	if patch.Capacity != nil {
		if *patch.Capacity < 0 {
			return field.Invalid(path.Child("capacity"), *patch.Capacity, "must be 0 or more")
		}
		counter = agonesv1.CounterStatus{Count: min(counter.Count, *patch.Capacity), Capacity: *patch.Capacity}
	}
	if patch.Count != nil {
		if counter.Count = *patch.Count; counter.Count < 0 || counter.Count > counter.Capacity {
			return field.Invalid(path.Child("count"), counter.Count, fmt.Sprintf("must be from 0 to the capacity, %d", counter.Capacity))
		}
	}
	// Compared before adding, which could overflow.
	if diff := patch.CountDiff; diff != 0 && (diff < -counter.Count || diff > counter.Capacity-counter.Count) {
		return field.Invalid(path.Child("countDiff"), diff, fmt.Sprintf("would take the count, %d, outside 0 to %d", counter.Count, counter.Capacity))
	}
	counter.Count += patch.CountDiff
	counters[key] = counter
	return nil
}

func patchList(lists map[string]agonesv1.ListStatus, key string, patch events.ListPatch) *field.Error {
	path := field.NewPath("lists").Key(key)
	list, ok := lists[key]
	if !ok {
		return field.NotFound(path, key)
	}
	if patch.Values != nil {
		list.Values = patch.Values
	}
	deleted, present := sets.New(patch.DeleteValues...), sets.New[string]()
	values := []string{}
	for i, value := range slices.Concat(list.Values, patch.AddValues) {
		if !present.Has(value) && (i >= len(list.Values) || !deleted.Has(value)) {
			present.Insert(value)
			values = append(values, value)
		}
	}
	if patch.Capacity != nil {
		if list.Capacity = *patch.Capacity; list.Capacity < 0 || list.Capacity > agonesv1.ListMaxCapacity {
			return field.Invalid(path.Child("capacity"), list.Capacity, fmt.Sprintf("must be from 0 to %d", agonesv1.ListMaxCapacity))
		}
	}
	if int64(len(values)) > list.Capacity {
		return field.TooMany(path, len(values), int(list.Capacity))
	}
	lists[key] = agonesv1.ListStatus{Capacity: list.Capacity, Values: values}
	return nil
}
