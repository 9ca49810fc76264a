package leader

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/model/scaling"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

const (
	policyRetry    = 3 * time.Second
	writeRetry     = time.Second
	commandTimeout = 5 * time.Second
	// A view that is further behind than this is not acted on.
	maxLag = 3 * time.Second
	// After the bus has lost its data, a fleet's matches come back one by one. For this
	// long, a low count is no reason to shrink.
	rebuildGrace = 30 * time.Second
)

// memory is what a loop keeps between passes. Losing it does no harm.
type memory struct {
	// governor is replaced when the autoscaler or the fleet is, even by one of the same name.
	governor          *scaling.Governor
	autoscaler, fleet types.UID
	outages           map[string]*outage // By the chain entry's policy, as JSON.
	statusWritten     time.Time
}

// pass decides, resizes and reports, and says when to do so again.
func (lp *loop) pass(ctx context.Context, w work) schedule {
	if lp.env.Store.Lag() > maxLag && lp.env.Store.Sync(ctx) != nil {
		return schedule{}
	}
	ctx = wire.WithTraceParent(ctx, w.trace)
	// A pass that only the timer prompted starts no trace, since most find nothing to do.
	if w.trace != "" {
		var span trace.Span
		ctx, span = otel.Tracer("fleetbus/autoscaler").Start(ctx, "autoscale", trace.WithAttributes(attribute.Stringer("fleetbus.object", lp.fleet)))
		defer span.End()
	}
	fas, started := w.autoscalers[0], time.Now()
	next := schedule{earliest: started.Add(lp.ResizeInterval), latest: started.Add(scaling.Interval(&fas.Spec))}
	if w.edited {
		lp.memory.outages = map[string]*outage{}
	}

	result := outcome{fleet: lp.fleet.Name, missing: true}
	if fleet := lp.env.Store.Fleets.Get(lp.fleet); fleet != nil {
		if fleet.Object.DeletionTimestamp != nil {
			return next
		}
		result = lp.decide(ctx, w, fleet.Object, &next)
		if w.ctx.Err() != nil {
			return next
		}
		lp.resize(ctx, fleet.Object, &result, &next)
	}
	if err := result.failure(); err != nil {
		trace.SpanFromContext(ctx).SetStatus(codes.Error, err.Error())
	}
	lp.report(ctx, w.autoscalers, result, &next)
	return next
}

func (s *schedule) notBefore(t time.Time) {
	if t.After(s.earliest) {
		s.earliest = t
	}
}

func (s *schedule) notAfter(t time.Time) {
	if !t.IsZero() && t.Before(s.latest) {
		s.latest = t
	}
}

func (lp *loop) decide(ctx context.Context, w work, fleet *agonesv1.Fleet, next *schedule) outcome {
	fas, m := w.autoscalers[0], &lp.memory
	if m.governor == nil || m.autoscaler != fas.UID || m.fleet != fleet.UID {
		m.governor, m.autoscaler, m.fleet = scaling.NewGovernor(wasIdle(fas)), fas.UID, fleet.UID
	}
	if w.used {
		m.governor.Used()
	}

	a := &asker{loop: lp, ctx: trace.ContextWithSpan(w.ctx, trace.SpanFromContext(ctx)), background: ctx}
	a.chained = fas.Spec.Policy.Type == autoscalingv1.ChainPolicyType
	snapshot := lp.index.Snapshot(fleet)
	decision := m.governor.Decide(&fas.Spec, snapshot, a.ask)
	if a.chained && a.result == callFailed {
		// The entry that failed may have taken long, so the next one gets a new snapshot.
		snapshot = lp.index.Snapshot(fleet)
		decision = m.governor.Decide(&fas.Spec, snapshot, a.ask)
	}

	now := time.Now()
	next.notAfter(decision.Next)
	if decision.Err != nil || decision.Target.Skipped != nil {
		next.notAfter(now.Add(policyRetry))
	}
	switch {
	case a.result == callFailed && !a.chained:
		next.notBefore(next.latest)
	case a.result != notCalled:
		next.notBefore(now.Add(lp.WebhookInterval))
	}
	return outcome{fleet: fleet.Name, current: snapshot.Status.Replicas, from: fleet.DesiredReplicas(), decision: decision}
}

func (lp *loop) resize(ctx context.Context, decided *agonesv1.Fleet, result *outcome, next *schedule) {
	to := result.decision.Replicas
	if to == result.from {
		return
	}
	if graceEnds := lp.index.Rebuilt().Add(rebuildGrace); to < result.from && time.Now().Before(graceEnds) {
		result.decision.Replicas = result.from
		next.notAfter(graceEnds)
		return
	}

	lp.requestedSize.Store(int64(to))
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	body, _ := json.Marshal(events.ScaleRequest{Replicas: &to})
	// Without an id the command is not retried, which is right: the next pass has a newer size.
	_, err := lp.env.Events.Do(ctx, events.Command{
		Kind: events.KindFleet, Namespace: decided.Namespace, Name: decided.Name, Verb: events.VerbScale,
		Body: body, IfUID: string(decided.UID),
	})
	if err != nil {
		lp.requestedSize.Store(-1)
		result.resizeErr = fmt.Errorf("scale fleet %s from %d to %d: %w", decided.Name, result.from, to, err)
		next.notBefore(time.Now().Add(writeRetry))
		next.notAfter(next.earliest)
		return
	}
	result.resized = true
	lp.metrics.resized(to > result.from)
	lp.env.Log.DebugContext(ctx, "resized", "fleet", lp.fleet.String(), "from", result.from, "to", to)
	// The next pass must see this resize. If the bus fails here, that pass waits for it.
	if now := lp.env.Store.Fleets.Get(lp.fleet); now == nil || now.Object.DesiredReplicas() != to {
		_ = lp.env.Store.Sync(ctx)
	}
}
