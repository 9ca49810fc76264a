// Package leader is the work of the replica that holds the lease. Each autoscaled fleet has a loop, which events wake
// for a pass: decide on a size, resize the fleet, and write the autoscaler's status.
package leader

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/remotepolicy"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/internal/store"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/autoscaler/internal/fleets"
)

const (
	unfilledSubject = wire.EventPrefix + string(events.KindAllocation) + ".*.*.*." + string(events.Unfilled)
	forgetAfter     = 10 * time.Minute
)

// Options are the leader's intervals and limits.
type Options struct {
	ResizeInterval, WebhookInterval time.Duration
	Limits                          remotepolicy.Limits
}

type leader struct {
	Options
	env     *service.Env
	index   *fleets.Index
	remote  *remotepolicy.Client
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
		Options: options, env: env, index: index, remote: remotepolicy.NewClient(options.Limits),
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

	wait.Until(func() { l.remote.Forget(forgetAfter) }, time.Minute, ctx.Done())
	return nil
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
	if left != nil && len(left.autoscalers) == 0 {
		left.stop()
		delete(l.loops, left.fleet)
	}
}

func fleetOf(fas *autoscalingv1.FleetAutoscaler) store.Key {
	return store.Key{Namespace: fas.Namespace, Name: fas.Spec.FleetName}
}
