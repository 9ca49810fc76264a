// Package report tells the rest of the installation about allocations: demand, unfilled notices and metrics.
package report

import (
	"context"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/internal/service/queue"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/allocator/internal/choose"
)

const (
	demandSource = "allocator"
	// A demand expires soon in case this replica dies, and is renewed well before that.
	demandTTLSeconds = 10
	demandRenewal    = 3 * time.Second
	demandPause      = 50 * time.Millisecond
	demandTimeout    = 2 * time.Second
)

type spec = allocationv1.GameServerAllocationSpec

// Demand reports waiting requests to the autoscalers of the fleets that they select.
type Demand struct {
	env   *service.Env
	queue *queue.Queue
}

// NewDemand returns a reporter, which does nothing until it runs.
func NewDemand(env *service.Env) *Demand {
	return &Demand{env: env, queue: queue.New("demand", demandPause, env.Log)}
}

// Changed notes that a namespace's waiting requests are not what they were. It does not block.
func (d *Demand) Changed(namespace string) { d.queue.Add(queue.Key{Namespace: namespace}, "") }

// Run reports until ctx ends.
func (d *Demand) Run(ctx context.Context, waiting func(namespace string) []*spec) {
	type sent struct {
		servers map[string]int32 // By fleet.
		renewAt time.Time
	}
	reported := map[queue.Key]sent{}
	d.queue.Run(ctx, 1, func(ctx context.Context, key queue.Key) (time.Duration, error) {
		specs, last := waiting(key.Namespace), reported[key]
		renewing := !time.Now().Before(last.renewAt)
		if renewing {
			last.renewAt = time.Now().Add(demandRenewal)
		}
		last.servers = d.report(ctx, key.Namespace, specs, last.servers, renewing)
		if len(specs) == 0 {
			delete(reported, key)
			return 0, nil
		}
		reported[key] = last
		return max(time.Until(last.renewAt), demandPause), nil
	})
}

func (d *Demand) report(ctx context.Context, namespace string, waiting []*spec, before map[string]int32, renewing bool) map[string]int32 {
	now := map[string]int32{}
	for _, fleet := range d.env.Store.Fleets.List(namespace) {
		if servers := choose.Demand(fleet.Object, waiting); servers > 0 {
			now[fleet.Object.Name] = servers
		}
	}
	fleets := maps.Clone(now)
	maps.Copy(fleets, before)
	var sending sync.WaitGroup
	for fleet := range fleets {
		if renewing || now[fleet] != before[fleet] {
			sending.Go(func() { d.send(ctx, namespace, fleet, now[fleet]) })
		}
	}
	sending.Wait()
	return now
}

// send waits for the reply, so that two autoscaler replicas cannot store two demands in the wrong order.
// A refusal, such as for a fleet with no autoscaler, is normal.
func (d *Demand) send(ctx context.Context, namespace, fleet string, servers int32) {
	ctx, cancel := context.WithTimeout(ctx, demandTimeout)
	defer cancel()
	body, _ := json.Marshal(events.Demand{Source: demandSource, Servers: servers, TTLSeconds: demandTTLSeconds})
	cmd := events.Command{Kind: events.KindFleet, Namespace: namespace, Name: fleet, Verb: events.VerbDemand}
	if _, err := d.env.Conn.RequestWithContext(ctx, cmd.Subject(), body); err != nil {
		d.env.Log.Debug("no autoscaler took a demand", "namespace", namespace, "fleet", fleet, "error", err)
	}
}
