package store_test

import (
	"context"
	"sync"
	"testing"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// A load reads the last message of each subject. If it ended before a subject's newest, the server would be seen as
// its older subjects left it: Ready, in the middle of a match.
func TestALoadNeverShowsAStateFromBeforeItBegan(t *testing.T) {
	t.Parallel()
	b := fleettest.NewBus(t)
	writer := b.Env().Store
	for _, name := range []string{"a", "b", "c", "d"} {
		key := fleettest.Create(t, writer.GameServers, fleettest.ReadyServer(name)).Key()
		fleettest.Update(t, writer.GameServers, name, allocate)
		fleettest.Go(t, func(ctx context.Context) (err error) {
			for err == nil {
				_, err = writer.GameServers.Update(ctx, key, allocate)
			}
			return err
		})
	}
	for range 20 {
		st := b.NewEnv().Store
		var once sync.Once
		st.GameServers.Watch(func(change store.Change[*agonesv1.GameServer]) {
			if gs := change.Latest().Object; gs.Status.State != agonesv1.GameServerStateAllocated {
				once.Do(func() { t.Errorf("%s was loaded as %s", gs.Name, gs.Status.State) })
			}
		})
		stop := fleettest.Go(t, st.Run)
		if err := st.WaitReady(fleettest.Context(t)); err != nil {
			t.Fatal(err)
		}
		stop()
	}
}
