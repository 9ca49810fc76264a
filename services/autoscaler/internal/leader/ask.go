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
	called, failed  bool
}

// outage is a chain entry that has failed. The chain passes over it without waiting, so the
// next entry stays as quick as on its own, while the entry is tried in the background.
type outage struct {
	err           error
	retry         time.Time
	trying, ended atomic.Bool
}

func (a *asker) ask(policy autoscalingv1.FleetAutoscalerPolicy, q scaling.Question) (scaling.Answer, error) {
	lp, key := a.loop, ""
	if a.chained {
		text, _ := json.Marshal(policy)
		key = string(text)
		if o := lp.memory.outages[key]; o != nil && !o.ended.Load() {
			a.retry(o, policy, q)
			return scaling.Answer{}, o.err
		}
	}
	answer, err := lp.call(a.ctx, policy, q)
	a.called, a.failed = true, a.failed || err != nil
	if a.chained && err != nil {
		lp.memory.outages[key] = &outage{err: err, retry: time.Now().Add(policyRetry)}
	}
	return answer, err
}

func (a *asker) retry(o *outage, policy autoscalingv1.FleetAutoscalerPolicy, q scaling.Question) {
	if time.Now().Before(o.retry) || o.trying.Swap(true) {
		return
	}
	o.retry = time.Now().Add(policyRetry)
	a.loop.running.Go(func() {
		defer o.trying.Store(false)
		if _, err := a.loop.call(a.background, policy, q); err != nil {
			return
		}
		// The real call keeps its distance from this one.
		select {
		case <-time.After(a.loop.WebhookInterval):
			o.ended.Store(true)
			a.loop.wake(input, "")
		case <-a.background.Done():
		}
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
