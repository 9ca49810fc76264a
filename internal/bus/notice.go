package bus

import (
	"context"
	"encoding/json"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nuid"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/pkg/events"
)

// Notice is the data of an event that changes no state.
type Notice interface {
	events.UnfilledNotice | events.RejectedNotice
}

// PublishNotice sends a notice. HISTORY listens on its subject, so one publish reaches it and live subscribers.
func PublishNotice[N Notice](ctx context.Context, conn *nats.Conn, source string, route wire.Route, reason string, notice N) error {
	envelope := wire.NewEnvelope(route, source, time.Now(), notice)
	envelope.ID, envelope.Reason, envelope.TraceParent = nuid.Next(), reason, wire.TraceParent(ctx)
	body, err := json.Marshal(envelope)
	if err != nil {
		return err
	}
	return conn.Publish(route.Subject(wire.EventPrefix), body)
}
