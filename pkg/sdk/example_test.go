package sdk_test

import (
	"context"
	"errors"
	"log"

	"github.com/fleetbus/fleetbus/pkg/sdk"
)

// The life of a game server that plays one match.
func Example() {
	ctx := context.Background()
	game, err := sdk.Connect(ctx)
	if err != nil {
		log.Fatal(err)
	}
	go game.KeepHealthy(ctx)

	// Open the game's port first: players may arrive as soon as Ready returns.
	if err := game.Ready(ctx); err != nil {
		log.Fatal(err)
	}
	match, err := game.WaitForAllocation(ctx)
	if err != nil {
		log.Fatal(err)
	}
	log.Println("playing on", match.Annotations["map"])

	if err := game.Shutdown(ctx); err != nil {
		log.Fatal(err)
	}
}

func ExampleList_Add() {
	ctx := context.Background()
	game, err := sdk.Connect(ctx)
	if err != nil {
		log.Fatal(err)
	}
	switch players, err := game.List("players").Add(ctx, "ada"); {
	case errors.Is(err, sdk.ErrOutOfRange):
		log.Println("the server is full")
	case err != nil:
		log.Fatal(err)
	default:
		log.Println(len(players.Values), "of", players.Capacity)
	}
}
