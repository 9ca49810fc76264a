package servers

import (
	"context"
	"errors"

	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
)

var errOlderCopy = errors.New("the store was an older copy, and is rebuilt in a new epoch")

// CheckStore ends the store's epoch if a resource shows a write that the store lacks. That tells an older copy of
// the NATS volumes when no service that saw the original is left.
func (r *Runtime) CheckStore(ctx context.Context) error {
	if !r.Store.Inherited() {
		return nil
	}
	var resources agonesv1.GameServerList
	if err := r.cache.List(ctx, &resources); err != nil {
		return err
	}
	if err := r.Store.Sync(ctx); err != nil {
		return err
	}
	for i := range resources.Items {
		resource := &resources.Items[i]
		lacks := func() bool { return r.lacks(ctx, resource) }
		if !lacks() {
			continue
		}
		if ended, err := r.Store.Challenge(ctx, "the resource "+store.KeyOf(resource).String(), lacks); err != nil {
			return err
		} else if ended {
			return errOlderCopy
		}
	}
	return nil
}

// lacks reports whether a resource was written from a record that the store has never had.
func (r *Runtime) lacks(ctx context.Context, resource *server) bool {
	key := store.KeyOf(resource)
	if record := r.Store.GameServers.Get(key); record != nil {
		_, written := mirror.LastWritten(resource)
		return written > record.Revision && mirror.Linked(resource, record.Object)
	}
	// One from an earlier epoch merely waits to be rebuilt.
	if resource.Annotations[mirror.RecordUID] == "" || resource.DeletionTimestamp != nil || !resource.CreationTimestamp.After(r.Store.EpochStart()) {
		return false
	}
	deleted, err := r.Store.GameServers.WasDeleted(ctx, key, mirror.UIDOf(resource))
	return err == nil && !deleted
}
