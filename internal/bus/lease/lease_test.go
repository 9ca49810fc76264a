package lease_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/fleetbus/fleetbus/internal/bus/lease"
	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/fleettest"
)

type candidate struct {
	leading atomic.Bool
	stop    func()
}

func stand(t *testing.T, b *fleettest.Bus, name string, ttl time.Duration) *candidate {
	c := &candidate{}
	election := lease.Election{Conn: b.Connect(), Log: fleettest.Logger(t), Name: "job", TTL: ttl, Self: name}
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
	conn := b.Env().Conn
	first := stand(t, b, "first", time.Hour)
	fleettest.Eventually(t, "the first leads", first.leading.Load)
	var reads atomic.Int32
	_, err := conn.Subscribe("$JS.API.STREAM.MSG.GET."+wire.LeaseStream, func(*nats.Msg) { reads.Add(1) })
	fleettest.Check(t, err)
	second := stand(t, b, "second", time.Hour)
	fleettest.Eventually(t, "the second has read the lease and waited", func() bool { return reads.Load() > 1 })
	if second.leading.Load() {
		t.Fatal("the second leads beside the first")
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
