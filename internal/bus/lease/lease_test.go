package lease_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fleetbus/fleetbus/internal/bus/lease"
	"github.com/fleetbus/fleetbus/internal/fleettest"
)

type candidate struct {
	leading atomic.Bool
	holder  atomic.Pointer[string]
	stop    func()
}

func stand(t *testing.T, b *fleettest.Bus, name string, ttl time.Duration) *candidate {
	c := &candidate{}
	election := lease.Election{
		Conn: b.Connect(), Log: fleettest.Logger(t), Name: "job", TTL: ttl, Self: name,
		Observe: func(holder string) { c.holder.Store(&holder) },
	}
	c.stop = fleettest.Go(t, func(ctx context.Context) error {
		return election.Run(ctx, func(ctx context.Context) error {
			c.leading.Store(true)
			defer c.leading.Store(false)
			<-ctx.Done()
			return nil
		})
	})
	return c
}

func TestAHolderThatStopsHandsOverWithoutWaitingOutItsLease(t *testing.T) {
	t.Parallel()
	b := fleettest.NewBus(t)
	b.Env()
	first := stand(t, b, "first", time.Hour)
	fleettest.Eventually(t, "the first leads", first.leading.Load)
	second := stand(t, b, "second", time.Hour)
	fleettest.Eventually(t, "the second has looked", func() bool { return second.holder.Load() != nil })
	if second.leading.Load() || *second.holder.Load() != "first" {
		t.Fatalf("the second takes %s for the holder", *second.holder.Load())
	}
	first.stop()
	fleettest.Eventually(t, "the second leads", second.leading.Load)
}

func TestAHolderThatIsCutOffResignsAndIsReplaced(t *testing.T) {
	t.Parallel()
	b := fleettest.NewBus(t)
	b.Env()
	link := b.Link()
	first := stand(t, link.Bus, "first", time.Second)
	fleettest.Eventually(t, "the first leads", first.leading.Load)
	link.Cut()
	second := stand(t, b, "second", time.Second)
	fleettest.Eventually(t, "only the second leads", func() bool { return second.leading.Load() && !first.leading.Load() })
	link.Restore()
	second.stop()
	fleettest.Eventually(t, "the first leads again", first.leading.Load)
}
