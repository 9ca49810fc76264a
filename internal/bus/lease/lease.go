// Package lease elects one replica for a job. It saves duplicate work, and gives no safety: two holders can overlap
// for a moment, and the store's conditional writes must make that harmless.
package lease

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nuid"

	"github.com/fleetbus/fleetbus/internal/bus/retry"
	"github.com/fleetbus/fleetbus/internal/bus/wire"
)

// Election is one replica's part in the choice of a holder.
type Election struct {
	Conn *nats.Conn
	Log  *slog.Logger
	// Name is the lease's: one or more subject tokens.
	Name string
	// TTL is how long a holder may be silent. One that dies is replaced a little later; one that stops, at once.
	TTL time.Duration
	// Self names this replica, uniquely. It is generated if empty.
	Self string
}

// Run calls lead whenever this replica holds the lease, with a context that ends when the lease is lost. It returns
// when ctx ends, or with lead's result if lead returns while it still holds the lease.
func (e Election) Run(ctx context.Context, lead func(context.Context) error) error {
	js, err := jetstream.New(e.Conn)
	if err != nil {
		return err
	}
	e.Self = cmp.Or(e.Self, nuid.Next())
	l := &lease{Election: e, js: js, subject: wire.LeasePrefix + e.Name}
	for l.acquire(ctx) {
		e.Log.Info("leading", "lease", e.Name)
		lost, err := l.hold(ctx, lead)
		if !lost {
			_ = l.write(context.WithoutCancel(ctx), "") // If this fails, the lease runs out.
			if ctx.Err() != nil {
				err = nil // Being told to stop is no failure.
			}
			return err
		}
		e.Log.Warn("no longer leading", "lease", e.Name)
	}
	return nil
}

// lease is the last message on a subject. Its body names the holder, or is empty if there is none.
type lease struct {
	Election
	js      jetstream.JetStream
	stream  jetstream.Stream
	subject string
	// seq is the last message that this replica saw, and the condition of its next write.
	seq uint64
}

// acquire waits until the lease is free or has not been renewed for its TTL, by this replica's own clock.
func (l *lease) acquire(ctx context.Context) bool {
	var seen uint64
	var seenAt time.Time
	for ctx.Err() == nil {
		holder, seq, err := l.read(ctx)
		// An outage stops the holder's renewals too, so it does not count as silence.
		if err != nil || seq != seen {
			seen, seenAt = seq, time.Now()
		}
		if err == nil && (holder == "" || holder == l.Self || time.Since(seenAt) >= l.TTL) {
			if l.seq = seq; l.write(ctx, l.Self) == nil {
				return true
			}
		}
		retry.Sleep(ctx, min(l.TTL/10, 250*time.Millisecond))
	}
	return false
}

// hold runs lead while renewing.
func (l *lease) hold(ctx context.Context, lead func(context.Context) error) (lost bool, err error) {
	leading, resign := context.WithCancel(ctx)
	defer resign()
	done := make(chan error, 1)
	go func() { done <- lead(leading) }()
	ticker := time.NewTicker(l.TTL / 4)
	defer ticker.Stop()
	// Renewals go on while lead winds down, so that a successor does not start beside it.
	renewing := context.WithoutCancel(ctx)
	for renewed := time.Now(); ; {
		select {
		case err := <-done:
			return false, err
		case <-ticker.C:
		}
		if l.write(renewing, l.Self) == nil {
			renewed = time.Now()
			continue
		}
		// A renewal whose reply was lost may have landed.
		holder, seq, err := l.read(renewing)
		if err == nil && holder == l.Self {
			l.seq = seq
		} else if err == nil || time.Since(renewed) >= l.TTL {
			resign()
			return true, <-done
		}
	}
}

func (l *lease) read(ctx context.Context) (holder string, seq uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, l.TTL/2)
	defer cancel()
	if l.stream == nil {
		if l.stream, err = l.js.Stream(ctx, wire.LeaseStream); err != nil {
			return "", 0, err
		}
	}
	msg, err := l.stream.GetLastMsgForSubject(ctx, l.subject)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return "", 0, nil
	}
	if err != nil {
		return "", 0, err
	}
	return string(msg.Data), msg.Sequence, nil
}

func (l *lease) write(ctx context.Context, holder string) error {
	ctx, cancel := context.WithTimeout(ctx, l.TTL/2)
	defer cancel()
	ack, err := l.js.Publish(ctx, l.subject, []byte(holder), jetstream.WithExpectLastSequencePerSubject(l.seq), jetstream.WithRetryAttempts(0))
	if err == nil {
		l.seq = ack.Sequence
	}
	return err
}
