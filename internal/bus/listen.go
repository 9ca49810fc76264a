package bus

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// Listener is a member of a queue group that finishes what it has taken before it stops.
type Listener struct {
	Conn           *nats.Conn
	Subject, Queue string
	// Grace is how long the context of Receive outlasts that of Run.
	Grace time.Duration
	// Receive gets one message at a time, and starts whatever is slow in Running.
	Receive func(ctx context.Context, msg *nats.Msg)
	Running *sync.WaitGroup
	// Subscribed, if set, is called once messages are being received.
	Subscribed func()
}

// Run receives until ctx ends, then takes the messages that were on their way, and waits for Running.
func (l Listener) Run(ctx context.Context) error {
	work, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWork()
	// NATS may make one more call after Unsubscribe, which must not add to Running once Wait has begun.
	var receiving sync.Mutex
	stopped := false
	sub, err := l.Conn.QueueSubscribe(l.Subject, l.Queue, func(msg *nats.Msg) {
		receiving.Lock()
		defer receiving.Unlock()
		if !stopped {
			l.Receive(work, msg)
		}
	})
	if err != nil {
		return fmt.Errorf("subscribe to %s: %w", l.Subject, err)
	}
	// With the bus down this fails, and the subscription is sent on connecting.
	_ = l.Conn.FlushTimeout(l.Grace)
	if l.Subscribed != nil {
		l.Subscribed()
	}
	<-ctx.Done()

	defer time.AfterFunc(l.Grace, stopWork).Stop()
	closed := sub.StatusChanged(nats.SubscriptionClosed)
	if l.Conn.IsConnected() && sub.Drain() == nil {
		select {
		case <-closed:
		case <-work.Done():
		}
	}
	_ = sub.Unsubscribe()
	receiving.Lock()
	stopped = true
	receiving.Unlock()
	l.Running.Wait()
	return nil
}
