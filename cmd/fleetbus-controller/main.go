// Command fleetbus-controller keeps fleets at their size and answers commands, and in a cluster runs game servers as Pods.
package main

import (
	"context"
	"fmt"

	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/services/controller"
	"github.com/fleetbus/fleetbus/services/controller/kube"
)

type config struct {
	Runtime string `default:"host" desc:"what runs game servers: host (the program fleetbus-host), or kubernetes, which the settings from MIN_PORT to NODE_GRACE are for"`
	kube.Config
}

func main() {
	service.Main(service.Program[config]{
		Name:     "controller",
		About:    "Keeps fleets at their size and answers commands. In a cluster it also runs game servers as Pods.",
		Maintain: true,
		Run: func(ctx context.Context, cfg config, env *service.Env) error {
			switch cfg.Runtime {
			case "host":
				return controller.Run(ctx, cfg.Config.Config, env)
			case "kubernetes":
				return kube.Run(ctx, cfg.Config, env)
			}
			return fmt.Errorf("FLEETBUS_CONTROLLER_RUNTIME is %q, which is neither host nor kubernetes", cfg.Runtime)
		},
	})
}
