// Package autoscaler sizes fleets by their FleetAutoscalers, as lifecycle events arrive.
// Every replica takes demand commands; the one that holds the lease decides and resizes.
package autoscaler

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetbus/fleetbus/internal/bus/lease"
	"github.com/fleetbus/fleetbus/internal/remotepolicy"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/services/autoscaler/internal/demand"
	"github.com/fleetbus/fleetbus/services/autoscaler/internal/fleets"
	"github.com/fleetbus/fleetbus/services/autoscaler/internal/leader"
)

// Config holds the settings FLEETBUS_AUTOSCALER_*.
type Config struct {
	ResizeInterval     time.Duration `split_words:"true" default:"50ms" desc:"shortest time between two resizes of a fleet"`
	WebhookInterval    time.Duration `split_words:"true" default:"250ms" desc:"shortest time between two calls of a fleet's webhook or Wasm module"`
	WebhookTimeout     time.Duration `split_words:"true" default:"15s" desc:"limit on a webhook call or a module's download"`
	WebhookMaxReplicas int32         `split_words:"true" default:"100000" desc:"a webhook or module that asks for more has failed"`
	WasmTimeout        time.Duration `split_words:"true" default:"5s" desc:"limit on a module's running time for one call"`
	WasmMemoryMib      int           `split_words:"true" default:"128" desc:"limit on a module's memory, in MiB"`
	LeaseTTL           time.Duration `split_words:"true" default:"5s" desc:"how long after a leader's death another replica takes over"`
}

func (c Config) validate() error {
	for name, value := range map[string]int64{
		"RESIZE_INTERVAL": int64(c.ResizeInterval), "WEBHOOK_INTERVAL": int64(c.WebhookInterval),
		"WEBHOOK_TIMEOUT": int64(c.WebhookTimeout), "WEBHOOK_MAX_REPLICAS": int64(c.WebhookMaxReplicas),
		"WASM_TIMEOUT": int64(c.WasmTimeout), "WASM_MEMORY_MIB": int64(c.WasmMemoryMib),
	} {
		if value <= 0 {
			return fmt.Errorf("FLEETBUS_AUTOSCALER_%s must be above zero", name)
		}
	}
	if c.LeaseTTL < time.Second {
		return fmt.Errorf("FLEETBUS_AUTOSCALER_LEASE_TTL is %s, and must be at least 1s", c.LeaseTTL)
	}
	return nil
}

// Run works until ctx ends.
func Run(ctx context.Context, cfg Config, env *service.Env) error {
	ready := env.Starting("autoscaler")
	if err := cfg.validate(); err != nil {
		return err
	}
	index, stopIndex := fleets.Follow(env.Store)
	defer stopIndex()
	if err := env.Store.WaitReady(ctx); err != nil {
		return ctx.Err()
	}

	limits := remotepolicy.DefaultLimits()
	limits.HTTPTimeout, limits.MaxReplicas = cfg.WebhookTimeout, cfg.WebhookMaxReplicas
	limits.WasmTimeout, limits.WasmMemoryMiB = cfg.WasmTimeout, cfg.WasmMemoryMib
	options := leader.Options{ResizeInterval: cfg.ResizeInterval, WebhookInterval: cfg.WebhookInterval, Limits: limits}

	group, ctx := errgroup.WithContext(ctx)
	commands := env.Commands(demand.Subject, "autoscaler", demand.Handler(env.Store, index))
	commands.Subscribed = ready
	group.Go(func() error { return commands.Run(ctx) })
	group.Go(func() error { index.WatchEpochs(ctx); return nil })
	group.Go(func() error {
		election := lease.Election{Conn: env.Conn, Log: env.Log, Name: "autoscaler", TTL: cfg.LeaseTTL}
		return election.Run(ctx, func(ctx context.Context) error { return leader.Lead(ctx, env, index, options) })
	})
	return group.Wait()
}
