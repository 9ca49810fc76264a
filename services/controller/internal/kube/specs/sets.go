package specs

import (
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/model/resource"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/announce"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
)

// liveFleet returns the Fleet resource that an owner reference names, unless it is gone or going.
func (s *Syncer) liveFleet(ctx context.Context, namespace string, owner *metav1.OwnerReference) (*fleet, error) {
	live, err := cluster.Find[fleet](ctx, s.api, store.Key{Namespace: namespace, Name: owner.Name})
	if live == nil || live.UID != owner.UID || live.DeletionTimestamp != nil {
		return nil, err
	}
	return live, nil
}

// ownSet gives the record of a Fleet's set back its Fleet. If the Fleet had retired the set, it does so again.
func (s *Syncer) ownSet(ctx context.Context, live, record *set) (bool, error) {
	owner := mirror.Owner(live)
	if owner == nil {
		return true, nil
	}
	if parent, err := s.liveFleet(ctx, live.Namespace, owner); parent == nil || s.isRetired(live) {
		return false, err
	}
	parent := s.store.Fleets.Get(store.Key{Namespace: live.Namespace, Name: owner.Name})
	if parent == nil || parent.Object.UID != owner.UID {
		return false, cluster.ErrBehind
	}
	record.OwnerReferences = mirror.OwnedBy(owner.Kind, owner.Name, owner.UID)
	metav1.SetMetaDataAnnotation(&record.ObjectMeta, mirror.ResourceUID, string(live.UID))
	return true, nil
}

func (s *Syncer) isRetired(resource *set) bool {
	uid, _ := s.retired.Load(store.KeyOf(resource))
	return uid == mirror.UIDOf(resource) && mirror.Owner(resource) != nil
}

// syncSet does one pass for a set of either sort.
func (s *Syncer) syncSet(ctx context.Context, cache *cluster.Cache, key store.Key, cached *set) error {
	record := s.store.GameServerSets.Get(key)
	switch {
	case record != nil && mirror.Owner(record.Object) != nil:
		return s.pushSet(ctx, record, cached)
	case record == nil && cached == nil:
		s.retired.Delete(key)
		return nil
	case record == nil && cached.DeletionTimestamp == nil && s.isRetired(cached):
		// Deleting the resource would take its servers along, so they must have gone by their own way first.
		var servers agonesv1.GameServerList
		if err := cache.List(ctx, &servers, client.InNamespace(key.Namespace), client.MatchingFields{cluster.ByOwner: key.Name}, client.Limit(1)); err != nil {
			return err
		}
		if len(servers.Items) > 0 {
			return cluster.ErrBehind
		}
		return s.api.Remove(ctx, cached.DeepCopy())
	}
	return s.sets.sync(ctx, cache, key, cached)
}

// pushSet makes the resource of a Fleet's set agree with its record. Only a deletion goes the other way.
func (s *Syncer) pushSet(ctx context.Context, record *store.GameServerSet, shown *set) (err error) {
	if shown == nil || !mirror.Linked(shown, record.Object) {
		if shown, err = cluster.Find[set](ctx, s.api, record.Key()); err != nil {
			return err
		}
	}
	made := record.Object.Annotations[mirror.ResourceUID] != ""
	switch {
	case record.Object.DeletionTimestamp != nil:
		return nil
	case shown == nil && !made:
		if shown, err = s.createSet(ctx, record); shown == nil {
			return err
		}
	case ending(shown) || !mirror.Linked(shown, record.Object):
		return client.IgnoreNotFound(s.endSet(ctx, record))
	}
	if !made {
		_, err := s.store.GameServerSets.Update(ctx, record.Key(), func(current *set) error {
			metav1.SetMetaDataAnnotation(&current.ObjectMeta, mirror.ResourceUID, string(shown.UID))
			return nil
		})
		return client.IgnoreNotFound(err)
	}
	want := shown.DeepCopy()
	want.Spec = record.Copy().Spec
	want.Spec.Template = shown.Spec.Template
	if want.Labels == nil {
		want.Labels = map[string]string{}
	}
	maps.Copy(want.Labels, record.Object.Labels)
	if shown.DeletionTimestamp != nil || equality.Semantic.DeepEqual(want, shown) {
		return nil
	}
	return client.IgnoreNotFound(s.api.Change(ctx, shown, want))
}

// createSet returns nil if the Fleet is being deleted, so that nothing is made only to be collected.
func (s *Syncer) createSet(ctx context.Context, record *store.GameServerSet) (*set, error) {
	parent, err := s.liveFleet(ctx, record.Object.Namespace, mirror.Owner(record.Object))
	if parent == nil {
		return nil, err
	}
	made := &set{ObjectMeta: mirror.ResourceMeta(record.Object), Spec: record.Copy().Spec}
	made.OwnerReferences = mirror.OwnedBy(resource.Fleet.GVK.Kind, parent.Name, parent.UID)
	switch err := s.api.Create(ctx, made); {
	case err == nil:
		return made, nil
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return nil, cluster.ErrBehind // The Fleet is next to go.
	case cluster.Refused(err):
		s.events.Say(ctx, announce.About(parent, true, "FailedCreate", err.Error()))
		return nil, err
	default:
		return nil, err
	}
}
