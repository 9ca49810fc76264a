package core

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/internal/store"
)

// withSalvage settles an older copy's leftovers before each term, and then those of writers that were slow to learn
// of the new epoch.
func withSalvage(options Options, env *service.Env, settle func(context.Context, *store.Store) error) Options {
	prepare := options.Prepare
	options.Prepare = func(ctx context.Context) error {
		if err := settle(ctx, env.Store); err != nil || prepare == nil {
			return err
		}
		return prepare(ctx)
	}
	options.Lead = append(slices.Clip(options.Lead), func(ctx context.Context) error {
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			if err := settle(ctx, env.Store); err != nil && ctx.Err() == nil {
				env.Log.WarnContext(ctx, "records of an earlier epoch are not back yet", "error", err)
			}
		}, time.Second)
		return nil
	})
	return options
}
