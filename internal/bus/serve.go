package bus

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/pkg/events"
)

const (
	maxPendingCommands = 20_000
	maxPendingBytes    = 64 << 20
	maxPendingPerName  = 2_000
	rejectionsASecond  = 100
	defaultTimeout     = 10 * time.Second
	drainTimeout       = 5 * time.Second
)

// Handler carries out a command. It returns the reply as JSON, or an error that StatusOf turns into one.
type Handler func(ctx context.Context, req *Request) (json.RawMessage, error)

// Server answers commands. Those that name one object run in the order of their arrival; others run side by side.
type Server struct {
	Conn *nats.Conn
	Log  *slog.Logger
	// Source is the CloudEvents source of the server's notices.
	Source string
	// Subject selects the commands, and Queue is the group whose members share them.
	Subject, Queue string
	// Ignore, if set, picks commands that another service answers.
	Ignore func(events.Command) bool
	// Timeout bounds one command, its wait in the queue included. It is 10 seconds if unset.
	Timeout time.Duration
	Handle  Handler
	// Subscribed, if set, is called once commands are being received.
	Subscribed func()

	rejections *rate.Limiter
	suppressed atomic.Int64
	running    sync.WaitGroup

	mu sync.Mutex
	// lanes holds the waiting commands of each object that has one running.
	lanes        map[string][]job
	pending      int
	pendingBytes int
}

type job struct {
	msg      *nats.Msg
	req      *Request
	received time.Time
}

// Run serves until ctx ends, and then finishes the commands that it has taken.
func (s *Server) Run(ctx context.Context) error {
	s.rejections = rate.NewLimiter(rejectionsASecond, rejectionsASecond)
	s.lanes = map[string][]job{}
	s.Timeout = cmp.Or(s.Timeout, defaultTimeout)
	return Listener{
		Conn: s.Conn, Subject: s.Subject, Queue: s.Queue, Grace: drainTimeout,
		Receive: s.receive, Running: &s.running, Subscribed: s.Subscribed,
	}.Run(ctx)
}

func (s *Server) receive(ctx context.Context, msg *nats.Msg) {
	cmd, err := parseSubject(msg.Subject)
	if err == nil && s.Ignore != nil && s.Ignore(cmd) {
		return
	}
	j := job{msg: msg, req: &Request{Command: cmd}, received: time.Now()}
	if err == nil {
		err = s.enqueue(ctx, j)
	}
	if err != nil {
		s.answer(ctx, j, nil, err)
	}
}

func (s *Server) enqueue(ctx context.Context, j job) error {
	lane := ""
	if j.req.Name != "" {
		lane = j.msg.Subject[:strings.LastIndexByte(j.msg.Subject, '.')]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting, busy := s.lanes[lane]
	switch {
	case len(waiting) >= maxPendingPerName:
		return apierrors.NewTooManyRequests(fmt.Sprintf("the limit of %d waiting commands for one object is reached", maxPendingPerName), 1)
	case s.pending >= maxPendingCommands, s.pendingBytes >= maxPendingBytes:
		return apierrors.NewTooManyRequests(fmt.Sprintf("the limit of %d waiting commands or %d MiB is reached", maxPendingCommands, maxPendingBytes>>20), 1)
	}
	s.pending++
	s.pendingBytes += len(j.msg.Data)
	if busy {
		s.lanes[lane] = append(waiting, j)
		return nil
	}
	if lane != "" {
		s.lanes[lane] = nil
	}
	s.running.Go(func() {
		for more := true; more; j, more = s.next(lane, j) {
			s.serve(ctx, j)
		}
	})
	return nil
}

// next retires a job and takes the one after it in its lane.
func (s *Server) next(lane string, done job) (job, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending--
	s.pendingBytes -= len(done.msg.Data)
	waiting := s.lanes[lane]
	if len(waiting) == 0 {
		delete(s.lanes, lane)
		return job{}, false
	}
	j := waiting[0]
	waiting[0] = job{}
	s.lanes[lane] = waiting[1:]
	return j, true
}

func (s *Server) serve(ctx context.Context, j job) {
	if err := j.req.read(j.msg); err != nil {
		s.answer(ctx, j, nil, err)
		return
	}
	ctx = wire.WithTraceParent(ctx, j.req.TraceParent)
	// Health commands come from every server all the time, and would drown the traces that matter.
	if j.req.Verb != events.VerbHealth {
		var span trace.Span
		ctx, span = otel.Tracer("fleetbus/bus").Start(ctx, "command "+string(j.req.Kind)+"."+string(j.req.Verb),
			trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(attribute.String("messaging.destination.name", j.msg.Subject)))
		defer span.End()
	}
	deadline := j.received.Add(s.Timeout)
	if own := j.req.Deadline; !own.IsZero() && own.Before(deadline) {
		if !time.Now().Before(own) {
			s.answer(ctx, j, nil, apierrors.NewResourceExpired("the command's deadline passed at "+own.UTC().Format(time.RFC3339Nano)+"; it was not carried out"))
			return
		}
		deadline = own
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	reply, err := s.call(ctx, j.req)
	s.answer(ctx, j, reply, err)
}

// call keeps a command that trips a bug from ending every other.
func (s *Server) call(ctx context.Context, req *Request) (reply json.RawMessage, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.ErrorContext(ctx, "a command panicked", "subject", req.Subject(), "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return s.Handle(ctx, req)
}
