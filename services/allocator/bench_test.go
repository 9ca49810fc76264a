package allocator_test

import (
	"context"
	"fmt"
	"runtime"
	"testing"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/allocator"
)

// BenchmarkMemory reports what a server costs a running allocator: its record in the view, and its place in the index.
func BenchmarkMemory(b *testing.B) {
	const servers = 100_000
	s := newSite(b)
	s.add("arena-x7k2p", servers, fleettest.InFleet("arena"), withCounter("rooms", 0, 10), func(gs *agonesv1.GameServer) {
		gs.Labels[agonesv1.GameServerSetGameServerLabel] = "arena-x7k2p"
	})
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for b.Loop() {
		env, cfg := s.bus.NewEnv(), allocator.Config{Address: freeAddress(b)}
		ctx, stop := context.WithCancel(b.Context())
		stopped := make(chan error)
		go func() {
			stopped <- env.Run(ctx, func(ctx context.Context) error { return allocator.Run(ctx, cfg, env) })
		}()
		fleettest.Eventually(b, "the allocator is ready", func() bool { return env.Ready() == nil })
		for range 5 {
			dial(b, cfg.Address, nil).allocate(fmt.Sprintf(session, ""))
		}
		// NATS is in this process too, and its caches come and go. So the size is what a stop sets free.
		with := heap()
		stop()
		fleettest.Check(b, <-stopped)
		env.Conn.Close()
		env = nil
		b.ReportMetric((with-heap())/servers, "B/server")
	}
}
