// Command fleetbus-allocator hands game servers to matchmakers.
package main

import (
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/allocator"
)

func main() {
	service.Main(service.Program[allocator.Config]{
		Name:  "allocator",
		About: "Hands game servers to matchmakers over gRPC, REST and the bus.",
		Kinds: []events.Kind{events.KindGameServer, events.KindFleet, events.KindGameServerAllocationPolicy},
		Run:   allocator.Run,
	})
}
