package scaling

import (
	"slices"
	"time"

	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

// However fast events come, a fleet is resized, and its webhook called, at most this often
// unless the autoscaler's settings say otherwise.
const (
	DefaultResizeInterval  = 50 * time.Millisecond
	DefaultWebhookInterval = 250 * time.Millisecond
)

// wakeLimit bounds how long a woken fleet waits for its first Ready server before its idle
// time starts to run.
const wakeLimit = 10 * time.Minute

// Decision is the size that a fleet should have now.
type Decision struct {
	Target   Target
	Replicas int32
	// Idle is set when idleSeconds has put the fleet at zero.
	Idle bool
	// Err is the policy's failure. The fleet then keeps its size.
	Err error
	// Next is when time alone may change the decision, or zero.
	Next time.Time
}

// Governor turns a policy's targets for one fleet into sizes: up at once, down only after
// scaleDownDelaySeconds, and to zero after idleSeconds.
//
// Its memory need not be saved. A new Governor assumes that the fleet's present size was
// wanted, and the fleet in use, until just now, so a restart can only postpone a scale-down.
type Governor struct {
	started bool
	// wanted is the latest target, and peaks the higher ones before it, highest first.
	wanted int32
	peaks  []peak

	inUse, idle, scheduled bool
	lastUse, woken         time.Time
}

type peak struct {
	replicas int32
	until    time.Time
}

// NewGovernor starts a fleet's memory. A fleet that was idle stays so until it is used.
func NewGovernor(wasIdle bool) *Governor { return &Governor{idle: wasIdle} }

// Used records a use that no snapshot may show: a request that found no server, or a match
// that began and ended between two decisions.
func (g *Governor) Used() { g.inUse = true }

// Decide evaluates the autoscaler's policy and paces the result.
func (g *Governor) Decide(spec *autoscalingv1.FleetAutoscalerSpec, s Snapshot, ask Ask) Decision {
	current := s.Fleet.DesiredReplicas()
	if !g.started {
		g.started, g.wanted, g.lastUse = true, current, s.Now
		g.idle = g.idle && current == 0
		g.scheduled = g.idle
	}

	target, err := Evaluate(spec.Policy, s, ask)
	d := Decision{Target: target, Replicas: current, Err: err, Next: target.Changes}
	for _, demand := range s.liveDemand() {
		d.Next = earliest(d.Next, demand.Expires)
	}
	if err == nil {
		// A schedule opens in order to have servers ready, so its opening is a use.
		g.inUse = g.inUse || (target.Scheduled && !g.scheduled)
		g.scheduled = target.Scheduled
	}
	idleAt := g.idleAt(seconds(spec.IdleSeconds), s)
	if err != nil || target.Inactive {
		// Without a target, no lower size is holding.
		g.remember(current, s.Now, seconds(spec.ScaleDownDelaySeconds))
		g.idle = g.idle && current == 0
		d.Idle = g.idle
		return d
	}

	if g.idle = g.idle || (!idleAt.IsZero() && !s.Now.Before(idleAt)); g.idle {
		g.wanted, g.peaks = 0, nil
		d.Replicas, d.Idle = 0, true
		return d
	}
	d.Replicas, d.Next = target.Replicas, earliest(d.Next, idleAt)
	delay := seconds(spec.ScaleDownDelaySeconds)
	if g.remember(target.Replicas, s.Now, delay); len(g.peaks) > 0 {
		d.Replicas = max(d.Replicas, min(g.peaks[0].replicas, current, target.Most))
		d.Next = earliest(d.Next, g.peaks[0].until.Add(delay))
	}
	return d
}

// remember keeps the sizes that were wanted within the delay and are above the present one.
func (g *Governor) remember(wanted int32, now time.Time, delay time.Duration) {
	if wanted < g.wanted {
		g.peaks = append(g.peaks, peak{g.wanted, now})
	}
	g.wanted = wanted
	g.peaks = slices.DeleteFunc(g.peaks, func(p peak) bool {
		return p.replicas <= wanted || !now.Before(p.until.Add(delay))
	})
}

// idleAt notes whether the fleet is in use, wakes it if so, and returns when it will count
// as idle if nothing more happens. Zero means never.
func (g *Governor) idleAt(after time.Duration, s Snapshot) time.Time {
	inUse := s.busy() > 0 || len(s.liveDemand()) > 0
	if inUse || g.inUse || after == 0 {
		if g.idle {
			g.idle, g.woken = false, s.Now
		}
		g.lastUse = s.Now
	}
	g.inUse = inUse

	// A game may take longer to start than idleSeconds. Its server is not given up half way.
	if !g.woken.IsZero() {
		g.lastUse = s.Now
		if s.Status.ReadyReplicas > 0 || s.busy() > 0 || s.Now.Sub(g.woken) >= wakeLimit {
			g.woken = time.Time{}
		}
	}
	if inUse || after == 0 {
		return time.Time{}
	}
	return g.lastUse.Add(after)
}

func seconds(n int32) time.Duration { return time.Duration(max(n, 0)) * time.Second }
