package reconcile

import (
	"context"
	"sync"
	"time"

	"github.com/fleetbus/fleetbus/internal/service"
)

// gap is the shortest break that counts as an outage.
const gap = 3 * time.Second

// uptime knows when this replica could last not hear the games: before it led, with the bus down, or while paused.
// Their silence during such a time says nothing about them.
type uptime struct {
	env *service.Env

	mu               sync.Mutex
	since, checkedAt time.Time
}

func newUptime(env *service.Env) *uptime { return &uptime{env: env} }

func (u *uptime) run(ctx context.Context) {
	ticker := time.NewTicker(gap / 12)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// This takes the connection's lock, so resumed, which watchers call, leaves it out.
		connected := u.env.Conn.IsConnected()
		u.check(connected)
	}
}

func (u *uptime) resumed() time.Time { return u.check(true) }

func (u *uptime) check(connected bool) time.Time {
	now := time.Now().Round(0) // the wall clock, so that a laptop's sleep counts
	u.mu.Lock()
	defer u.mu.Unlock()
	if !connected || now.Sub(u.checkedAt) > gap || u.env.Store.Lag() > gap {
		u.since = now
	}
	u.checkedAt = now
	return u.since
}
