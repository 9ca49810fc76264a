package controller_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/sdk/sidecar"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller"
)

// The bus is put back to an older copy while every service is down. Only sidecars know better.
func TestASidecarExposesAnOlderCopyAfterEverythingRestarted(t *testing.T) {
	t.Parallel()
	b := fleettest.NewBus(t)
	process := func() (*store.Store, func()) {
		env := b.NewEnv()
		stopStore := fleettest.Go(t, env.Store.Run)
		stop := fleettest.Serve(t, env, controller.Run, controller.Config{})
		return env.Store, func() { stop(); stopStore() }
	}
	conn := b.Connect()
	follow := func(name string) *sidecar.Client {
		client := must(sidecar.NewClient(conn, sidecar.Config{Identity: sidecar.Identity{Namespace: fleettest.Namespace, Name: name}, HeartbeatInterval: 200 * time.Millisecond}))
		t.Cleanup(client.Close)
		return client
	}
	sees := func(client *sidecar.Client, state agonesv1.GameServerState) {
		fleettest.Eventually(t, "a sidecar to see "+string(state), func() bool {
			gs := client.Feed().Latest()
			return gs != nil && gs.Status.State == state
		})
	}
	allocate := func(gs *agonesv1.GameServer) error { return lifecycle.Allocate(gs, time.Now()) }
	st, stop := process()
	fleettest.Create(t, st.Fleets, fleettest.Fleet("arena", 0))
	for _, name := range []string{"match", "free", "silent"} {
		fleettest.Create(t, st.GameServers, fleettest.ReadyServer(name))
	}
	epoch, putBack := st.Epoch(), b.Snapshot()
	fleettest.Update(t, st.GameServers, "match", allocate)
	fleettest.Update(t, st.GameServers, "silent", allocate)
	fleettest.Create(t, st.GameServers, fleettest.ReadyServer("later"))
	later, free := follow("later"), follow("free")
	link := b.Link()
	match := must(sidecar.NewClient(link.Connect(), sidecar.Config{Identity: sidecar.Identity{Namespace: fleettest.Namespace, Name: "match"}}))
	t.Cleanup(match.Close)
	sees(match, "Allocated")
	sees(free, "Ready")
	sees(later, "Ready")

	stop()
	link.Cut()
	putBack()
	st, _ = process()
	// The copy lacks later, whose sidecar must not take that for a deletion.
	fleettest.Eventually(t, "a reconnection", conn.IsConnected)
	must(later.Get(fleettest.Context(t)))
	link.Restore()

	fleettest.Await(t, "the servers", func() (all string) {
		for _, record := range st.GameServers.List("") {
			all += fmt.Sprintf("%s=%s/%s ", record.Object.Name, record.Object.Status.State, record.Object.Status.Reason)
		}
		return all
	}, "free=Ready/ match=Allocated/ silent=Reserved/Recovering ")
	if st.Epoch() <= epoch || st.Fleets.Get(fleettest.Key("arena")) == nil || later.Feed().Latest().IsBeingDeleted() {
		t.Errorf("epoch %s after %s; fleets %v; the later server is %+v", st.Epoch(), epoch, st.Fleets.List(""), later.Feed().Latest())
	}
}
