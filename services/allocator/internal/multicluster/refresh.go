package multicluster

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/singleflight"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
)

// refreshPause is how long a controller that hangs is not asked, so that it does not delay every allocation.
const refreshPause = 5 * time.Second

// Refresher has the controller copy a namespace's policies from Kubernetes, so that a new one counts at once.
type Refresher struct {
	Conn *nats.Conn
	Log  *slog.Logger

	requests singleflight.Group
	paused   atomic.Bool
}

// Refresh returns once a request that was sent after the call has been answered or has failed. Callers share requests.
func (r *Refresher) Refresh(ctx context.Context, namespace string) {
	var sent time.Time
	for called := time.Now(); sent.Before(called) && !r.paused.Load(); {
		select {
		case shared := <-r.requests.DoChan(namespace, func() (any, error) { return r.ask(namespace), nil }):
			sent = shared.Val.(time.Time)
		case <-ctx.Done():
			return
		}
	}
}

func (r *Refresher) ask(namespace string) (sent time.Time) {
	sent = time.Now()
	_, err := r.Conn.Request(wire.PoliciesPrefix+namespace, nil, wire.PoliciesTimeout)
	// A quick failure delays nobody, so only a slow one causes a pause.
	if err != nil && time.Since(sent) >= wire.PoliciesTimeout/2 && !r.paused.Swap(true) {
		r.Log.Warn("the newest policies cannot be had from Kubernetes, so the stored ones are used", "error", err)
		time.AfterFunc(refreshPause, func() { r.paused.Store(false) })
	}
	return sent
}
