package peers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nuid"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
)

const (
	// A message between two live replicas is lost when a NATS server fails, so the sender asks about a slow request.
	firstInquiry, laterInquiries = 2 * time.Second, 5 * time.Second
	// cancelTimeout is how long a decider has to say whether a cancelled request had already been carried out.
	cancelTimeout = 2 * time.Second
	maxForwards   = 5
)

// errDeclined means that a replica certainly did nothing with a request.
var errDeclined = errors.New("the deciding replica did not take the request")

// request is what one replica sends another: an allocation, or a follow-up to the one with the same ID. Cancel
// withdraws that allocation. Inquire gets an empty reply unless it is still in progress.
type request struct {
	ID          string `json:"id"`
	From        string `json:"from,omitempty"`
	Cancel      bool   `json:"cancel,omitempty"`
	Inquire     bool   `json:"inquire,omitempty"`
	Namespace   string `json:"namespace,omitempty"`
	Spec        *spec  `json:"spec,omitempty"`
	TraceParent string `json:"traceparent,omitempty"`
}

// reply holds a result or a failure. With neither, the request was declined.
type reply struct {
	Result  *result        `json:"result,omitempty"`
	Failure *metav1.Status `json:"failure,omitempty"`
}

// Allocate has the namespace's decider carry out a valid request. It sends the request again only when that is safe:
// the first was certainly not carried out, or it has an idempotency key.
func (g *Group) Allocate(ctx context.Context, namespace string, s *spec) (*result, error) {
	waitUntil := time.Now().Add(time.Duration(s.WaitSeconds) * time.Second)
	for range maxForwards {
		p := g.route(namespace)
		if p == nil {
			break
		}
		res, err := g.forward(ctx, p, namespace, s)
		declined := errors.Is(err, errDeclined)
		switch {
		case declined && ctx.Err() != nil:
			return nil, ctx.Err()
		case declined:
			g.mu.Lock()
			p.available = false
			g.mu.Unlock()
		case s.IdempotencyKey == "" || !errors.Is(err, errNoReply) || ctx.Err() != nil:
			return res, err
		}
		rest := *s
		rest.WaitSeconds = int32(max(time.Until(waitUntil).Round(time.Second), 0) / time.Second)
		s = &rest
	}
	return g.decide(ctx, namespace, s)
}

var errNoReply = apierrors.NewTimeoutError("the allocator replica that took the request did not answer, so a server may "+
	"have been allocated; an idempotencyKey makes a repeat safe", 0)

func (g *Group) forward(ctx context.Context, p *peer, namespace string, s *spec) (*result, error) {
	subject, id := replicaPrefix+p.id, nuid.Next()
	body, err := json.Marshal(request{ID: id, From: g.id, Namespace: namespace, Spec: s, TraceParent: wire.TraceParent(ctx)})
	if err != nil {
		return nil, err
	}
	if ctx.Err() != nil || !g.conn.IsConnected() {
		return nil, errDeclined
	}
	withdraw := func() {
		body, _ := json.Marshal(request{ID: id, Cancel: true})
		_ = g.conn.Publish(subject, body) // Without a connection, the decider cancels it when our heartbeats stop.
	}
	listening, giveUp := context.WithCancel(p.alive)
	defer giveUp()
	defer time.AfterFunc(firstInquiry, func() {
		g.awaitLoss(listening, subject, id)
		giveUp()
	}).Stop()
	defer context.AfterFunc(ctx, func() {
		// A withdrawal that overtook its request would be ignored, so it is repeated.
		for end := time.Now().Add(cancelTimeout); listening.Err() == nil && time.Now().Before(end); time.Sleep(beat) {
			withdraw()
		}
		giveUp()
	})()

	msg, err := g.conn.RequestWithContext(listening, subject, body)
	switch {
	case errors.Is(err, nats.ErrNoResponders):
		return nil, errDeclined
	case errors.Is(err, nats.ErrMaxPayload):
		return nil, apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("the request has %d bytes as JSON, and NATS carries at most %d", len(body), g.conn.MaxPayload()))
	case err != nil:
		withdraw()
		return nil, errNoReply
	}
	var r reply
	switch err := json.Unmarshal(msg.Data, &r); {
	case err != nil:
		return nil, fmt.Errorf("the deciding replica's reply: %w", err)
	case r.Failure != nil:
		return nil, &apierrors.StatusError{ErrStatus: *r.Failure}
	case r.Result == nil:
		return nil, errDeclined
	}
	return r.Result, nil
}

// awaitLoss returns once a replica does not have a request in progress and its reply, if any, has had time to come.
func (g *Group) awaitLoss(ctx context.Context, subject, id string) {
	body, _ := json.Marshal(request{ID: id, Inquire: true})
	for lost := false; !lost && ctx.Err() == nil; {
		asking, cancel := context.WithTimeout(ctx, laterInquiries)
		msg, err := g.conn.RequestWithContext(asking, subject, body)
		if lost = err == nil && len(msg.Data) == 0; lost {
			defer time.AfterFunc(beat, cancel).Stop()
		}
		<-asking.Done()
		cancel()
	}
}
