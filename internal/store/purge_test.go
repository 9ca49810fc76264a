package store_test

import (
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/fleettest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

func TestPurgingWaitsForHistory(t *testing.T) {
	t.Parallel()
	b := fleettest.NewBus(t)
	ctx, st, js := fleettest.Context(t), b.Env(quickPurge).Store, must(jetstream.New(b.Connect()))
	state, copying := stream(t, b, wire.StateStream), stream(t, b, wire.HistoryStream).CachedInfo().Config
	stalled := copying
	stalled.Sources = nil
	must(js.UpdateStream(ctx, stalled))

	// An unused template is purged whatever HISTORY has, so the second one's shows that the first server was due.
	for _, name := range []string{"first", "second"} {
		record := fleettest.Create(t, st.GameServers, fleettest.ReadyServer(name, func(gs *agonesv1.GameServer) { gs.Spec.Template.Name = name }))
		must(st.GameServers.Delete(ctx, record))
		fleettest.Await(t, "the template is purged", func() int { return subjects(t, state, wire.TemplatePrefix+">") }, 0)
	}
	must(js.UpdateStream(ctx, copying))
	fleettest.Await(t, "the servers are purged", func() int { return subjects(t, state, wire.StatePrefix+">") }, 0)
	if got := len(replay(t, b)); got != 4 {
		t.Errorf("history has %d of the 4 events", got)
	}
}
