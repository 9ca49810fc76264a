package servers

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/store"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
)

// The mirror waits this long after a change, and writes all that came meanwhile at once.
const (
	stateDelay = 50 * time.Millisecond
	valueDelay = 500 * time.Millisecond
	// The states before Ready are often over by then, and are never written.
	transitDelay = 2 * time.Second
)

func mirrorDelay(gs *server, newState bool) time.Duration {
	switch {
	case lifecycle.BeforeReady(gs):
		return transitDelay
	case newState:
		return stateDelay
	}
	return valueDelay
}

func (r *Runtime) mirrorPass(ctx context.Context, key store.Key) (_ time.Duration, err error) {
	since, finish := r.backlog.take(key)
	defer func() { finish(err == nil) }()
	if err := r.Rush.Wait(ctx, since); err != nil {
		return 0, err
	}
	resource, err := cluster.Find[server](ctx, r.cache, key)
	if resource == nil {
		return 0, err // If it appears, that leads to another pass.
	}
	m := r.lock(key)
	defer m.Unlock()
	if r.Store.GameServers.Get(key) == nil {
		r.pods.Add(key, "") // Only that pass drops a memory, and its last one may have run before this one was made.
	}
	// A resource that is being deleted keeps what its user saw, which acceptDeletion goes by.
	if resource = m.newest(resource); resource.DeletionTimestamp != nil || m.resourceDeleted {
		return 0, nil
	}
	return 0, r.show(ctx, m, resource)
}

// show writes a record to its resource, once the resource's own edits are stored.
func (r *Runtime) show(ctx context.Context, m *memory, resource *server) error {
	key := store.KeyOf(resource)
	record := r.Store.GameServers.Get(key)
	if record == nil || !mirror.Linked(resource, record.Object) {
		return nil
	}
	if _, err := r.absorb(ctx, m, record.Object, resource); err != nil {
		return err
	}
	// Another replica may have written from a view that is ahead of this one.
	if _, written := mirror.LastWritten(resource); written > record.Revision {
		if err := r.Store.Sync(ctx); err != nil {
			return err
		}
	}
	if record = r.Store.GameServers.Get(key); record == nil || !mirror.Linked(resource, record.Object) {
		return nil
	}
	want, changed := mirror.Render(resource, record.Object, record.Revision)
	if !changed {
		return nil
	}
	// Starting and ending a server do not queue behind the mirror's backlog.
	if !unstarted(record.Object) && !record.Object.IsBeingDeleted() {
		if err := r.MirrorRate.Wait(ctx); err != nil {
			return err
		}
	}
	if err := r.API.Change(ctx, resource, want); err != nil {
		return client.IgnoreNotFound(err)
	}
	m.newest(want)
	return nil
}

// Flush returns once a server's resource shows all that the bus had acknowledged before the call.
// Any replica may call it. A user's edit is left for the leader to store first.
func Flush(ctx context.Context, api *cluster.Client, st *store.Store, key store.Key) error {
	for {
		resource, err := cluster.Find[server](ctx, api, key)
		if resource == nil || resource.DeletionTimestamp != nil {
			return err
		}
		record, err := st.GameServers.Read(ctx, key)
		if err != nil || !mirror.Linked(resource, record.Object) {
			return client.IgnoreNotFound(err)
		}
		if base, _ := mirror.LastWritten(resource); base.Matches(resource) {
			want, changed := mirror.Render(resource, record.Object, record.Revision)
			if !changed {
				return nil
			}
			if err := api.Change(ctx, resource, want); !apierrors.IsConflict(err) {
				return err
			}
			continue
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(stateDelay):
		}
	}
}
