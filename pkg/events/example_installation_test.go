package events_test

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/fleetbus/fleetbus/internal/bus/natsembed"
	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

func orPanic[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// exampleInstallation gives the examples a real bus. playMatch takes a new server of the fleet "arena" through
// a match, and returns once history has its events.
func exampleInstallation() (conn *nats.Conn, playMatch func(server string), stop func()) {
	ctx, cancel := context.WithTimeout(context.Background(), fleettest.Patience)
	dir := orPanic(os.MkdirTemp("", "fleetbus-example"))
	server := orPanic(natsembed.Start(ctx, natsembed.Options{Dir: dir}))
	conn = orPanic(nats.Connect(server.ClientURL()))
	st := orPanic(store.New(conn, store.Options{Config: service.Defaults[store.Config](), Installation: "default", Log: slog.New(slog.DiscardHandler)}))
	var running sync.WaitGroup
	running.Go(func() { _ = st.Run(ctx) })
	_ = st.WaitReady(ctx) // A failure shows at the first write.

	var written uint64
	playMatch = func(name string) {
		orPanic(st.GameServers.Create(ctx, fleettest.ReadyServer(name, fleettest.InFleet("arena"))))
		orPanic(st.GameServers.Update(ctx, fleettest.Key(name), setState(agonesv1.GameServerStateAllocated)))
		orPanic(st.GameServers.Update(ctx, fleettest.Key(name), setState(agonesv1.GameServerStateShutdown)))
		written += 3
		for orPanic(orPanic(jetstream.New(conn)).Stream(ctx, wire.HistoryStream)).CachedInfo().State.LastSeq < written {
			time.Sleep(time.Millisecond)
		}
	}
	return conn, playMatch, func() {
		cancel()
		running.Wait()
		conn.Close()
		server.Stop()
		_ = os.RemoveAll(dir)
	}
}
