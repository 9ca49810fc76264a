package sdk_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fleetbus/fleetbus/internal/sdk/sdklocal"
	"github.com/fleetbus/fleetbus/internal/sdk/sdkserver"
	"github.com/fleetbus/fleetbus/pkg/sdk"
)

func serve(t *testing.T, cfg sdkserver.Config) *sdkserver.Server {
	t.Helper()
	cfg.IgnoreHealth = true
	server, err := sdkserver.Start(cfg, sdklocal.New(sdklocal.Default(time.Now()), slog.New(slog.DiscardHandler)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close(t.Context()) })
	return server
}

func connect(t *testing.T, server *sdkserver.Server) (*sdk.Client, context.Context) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	t.Setenv("AGONES_SDK_GRPC_PORT", strconv.Itoa(server.GRPCPort()))
	game, err := sdk.Connect(ctx)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = game.Close() })
	return game, ctx
}

func TestAGamePlaysAMatchThroughTheSDK(t *testing.T) {
	game, ctx := connect(t, serve(t, sdkserver.Config{}))
	if err := errors.Join(game.Health(ctx), game.Ready(ctx), game.SetLabel(ctx, "map", "dust"), game.SetAnnotation(ctx, "note", "a b"), game.Allocate(ctx)); err != nil {
		t.Fatal(err)
	}
	gs, err := game.WaitForAllocation(ctx)
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintln(gs.Name, gs.Address, gs.Ports, gs.Labels["agones.dev/sdk-map"], gs.Annotations["agones.dev/sdk-note"], gs.Counters, gs.HealthPeriod)
	if want := "local 127.0.0.1 [{default 7777}] dust a b map[rooms:{1 10}] 3s\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	if err := game.Shutdown(ctx); err != nil {
		t.Fatal(err)
	}
	if _, err := game.WaitForAllocation(ctx); !errors.Is(err, sdk.ErrEnded) {
		t.Errorf("after Shutdown: %v", err)
	}
}

func TestAReservationShorterThanASecondStillEnds(t *testing.T) {
	game, ctx := connect(t, serve(t, sdkserver.Config{}))
	var states []sdk.State
	for gs, err := range game.Watch(ctx) {
		if err == nil && states == nil {
			err = game.Reserve(ctx, time.Millisecond)
		}
		if err != nil {
			t.Fatal(err)
		}
		if states = append(states, gs.State); len(states) == 3 {
			break
		}
	}
	if got := fmt.Sprint(states); got != "[Ready Reserved Ready]" {
		t.Errorf("got %s", got)
	}
}

func TestCountersListsAndPlayers(t *testing.T) {
	game, ctx := connect(t, serve(t, sdkserver.Config{}))
	rooms, list, players := game.Counter("rooms"), game.List("players"), game.Players()
	type result struct {
		value string
		err   error
	}
	r := func(value any, err error) result { return result{fmt.Sprint(value), err} }
	ended, end := context.WithCancel(ctx)
	end()
	for i, tc := range []struct {
		got     result
		want    string
		wantErr error
	}{
		{got: r(rooms.Add(ctx, 4)), want: "{5 10}"},
		{got: r(rooms.Add(ctx, 0)), want: "{5 10}"},
		{got: r(rooms.Set(ctx, 0)), want: "{0 10}"},
		{got: r(rooms.SetCapacity(ctx, 0)), want: "{0 0}"},
		{got: r(rooms.Add(ctx, 1)), wantErr: sdk.ErrOutOfRange},
		{got: r(game.Counter("nope").Get(ctx)), wantErr: sdk.ErrNotFound},
		{got: r(list.Set(ctx, []string{"a"})), want: "{[a] 100}"},
		{got: r(list.Add(ctx, "a")), wantErr: sdk.ErrExists},
		{got: r(list.Remove(ctx, "out of range")), wantErr: sdk.ErrNotFound},
		{got: r(list.SetCapacity(ctx, 1)), want: "{[a] 1}"},
		{got: r(list.Add(ctx, "b")), wantErr: sdk.ErrOutOfRange},
		{got: r(list.Remove(ctx, "a")), want: "{[] 1}"},
		{got: r(list.Get(ctx)), want: "{[] 1}"},
		{got: r(players.Connect(ctx, "ada")), wantErr: sdk.ErrOutOfRange},
		{got: r("", players.SetCapacity(ctx, 2))},
		{got: r(players.Capacity(ctx)), want: "2"},
		{got: r(players.Connect(ctx, "ada")), want: "true"},
		{got: r(players.IsConnected(ctx, "ada")), want: "true"},
		{got: r(players.Connected(ctx)), want: "[ada]"},
		{got: r(players.Disconnect(ctx, "bob")), want: "false"},
		{got: r("", game.SetLabel(ctx, "k", "a b")), wantErr: sdk.ErrInvalid},
		{got: r("", game.Reserve(ctx, -time.Second)), wantErr: sdk.ErrInvalid},
		{got: r("", game.Ready(ended)), wantErr: context.Canceled},
	} {
		if !errors.Is(tc.got.err, tc.wantErr) || tc.wantErr == nil && tc.got.value != tc.want {
			t.Errorf("call %d: got %s, %v; want %s, %v", i, tc.got.value, tc.got.err, tc.want, tc.wantErr)
		}
	}
}

func TestWatchAndHealthOutliveARestartOfTheSDKServer(t *testing.T) {
	first := serve(t, sdkserver.Config{UID: "first"})
	game, ctx := connect(t, first)
	go game.KeepHealthy(ctx)
	pinged := make(chan struct{})
	for gs, err := range game.Watch(ctx) {
		if err != nil {
			t.Fatal(err)
		}
		if gs.UID == "second" {
			break
		}
		if err := first.Close(ctx); err != nil {
			t.Fatal(err)
		}
		var once atomic.Bool
		serve(t, sdkserver.Config{UID: "second", GRPCPort: first.GRPCPort(), OnCall: func(name, _ string) {
			if name == "health" && !once.Swap(true) {
				close(pinged)
			}
		}})
	}
	select {
	case <-pinged:
	case <-ctx.Done():
		t.Error("the second server was never pinged")
	}
}
