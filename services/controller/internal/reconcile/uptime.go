package reconcile

import (
	"context"
	"sync"
	"time"

	"github.com/fleetbus/fleetbus/internal/bus/retry"
	"github.com/fleetbus/fleetbus/internal/service"
)

// minOutage is the shortest break that counts as an outage.
const minOutage = 3 * time.Second

// uptime knows since when this replica has led without an outage of the bus or a pause of its own. A game's silence
// before then is not held against it.
type uptime struct {
	env *service.Env

	mu               sync.Mutex
	since, checkedAt time.Time
}

func (u *uptime) run(ctx context.Context) {
	for retry.Sleep(ctx, minOutage/12) {
		u.check(u.env.Conn.IsConnected())
	}
}

// resumed does not ask the connection, whose lock a watcher of the store must not wait for.
func (u *uptime) resumed() time.Time { return u.check(true) }

func (u *uptime) check(connected bool) time.Time {
	now := time.Now().Round(0) // the wall clock, so that a laptop's sleep counts
	u.mu.Lock()
	defer u.mu.Unlock()
	if !connected || now.Sub(u.checkedAt) > minOutage || u.env.Store.Lag() > minOutage {
		u.since = now
	}
	u.checkedAt = now
	return u.since
}
