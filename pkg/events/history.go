package events

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/fleetbus/fleetbus/internal/bus/retry"
	"github.com/fleetbus/fleetbus/internal/bus/wire"
)

const (
	batchSize = 128
	// idleWait is how long one request waits for an event, and so how soon a lost consumer is noticed.
	idleWait = 5 * time.Second
)

// stage is how much a reader of history knows about where it is.
type stage int

const (
	// unplaced has only a start time, or none to start with the next event.
	unplaced stage = iota
	// resuming has a position from a cursor, and has not had a consumer yet.
	resuming
	// reading has had a consumer, and makes it again from its position after any fault.
	reading
)

// history reads the history stream with a pull consumer: a group's, or its own. It pulls whole batches, so that when
// it stops it can give back every event that it has not handled.
type history struct {
	conn    *nats.Conn
	js      jetstream.JetStream
	subject string
	filter  string
	group   string
	since   *time.Time
	catchUp bool

	stage         stage
	stream        jetstream.Stream
	streamCreated time.Time
	consumer      jetstream.Consumer // nil when it must be opened again
	// position is the sequence up to which every matching event has been handled.
	position uint64
	// last is the last event handled, and delivered its number in the consumer's own count.
	last      place
	delivered uint64
	// end is the stream's last sequence at the time of subscribing.
	end uint64
	// gap is yet to be reported.
	gap GapCause
}

var errCaughtUp = errors.New("caught up")

func (h *history) run(ctx context.Context, s *Subscription, handle Handler) error {
	for ctx.Err() == nil {
		batch, err := h.next(ctx)
		if h.gap != "" {
			if err := s.onGap(Gap{Cause: h.gap}); err != nil {
				h.release(batch)
				return err
			}
			h.gap = ""
		}
		switch {
		case err == nil:
			err = h.handleBatch(ctx, s, batch, handle)
		case h.conn.IsClosed():
			return fmt.Errorf("read %s: %w", wire.HistoryStream, nats.ErrConnectionClosed)
		case !errors.Is(err, errCaughtUp) && !errors.Is(err, errGroupFilter):
			h.close()
			retry.Sleep(ctx, maxRetryPause/4)
			continue
		}
		if errors.Is(err, errCaughtUp) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// next returns the events that are waiting, or else waits a while for one.
func (h *history) next(ctx context.Context) ([]jetstream.Msg, error) {
	if h.consumer == nil {
		if err := h.open(ctx); err != nil {
			return nil, err
		}
	}
	if h.gap != "" {
		return nil, nil // Report it without waiting for an event.
	}
	batch, err := collect(h.consumer.FetchNoWait(batchSize))
	if len(batch) > 0 {
		h.checkExpired(ctx, batch)
		return batch, nil
	}
	if err != nil {
		return nil, err
	}
	if h.catchUp {
		if done, err := h.checkIdle(ctx); err != nil {
			return nil, err
		} else if done {
			return nil, errCaughtUp
		}
	}

	wait, cancel := context.WithTimeout(ctx, idleWait)
	defer cancel()
	if batch, _ = collect(h.consumer.Fetch(1, jetstream.FetchContext(wait))); len(batch) > 0 || ctx.Err() != nil {
		return batch, nil
	}
	if _, err = h.checkIdle(ctx); err == nil && wait.Err() == nil {
		retry.Sleep(ctx, retryPause) // The request may have been refused at once.
	}
	return nil, err
}

func collect(batch jetstream.MessageBatch, err error) ([]jetstream.Msg, error) {
	if err != nil {
		return nil, err
	}
	var msgs []jetstream.Msg
	for msg := range batch.Messages() {
		msgs = append(msgs, msg)
	}
	return msgs, batch.Error()
}

// checkIdle makes sure that silence means no events, and reports whether all have been handled. It also moves the
// reader's place past events that the filter leaves out, so that their expiry is not taken for a gap.
func (h *history) checkIdle(ctx context.Context) (done bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, idleWait)
	defer cancel()
	info, err := h.consumer.Info(ctx)
	if err != nil {
		return false, err
	}
	if h.group == "" && info.Delivered.Consumer != h.delivered {
		return false, errors.New("a delivery was lost")
	}
	h.position = max(h.position, info.Delivered.Stream)
	return info.NumPending == 0 && info.NumAckPending == 0, nil
}

// checkExpired notes a gap if history has expired past a reader that is behind.
func (h *history) checkExpired(ctx context.Context, batch []jetstream.Msg) {
	meta, err := batch[len(batch)-1].Metadata()
	if err != nil || meta.Sequence.Stream <= h.position+uint64(len(batch)) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, idleWait)
	defer cancel()
	if info, err := h.stream.Info(ctx); err == nil && info.State.FirstSeq > h.position+1 {
		h.gap = GapExpired
	}
}

func (h *history) handleBatch(ctx context.Context, s *Subscription, batch []jetstream.Msg, handle Handler) error {
	if h.group != "" {
		defer keepInProgress(batch)()
	}
	for i, msg := range batch {
		meta, err := msg.Metadata()
		inOrder := err == nil && meta.Sequence.Consumer == h.delivered+1 && meta.NumDelivered == 1
		if ctx.Err() != nil || err != nil || !inOrder && h.group == "" {
			h.release(batch[i:])
			return nil
		}
		if h.catchUp && h.group == "" && meta.Sequence.Stream > h.end {
			h.release(batch[i:])
			return errCaughtUp
		}
		here := place{seq: meta.Sequence.Stream, at: meta.Timestamp}
		if err := s.deliver(ctx, msg.Subject(), msg.Data(), here.cursor(), inOrder, handle); err != nil {
			h.release(batch[i:])
			return err
		}
		h.last, h.position, h.delivered = here, max(h.position, here.seq), meta.Sequence.Consumer
		// Waiting for the last acknowledgement means that a stop leaves none in flight. A lost one only repeats its event.
		if h.group != "" && i == len(batch)-1 {
			_ = msg.DoubleAck(context.WithoutCancel(ctx))
		} else if h.group != "" {
			_ = msg.Ack()
		}
	}
	if h.catchUp && h.last.seq > h.end {
		return errCaughtUp
	}
	return nil
}

// keepInProgress keeps a slow handler's batch from going to other members, until the returned function is called.
func keepInProgress(batch []jetstream.Msg) context.CancelFunc {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for retry.Sleep(ctx, ackWait/3) {
			for _, msg := range batch {
				_ = msg.InProgress()
			}
		}
	}()
	return cancel
}

// release gives back events that were pulled and not handled, so that they come next.
func (h *history) release(msgs []jetstream.Msg) {
	if h.group == "" {
		h.close()
		return
	}
	for i, msg := range msgs {
		if i < len(msgs)-1 {
			_ = msg.Nak()
		} else {
			// The next pull must not overtake these, and jetstream has no Nak that waits for the server.
			_, _ = h.conn.Request(msg.Reply(), []byte("-NAK"), idleWait)
		}
	}
}

func (h *history) close() {
	if h.consumer != nil && h.group == "" && h.conn.IsConnected() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = h.stream.DeleteConsumer(ctx, h.consumer.CachedInfo().Name)
	}
	h.consumer = nil
}
