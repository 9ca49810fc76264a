package events

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// live is a plain NATS subscription.
type live struct {
	conn       *nats.Conn
	sub        *nats.Subscription
	reconnects uint64
}

func openLive(ctx context.Context, conn *nats.Conn, subject string) (source, error) {
	l := &live{conn: conn, reconnects: conn.Stats().Reconnects}
	earlier := conn.LastError()
	var err error
	if l.sub, err = conn.SubscribeSync(subject); err == nil {
		if err = cmp.Or(conn.FlushWithContext(ctx), denial(conn, subject, earlier)); err != nil {
			l.close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("subscribe to %s: %w", subject, err)
	}
	return l, nil
}

// denial returns the permission error of a subscription that NATS refused, which would otherwise just stay silent.
// NATS sends it before it answers a flush.
func denial(conn *nats.Conn, subject string, earlier error) error {
	err := conn.LastError()
	if errors.Is(err, nats.ErrPermissionViolation) && !errors.Is(err, earlier) && strings.Contains(err.Error(), "Subscription to "+strconv.Quote(subject)) {
		return err
	}
	return nil
}

func (l *live) close() { _ = l.sub.Unsubscribe() }

// run reads a second at a time, so that a reconnect is reported even if no event follows it.
func (l *live) run(ctx context.Context, s *Subscription, handle Handler) error {
	for ctx.Err() == nil {
		if err := l.readBriefly(ctx, s, handle); err != nil {
			return err
		}
	}
	return nil
}

func (l *live) readBriefly(ctx context.Context, s *Subscription, handle Handler) error {
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for {
		msg, err := l.sub.NextMsgWithContext(brief)
		slow := errors.Is(err, nats.ErrSlowConsumer)
		if reconnects := l.conn.Stats().Reconnects; slow || reconnects != l.reconnects && l.conn.IsConnected() {
			l.reconnects = reconnects
			if err := s.onGap(Gap{Cause: GapDropped}); err != nil {
				return err
			}
		}
		switch {
		case err == nil:
			if err := s.deliver(ctx, msg.Subject, msg.Data, "", true, handle); err != nil {
				return err
			}
		case brief.Err() != nil:
			return nil
		case !slow:
			return fmt.Errorf("read %s: %w", l.sub.Subject, err)
		}
	}
}
