package reconcile

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/model/fleetplan"
	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// The reasons of a set's events, which are those of Agones's Kubernetes Events on the Fleet.
const (
	reasonCreatingSet = "CreatingGameServerSet"
	reasonScalingSet  = "ScalingGameServerSet"
	reasonUpdatingSet = "UpdatingGameServerSet"
	reasonDeletingSet = "DeletingGameServerSet"
)

// ownedSet is a set with its servers.
type ownedSet struct {
	*store.GameServerSet
	servers []*agonesv1.GameServer
}

func (r *reconciler) reconcileFleet(ctx context.Context, key store.Key) (time.Duration, error) {
	if r.store.Fleets.Get(key) == nil {
		return 0, nil
	}
	record, err := r.store.Fleets.Read(ctx, key)
	if err != nil {
		return 0, ignoreGone(err)
	}
	ctx, end := r.fleets.Trace(ctx, key, causeOf(record))
	defer end()
	if record.Object.DeletionTimestamp != nil {
		return 0, r.deleteFleet(ctx, record)
	}
	current, old := r.splitSets(record.Object)
	resizeErr := r.resizeSets(ctx, record.Object, current, old)
	if err := r.writeFleetStatus(ctx, record, current, old); err != nil {
		return 0, err
	}
	return 0, resizeErr
}

// splitSets finds the set that has the fleet's template, if there is one. If two have it, the older is current.
func (r *reconciler) splitSets(fleet *agonesv1.Fleet) (current *ownedSet, old []ownedSet) {
	for _, set := range r.index.setsOf(fleet.UID) {
		if set.Object.DeletionTimestamp == nil {
			old = append(old, ownedSet{set, objectsOf(r.index.serversOf(set.Object.UID))})
		}
	}
	for i, set := range slices.Backward(old) {
		if fleetplan.SameTemplate(&set.Object.Spec.Template, &fleet.Spec.Template) {
			return &set, slices.Delete(old, i, i+1)
		}
	}
	return nil, old
}

func (r *reconciler) resizeSets(ctx context.Context, fleet *agonesv1.Fleet, current *ownedSet, old []ownedSet) error {
	rollout := fleetplan.Rollout{Replicas: int(fleet.DesiredReplicas()), Strategy: fleet.Spec.Strategy}
	if current != nil {
		rollout.Current = fleetplan.SizeOf(current.Object, current.servers)
	}
	for _, set := range old {
		rollout.Old = append(rollout.Old, fleetplan.SizeOf(set.Object, set.servers))
	}
	sizes := rollout.Step()

	// The current set comes first, so that the old ones know of the rollout when they shrink.
	if current == nil {
		if _, err := r.store.GameServerSets.Create(ctx, newSet(fleet, sizes.Current), store.WithReason(reasonCreatingSet)); err != nil {
			return err
		}
	} else if err := r.updateSet(ctx, current.GameServerSet, func(spec *agonesv1.GameServerSetSpec) {
		spec.Replicas, spec.Scheduling, spec.Priorities = int32(sizes.Current), fleet.Spec.Scheduling, fleet.Spec.Priorities
		spec.AllocationOverflow = fleet.Spec.AllocationOverflow
	}); err != nil {
		return err
	}
	for i, set := range old {
		var err error
		if set.Object.Spec.Replicas == 0 && len(set.servers) == 0 {
			_, err = r.store.GameServerSets.Delete(ctx, set.GameServerSet, store.WithReason(reasonDeletingSet))
		} else {
			err = r.updateSet(ctx, set.GameServerSet, func(spec *agonesv1.GameServerSetSpec) {
				spec.Replicas, spec.AllocationOverflow = int32(sizes.Old[i]), fleet.Spec.AllocationOverflow
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// updateSet uses Update and not Swap, since a busy set's status changes all the time and would make Swap conflict.
func (r *reconciler) updateSet(ctx context.Context, set *store.GameServerSet, edit func(*agonesv1.GameServerSetSpec)) error {
	spec := set.Object.Spec
	if edit(&spec); equality.Semantic.DeepEqual(&spec, &set.Object.Spec) {
		return nil
	}
	reason := reasonUpdatingSet
	if spec.Replicas != set.Object.Spec.Replicas {
		reason = reasonScalingSet
	}
	_, err := r.store.GameServerSets.Update(ctx, set.Key(), func(next *agonesv1.GameServerSet) error {
		if next.UID == set.Object.UID {
			edit(&next.Spec)
		}
		return nil
	}, store.WithReason(reason))
	return ignoreGone(err)
}

func newSet(fleet *agonesv1.Fleet, replicas int) *agonesv1.GameServerSet {
	template := fleet.Spec.Template
	set := &agonesv1.GameServerSet{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: fleet.Name + "-", Namespace: fleet.Namespace, OwnerReferences: controlledBy(fleet, "Fleet"),
			Labels: maps.Clone(template.Labels), Annotations: maps.Clone(template.Annotations),
		},
		Spec: agonesv1.GameServerSetSpec{
			Replicas: int32(replicas), Template: template, Scheduling: fleet.Spec.Scheduling,
			Priorities: fleet.Spec.Priorities, AllocationOverflow: fleet.Spec.AllocationOverflow,
		},
	}
	metav1.SetMetaDataLabel(&set.ObjectMeta, agonesv1.FleetNameLabel, fleet.Name)
	return set
}

func (r *reconciler) writeFleetStatus(ctx context.Context, record *store.Fleet, current *ownedSet, old []ownedSet) error {
	next := record.Copy()
	var servers []*agonesv1.GameServer
	var causes []metav1.Condition
	if current != nil {
		servers, causes = slices.Clip(current.servers), current.Object.Status.Conditions
	}
	updated := len(servers)
	for _, gs := range servers {
		if gs.IsBeingDeleted() {
			updated--
		}
	}
	for _, set := range old {
		servers = append(servers, set.servers...)
	}
	next.Status = fleetplan.FleetStatus(next, servers)
	next.Status.UpdatedReplicas = int32(updated)
	next.Status.LabelSelector = agonesv1.FleetNameLabel + "=" + next.Name
	// What is wrong with the current build is what is wrong with the fleet.
	next.Status.Conditions = slices.Clone(causes)
	for i := range next.Status.Conditions {
		next.Status.Conditions[i].ObservedGeneration = next.Generation
	}
	_, err := r.store.Fleets.Swap(ctx, record, next, store.WithReason(newCause(record.Object.Status.Conditions, causes)))
	return err
}

// deleteFleet passes the deletion on to the sets, which then need the fleet no more.
func (r *reconciler) deleteFleet(ctx context.Context, fleet *store.Fleet) error {
	w := newWrites()
	for _, set := range r.index.setsOf(fleet.Object.UID) {
		if set.Object.DeletionTimestamp == nil {
			swap(ctx, w, r.store.GameServerSets, set, func(set *agonesv1.GameServerSet) {
				set.DeletionTimestamp = fleet.Object.DeletionTimestamp
			}, store.WithReason(lifecycle.ReasonOwnerDeleted))
		}
	}
	if err := w.Wait(); err != nil {
		return err
	}
	_, err := r.store.Fleets.Delete(ctx, fleet, store.WithReason(lifecycle.ReasonDeleted))
	return err
}
