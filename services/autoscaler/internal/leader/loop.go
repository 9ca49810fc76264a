package leader

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fleetbus/fleetbus/internal/model/scaling"
	"github.com/fleetbus/fleetbus/internal/store"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

// cause is why a loop is woken.
type cause int

const (
	// supplyChanged is servers starting and ending, which the autoscaler itself causes. It never prompts a call to a
	// webhook: one that answers "two more while few are Ready" would grow the fleet without end.
	supplyChanged cause = iota
	// inputChanged is a change to the Fleet or to its demand.
	inputChanged
	// fleetUsed is an allocation, the end of a match, a changed count or a request that found no server.
	fleetUsed
)

// loop sizes one fleet on a goroutine of its own, so a slow webhook delays no other.
type loop struct {
	*leader
	fleet store.Key
	stop  context.CancelFunc
	// woken and edited each hold one signal, so a burst of events causes one pass. Only an edit skips the pause
	// between passes.
	woken, edited chan struct{}
	// requestedSize is the size in the latest scale command, or -1. The event of that resize wakes no pass.
	requestedSize atomic.Int64

	mu           sync.Mutex
	autoscalers  map[store.Key]*autoscalingv1.FleetAutoscaler // Changed only while the leader's lock is held too.
	asksRemotely bool
	pending      pending
	cancelPass   context.CancelFunc

	// memory belongs to the loop's goroutine.
	memory memory
}

// pending is what has happened since the last pass began.
type pending struct {
	trace        string
	used, edited bool
}

func newLoop(l *leader, fleet store.Key, stop context.CancelFunc) *loop {
	lp := &loop{
		leader: l, fleet: fleet, stop: stop, cancelPass: func() {},
		woken: make(chan struct{}, 1), edited: make(chan struct{}, 1),
		autoscalers: map[store.Key]*autoscalingv1.FleetAutoscaler{},
	}
	lp.requestedSize.Store(-1)
	return lp
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func drain(c chan struct{}) {
	select {
	case <-c:
	default:
	}
}

// wake asks for a pass, which continues the trace of the first cause that has one.
func (lp *loop) wake(why cause, trace string) {
	lp.mu.Lock()
	defer lp.mu.Unlock()
	if why == supplyChanged && lp.asksRemotely {
		return
	}
	if lp.pending.trace == "" {
		lp.pending.trace = trace
	}
	lp.pending.used = lp.pending.used || why == fleetUsed
	signal(lp.woken)
}

// edit adds, replaces or, with nil, removes an autoscaler. It cancels the current pass,
// so that correcting a hung webhook's address takes effect at once.
func (lp *loop) edit(key store.Key, fas *autoscalingv1.FleetAutoscaler, trace string) {
	lp.mu.Lock()
	defer lp.mu.Unlock()
	if lp.autoscalers[key] = fas; fas == nil {
		delete(lp.autoscalers, key)
	}
	lp.pending.trace, lp.pending.edited = trace, true
	lp.cancelPass()
	signal(lp.edited)
}

func (lp *loop) run(ctx context.Context) {
	for ctx.Err() == nil {
		var next schedule
		if work, ok := lp.begin(ctx); ok {
			next = lp.pass(ctx, work)
			work.cancel()
		}

		select {
		case <-time.After(time.Until(next.earliest)):
		case <-lp.edited:
			continue
		case <-ctx.Done():
		}
		select {
		case <-time.After(time.Until(next.latest)):
		case <-lp.woken:
		case <-lp.edited:
		case <-ctx.Done():
		}
	}
}

// schedule bounds the time of the next pass.
type schedule struct{ earliest, latest time.Time }

// work is what one pass starts from.
type work struct {
	pending
	// autoscalers are oldest first, and the first one decides.
	autoscalers []*autoscalingv1.FleetAutoscaler
	// ctx ends when one of them is edited.
	ctx    context.Context
	cancel context.CancelFunc
}

func (lp *loop) begin(ctx context.Context) (work, bool) {
	// An edit is a removal and an addition under the leader's lock, and must be seen whole.
	lp.leader.mu.RLock()
	defer lp.leader.mu.RUnlock()
	lp.mu.Lock()
	defer lp.mu.Unlock()
	if len(lp.autoscalers) == 0 {
		return work{}, false
	}
	drain(lp.woken)
	drain(lp.edited)
	w := work{pending: lp.pending, autoscalers: oldestFirst(lp.autoscalers)}
	w.ctx, w.cancel = context.WithCancel(ctx)
	lp.pending, lp.cancelPass, lp.asksRemotely = pending{}, w.cancel, scaling.AsksRemotely(w.autoscalers[0].Spec.Policy)
	return w, true
}

// oldestFirst is the order in which a fleet's autoscalers get to size it.
func oldestFirst(autoscalers map[store.Key]*autoscalingv1.FleetAutoscaler) []*autoscalingv1.FleetAutoscaler {
	return slices.SortedFunc(maps.Values(autoscalers), func(a, b *autoscalingv1.FleetAutoscaler) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), store.CompareKeys(store.KeyOf(a), store.KeyOf(b)))
	})
}
