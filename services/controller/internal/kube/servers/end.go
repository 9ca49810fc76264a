package servers

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/announce"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
)

// acceptDeletion passes a resource's deletion on to its record. If the server was allocated after the user saw
// it as free, and admission could not catch that, the deletion waits for the end of the match.
func (r *Runtime) acceptDeletion(ctx context.Context, m *memory, gs, resource *server) (deferred bool, err error) {
	var why string
	switch _, elsewhere := gs.DevAddress(); {
	case mirror.HidesMatch(resource, gs):
		why = "The server was allocated while it still looked free, and is deleted when its match ends. Delete its Pod to end the match now"
	case lifecycle.Recovering(gs) && resource.Status.Reason != lifecycle.ReasonRecovering && !elsewhere:
		why = "The bus lost its data, and the server is deleted once its sidecar rules out a match. Delete its Pod to end it now"
	default:
		return false, r.change(ctx, gs, func(gs *server, now time.Time) error {
			lifecycle.Delete(gs, lifecycle.ReasonDeleted, now)
			return nil
		})
	}
	if !m.deferred {
		m.deferred = true
		r.events.Say(ctx, announce.About(gs, true, "DeletionDeferred", why))
	}
	return true, nil
}

// end removes what a server that is being deleted has in the cluster, and last of all its record.
func (r *Runtime) end(ctx context.Context, m *memory, gs, resource *server) error {
	if resource.DeletionTimestamp == nil && !m.resourceDeleted {
		// Whoever watches the resource sees how it ended. A write that fails here must not keep the Pod alive.
		if err := r.show(ctx, m, resource); err == nil {
			resource = m.resource
		}
	}
	if gone, err := r.dismantle(ctx, m, resource); err != nil || !gone {
		return err
	}
	return r.removeRecord(ctx, gs, "")
}

// dismantle deletes a resource and its Pod, and lets the resource go once the Pod has. Each step leads to another pass.
func (r *Runtime) dismantle(ctx context.Context, m *memory, resource *server) (gone bool, err error) {
	if m.released {
		return true, nil
	}
	if resource.DeletionTimestamp == nil && !m.resourceDeleted {
		if err := r.API.Remove(ctx, resource.DeepCopy()); err != nil {
			return false, err
		}
		m.resourceDeleted = true
	}
	pod, err := r.podOf(ctx, resource)
	switch {
	case err != nil, slices.Contains(resource.Finalizers, metav1.FinalizerOrphanDependents):
		return false, err
	case pod != nil && pod.DeletionTimestamp == nil && !m.podDeleted:
		err := r.API.Remove(ctx, pod.DeepCopy())
		m.podDeleted = err == nil
		return false, err
	case pod != nil, resource.DeletionTimestamp == nil:
		return false, nil
	}
	released := resource.DeepCopy()
	released.Finalizers = slices.DeleteFunc(released.Finalizers, func(name string) bool {
		return name == agonesv1.FinalizerName || name == agonesv1.LegacyFinalizerName
	})
	if len(released.Finalizers) < len(resource.Finalizers) {
		err = client.IgnoreNotFound(r.API.Change(ctx, resource, released))
	}
	m.released = err == nil
	return m.released, err
}

func (r *Runtime) removeRecord(ctx context.Context, seen *server, reason string) error {
	_, err := r.Store.GameServers.Remove(ctx, store.KeyOf(seen), func(gs *server) error {
		if gs.UID != seen.UID {
			return cluster.ErrBehind
		}
		return nil
	}, store.WithReason(reason))
	return client.IgnoreNotFound(err)
}
