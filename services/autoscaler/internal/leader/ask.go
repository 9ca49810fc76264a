package leader

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/fleetbus/fleetbus/internal/model/scaling"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

// asker makes one pass's calls to webhooks and modules.
type asker struct {
	loop *loop
	// ctx ends with the pass, and background with the loop.
	ctx, background context.Context
	chained         bool
	result          callResult // The worst of the calls so far.
}

type callResult int

const (
	notCalled callResult = iota
	callAnswered
	callFailed
)

// outage is a chain entry that has failed. The chain skips it without waiting, and it is retried in the background.
type outage struct {
	err     error
	retryAt time.Time
	state   atomic.Int32
}

// The states of an outage.
const (
	outageWaiting  = iota // Until retryAt.
	outageRetrying        // A background call is under way.
	outageOver            // That call was answered, so the chain uses the entry again.
)

func (a *asker) ask(policy autoscalingv1.FleetAutoscalerPolicy, q scaling.Question) (scaling.Answer, error) {
	lp, key := a.loop, ""
	if a.chained {
		text, _ := json.Marshal(policy)
		key = string(text)
		if o := lp.memory.outages[key]; o != nil && o.state.Load() != outageOver {
			a.retry(o, policy, q)
			return scaling.Answer{}, o.err
		}
	}
	answer, err := lp.call(a.ctx, policy, q)
	if err == nil {
		a.result = max(a.result, callAnswered)
		return answer, nil
	}
	a.result = callFailed
	if a.chained {
		lp.memory.outages[key] = &outage{err: err, retryAt: time.Now().Add(policyRetry)}
	}
	return answer, err
}

func (a *asker) retry(o *outage, policy autoscalingv1.FleetAutoscalerPolicy, q scaling.Question) {
	if time.Now().Before(o.retryAt) || !o.state.CompareAndSwap(outageWaiting, outageRetrying) {
		return
	}
	o.retryAt = time.Now().Add(policyRetry)
	a.loop.running.Go(func() {
		if _, err := a.loop.call(a.background, policy, q); err != nil {
			o.state.Store(outageWaiting)
			return
		}
		// The next pass calls again, and two calls must be WebhookInterval apart.
		time.AfterFunc(a.loop.WebhookInterval, func() {
			o.state.Store(outageOver)
			a.loop.wake(inputChanged, "")
		})
	})
}

func (l *leader) call(ctx context.Context, policy autoscalingv1.FleetAutoscalerPolicy, q scaling.Question) (scaling.Answer, error) {
	ctx, span := otel.Tracer("fleetbus/autoscaler").Start(ctx, "ask "+string(policy.Type), trace.WithSpanKind(trace.SpanKindClient))
	defer span.End()
	started := time.Now()
	answer, err := l.remote.Ask(ctx, policy, q)
	if err != nil {
		span.SetStatus(codes.Error, err.Error())
	}
	if ctx.Err() == nil {
		l.metrics.called(policy.Type, err, time.Since(started))
	}
	return answer, err
}
