package recovery

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/store"
)

// hostPatience is how long hosts get to restore their games, before fleets start others in their place.
const hostPatience = 3 * time.Second

// OlderCopy is the Source where there is no cluster. It takes from the leftovers of an older copy what nobody else
// knows: what users declared, and servers that run elsewhere.
type OlderCopy struct{ Store *store.Store }

// Evidence has none: only a sidecar can expose the copy.
func (OlderCopy) Evidence(context.Context) ([]Evidence, error) { return nil, nil }

// RestoreFleets implements Source.
func (c OlderCopy) RestoreFleets(ctx context.Context) error {
	return errors.Join(restoreAll(ctx, c.Store.Fleets), restoreAll(ctx, c.Store.GameServerSets), restoreAll(ctx, c.Store.Policies))
}

// RestoreServers leaves the games that run as processes to their host, which knows them better than the copy.
func (c OlderCopy) RestoreServers(ctx context.Context) error {
	servers := c.Store.GameServers
	for _, leftover := range servers.Leftovers() {
		if _, elsewhere := leftover.Object.DevAddress(); !elsewhere || leftover.Object.IsBeingDeleted() {
			continue
		}
		gs := leftover.Copy()
		gs.Spec.Template, _ = c.Store.Template(leftover) // Nothing is started from it, so it can be done without.
		if lifecycle.BeforeReady(gs) {
			_ = lifecycle.Register(gs, time.Now()) // It has not ended.
		}
		lifecycle.Recover(gs, time.Now())
		if err := Restore(ctx, servers, gs, leftover.Revision); err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	_ = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, hostPatience, true, func(context.Context) (bool, error) {
		return !slices.ContainsFunc(servers.Leftovers(), func(leftover *store.GameServer) bool {
			return lifecycle.HasRuntime(leftover.Object) && !lifecycle.Ended(leftover.Object)
		}), nil
	})
	return ctx.Err()
}

// RestoreAutoscalers implements Source.
func (c OlderCopy) RestoreAutoscalers(ctx context.Context) error {
	return restoreAll(ctx, c.Store.FleetAutoscalers)
}

func restoreAll[T store.Object](ctx context.Context, table *store.Table[T]) error {
	for _, leftover := range table.Leftovers() {
		if leftover.Object.GetDeletionTimestamp() != nil {
			continue
		}
		if err := Restore(ctx, table, leftover.Copy(), leftover.Revision); err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	return nil
}
