package servers

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
)

// pass takes one server a step further, from what its record, resource, Pod and node are now.
func (r *Runtime) pass(ctx context.Context, key store.Key) (again time.Duration, err error) {
	m := r.lock(key)
	defer m.Unlock()
	record := r.Store.GameServers.Get(key)
	resource, err := cluster.Find[server](ctx, r.cache, key)
	if err != nil {
		return 0, err
	}
	if record == nil {
		return 0, r.withoutRecord(ctx, key, m, m.newest(resource))
	}
	gs := record.Object
	if resource == nil || !mirror.Linked(resource, gs) {
		// The cache cannot tell a resource that is gone from one that is new.
		if resource = nil; !lifecycle.NeedsRuntime(gs) {
			if resource, err = cluster.Find[server](ctx, r.API, key); err != nil {
				return 0, err
			}
		}
		if resource != nil && !mirror.Linked(resource, gs) {
			return 0, r.removeRecord(ctx, gs, "NameTaken")
		}
	}
	if resource = m.newest(resource); resource == nil {
		return 0, r.withoutResource(ctx, m, record)
	}

	if gs.IsBeingDeleted() {
		return 0, r.end(ctx, m, gs, resource)
	}
	if resource.DeletionTimestamp != nil {
		if deferred, err := r.acceptDeletion(ctx, m, gs, resource); err != nil || !deferred {
			return 0, err
		}
	} else if edited, err := r.absorb(ctx, m, gs, resource); err != nil {
		return 0, err
	} else if edited {
		r.pods.Add(key, "")
		return 0, nil
	}
	switch _, elsewhere := gs.DevAddress(); {
	case lifecycle.Failed(gs):
		return 0, nil
	case elsewhere:
		return 0, r.register(ctx, gs)
	case unstarted(gs):
		return 0, r.start(ctx, m, record, resource)
	}
	return r.observe(ctx, m, record, resource)
}

// unstarted reports whether a server has yet to be given its Pod.
func unstarted(gs *server) bool {
	state := gs.Status.State
	return !lifecycle.Claimed(gs) || state == agonesv1.GameServerStatePortAllocation || state == agonesv1.GameServerStateCreating
}

func (r *Runtime) withoutRecord(ctx context.Context, key store.Key, m *memory, resource *server) error {
	r.ports.Release(key.String())
	if resource == nil {
		r.memories.Delete(key)
		r.removed.Delete(key)
		return nil
	}
	needed, err := r.needsRecord(ctx, resource)
	if err != nil {
		return err
	}
	if needed {
		return r.adopt(ctx, key, m)
	}
	_, err = r.dismantle(ctx, m, resource)
	return err
}

// wasRemoved reports whether the deletion of a resource's record was seen, which a mere absence is not.
func (r *Runtime) wasRemoved(resource *server) bool {
	uid, _ := r.removed.Load(store.KeyOf(resource))
	return uid == mirror.UIDOf(resource)
}

func (r *Runtime) withoutResource(ctx context.Context, m *memory, record *store.GameServer) error {
	gs := record.Object
	inSet := mirror.Owner(gs) != nil
	switch {
	case gs.IsBeingDeleted():
		return r.removeRecord(ctx, gs, "")
	case inSet && lifecycle.Failed(gs):
		return nil // Its set reads the cause, and then replaces it.
	case inSet && unstarted(gs):
		return r.start(ctx, m, record, nil)
	}
	// Somebody took off the finalizer. Kubernetes collects the Pod.
	return r.removeRecord(ctx, gs, lifecycle.ReasonDeleted)
}

// change applies a decision to a record, provided that the server is still in the state that it was made for.
func (r *Runtime) change(ctx context.Context, seen *server, apply func(gs *server, now time.Time) error) error {
	_, err := r.Store.GameServers.Update(ctx, store.KeyOf(seen), func(gs *server) error {
		if gs.UID != seen.UID || gs.Status.State != seen.Status.State {
			return cluster.ErrBehind
		}
		return apply(gs, time.Now())
	})
	if errors.Is(err, lifecycle.ErrEnded) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
