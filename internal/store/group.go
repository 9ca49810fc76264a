package store

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A group stays well inside NATS's limit of 1,000 messages in a batch.
const (
	maxGroupMessages = 500
	maxGroupBytes    = 4 << 20
)

// errNotSent is a write whose caller left while it waited for its group.
var errNotSent = errors.New("the write waited too long for its turn")

// groups sends the atomic batches that wait at one time as one batch. A stream with one replica makes, syncs and
// removes a folder for each batch, which takes milliseconds and holds up every other write.
type groups struct {
	mu      sync.Mutex
	waiting []*member
	sending bool
}

type member struct {
	ctx  context.Context
	w    *write
	msgs []*nats.Msg
	done chan struct{}

	seq     uint64
	refusal *jetstream.APIError
	err     error
}

func (s *Store) sendInGroup(ctx context.Context, w *write) (uint64, *jetstream.APIError, error) {
	m := &member{ctx: ctx, w: w, msgs: w.messages(), done: make(chan struct{})}
	g := &s.groups
	g.mu.Lock()
	g.waiting = append(g.waiting, m)
	if !g.sending {
		g.sending = true
		go func() {
			for group := g.next(); len(group) > 0; group = g.next() {
				s.sendGroup(group)
			}
		}()
	}
	g.mu.Unlock()
	<-m.done
	return m.seq, m.refusal, m.err
}

// next takes the writes that can go together. Two for one object or receipt cannot: both conditions would pass.
func (g *groups) next() (group []*member) {
	g.mu.Lock()
	defer g.mu.Unlock()
	touched, messages, bytes := map[string]bool{}, 0, 0
	g.waiting = slices.DeleteFunc(g.waiting, func(m *member) bool {
		if m.ctx.Err() != nil {
			m.err = errNotSent
			close(m.done)
			return true
		}
		if len(group) > 0 && (messages+len(m.msgs) > maxGroupMessages || bytes > maxGroupBytes) ||
			touched[m.w.filter] || slices.ContainsFunc(m.w.batch, func(msg *nats.Msg) bool { return touched[msg.Subject] }) {
			return false
		}
		touched[m.w.filter] = true
		for _, msg := range m.msgs {
			touched[msg.Subject] = true
			bytes += len(msg.Data)
		}
		group, messages = append(group, m), messages+len(m.msgs)
		return true
	})
	g.sending = len(group) > 0
	return group
}

// sendGroup answers every member. One conflict refuses a batch whole, so then each half is tried by itself.
func (s *Store) sendGroup(group []*member) {
	var msgs []*nats.Msg
	for _, m := range group {
		msgs = append(msgs, m.msgs...)
	}
	last, refusal, err := s.sendMessages(context.Background(), msgs)
	if len(group) > 1 && refusal != nil && (refusal.ErrorCode == codeWrongSequence || refusal.ErrorCode == codeWriteInFlight) {
		s.sendGroup(group[:len(group)/2])
		s.sendGroup(group[len(group)/2:])
		return
	}
	after := len(msgs)
	for _, m := range group {
		// A batch's messages get consecutive sequences.
		if after -= len(m.msgs); err == nil && refusal == nil {
			m.seq = last - uint64(after)
		}
		m.refusal, m.err = refusal, err
		close(m.done)
	}
}
