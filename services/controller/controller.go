// Package controller keeps fleets at their size, rolls out their templates, holds servers to their deadlines and
// answers commands. This package needs only the bus; package kube runs it in a Kubernetes cluster.
package controller

import (
	"context"

	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/services/controller/internal/core"
)

// Config holds the settings FLEETBUS_CONTROLLER_*. A zero field takes its default.
type Config = core.Config

// Run serves until ctx ends. Any number of replicas may run: all answer commands, and one reconciles.
func Run(ctx context.Context, cfg Config, env *service.Env) error {
	return core.Run(ctx, cfg, env, core.Options{})
}
