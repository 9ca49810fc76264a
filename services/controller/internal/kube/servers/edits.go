package servers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/announce"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
)

const reasonEdited = "Edited"

// absorb stores what a user has changed on a resource, and nothing else of it.
func (r *Runtime) absorb(ctx context.Context, m *memory, seen, resource *server) (edited bool, err error) {
	written := resource.Annotations[mirror.Written]
	base, _ := mirror.LastWritten(resource)
	if m.absorbed != nil && m.absorbedUnder == written {
		base = m.absorbed
	}
	if base.Matches(resource) {
		return false, nil
	}
	key := store.KeyOf(resource)
	var undone error
	_, err = r.Store.GameServers.Update(ctx, key, func(gs *server) error {
		if gs.UID != seen.UID {
			return cluster.ErrBehind
		}
		state, stale := mirror.StateEdit(base, resource, gs)
		mirror.Merge(base, resource, gs)
		if undone = nil; stale {
			undone = fmt.Errorf("the server became %s in the meantime", gs.Status.State)
		} else if state != "" {
			undone = setState(gs, resource, time.Now())
		}
		return nil
	})
	if cluster.Refused(err) {
		undone, err = err, nil
	}
	if err != nil {
		return false, client.IgnoreNotFound(err)
	}
	if undone != nil {
		r.events.Say(ctx, announce.About(seen, true, "EditUndone", "An edit of the resource was not carried out: "+undone.Error()))
	}
	m.absorbed, m.absorbedUnder = mirror.BaseOf(resource), written
	r.mirror.AddAfter(key, stateDelay)
	return true, nil
}

// setState takes a server to the state that a user wrote.
func setState(gs, resource *server, now time.Time) error {
	const message = "The state was set on the resource"
	switch resource.Status.State {
	case agonesv1.GameServerStateReady, agonesv1.GameServerStateRequestReady:
		return lifecycle.Ready(gs, now)
	case agonesv1.GameServerStateAllocated:
		return lifecycle.Allocate(gs, now)
	case agonesv1.GameServerStateReserved:
		err := lifecycle.Reserve(gs, 0, now)
		if err == nil {
			gs.Status.ReservedUntil = resource.Status.ReservedUntil.DeepCopy()
		}
		return err
	case agonesv1.GameServerStateUnhealthy:
		return lifecycle.Unhealthy(gs, reasonEdited, message, now)
	case agonesv1.GameServerStateError:
		return lifecycle.Fail(gs, reasonEdited, message, now)
	case agonesv1.GameServerStateShutdown:
		if lifecycle.Failed(gs) {
			lifecycle.Retire(gs, now)
			return nil
		}
		return lifecycle.Shutdown(gs, reasonEdited, message, now)
	default:
		return errors.New("a server cannot go back to a state before Ready")
	}
}
