// Command fleetbus-autoscaler sizes fleets as their servers are allocated and released.
package main

import (
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/autoscaler"
)

func main() {
	service.Main(service.Program[autoscaler.Config]{
		Name:  "autoscaler",
		About: "Sizes fleets by their FleetAutoscalers, as lifecycle events arrive.",
		Kinds: []events.Kind{events.KindGameServer, events.KindFleet, events.KindFleetAutoscaler},
		Run:   autoscaler.Run,
	})
}
