package events_test

import (
	"context"
	"fmt"
	"log"
	"time"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

// Hear of each match as it starts.
func ExampleClient_Subscribe() {
	conn, playMatch, stop := exampleInstallation() // in a program: nats.Connect(url)
	defer stop()
	client := events.NewClient(conn)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	sub, err := client.Subscribe(ctx, events.Filter{Fleet: "arena", Types: []events.Type{events.Allocated}})
	if err != nil {
		log.Panic(err)
	}
	defer sub.Close()
	playMatch("arena-1")

	err = sub.Run(ctx, events.Typed(func(_ context.Context, _ events.Delivery, gs *agonesv1.GameServer) error {
		fmt.Printf("a match on %s at %s:%d\n", gs.Name, gs.Status.Address, gs.Status.Ports[0].Port)
		cancel() // One is enough here.
		return nil
	}))
	if err != nil {
		log.Panic(err)
	}
	// Output: a match on arena-1 at 127.0.0.1:7654
}

// A job that runs now and then, and each time takes up where it left off.
func ExampleDurable() {
	conn, playMatch, stop := exampleInstallation()
	defer stop()
	client, ctx := events.NewClient(conn), context.Background()

	bill := func() {
		sub, err := client.Subscribe(ctx, events.Filter{Types: []events.Type{events.Shutdown}},
			events.Durable("billing"),
			events.Since(time.Now().Add(-time.Hour)), // counts only when the group is new
			events.UntilCaughtUp(),
			events.OnGap(func(gap events.Gap) error { return fmt.Errorf("the bill would be wrong: %s", gap) }))
		if err != nil {
			log.Panic(err)
		}
		defer sub.Close()
		if err := sub.Run(ctx, func(_ context.Context, d events.Delivery) error {
			fmt.Println("billed", d.Name)
			return nil
		}); err != nil {
			log.Panic(err)
		}
	}
	playMatch("arena-1")
	bill()
	playMatch("arena-2")
	bill()
	// Output:
	// billed arena-1
	// billed arena-2
}

// Keep the cursor in the same transaction as the result, and each event counts exactly once.
func ExampleAfter() {
	conn, playMatch, stop := exampleInstallation()
	defer stop()
	client, ctx := events.NewClient(conn), context.Background()

	var saved struct {
		matches int
		cursor  events.Cursor
	}
	for _, server := range []string{"arena-1", "arena-2"} {
		playMatch(server)
		sub, err := client.Subscribe(ctx, events.Filter{Types: []events.Type{events.Allocated}}, events.After(saved.cursor), events.UntilCaughtUp())
		if err != nil {
			log.Panic(err)
		}
		err = sub.Run(ctx, func(_ context.Context, d events.Delivery) error {
			saved.matches, saved.cursor = saved.matches+1, d.Cursor
			return nil
		})
		sub.Close()
		if err != nil {
			log.Panic(err)
		}
		fmt.Println("matches so far:", saved.matches)
	}
	// Output:
	// matches so far: 1
	// matches so far: 2
}
