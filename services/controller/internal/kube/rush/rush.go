// Package rush notices allocations that come faster than the mirror could write them. The mirror would fall behind
// anyway, so for a few seconds it stands aside: on a small cluster the API server would otherwise take the processors
// and the disk from the allocator while players wait.
package rush

import (
	"context"
	"sync"
	"time"

	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

const (
	// window is the time over which the rate is taken, so that a matchmaker's small batches are no rush.
	window = 250 * time.Millisecond
	// calm is how long a rush outlasts its last fast window.
	calm = 500 * time.Millisecond
	// maxHold is the longest that a rush holds back one change.
	maxHold = 5 * time.Second

	fewest, most = 25, 10_000
)

// Gauge tells whether there is a rush.
type Gauge struct {
	mu sync.Mutex
	// latest is a ring of as many allocations' times as make a rush within the window.
	latest []time.Time
	next   int
	until  time.Time
}

// New returns a gauge for a mirror that makes at most perSecond writes.
func New(perSecond float64) *Gauge {
	return &Gauge{latest: make([]time.Time, int(min(max(perSecond*window.Seconds(), fewest), most)))}
}

// Follow counts the store's allocations until stop is called.
func (g *Gauge) Follow(st *store.Store) (stop func()) {
	return st.GameServers.Watch(func(change store.Change[*agonesv1.GameServer]) {
		// Further players on a server share its one write, and so make no rush.
		if change.Old != nil && change.New != nil && change.New.Event == events.Allocated &&
			change.Old.Object.Status.State != agonesv1.GameServerStateAllocated {
			g.count(time.Now())
		}
	})
}

func (g *Gauge) count(now time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.latest[g.next] = now
	g.next = (g.next + 1) % len(g.latest)
	if now.Sub(g.latest[g.next]) <= window {
		g.until = now.Add(calm)
	}
}

// hold returns how much longer a change should wait, as far as is known now.
func (g *Gauge) hold(changed, now time.Time) time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	return max(min(g.until.Sub(now), changed.Add(maxHold).Sub(now)), 0)
}

// On reports whether there is a rush now.
func (g *Gauge) On() bool {
	now := time.Now()
	return g.hold(now, now) > 0
}

// Wait returns once there is no rush, or a change made at the given time has waited long enough.
func (g *Gauge) Wait(ctx context.Context, changed time.Time) error {
	for hold := g.hold(changed, time.Now()); hold > 0; hold = g.hold(changed, time.Now()) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(hold):
		}
	}
	return nil
}
