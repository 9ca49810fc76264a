package peers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"

	"github.com/fleetbus/fleetbus/internal/bus"
	"github.com/fleetbus/fleetbus/internal/bus/wire"
)

// receive takes a request from another replica. It is never passed on, so there are no loops.
func (g *Group) receive(msg *nats.Msg) {
	var req request
	if err := json.Unmarshal(msg.Data, &req); err != nil {
		g.respond(msg, nil, fmt.Errorf("a forwarded request: %w", err))
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case req.Cancel:
		if cancel := g.serving[req.ID]; cancel != nil {
			cancel()
		}
	case req.Inquire:
		var inProgress []byte
		if g.serving[req.ID] != nil {
			inProgress = []byte("{}")
		}
		if bus.IsInbox(msg.Reply) {
			_ = msg.Respond(inProgress) // The sender asks again if this is lost.
		}
	case g.leaving() || req.Spec == nil:
		g.respond(msg, nil, context.Canceled)
	default:
		ctx, cancel := context.WithCancel(g.peer(req.From).alive)
		g.serving[req.ID] = cancel
		g.running.Go(func() {
			defer cancel()
			if req.Spec.WaitSeconds > 0 {
				defer context.AfterFunc(g.member, cancel)()
			}
			res, err := g.decide(wire.WithTraceParent(ctx, req.TraceParent), req.Namespace, req.Spec)
			g.respond(msg, res, err)
			g.mu.Lock()
			defer g.mu.Unlock()
			delete(g.serving, req.ID)
		})
	}
}

func (g *Group) respond(msg *nats.Msg, res *result, err error) {
	if !bus.IsInbox(msg.Reply) {
		return
	}
	r := reply{Result: res}
	if err != nil && !errors.Is(err, context.Canceled) {
		r.Failure = new(bus.StatusOf(err))
	}
	body, err := json.Marshal(r)
	if err == nil {
		err = msg.Respond(body)
	}
	if err != nil {
		g.log.Warn("cannot answer a forwarded request", "error", err)
	}
}
