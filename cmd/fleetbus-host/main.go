// Command fleetbus-host runs game servers as processes on one machine.
package main

import (
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/host"
)

func main() {
	service.Main(service.Program[host.Config]{
		Name:  "host",
		About: "Runs game servers as processes on this machine.",
		Kinds: []events.Kind{events.KindGameServer},
		Run:   host.Run,
	})
}
