// Package metrics reports servers and fleets to Prometheus, under Agones's names where it has them.
package metrics

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetbus/fleetbus/internal/store"
)

// Serve offers the metrics until ctx ends. Only the leader calls it, so a sum over replicas counts everything once.
func Serve(ctx context.Context, st *store.Store, registry prometheus.Registerer) error {
	c := &collector{store: st, tally: newTally()}
	defer st.Fleets.Watch(c.tally.fleetChanged)()
	defer st.GameServers.Watch(c.tally.serverChanged)()
	c.tally.start()
	if err := registry.Register(c); err != nil {
		return fmt.Errorf("register the metrics of fleets: %w", err)
	}
	defer registry.Unregister(c)
	<-ctx.Done()
	return nil
}

// collector reads gauges from the view at each scrape, so they cost nothing in between and go with their objects.
type collector struct {
	store *store.Store
	tally *tally
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range gauges {
		out <- desc
	}
	for _, vec := range c.tally.vecs() {
		vec.Describe(out)
	}
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	out <- gauge(leadingGauge, 1)
	fleets := c.store.Fleets.List("")
	for _, fleet := range fleets {
		collectFleet(out, fleet.Object)
	}
	collectServers(out, fleets, c.store.GameServers.List(""))
	c.tally.expire(time.Now())
	for _, vec := range c.tally.vecs() {
		vec.Collect(out)
	}
}
