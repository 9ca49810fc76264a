// Package leader is the work of the replica that holds the lease: it turns events into
// passes of one loop for each autoscaled fleet.
package leader

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/fleetbus/fleetbus/internal/lifecycle"
	"github.com/fleetbus/fleetbus/internal/scaling/remote"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/internal/store"
	"github.com/fleetbus/fleetbus/internal/wire"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/autoscaler/internal/fleets"
)

const (
	unfilledSubject = wire.EventPrefix + string(events.KindAllocation) + ".*.*.*." + string(events.Unfilled)
	forgetAfter     = 10 * time.Minute
)

// Options are the leader's paces and limits.
type Options struct {
	ResizeInterval, WebhookInterval time.Duration
	Limits                          remote.Limits
}

type leader struct {
	Options
	env     *service.Env
	index   *fleets.Index
	remote  *remote.Client
	metrics *metrics
	running sync.WaitGroup

	mu    sync.RWMutex
	loops map[store.Key]*loop
}

// Lead sizes every autoscaled fleet until ctx ends.
func Lead(ctx context.Context, env *service.Env, index *fleets.Index, options Options) error {
	// The last leader's writes are the starting point.
	if env.Store.Sync(ctx) != nil {
		return ctx.Err()
	}
	l := &leader{
		Options: options, env: env, index: index, remote: remote.NewClient(options.Limits),
		metrics: newMetrics(env.Store), loops: map[store.Key]*loop{},
	}
	defer l.remote.Close()
	if err := env.Metrics.Register(l.metrics); err != nil {
		return fmt.Errorf("register the autoscaler's metrics: %w", err)
	}
	defer env.Metrics.Unregister(l.metrics)

	unfilled, err := env.Conn.Subscribe(unfilledSubject, l.requestUnfilled)
	if err != nil {
		return fmt.Errorf("subscribe to %s: %w", unfilledSubject, err)
	}
	defer func() { _ = unfilled.Unsubscribe() }()
	defer l.running.Wait()
	defer env.Store.GameServers.Watch(l.serverChanged)()
	defer env.Store.Fleets.Watch(l.fleetChanged)()
	defer env.Store.Notes.Watch(l.noteChanged)()
	// Loops start last, and only once they know all the autoscalers of their fleet.
	listed := make(chan struct{})
	defer env.Store.FleetAutoscalers.Watch(func(change store.Change[*autoscalingv1.FleetAutoscaler]) {
		l.autoscalerChanged(ctx, listed, change)
	})()
	close(listed)

	for tidy := time.Tick(time.Minute); ; {
		select {
		case <-tidy:
			l.remote.Forget(forgetAfter)
		case <-ctx.Done():
			return nil
		}
	}
}

func (l *leader) loopOf(fleet store.Key) *loop {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.loops[fleet]
}

func (l *leader) autoscalerChanged(ctx context.Context, listed <-chan struct{}, change store.Change[*autoscalingv1.FleetAutoscaler]) {
	if change.Old != nil && change.New != nil && change.Old.Object.Generation == change.New.Object.Generation &&
		change.Old.Object.DeletionTimestamp.Equal(change.New.Object.DeletionTimestamp) && change.New.Event == events.Status {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	var left *loop
	if old := change.Old; old != nil {
		if left = l.loops[fleetOf(old.Object)]; left != nil {
			left.edit(old.Key(), nil, change.Latest().Trace)
		}
	}
	if now := change.New; now != nil && now.Object.DeletionTimestamp == nil {
		fleet := fleetOf(now.Object)
		if l.loops[fleet] == nil {
			loopCtx, stop := context.WithCancel(ctx)
			started := newLoop(l, fleet, stop)
			l.loops[fleet] = started
			l.running.Go(func() { <-listed; started.run(loopCtx) })
		}
		l.loops[fleet].edit(now.Key(), now.Object, now.Trace)
	}
	if left != nil && left.empty() {
		left.stop()
		delete(l.loops, left.fleet)
	}
}

func fleetOf(fas *autoscalingv1.FleetAutoscaler) store.Key {
	return store.Key{Namespace: fas.Namespace, Name: fas.Spec.FleetName}
}

func (l *leader) serverChanged(change store.Change[*agonesv1.GameServer]) {
	server := change.Latest()
	lp := l.loopOf(store.Key{Namespace: server.Object.Namespace, Name: server.Fleet})
	if lp == nil {
		return
	}
	before, after := counted(change.Old), counted(change.New)
	switch {
	case busy(before) != busy(after), busy(after) && before.State != after.State:
		lp.wake(use, server.Trace)
	case before == nil || after == nil:
		if before != after {
			lp.wake(supply, "")
		}
	case !sameSlots(before, after) && !lifecycle.BeforeReady(server.Object):
		lp.wake(use, server.Trace)
	case !sameSlots(before, after), before.State != after.State:
		lp.wake(supply, "")
	}
}

// counted returns the status of a server that is one of a fleet's replicas, or nil.
func counted(server *store.GameServer) *agonesv1.GameServerStatus {
	if _, ok := fleets.Member(server); !ok {
		return nil
	}
	return &server.Object.Status
}

func busy(status *agonesv1.GameServerStatus) bool {
	return status != nil && (status.State == agonesv1.GameServerStateAllocated || status.State == agonesv1.GameServerStateReserved)
}

func sameSlots(a, b *agonesv1.GameServerStatus) bool {
	samePlayers := a.Players == nil || b.Players == nil || (a.Players.Count == b.Players.Count && a.Players.Capacity == b.Players.Capacity)
	return samePlayers && maps.Equal(a.Counters, b.Counters) && maps.EqualFunc(a.Lists, b.Lists, func(a, b agonesv1.ListStatus) bool {
		return a.Capacity == b.Capacity && len(a.Values) == len(b.Values)
	})
}

func (l *leader) fleetChanged(change store.Change[*agonesv1.Fleet]) {
	fleet := change.Latest()
	lp := l.loopOf(fleet.Key())
	if lp == nil {
		return
	}
	if change.Old != nil && change.New != nil {
		ownResize := fleet.Event == events.Scaled && int64(fleet.Object.DesiredReplicas()) == lp.asked.Load()
		if ownResize || (fleet.Event == events.Status && fleet.Object.Generation == change.Old.Object.Generation) {
			return
		}
	}
	lp.wake(input, fleet.Trace)
}

func (l *leader) noteChanged(note store.Note) {
	if fleet, ok := fleets.DemandOf(note); ok {
		if lp := l.loopOf(fleet); lp != nil {
			lp.wake(input, note.Trace)
		}
	}
}

// requestUnfilled wakes an idle fleet for a request that would not wait for it.
func (l *leader) requestUnfilled(msg *nats.Msg) {
	if notice, err := events.Decode(msg.Subject, msg.Data); err == nil {
		if lp := l.loopOf(store.Key{Namespace: notice.Namespace, Name: notice.Fleet}); lp != nil {
			lp.wake(use, notice.TraceParent)
		}
	}
}

// oldestFirst is the order in which a fleet's autoscalers get to size it.
func oldestFirst(autoscalers map[store.Key]*autoscalingv1.FleetAutoscaler) []*autoscalingv1.FleetAutoscaler {
	return slices.SortedFunc(maps.Values(autoscalers), func(a, b *autoscalingv1.FleetAutoscaler) int {
		if order := a.CreationTimestamp.Compare(b.CreationTimestamp.Time); order != 0 {
			return order
		}
		return store.CompareKeys(store.KeyOf(a), store.KeyOf(b))
	})
}
