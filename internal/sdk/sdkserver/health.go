package sdkserver

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fleetbus/fleetbus/internal/bus/retry"
	"github.com/fleetbus/fleetbus/internal/model/sdkops"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// health judges a game by its pings alone. The state of the bus plays no part. It goes once through three phases,
// which are the steps of run.
type health struct {
	backend Backend
	log     *slog.Logger

	// start and firstPing close started and heard. reported is closed once a failure is stored.
	start, firstPing         func()
	started, heard, reported chan struct{}
	// pinged is cleared by each check.
	pinged, failed atomic.Bool
}

func newHealth(backend Backend, log *slog.Logger) *health {
	h := &health{backend: backend, log: log, started: make(chan struct{}), heard: make(chan struct{}), reported: make(chan struct{})}
	h.start = sync.OnceFunc(func() { close(h.started) })
	h.firstPing = sync.OnceFunc(func() { close(h.heard) })
	return h
}

func (h *health) ping() {
	h.pinged.Store(true)
	h.firstPing()
}

func (h *health) run(ctx context.Context) {
	if h.awaitStart(ctx) && h.awaitFailure(ctx) {
		h.report(ctx)
	}
}

// awaitStart waits until the runtime says that the initial delay is over. It never does for a container with a
// liveness probe of its own, so checks also begin one initial delay after the first ping.
func (h *health) awaitStart(ctx context.Context) bool {
	gs, err := h.backend.Feed().Await(ctx)
	if err != nil {
		return false
	}
	select {
	case <-h.heard:
		defer time.AfterFunc(time.Duration(gs.Spec.Health.InitialDelaySeconds)*time.Second, h.start).Stop()
	case <-h.started:
	case <-ctx.Done():
	}
	select {
	case <-h.started:
		return true
	case <-ctx.Done():
		return false
	}
}

// awaitFailure counts checks and not elapsed time, so a machine that wakes from sleep ends no game.
func (h *health) awaitFailure(ctx context.Context) bool {
	for misses := int32(0); retry.Sleep(ctx, h.period()); {
		gs := h.backend.Feed().Latest()
		if h.pinged.Swap(false) || !checked(gs) {
			misses = 0
		} else if misses++; misses >= gs.Spec.Health.FailureThreshold {
			return true
		}
	}
	return false
}

// report keeps trying: Do waits out an outage, but fails while the record is missing, and the record may come back.
func (h *health) report(ctx context.Context) {
	h.failed.Store(true)
	h.log.Warn("the game has stopped sending health pings")
	for again := true; again; again = retry.Sleep(ctx, h.period()) {
		_, _, err := h.backend.Do(ctx, sdkops.Op{Kind: sdkops.Unhealthy})
		if err == nil {
			close(h.reported)
			return
		}
		h.log.Debug("the failed health check was not stored", "error", err)
	}
}

func checked(gs *agonesv1.GameServer) bool {
	_, elsewhere := gs.DevAddress()
	return !gs.Spec.Health.Disabled && gs.Spec.Health.FailureThreshold > 0 && !elsewhere && !gs.IsBeingDeleted()
}

func (h *health) period() time.Duration {
	if seconds := h.backend.Feed().Latest().Spec.Health.PeriodSeconds; seconds > 0 {
		return time.Duration(seconds) * time.Second
	}
	return 5 * time.Second
}
