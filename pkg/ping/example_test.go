package ping_test

import (
	"context"
	"fmt"

	"github.com/fleetbus/fleetbus/pkg/ping"
)

// A game client picks the nearest region that has room.
func ExampleRank() {
	ctx := context.Background()
	regions := []string{"https://ping.eu.example.com", "https://ping.us.example.com"}
	for _, result := range ping.Rank(ctx, regions, ping.Options{}) {
		if result.Err != nil {
			continue
		}
		room, err := ping.GetAvailability(ctx, result.Endpoint, ping.Options{})
		if err == nil && room.Available("default", "arena") {
			fmt.Println(room.Region, result.Latency)
			return
		}
	}
}
