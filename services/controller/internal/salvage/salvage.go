// Package salvage decides what becomes of the records in an older copy of the store, which a new epoch has set aside.
package salvage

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

// hostPatience is how long hosts get to list their games again, before fleets start others in their place.
const hostPatience = 3 * time.Second

// Discard drops every leftover. It is for a cluster, whose resources are newer than any copy.
func Discard(_ context.Context, st *store.Store) error {
	discard(st.Fleets)
	discard(st.GameServerSets)
	discard(st.GameServers)
	discard(st.Policies)
	discard(st.FleetAutoscalers)
	return nil
}

func discard[T store.Object](table *store.Table[T]) {
	for _, leftover := range table.Leftovers() {
		table.Discard(leftover)
	}
}

// Revive brings back what only the store knows: what users declared, and servers that run elsewhere. A host knows
// better than the copy which games it runs.
func Revive(ctx context.Context, st *store.Store) error {
	if err := errors.Join(revive(ctx, st.Fleets), revive(ctx, st.GameServerSets), revive(ctx, st.Policies)); err != nil {
		return err
	}
	if err := reviveServers(ctx, st); err != nil {
		return err
	}
	// Autoscalers act at once on the servers that they see.
	return revive(ctx, st.FleetAutoscalers)
}

func revive[T store.Object](ctx context.Context, table *store.Table[T]) error {
	for _, leftover := range table.Leftovers() {
		if leftover.Object.GetDeletionTimestamp() == nil {
			if err := create(ctx, table, leftover, leftover.Copy()); err != nil {
				return err
			}
		}
		table.Discard(leftover)
	}
	return nil
}

func reviveServers(ctx context.Context, st *store.Store) error {
	for _, leftover := range st.GameServers.Leftovers() {
		if _, elsewhere := leftover.Object.DevAddress(); !elsewhere || leftover.Object.IsBeingDeleted() {
			continue
		}
		gs := leftover.Copy()
		gs.Spec.Template, _ = st.Template(leftover) // Nothing is started from it, so it can be done without.
		if lifecycle.BeforeReady(gs) {
			_ = lifecycle.Register(gs, time.Now()) // It has not ended.
		}
		lifecycle.Recover(gs, time.Now())
		if err := create(ctx, st.GameServers, leftover, gs); err != nil {
			return err
		}
	}
	_ = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, hostPatience, true, func(context.Context) (bool, error) {
		return !slices.ContainsFunc(st.GameServers.Leftovers(), func(leftover *store.GameServer) bool {
			return lifecycle.Claimed(leftover.Object) && !lifecycle.Ended(leftover.Object)
		}), nil
	})
	if ctx.Err() == nil {
		discard(st.GameServers)
	}
	return ctx.Err()
}

func create[T store.Object](ctx context.Context, table *store.Table[T], leftover *store.Record[T], obj T) error {
	_, err := table.Create(ctx, obj, store.WithReason(lifecycle.ReasonRebuilt), store.AfterRevision(leftover.Revision))
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
