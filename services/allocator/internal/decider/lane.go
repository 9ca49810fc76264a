package decider

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fleetbus/fleetbus/internal/model/sdkops"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/allocator/internal/choose"
)

const (
	// A lane that writes back to back would win every race with the game's own writes, so it steps aside now and then.
	writesBeforeYield  = 32
	minYield, maxYield = 2 * time.Millisecond, 25 * time.Millisecond
	// rivalInFlight is the pause when the write that beat ours is not committed yet.
	rivalInFlight = time.Millisecond
)

// lane holds the reservations on one server, each built on the one before. One goroutine at a time writes them.
type lane struct {
	key store.Key
	// stored is the record that the first reservation is built on.
	stored *store.GameServer
	queue  []*request
}

// reserve picks a server for r and queues r in its lane. If the lane is new, the caller must start to write it.
// It needs the lock.
func (d *Decider) reserve(r *request, mayFallBack bool) (reserved bool, opened *lane) {
	for {
		gs, fallback := d.index.Pick(&r.query)
		if gs == nil || fallback && !mayFallBack {
			return false, nil
		}
		key := store.KeyOf(gs)
		if reserved, opened = d.reserveOn(r, key, gs); reserved {
			d.wake(key, r.next)
			return true, opened
		}
		d.wake(key, d.reload(key))
	}
}

// reserveOn fails if the view has a newer record than gs, whose watcher has yet to get the lock.
func (d *Decider) reserveOn(r *request, key store.Key, gs *agonesv1.GameServer) (reserved bool, opened *lane) {
	l := d.lanes[key]
	if l == nil {
		record := d.store.GameServers.Get(key)
		if record == nil || record.Object != gs {
			return false, nil
		}
		l = &lane{key: key, stored: record}
		d.lanes[key], opened = l, l
	}
	r.next, r.merges = choose.Allocate(gs, r.spec, time.Now()), choose.CanMerge(gs, r.spec)
	l.queue = append(l.queue, r)
	d.index.Set(key.Namespace, key.Name, r.next)
	return true, opened
}

func (d *Decider) drain(l *lane) {
	for writes := 1; ; writes++ {
		start := time.Now()
		if !d.writeNext(l) {
			return
		}
		if writes%writesBeforeYield == 0 {
			time.Sleep(min(max(4*time.Since(start), minYield), maxYield))
		}
	}
}

// writeNext stores the reservations at the head of a lane in one write, and reports whether more are queued.
func (d *Decider) writeNext(l *lane) (more bool) {
	d.mu.Lock()
	n := 0
	for n < len(l.queue) && n < maxActive && l.queue[n].ctx.Err() == nil && (n == 0 || l.queue[n].merges && !l.queue[n].alone) {
		n++
	}
	batch := l.queue[:n:n]
	d.mu.Unlock()

	// A request that was cancelled in the queue voids those built on it.
	record, results, err := (*store.GameServer)(nil), []*result(nil), errAgain
	if n > 0 {
		record, results, err = d.write(l, batch)
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	repeat, isRepeat := errors.AsType[*store.RepeatError](err)
	var void []*request
	for i, r := range batch {
		switch {
		case err == nil:
			d.finish(r, outcome{result: results[i]}, true)
		case isRepeat && r.receipt != nil && r.receipt.Key == repeat.Receipt.Key:
			res, err := replay(r.receipt, repeat.Receipt)
			d.finish(r, outcome{res, err}, false)
		case isRepeat, errors.Is(err, errAgain):
			void = append(void, r)
		case apierrors.IsRequestEntityTooLargeError(err) && n > 1:
			r.alone = true // One of them must not fail the others.
			void = append(void, r)
		default:
			d.finish(r, outcome{err: err}, false)
		}
	}
	l.stored, l.queue = record, l.queue[n:]
	if err == nil && len(l.queue) > 0 && d.store.GameServers.Get(l.key) == record {
		return true
	}
	delete(d.lanes, l.key)
	d.release(l.key, append(void, l.queue...))
	return false
}

// write returns errAgain, with the view brought up to date, if another write came first.
func (d *Decider) write(l *lane, batch []*request) (*store.GameServer, []*result, error) {
	if slices.ContainsFunc(batch, (*request).addsData) {
		if err := sdkops.CheckAllocation(l.stored.Object, batch[len(batch)-1].next); err != nil {
			return nil, nil, apierrors.NewRequestEntityTooLargeError(err.Error())
		}
	}
	results := make([]*result, len(batch))
	var receipts []*store.Receipt
	for i, r := range batch {
		results[i] = choose.Result(r.next)
		if r.receipt != nil {
			receipt := *r.receipt
			receipt.Result, _ = json.Marshal(results[i]) // It holds only strings and integers.
			receipts = append(receipts, &receipt)
		}
	}
	// The write keeps the first caller's trace but not its deadline: giving up half-way would only hide the outcome.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(batch[0].ctx), patience)
	defer cancel()
	next := *batch[len(batch)-1].next // The store sets fields of its own, while the index still reads the original.
	record, err := d.store.GameServers.Swap(ctx, l.stored, &next, store.WithReason(next.Status.Reason), store.WithReceipts(receipts...))
	if !apierrors.IsConflict(err) {
		return record, results, err
	}
	if err := d.store.Sync(ctx); err != nil {
		return nil, nil, err
	}
	if d.store.GameServers.Get(l.key) == l.stored {
		time.Sleep(rivalInFlight)
	}
	return nil, nil, errAgain
}

func (r *request) addsData() bool {
	return len(r.spec.MetaPatch.Labels)+len(r.spec.MetaPatch.Annotations)+len(r.spec.Lists) > 0
}

// release puts a server back in the index as the view has it, and has the requests whose reservations are void choose
// again. A waiting request keeps its place in line. It needs the lock.
func (d *Decider) release(key store.Key, void []*request) {
	var waiting []*request
	for _, r := range void {
		if r.waiting {
			r.next = nil
			r.settle(false)
			waiting = append(waiting, r)
		} else {
			d.finish(r, outcome{err: errAgain}, false)
		}
	}
	d.wake(key, d.reload(key))
	for _, r := range waiting {
		if r.next == nil && r.ctx.Err() == nil {
			d.reserveAndWrite(r)
		}
	}
}

func (d *Decider) reserveAndWrite(r *request) {
	if _, opened := d.reserve(r, true); opened != nil {
		go d.drain(opened)
	}
}

// finish needs the lock.
func (d *Decider) finish(r *request, o outcome, stored bool) {
	r.next = nil
	r.settle(stored)
	d.stopWaiting(r)
	r.done <- o
}
