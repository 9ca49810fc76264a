package bus_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/fleetbus/fleetbus/internal/bus"
	"github.com/fleetbus/fleetbus/internal/fleettest"
)

func TestAStoppingListenerFinishesWhatWasOnItsWay(t *testing.T) {
	const sent = 100
	conn := fleettest.NewBus(t).Connect()
	ctx, stop := context.WithCancel(fleettest.Context(t))
	defer stop()
	var running sync.WaitGroup
	var finished atomic.Int32
	err := bus.Listener{
		Conn: conn, Subject: "work", Queue: "test", Grace: fleettest.Patience, Running: &running,
		Receive: func(work context.Context, _ *nats.Msg) {
			<-ctx.Done()
			running.Go(func() {
				if conn.Flush() == nil && work.Err() == nil {
					finished.Add(1)
				}
			})
		},
		Subscribed: func() {
			for range sent {
				_ = conn.Publish("work", nil)
			}
			stop()
		},
	}.Run(ctx)
	if got := finished.Load(); err != nil || got != sent {
		t.Errorf("%d of %d were finished: %v", got, sent, err)
	}
}
