package multicluster

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
)

// refreshRest keeps a controller that hangs from delaying every request.
const refreshRest = 5 * time.Second

// Refresher has the controller copy a namespace's policies from Kubernetes, so that one counts as soon as it exists.
type Refresher struct {
	conn *nats.Conn
	log  *slog.Logger

	mu sync.Mutex
	// next has an entry while a request is under way. Its value, if not nil, is closed when the one after is answered.
	next      map[string]chan struct{}
	restUntil time.Time
}

// NewRefresher returns a refresher that asks over conn.
func NewRefresher(conn *nats.Conn, log *slog.Logger) *Refresher {
	return &Refresher{conn: conn, log: log, next: map[string]chan struct{}{}}
}

// Refresh returns once a request that was sent after the call has been answered or has failed. Callers share requests.
func (r *Refresher) Refresh(ctx context.Context, namespace string) {
	r.mu.Lock()
	if time.Now().Before(r.restUntil) {
		r.mu.Unlock()
		return
	}
	done, asking := r.next[namespace]
	if done == nil {
		done = make(chan struct{})
		r.next[namespace] = done
	}
	r.mu.Unlock()
	if !asking {
		go r.ask(namespace)
	}
	select {
	case <-done:
	case <-ctx.Done():
	}
}

func (r *Refresher) ask(namespace string) {
	for {
		r.mu.Lock()
		done, resting := r.next[namespace], time.Now().Before(r.restUntil)
		if r.next[namespace] = nil; done == nil {
			delete(r.next, namespace)
			r.mu.Unlock()
			return
		}
		r.mu.Unlock()
		if start := time.Now(); !resting {
			// A quick failure costs nothing, so only a slow one earns a rest.
			if _, err := r.conn.Request(wire.PoliciesPrefix+namespace, nil, wire.PoliciesTimeout); time.Since(start) >= wire.PoliciesTimeout/2 && err != nil {
				r.log.Warn("the newest policies cannot be had from Kubernetes, so the stored ones are used", "error", err)
				r.mu.Lock()
				r.restUntil = time.Now().Add(refreshRest)
				r.mu.Unlock()
			}
		}
		close(done)
	}
}
