// Package decider carries out allocations. It reserves a server in memory, so that the next request already sees it as
// taken, and replies once a conditional write has stored that. The write is the only fence: any number of deciders
// can run at once, and one that is behind merely loses and chooses again.
//
// Its errors tell whether a server may have been allocated: only a Timeout status means that it may.
package decider

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	"github.com/fleetbus/fleetbus/services/allocator/internal/choose"
)

const (
	// maxActive requests are past the queue at one time. It also bounds how many share one write.
	maxActive = 256
	// patience bounds each of a request's waits: in the queue, for the store's leader, and for a write.
	patience = 10 * time.Second
)

type (
	spec   = allocationv1.GameServerAllocationSpec
	result = allocationv1.GameServerAllocationStatus
)

// Options are a decider's limits and listeners.
type Options struct {
	QueueLimit, WaitLimit int
	// OnWaiting is told that a namespace's waiting requests have changed. It must not block.
	OnWaiting func(namespace string)
	// OnRetries is told of a request that lost races with other writers, and how many.
	OnRetries func(namespace string, s *spec, lost int)
}

// Decider allocates from the store's view.
type Decider struct {
	store   *store.Store
	options Options
	stop    func()

	queued   atomic.Int64
	arrivals atomic.Uint64
	turns    chan struct{}
	keys     keys

	// mu is taken inside the store's watch, so nothing that holds it may write or Sync.
	mu sync.Mutex
	// index shows each server as it will be once the writes on their way are stored.
	index   *choose.Index
	lanes   map[store.Key]*lane
	waiters map[string][]*request
}

// request is one allocation in progress.
type request struct {
	ctx       context.Context
	namespace string
	spec      *spec
	query     choose.Query
	arrival   uint64
	receipt   *store.Receipt // Without its result. Nil for a request with no key.
	lost      int
	done      chan outcome

	// Guarded by the decider's lock.
	next    *agonesv1.GameServer // The reserved server as this request leaves it, or nil.
	merges  bool                 // Whether it may share a write with the request before it in its lane.
	alone   bool                 // It was in a write that was too large.
	waiting bool
	doubts  []*doubt
}

type outcome struct {
	result *result
	err    error
}

// errAgain tells a request that its reservation is void and nothing was stored.
var errAgain = errors.New("choose again")

// New returns a decider that follows st until it is closed.
func New(st *store.Store, options Options) *Decider {
	d := &Decider{
		store: st, options: options, turns: make(chan struct{}, maxActive), keys: keys{running: map[string]*keyedCall{}},
		index: choose.NewIndex(rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))),
		lanes: map[store.Key]*lane{}, waiters: map[string][]*request{},
	}
	d.stop = st.GameServers.Watch(func(change store.Change[*agonesv1.GameServer]) {
		key := change.Latest().Key()
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.lanes[key] == nil { // A lane reads the view again after each write.
			d.wake(key, d.reload(key))
		}
	})
	return d
}

// Close stops following the store.
func (d *Decider) Close() { d.stop() }

// Holds reports whether a namespace has any Ready or Allocated server.
func (d *Decider) Holds(namespace string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.index.Holds(namespace)
}

// Queued returns how many requests are in progress, apart from those that wait for a server.
func (d *Decider) Queued() int64 { return d.queued.Load() }

// Allocate carries out a valid request. It returns the context's error only if it allocated nothing.
func (d *Decider) Allocate(ctx context.Context, namespace string, s *spec) (*result, error) {
	r := d.newRequest(ctx, namespace, s)
	if r.receipt != nil {
		return d.keys.once(r, d.allocate)
	}
	return d.allocate(r)
}

func (d *Decider) newRequest(ctx context.Context, namespace string, s *spec) *request {
	return &request{
		ctx: ctx, namespace: namespace, spec: s, query: choose.NewQuery(namespace, s),
		arrival: d.arrivals.Add(1), receipt: NewReceipt(namespace, s), done: make(chan outcome, 1),
	}
}

func (d *Decider) allocate(r *request) (*result, error) {
	defer func() {
		if r.lost > 0 {
			d.options.OnRetries(r.namespace, r.spec, r.lost)
		}
	}()
	waitUntil := time.Now().Add(time.Duration(r.spec.WaitSeconds) * time.Second)
	res, err := d.takeTurn(r)
	if err != nil || res.State != allocationv1.GameServerAllocationUnAllocated || r.spec.WaitSeconds == 0 {
		return res, err
	}
	if res, err = d.wait(r, waitUntil); !errors.Is(err, errAgain) {
		return res, err
	}
	// The wait is over, but "none available" must still be true of the leader's state.
	return d.takeTurn(r)
}

// takeTurn passes through the bounded queue.
func (d *Decider) takeTurn(r *request) (*result, error) {
	defer d.queued.Add(-1)
	if d.queued.Add(1) > int64(d.options.QueueLimit) {
		return nil, overloaded("its queue of %d requests is full", d.options.QueueLimit)
	}
	select {
	case d.turns <- struct{}{}:
	default:
		select {
		case d.turns <- struct{}{}:
		case <-r.ctx.Done():
			return nil, r.ctx.Err()
		case <-time.After(patience):
			return nil, overloaded("the request was queued for %s", patience)
		}
	}
	defer func() { <-d.turns }()
	return d.decide(r)
}

func overloaded(format string, args ...any) error {
	return apierrors.NewServiceUnavailable("the allocator is overloaded: " + fmt.Sprintf(format, args...) + "; nothing was allocated")
}

// decide chooses until a write succeeds or there is certainly nothing to choose.
//
// A view that is behind does no harm to a first choice, since the write would fail. But finding nothing, for the whole
// request or for a selector that it prefers, is believed only after catching up with the leader.
func (d *Decider) decide(r *request) (*result, error) {
	var current, settled bool
	for start := time.Now(); r.ctx.Err() == nil; {
		d.mu.Lock()
		reserved, opened := d.reserve(r, current)
		var pending *doubt
		if !reserved && current && !settled {
			pending = d.inDoubt(r)
		}
		d.mu.Unlock()

		switch {
		case reserved:
			if opened != nil && d.writeNext(opened) { // Writing here spares the usual case a switch of goroutines.
				go d.drain(opened)
			}
			if o := <-r.done; !errors.Is(o.err, errAgain) {
				return o.result, o.err
			}
			r.lost++
			settled = false
		case !current:
			if err := d.catchUp(r.ctx); err != nil {
				return nil, err
			}
			current = true
			continue
		case pending != nil:
			settled = <-pending.allStored
		default:
			return d.none(r)
		}
		if !settled && time.Since(start) > patience {
			return &result{State: allocationv1.GameServerAllocationContention, Source: choose.SourceLocal}, nil
		}
	}
	return nil, r.ctx.Err()
}

func (d *Decider) catchUp(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := d.store.Sync(limited)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// none answers a request that matches nothing. If it is a repeat, the first may be why.
func (d *Decider) none(r *request) (*result, error) {
	if r.receipt != nil {
		ctx, cancel := context.WithTimeout(r.ctx, patience)
		defer cancel()
		if res, err := Recall(ctx, d.store, r.receipt); res != nil || err != nil {
			return res, err
		}
	}
	return &result{State: allocationv1.GameServerAllocationUnAllocated, Source: choose.SourceLocal}, nil
}

// Preview returns what a request would get now, and changes nothing.
func (d *Decider) Preview(ctx context.Context, namespace string, s *spec) (*result, error) {
	if err := d.catchUp(ctx); err != nil {
		return nil, err
	}
	q := choose.NewQuery(namespace, s)
	d.mu.Lock()
	defer d.mu.Unlock()
	if gs, _ := d.index.Pick(&q); gs != nil {
		return choose.Result(choose.Allocate(gs, s, time.Now())), nil
	}
	return &result{State: allocationv1.GameServerAllocationUnAllocated, Source: choose.SourceLocal}, nil
}

// reload sets the index from the view, and returns the server or nil. It needs the lock.
func (d *Decider) reload(key store.Key) *agonesv1.GameServer {
	var gs *agonesv1.GameServer
	if record := d.store.GameServers.Get(key); record != nil {
		gs = record.Object
	}
	d.index.Set(key.Namespace, key.Name, gs)
	return gs
}
