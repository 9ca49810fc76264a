// Package core joins the parts of the controller that every runtime needs.
package core

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetbus/fleetbus/internal/bus/lease"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/services/controller/internal/commands"
	"github.com/fleetbus/fleetbus/services/controller/internal/metrics"
	"github.com/fleetbus/fleetbus/services/controller/internal/reconcile"
	"github.com/fleetbus/fleetbus/services/controller/internal/registry"
	"github.com/fleetbus/fleetbus/services/controller/internal/salvage"
	"github.com/fleetbus/fleetbus/services/controller/internal/sidecars"
)

// Config holds the controller's settings. A zero field takes its default.
type Config struct {
	StartDeadline time.Duration `split_words:"true" default:"5m" desc:"how long a server may stay in one state before Ready; then it is reported as stalled or, if nothing started it, replaced"`
	StopDeadline  time.Duration `split_words:"true" default:"5m" desc:"how long past its grace period a deleted server's record waits for its host or Pod to go"`
	MaxBackoff    time.Duration `split_words:"true" default:"30s" desc:"longest pause between attempts to start a build that keeps failing"`
	LeaseTTL      time.Duration `split_words:"true" default:"3s" desc:"how long the reconciling replica may be silent before another takes over"`
}

// Options are what a runtime adds.
type Options struct {
	// Registry carries out apply, scale and delete. If it is nil, they go straight to the store.
	Registry registry.Registry
	// Prepare runs at the start of each term as leader, before anything is reconciled. It is retried until it succeeds.
	// A new epoch of the store starts a new term.
	Prepare func(context.Context) error
	// Lead runs beside the reconcilers, until the term's context ends.
	Lead []func(context.Context) error
}

// Run serves until ctx ends.
func Run(ctx context.Context, cfg Config, env *service.Env, options Options) error {
	ready := env.Starting("the controller")
	defaults := service.Defaults[Config]()
	settings := reconcile.Settings{
		StartDeadline: cmp.Or(cfg.StartDeadline, defaults.StartDeadline),
		StopDeadline:  cmp.Or(cfg.StopDeadline, defaults.StopDeadline),
		MaxBackoff:    cmp.Or(cfg.MaxBackoff, defaults.MaxBackoff),
	}
	leftovers := salvage.Discard
	if options.Registry == nil {
		leftovers = salvage.Revive
		options.Registry = registry.NewStored(env.Store)
	}
	options = withSalvage(options, env, leftovers)
	if env.Store.WaitReady(ctx) != nil {
		return ctx.Err()
	}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return commands.Serve(ctx, env, options.Registry, ready) })
	group.Go(func() error { return sidecars.Serve(ctx, env) })
	group.Go(func() error {
		election := lease.Election{Conn: env.Conn, Log: env.Log, Name: "controller", TTL: cmp.Or(cfg.LeaseTTL, defaults.LeaseTTL)}
		return election.Run(ctx, func(ctx context.Context) error {
			for ctx.Err() == nil {
				if err := term(ctx, env, settings, options); err != nil {
					return err
				}
			}
			return nil
		})
	})
	return group.Wait()
}

// term leads until ctx or the store's epoch ends.
func term(ctx context.Context, env *service.Env, settings reconcile.Settings, options Options) error {
	if env.Store.Sync(ctx) != nil {
		return ctx.Err()
	}
	ctx, end := env.Store.UntilNewEpoch(ctx)
	defer end()
	for options.Prepare != nil && ctx.Err() == nil {
		err := options.Prepare(ctx)
		if err == nil {
			break
		}
		env.Log.WarnContext(ctx, "not reconciling yet", "error", err)
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	group, leading := errgroup.WithContext(ctx)
	if ctx.Err() == nil {
		group.Go(func() error { return reconcile.Run(leading, env, settings) })
		group.Go(func() error { return metrics.Serve(leading, env.Store, env.Metrics) })
		for _, lead := range options.Lead {
			group.Go(func() error { return lead(leading) })
		}
	}
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}
