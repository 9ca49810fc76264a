package servers

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/verdict"
)

// AdoptAll gives a record to every resource that lacks one. Sets must have theirs already.
func (r *Runtime) AdoptAll(ctx context.Context) error {
	var resources agonesv1.GameServerList
	if err := r.cache.List(ctx, &resources); err != nil {
		return err
	}
	var missing []store.Key
	for i := range resources.Items {
		if key := store.KeyOf(&resources.Items[i]); r.Store.GameServers.Get(key) == nil {
			missing = append(missing, key)
		}
	}
	if len(missing) > 0 {
		r.Log.InfoContext(ctx, "making records for GameServer resources", "count", len(missing))
	}
	return cluster.Each(ctx, r.Log, missing, func(ctx context.Context, key store.Key) error {
		m := r.lock(key)
		defer m.Unlock()
		return r.adopt(ctx, key, m)
	})
}

// needsRecord reports whether a resource that has no record is to get one. One that was deleted while it looked free
// does, as long as its Pod runs: the deletion may have been waiting for a match that only the lost record showed.
func (r *Runtime) needsRecord(ctx context.Context, resource *server) (bool, error) {
	switch state := resource.Status.State; {
	case r.wasRemoved(resource):
		return false, nil
	case resource.DeletionTimestamp == nil:
		return true, nil
	case state == agonesv1.GameServerStateAllocated, state == agonesv1.GameServerStateShutdown, lifecycle.Failed(resource):
		return false, nil
	}
	pod, err := ownedPod(ctx, r.API, resource)
	return pod != nil && pod.DeletionTimestamp == nil, err
}

// adopt makes the record of a resource that a user has just created, or whose record was lost.
func (r *Runtime) adopt(ctx context.Context, key store.Key, m *memory) error {
	if err := r.Store.Sync(ctx); err != nil || r.Store.GameServers.Get(key) != nil {
		return err
	}
	resource, err := cluster.Find[server](ctx, r.API, key)
	if resource == nil {
		return err
	}
	if needed, err := r.needsRecord(ctx, resource); !needed {
		return err
	}
	gs := resource.DeepCopy()
	mirror.ToRecord(gs)
	gs.DeletionTimestamp, gs.DeletionGracePeriodSeconds = nil, nil // acceptDeletion decides when.
	gs.Default()
	gs.Finalizers = []string{agonesv1.FinalizerName}
	if owner := mirror.Owner(resource); owner != nil {
		setKey := store.Key{Namespace: key.Namespace, Name: owner.Name}
		set, err := cluster.Find[agonesv1.GameServerSet](ctx, r.cache, setKey)
		if err != nil {
			return err
		}
		record := r.Store.GameServerSets.Get(setKey)
		switch {
		case set != nil && set.UID == owner.UID && record != nil && mirror.Linked(set, record.Object):
			gs.OwnerReferences = mirror.OwnedBy(owner.Kind, owner.Name, record.Object.UID)
		case resource.DeletionTimestamp == nil:
			return cluster.ErrBehind // The set gets its record, or Kubernetes collects this resource.
		}
	}
	if _, elsewhere := gs.DevAddress(); !elsewhere {
		// A cached Pod could still look pending when its game is in a match.
		pod, err := ownedPod(ctx, r.API, resource)
		if err != nil {
			return err
		}
		outcome := verdict.OfPod(gs, pod).Outcome
		if neverRan := pod == nil && unstarted(gs) || outcome == verdict.Pending || outcome == verdict.Blocked; !neverRan {
			lifecycle.Recover(gs, time.Now())
		}
	} else if !lifecycle.BeforeReady(gs) && !lifecycle.Ended(gs) {
		// It could be allocated at once, so it needs its address from the start.
		if err := lifecycle.Register(gs, time.Now()); err != nil {
			return err
		}
		if resource.Annotations[mirror.Written] != "" {
			lifecycle.Recover(gs, time.Now())
		}
	}
	var options []store.Option
	if resource.Annotations[mirror.Written] != "" {
		_, revision := mirror.LastWritten(resource)
		options = append(options, store.WithReason(lifecycle.ReasonRebuilt), store.AfterRevision(revision))
	}
	if _, err := r.Store.GameServers.Create(ctx, gs, options...); err != nil {
		return client.IgnoreAlreadyExists(err)
	}
	m.newest(resource)
	m.absorbed, m.absorbedUnder = mirror.BaseOf(resource), resource.Annotations[mirror.Written]
	return nil
}
