package events

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/fleetbus/fleetbus/internal/bus/quorum"
	"github.com/fleetbus/fleetbus/internal/bus/retry"
	"github.com/fleetbus/fleetbus/internal/bus/wire"
)

const (
	// ackWait is how soon a group's other members get the events of one that died.
	ackWait = 15 * time.Second
	// abandonedAfter is when NATS removes the consumer of a reader that vanished without closing.
	abandonedAfter = time.Minute
	// filterKey holds a group's filter in its consumer's metadata.
	filterKey = "fleetbus.filter"
)

var errGroupFilter = errors.New("it has another filter; use another name, or delete the group")

func openHistory(ctx context.Context, conn *nats.Conn, subject string, types []Type, o subscribeOptions) (source, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	h := &history{conn: conn, js: js, subject: subject, filter: fmt.Sprint(subject, slices.Sorted(slices.Values(types))), since: o.since, catchUp: o.catchUp}
	if o.group != nil {
		if h.group = *o.group; h.group == "" || strings.ContainsAny(h.group, ".*>/\\ \t\r\n") {
			return nil, fmt.Errorf("%q cannot name a group: use letters, digits, '-' and '_'", h.group)
		}
	} else if o.catchUp && o.since == nil {
		h.since = &time.Time{}
	}
	if o.cursor != "" {
		if h.last, err = o.cursor.place(); err != nil {
			return nil, err
		}
		h.stage, h.position = resuming, h.last.seq
	}
	for {
		err := h.open(ctx)
		switch {
		case err == nil:
			return h, nil
		case errors.Is(err, jetstream.ErrStreamNotFound):
			return nil, fmt.Errorf("this NATS account has no stream %s; is fleetbus running on it? %w", wire.HistoryStream, err)
		case errors.Is(err, errGroupFilter), conn.IsClosed(), !retry.Sleep(ctx, maxRetryPause/4):
			return nil, fmt.Errorf("read %s: %w", wire.HistoryStream, err)
		}
	}
}

// open finds or makes the consumer, and notes any gap between the reader's place and the consumer's.
func (h *history) open(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, idleWait)
	defer cancel()
	stream, err := h.findStream(ctx)
	// In a cluster, the leader may not yet have stored what a follower delivered.
	if err == nil && h.position > stream.CachedInfo().State.LastSeq && h.conn.ConnectedClusterName() != "" && retry.Sleep(ctx, quorum.ApplyLag) {
		stream, err = h.findStream(ctx)
	}
	if err != nil {
		return err
	}
	state := stream.CachedInfo().State
	consumer, err := h.findGroup(ctx, stream)
	var gap GapCause
	if consumer != nil && consumer.CachedInfo().Delivered.Stream+1 < state.FirstSeq {
		gap = GapExpired
	}
	if consumer == nil && err == nil {
		config := h.config()
		if gap, err = h.start(ctx, stream, &config); err == nil {
			consumer, err = stream.CreateConsumer(ctx, config)
		}
	}
	if err != nil {
		return err
	}

	if h.stage != reading {
		h.end = state.LastSeq
	}
	if gap == GapRebuilt {
		h.end, h.last = state.LastSeq, place{}
	}
	if gap != "" {
		h.gap = gap
	}
	info := consumer.CachedInfo()
	h.stage, h.stream, h.consumer, h.streamCreated = reading, stream, consumer, stream.CachedInfo().Created
	h.delivered, h.position = info.Delivered.Consumer, max(info.Delivered.Stream, max(state.FirstSeq, 1)-1)
	return nil
}

// findStream does not believe a leader that has been replaced: its shorter stream would look like a rebuilt one.
func (h *history) findStream(ctx context.Context) (jetstream.Stream, error) {
	stream, err := h.js.Stream(ctx, wire.HistoryStream)
	if err != nil {
		return nil, err
	}
	return stream, quorum.Check(stream.CachedInfo().Cluster)
}

// findGroup returns the group's consumer, or nil if there is none.
func (h *history) findGroup(ctx context.Context, stream jetstream.Stream) (jetstream.Consumer, error) {
	if h.group == "" {
		return nil, nil
	}
	consumer, err := stream.Consumer(ctx, h.group)
	switch {
	case errors.Is(err, jetstream.ErrConsumerNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case consumer.CachedInfo().Config.Metadata[filterKey] != h.filter:
		return nil, fmt.Errorf("the group %q: %w", h.group, errGroupFilter)
	}
	return consumer, nil
}

func (h *history) config() jetstream.ConsumerConfig {
	if h.group == "" {
		return jetstream.ConsumerConfig{FilterSubject: h.subject, AckPolicy: jetstream.AckNonePolicy,
			Replicas: 1, MemoryStorage: true, InactiveThreshold: abandonedAfter}
	}
	return jetstream.ConsumerConfig{Durable: h.group, FilterSubject: h.subject, AckPolicy: jetstream.AckExplicitPolicy,
		AckWait: ackWait, MaxAckPending: 100 * batchSize, Metadata: map[string]string{filterKey: h.filter}}
}

// start sets where a new consumer begins, and returns the gap before that place, if any.
func (h *history) start(ctx context.Context, stream jetstream.Stream, config *jetstream.ConsumerConfig) (GapCause, error) {
	state := stream.CachedInfo().State
	fromTime := func(t time.Time) {
		if t.Unix() > 0 {
			config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartTimePolicy, &t
		}
	}
	switch {
	case h.stage == unplaced && h.since == nil:
		config.DeliverPolicy = jetstream.DeliverNewPolicy
		return "", nil
	case h.stage == unplaced:
		fromTime(*h.since)
		lost := state.FirstTime
		if state.Msgs == 0 {
			lost = state.LastTime
		}
		if state.FirstSeq > 1 && !h.since.IsZero() && lost.After(*h.since) {
			return GapExpired, nil
		}
		return "", nil
	}

	same, err := h.sameStream(ctx, stream)
	if err != nil {
		return "", err
	}
	if !same {
		fromTime(h.last.at)
		return GapRebuilt, nil
	}
	config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, h.position+1
	switch {
	case h.group != "" && h.stage == reading:
		return GapRebuilt, nil // What other members had yet to acknowledge went with the consumer.
	case h.position+1 < state.FirstSeq:
		return GapExpired, nil
	}
	return "", nil
}

// sameStream reports whether the reader's sequences still mean what they did: a wiped or restored stream reuses them.
func (h *history) sameStream(ctx context.Context, stream jetstream.Stream) (bool, error) {
	info := stream.CachedInfo()
	if h.position > info.State.LastSeq {
		return false, nil
	}
	if h.last.seq == 0 {
		return info.Created.Equal(h.streamCreated), nil
	}
	msg, err := stream.GetMsg(ctx, h.last.seq)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return !info.Created.After(h.last.at), nil
	}
	return err == nil && msg.Time.Equal(h.last.at), err
}

// DeleteGroup forgets a [Durable] group's place and filter. Stop its members first, or they make it again.
// Deleting a group that does not exist is no error.
func (c *Client) DeleteGroup(ctx context.Context, group string) error {
	js, err := jetstream.New(c.conn)
	if err == nil {
		err = js.DeleteConsumer(ctx, wire.HistoryStream, group)
	}
	if err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return fmt.Errorf("delete the group %q: %w", group, err)
	}
	return nil
}
