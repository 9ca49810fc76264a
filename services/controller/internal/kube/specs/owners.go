package specs

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/model/resource"
	"github.com/fleetbus/fleetbus/internal/store"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/link"
)

// endOwner returns a function that starts a record's deletion. The controller passes that on to all that the record
// owns among the dependents, matches included.
func endOwner[T, D store.Object](s *Syncer, table *store.Table[T], kind *resource.Kind, dependents *store.Table[D]) func(context.Context, *store.Record[T]) error {
	return func(ctx context.Context, record *store.Record[T]) error {
		if err := releaseOrphans(ctx, s, record.Object, kind, dependents); err != nil {
			return err
		}
		_, err := table.Update(ctx, record.Key(), func(current T) error {
			if current.GetUID() == record.Object.GetUID() && current.GetDeletionTimestamp() == nil {
				current.SetDeletionTimestamp(new(metav1.NewTime(s.clock.Now()).Rfc3339Copy()))
			}
			return nil
		}, store.WithReason(lifecycle.ReasonDeleted))
		return err
	}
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
