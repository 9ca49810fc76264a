package scale

import (
	"context"
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

type change func(*agonesv1.GameServer, time.Time) error

func schedule(gs *agonesv1.GameServer, now time.Time) error {
	gs.Spec.Ports[0].HostPort = 7001
	return lifecycle.Schedule(gs, lifecycle.Placement{
		NodeName: "node-" + gs.Name[len(gs.Name)-2:], Address: "192.0.2.1",
		Addresses: []corev1.NodeAddress{{Type: corev1.NodeExternalIP, Address: "192.0.2.1"}, {Type: corev1.NodeInternalIP, Address: "10.0.0.1"}},
	}, now)
}

func label(gs *agonesv1.GameServer, _ time.Time) error {
	metav1.SetMetaDataLabel(&gs.ObjectMeta, "agones.dev/sdk-map", "harbour")
	return nil
}

func addPlayer(gs *agonesv1.GameServer, _ time.Time) error {
	players := gs.Status.Counters["players"]
	players.Count++
	gs.Status.Counters["players"] = players
	return nil
}

func shutDown(gs *agonesv1.GameServer, now time.Time) error {
	return lifecycle.Shutdown(gs, lifecycle.ReasonShutdownRequested, "", now)
}

// life is what happens to a server after its creation. It is Ready after idle changes, and in a match after playing.
var life = []change{lifecycle.Start, schedule, lifecycle.Ready, lifecycle.Allocate, label, addPlayer, addPlayer, addPlayer, shutDown}

const idle, playing = 3, 8

// seed stores n servers, of which half are idle and half in a match, or n that have been through their whole life.
func seed(b *testing.B, st *store.Store, prefix string, n int, deleted bool) {
	b.Helper()
	var writers errgroup.Group
	writers.SetLimit(64)
	for i := range n {
		writers.Go(func() error {
			ctx, cancel := context.WithTimeout(b.Context(), fleettest.Patience)
			defer cancel()
			gs := fleettest.GameServer(fmt.Sprintf("%s-%06d", prefix, i), fleettest.InFleet(fmt.Sprint("arena-", i%20)), func(gs *agonesv1.GameServer) {
				gs.Spec.Counters = map[string]agonesv1.CounterSpec{"players": {Capacity: new(int64(1 << 40))}}
			})
			changes := life[:idle+i%2*(playing-idle)]
			if deleted {
				changes = life
			}
			record, err := st.GameServers.Create(ctx, gs)
			for _, apply := range changes {
				if err == nil {
					record, err = st.GameServers.Update(ctx, record.Key(), func(gs *agonesv1.GameServer) error { return apply(gs, time.Now()) })
				}
			}
			if err == nil && deleted {
				_, err = st.GameServers.Delete(ctx, record)
			}
			return err
		})
	}
	fleettest.Check(b, writers.Wait())
}
