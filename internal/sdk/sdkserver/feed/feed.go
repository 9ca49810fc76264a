// Package feed hands the successive states of one GameServer to any number of watchers.
package feed

import (
	"context"
	"iter"
	"sync"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// backlog is how far a watcher may fall behind before it skips the oldest states.
const backlog = 64

// Feed holds the latest state. The zero value is ready for use. Nobody may change a published GameServer.
type Feed struct {
	mu       sync.Mutex
	latest   *agonesv1.GameServer
	watchers map[chan *agonesv1.GameServer]struct{}
}

// Publish makes gs the latest state. It never waits for a watcher.
func (f *Feed) Publish(gs *agonesv1.GameServer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.latest = gs
	for queue := range f.watchers {
		if len(queue) == backlog {
			select {
			case <-queue:
			default:
			}
		}
		queue <- gs
	}
}

// Latest returns the latest state, or nil before the first.
func (f *Feed) Latest() *agonesv1.GameServer {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.latest
}

// Watch yields the latest state and then each later one, in order. When ctx ends it yields what is queued and stops.
func (f *Feed) Watch(ctx context.Context) iter.Seq[*agonesv1.GameServer] {
	return func(yield func(*agonesv1.GameServer) bool) {
		queue := f.join()
		defer f.leave(queue)
		defer context.AfterFunc(ctx, func() { f.leave(queue) })()
		for gs := range queue {
			if !yield(gs) {
				return
			}
		}
	}
}

// Await returns the latest state, waiting for the first if need be.
func (f *Feed) Await(ctx context.Context) (*agonesv1.GameServer, error) {
	if gs := f.Latest(); gs != nil {
		return gs, nil
	}
	for gs := range f.Watch(ctx) {
		return gs, nil
	}
	return nil, ctx.Err()
}

func (f *Feed) join() chan *agonesv1.GameServer {
	queue := make(chan *agonesv1.GameServer, backlog)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.latest != nil {
		queue <- f.latest
	}
	if f.watchers == nil {
		f.watchers = map[chan *agonesv1.GameServer]struct{}{}
	}
	f.watchers[queue] = struct{}{}
	return queue
}

func (f *Feed) leave(queue chan *agonesv1.GameServer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if _, ok := f.watchers[queue]; ok {
		delete(f.watchers, queue)
		close(queue)
	}
}
