package autoscaler_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// allocateAll allocates the fleet's Ready servers from 16 clients at once.
func (w *world) allocateAll(fleet string) {
	w.Helper()
	ctx := fleettest.Context(w)
	var clients errgroup.Group
	clients.SetLimit(16)
	for _, name := range w.servers(fleet, agonesv1.GameServerStateReady) {
		clients.Go(func() error {
			_, err := w.env.Store.GameServers.Update(ctx, fleettest.Key(name), allocate)
			return err
		})
	}
	fleettest.Check(w, clients.Wait())
}

// BenchmarkAllocationToScaled times from just before an allocation's write until a plain
// NATS subscriber has the fleet's scaled event. Each allocation follows the last one's
// event at once, so with one fleet nearly every one waits out the resize interval.
func BenchmarkAllocationToScaled(b *testing.B) {
	for _, fleets := range []int{1, 1000} {
		b.Run(fmt.Sprint("fleets=", fleets), func(b *testing.B) {
			const spare = 3
			w := newWorld(b)
			w.startAutoscaler()
			for i := range fleets {
				w.addFleet(fmt.Sprint("fleet-", i), spare)
				w.autoscale(fmt.Sprint("fleet-", i), buffer(spare, 1_000_000))
			}
			fleettest.Eventually(b, "every fleet has its buffer", func() bool {
				return !slices.ContainsFunc(w.env.Store.FleetAutoscalers.List(""), func(fas *store.FleetAutoscaler) bool {
					fleet := w.env.Store.Fleets.Get(fas.Key())
					return fleet == nil || fleet.Object.Status.ReadyReplicas != spare || fas.Object.Status.CurrentReplicas != spare
				})
			})
			scaled := make(chan *nats.Msg, 16)
			subscriber := w.bus.Connect()
			_, err := subscriber.ChanSubscribe("fleetbus.events.fleet.*.*.*.scaled", scaled)
			fleettest.Check(w, err)
			fleettest.Check(w, subscriber.Flush())

			var waits []time.Duration
			for i := 0; b.Loop(); i++ {
				var ready []string
				fleettest.Eventually(b, "a Ready server", func() bool {
					ready = w.servers(fmt.Sprint("fleet-", i%fleets), agonesv1.GameServerStateReady)
					return len(ready) > 0
				})
				started := time.Now()
				fleettest.Update(b, w.env.Store.GameServers, ready[0], allocate)
				select {
				case <-scaled:
				case <-time.After(fleettest.Patience):
					b.Fatal("no scaled event")
				}
				waits = append(waits, time.Since(started))
			}
			slices.Sort(waits)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(waits[len(waits)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}

// BenchmarkBurst counts the resizes that 1,000 allocations cause.
func BenchmarkBurst(b *testing.B) {
	const burst = 1000
	w := newWorld(b)
	w.startAutoscaler()
	var resizes int
	var took time.Duration
	for i := 0; b.Loop(); i++ {
		fleet := fmt.Sprint("fleet-", i)
		w.addFleet(fleet, burst)
		w.autoscale(fleet, buffer(burst, 10*burst))
		w.wantSize(fleet, burst)
		started := time.Now()
		w.allocateAll(fleet)
		took += time.Since(started)
		w.wantSize(fleet, 2*burst)
		resizes += len(w.resizes(fleet))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(resizes)/float64(b.N), "resizes/burst")
	b.ReportMetric(took.Seconds()*1000/float64(b.N), "ms/burst")
}
