package specs

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/model/resource"
	"github.com/fleetbus/fleetbus/internal/store"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/link"
)

func (s *Syncer) endFleet(ctx context.Context, record *store.Fleet) error {
	if err := releaseOrphans(ctx, s, record.Object, resource.GameServerSet, s.store.GameServerSets); err != nil {
		return err
	}
	return endOwner(ctx, s.store.Fleets, record, s.clock.Now())
}

func (s *Syncer) endSet(ctx context.Context, record *store.GameServerSet) error {
	if err := releaseOrphans(ctx, s, record.Object, resource.GameServer, s.store.GameServers); err != nil {
		return err
	}
	return endOwner(ctx, s.store.GameServerSets, record, s.clock.Now())
}

// endOwner starts the deletion that the controller passes on to all that a record owns, matches included.
func endOwner[T store.Object](ctx context.Context, table *store.Table[T], record *store.Record[T], now time.Time) error {
	_, err := table.Update(ctx, record.Key(), func(current T) error {
		if current.GetUID() == record.Object.GetUID() && current.GetDeletionTimestamp() == nil {
			current.SetDeletionTimestamp(new(metav1.NewTime(now).Rfc3339Copy()))
		}
		return nil
	}, store.WithReason(lifecycle.ReasonDeleted))
	return err
}

// releaseOrphans spares from the cascade what `kubectl delete --cascade=orphan` has spared. Kubernetes strips the
// owner from the dependents before it lets the owner go, so a look at them afterwards is conclusive.
func releaseOrphans[T store.Object](ctx context.Context, s *Syncer, owner metav1.Object, kind *resource.Kind, table *store.Table[T]) error {
	var dependents metav1.PartialObjectMetadataList
	dependents.SetGroupVersionKind(kind.GVK.GroupVersion().WithKind(kind.GVK.Kind + "List"))
	for more := true; more; more = dependents.Continue != "" {
		if err := s.api.List(ctx, &dependents, client.InNamespace(owner.GetNamespace()), client.Limit(500), client.Continue(dependents.Continue)); err != nil {
			return err
		}
		for i := range dependents.Items {
			orphan := &dependents.Items[i]
			record := table.Get(store.KeyOf(orphan))
			if link.Owner(orphan) != nil || record == nil || !link.Same(orphan, record.Object) || !ownedBy(record.Object, owner.GetUID()) {
				continue
			}
			_, err := table.Update(ctx, record.Key(), func(current T) error {
				if ownedBy(current, owner.GetUID()) {
					current.SetOwnerReferences(nil)
				}
				return nil
			}, store.WithReason("Orphaned"))
			if client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}

func ownedBy(object metav1.Object, uid types.UID) bool {
	owner := link.Owner(object)
	return owner != nil && owner.UID == uid
}
