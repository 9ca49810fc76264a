package events

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/bus/retry"
)

// ErrNoAnswer means that no service replied before the context ended. The command may have been carried out.
var ErrNoAnswer = errors.New("no fleetbus service answered")

const (
	defaultTimeout = 15 * time.Second
	firstAttempt   = 2 * time.Second
	retryPause     = 50 * time.Millisecond
	maxRetryPause  = time.Second
)

// Client sends commands and follows events. It is safe for concurrent use.
type Client struct {
	conn *nats.Conn
}

// NewClient returns a client on conn, which the caller keeps and closes.
func NewClient(conn *nats.Conn) *Client { return &Client{conn: conn} }

// Publish sends a command and waits for no reply. If the command fails, a [Rejected] event says why.
func (c *Client) Publish(ctx context.Context, cmd Command) error {
	msg, err := cmd.message(ctx)
	if err != nil {
		return err
	}
	return c.conn.PublishMsg(msg)
}

// Do sends a command and returns the reply's JSON. It tries until ctx ends, or for 15 seconds if ctx has no deadline,
// on top of an allocation's waitSeconds.
// A command that may have arrived is sent again only if that is safe: it is a read, or it has an ID.
func (c *Client) Do(ctx context.Context, cmd Command) (json.RawMessage, error) {
	msg, err := cmd.message(ctx)
	if err != nil {
		return nil, err
	}
	waitEnds := time.Now().Add(cmd.wait())
	if _, ok := ctx.Deadline(); !ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, waitEnds.Add(defaultTimeout))
		defer cancel()
	}
	repeatable := cmd.ID != "" || cmd.Verb == VerbGet || cmd.Verb == VerbList
	// Attempts grow longer, so that a slow reply is received in the end.
	for timeout, delays := firstAttempt, retry.Backoff(retryPause, maxRetryPause); ; {
		// No attempt times out near the end of waitSeconds: a repeat that arrived just after it would wait all over again.
		if left := time.Until(waitEnds); left < timeout+firstAttempt {
			timeout = max(timeout, left+firstAttempt)
		}
		reply, err := c.attempt(ctx, msg, repeatable, timeout)
		switch {
		case err == nil:
			return reply, nil
		case errors.Is(err, nats.ErrNoResponders), errors.Is(err, nats.ErrReconnectBufExceeded):
		case repeatable && errors.Is(err, context.DeadlineExceeded):
			timeout *= 2
		case repeatable && (apierrors.IsServiceUnavailable(err) || apierrors.IsTimeout(err)):
		case ctx.Err() == nil:
			return nil, err
		}
		if !retry.Sleep(ctx, delays.Step()) {
			if refusal := (*apierrors.StatusError)(nil); errors.As(err, &refusal) {
				return nil, err
			}
			return nil, fmt.Errorf("%w %s: %w", ErrNoAnswer, cmd.Subject(), err)
		}
	}
}

func (c *Client) attempt(ctx context.Context, msg *nats.Msg, repeatable bool, timeout time.Duration) (json.RawMessage, error) {
	if repeatable {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	reply, err := c.conn.RequestMsgWithContext(ctx, msg)
	if err != nil {
		return nil, err
	}
	var decoded struct {
		metav1.Status
		// Outcome takes the place of the Status's own field: in a resource, "status" is an object.
		Outcome json.RawMessage `json:"status"`
	}
	if err := json.Unmarshal(reply.Data, &decoded); err != nil {
		return nil, fmt.Errorf("the reply to %s: %w", msg.Subject, err)
	}
	if decoded.Kind != "Status" || string(decoded.Outcome) == `"Success"` {
		return reply.Data, nil
	}
	decoded.Status.Status = metav1.StatusFailure
	return nil, &apierrors.StatusError{ErrStatus: decoded.Status}
}
