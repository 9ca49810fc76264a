//go:build faults && linux

package faults

import (
	"context"
	"testing"
	"time"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/test/faults/rig"
)

// A stream leader that is cut off goes on answering for ten seconds or more, while the others elect a new one sooner.
func TestADeposedLeaderServesNoStaleRead(t *testing.T) {
	r := rig.Start(t, rig.Options{})
	defer r.Stop()
	stores := map[*rig.Server]*store.Store{}
	for _, s := range r.NATS {
		options := store.Options{Config: service.Defaults[store.Config](), Log: fleettest.Logger(t)}
		options.Replicas = len(r.NATS)
		st, err := store.New(s.Connect(), options)
		fleettest.Check(t, err)
		fleettest.Go(t, st.Run)
		stores[s] = st
		fleettest.Create(t, st.GameServers, fleettest.ReadyServer(s.Name))
	}
	var deposed *rig.Server
	fleettest.Eventually(t, "a leader", func() bool { deposed = r.Leader(t.Context()); return deposed != nil })
	near, far := stores[deposed], stores[r.NATS[0]]
	if far == near {
		far = stores[r.NATS[1]]
	}
	key := fleettest.Key(deposed.Name)
	fleettest.Check(t, near.Sync(fleettest.Context(t)))

	deposed.Links.Set(fleettest.Cut)
	fleettest.Update(t, far.GameServers, key.Name, func(gs *agonesv1.GameServer) error { return lifecycle.Allocate(gs, time.Now()) })
	brief, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if got, err := near.GameServers.Read(brief, key); err == nil {
		t.Errorf("an allocated server was read as %s", got.Object.Status.State)
	}

	deposed.Links.Set(fleettest.Open)
	if got, err := near.GameServers.Read(fleettest.Context(t), key); err != nil || !lifecycle.Busy(got.Object) {
		t.Errorf("after the partition the server is read as %+v (%v)", got, err)
	}
}
