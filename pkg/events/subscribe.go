package events

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
	multiclusterv1 "github.com/fleetbus/fleetbus/pkg/api/multicluster/v1"
)

// Filter picks events. An empty field matches everything.
type Filter struct {
	Kind      Kind
	Namespace string
	Name      string
	Fleet     string
	Types     []Type
}

// subject matches the filter's objects. It narrows to a type only if there is one, since separate
// subscriptions would lose the order between them.
func (f Filter) subject(everyType bool) (string, error) {
	tokens := []string{string(f.Kind), f.Namespace, f.Name, f.Fleet, ""}
	if len(f.Types) == 1 && !everyType {
		tokens[4] = string(f.Types[0])
	}
	for i, token := range tokens {
		if strings.ContainsAny(token, "_*> \t\r\n") {
			return "", fmt.Errorf("%q cannot be part of a filter: give a whole name, or leave it empty to match all", token)
		}
		if tokens[i] = wire.Token(token); token == "" {
			tokens[i] = "*"
		}
	}
	return wire.EventPrefix + strings.Join(tokens, "."), nil
}

// Delivery is an event as a subscription hands it over.
type Delivery struct {
	Event
	// Cursor is the place just after this event, for [After]. It is empty on a live subscription.
	Cursor Cursor
}

// Handler takes one event. Its context continues the event's trace. An error ends [Subscription.Run].
type Handler func(ctx context.Context, d Delivery) error

// Payload is the data of an event of some kind.
type Payload interface {
	agonesv1.GameServer | agonesv1.GameServerSet | agonesv1.Fleet | autoscalingv1.FleetAutoscaler |
		multiclusterv1.GameServerAllocationPolicy | UnfilledNotice | RejectedNotice
}

// Typed makes a handler that gets each event's data decoded. It passes over events of other kinds.
func Typed[T Payload](handle func(ctx context.Context, d Delivery, data *T) error) Handler {
	var kind Kind
	switch data := any((*T)(nil)).(type) {
	case *UnfilledNotice:
		kind = KindAllocation
	case *RejectedNotice:
		kind = KindCommand
	default:
		kind, _ = kindOf(data) // Every other payload is a stored kind.
	}
	return func(ctx context.Context, d Delivery) error {
		if d.Kind != kind {
			return nil
		}
		data := new(T)
		if err := json.Unmarshal(d.Data, data); err != nil {
			return fmt.Errorf("%w: %w", errUnreadable, err)
		}
		return handle(ctx, d, data)
	}
}

// errUnreadable turns a bad message into a gap. As an error it would stop a durable group for ever.
var errUnreadable = errors.New("unreadable event")

// SubscribeOption changes where a subscription starts, or how it runs.
type SubscribeOption func(*subscribeOptions)

type subscribeOptions struct {
	history bool
	since   *time.Time
	cursor  Cursor
	group   *string
	catchUp bool
	onGap   func(Gap) error
}

// Since replays history from a time and then follows it. The zero time means all that is kept.
func Since(t time.Time) SubscribeOption {
	return func(o *subscribeOptions) { o.history, o.since, o.cursor = true, &t, "" }
}

// After resumes history just after the delivery that had the cursor. An empty cursor means all that is kept.
func After(cursor Cursor) SubscribeOption {
	return func(o *subscribeOptions) { o.history, o.since, o.cursor = true, &time.Time{}, cursor }
}

// Durable joins a group whose place in history NATS remembers. Each event goes to one member, and again until a
// handler returns nil for it, so after a crash an event can arrive twice, or after later ones.
//
// A new group starts now, or where [Since] or [After] says. It keeps its filter until [Client.DeleteGroup].
func Durable(group string) SubscribeOption {
	return func(o *subscribeOptions) { o.history, o.group = true, &group }
}

// UntilCaughtUp makes [Subscription.Run] return once it has read the history that there was when it subscribed.
// Alone, it reads all that is kept.
func UntilCaughtUp() SubscribeOption {
	return func(o *subscribeOptions) { o.history, o.catchUp = true, true }
}

// OnGap is told, in order with the events, wherever some may have been missed. An error ends [Subscription.Run].
// Without it, gaps are logged to slog's default logger, and a filter of one type cannot see skipped revisions.
func OnGap(report func(Gap) error) SubscribeOption {
	return func(o *subscribeOptions) { o.onGap = report }
}

// Subscription is a stream of events. Use it from one goroutine.
type Subscription struct {
	types  []Type
	onGap  func(Gap) error
	source source
	// revisions is nil if the subscription receives only some events of an object.
	revisions *revisions
}

// source is the bus's side of a subscription: live, or history.
type source interface {
	run(ctx context.Context, s *Subscription, handle Handler) error
	close()
}

// Subscribe returns once events that match the filter are being kept for [Subscription.Run]. So to miss nothing,
// subscribe, then list, then run. ctx bounds only this call. The caller must Close the subscription.
//
// Without [Since], [After], [Durable] or [UntilCaughtUp] the subscription is live: it costs the server next to
// nothing, and loses what happens while it is disconnected. With one, it reads the history stream, and carries on
// from its place after any outage.
func (c *Client) Subscribe(ctx context.Context, filter Filter, options ...SubscribeOption) (*Subscription, error) {
	var o subscribeOptions
	for _, option := range options {
		option(&o)
	}
	everyType := o.onGap != nil || o.group != nil || len(filter.Types) != 1
	subject, err := filter.subject(everyType)
	if err != nil {
		return nil, err
	}
	s := &Subscription{types: slices.Clone(filter.Types), onGap: o.onGap}
	if everyType {
		s.revisions = &revisions{}
	}
	if s.onGap == nil {
		s.onGap = func(gap Gap) error {
			slog.Warn("fleetbus events may have been missed", "subject", subject, "gap", gap.String())
			return nil
		}
	}

	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	if o.history {
		s.source, err = openHistory(ctx, c.conn, subject, filter.Types, o)
	} else {
		s.source, err = openLive(ctx, c.conn, subject)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Run calls handle for one event after another. It returns nil when ctx ends or [UntilCaughtUp] is met, and otherwise
// the error of handle, of [OnGap] or of a closed connection. From history, running again repeats an event that failed.
func (s *Subscription) Run(ctx context.Context, handle Handler) error {
	err := s.source.run(ctx, s, handle)
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

// Close releases the subscription, once Run has returned. A durable group keeps its place.
func (s *Subscription) Close() { s.source.close() }

// deliver hands over one message. inOrder says that it directly follows the one before.
func (s *Subscription) deliver(ctx context.Context, subject string, body []byte, cursor Cursor, inOrder bool, handle Handler) error {
	event, err := Decode(subject, body)
	if err != nil {
		return s.onGap(Gap{Cause: GapUnreadable})
	}
	if s.revisions != nil {
		if gap, found := s.revisions.observe(event, inOrder); found {
			if err := s.onGap(gap); err != nil {
				return err
			}
		}
	}
	if len(s.types) > 0 && !slices.Contains(s.types, event.Type) {
		return nil
	}
	err = handle(wire.WithTraceParent(ctx, event.TraceParent), Delivery{Event: event, Cursor: cursor})
	if errors.Is(err, errUnreadable) {
		return s.onGap(Gap{Cause: GapUnreadable, Kind: event.Kind, Namespace: event.Namespace, Name: event.Name, Missed: 1})
	}
	return err
}
