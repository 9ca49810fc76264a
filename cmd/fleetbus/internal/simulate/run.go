// Package simulate plays a load against an autoscaling policy on a virtual clock, with the
// autoscaler's own decision code.
package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/fleetbus/fleetbus/internal/model/scaling"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

const (
	samples    = 240
	maxServers = 10_000_000
	never      = time.Duration(math.MaxInt64)
)

// Scenario is one way to run a fleet.
type Scenario struct {
	Name string
	// Autoscaler must be valid.
	Autoscaler autoscalingv1.FleetAutoscalerSpec
	// Fleet gives the first size, and the counters and lists of a server.
	Fleet *agonesv1.Fleet
	// Startup is the time from a resize to its servers being Ready.
	Startup time.Duration
	// Poll, if set, evaluates at this interval only, as Agones does.
	Poll time.Duration
	// Ask serves Webhook and Wasm policies.
	Ask scaling.Ask
}

// Result is what a scenario cost, in players and in servers.
type Result struct {
	Name     string `json:"name"`
	Scaling  string `json:"scaling"`
	Requests int    `json:"requests"`
	Failed   int    `json:"failed"`
	// IdleServerHours is the time that servers spent starting or Ready.
	IdleServerHours float64 `json:"idleServerHours"`
	ServerHours     float64 `json:"serverHours"`
	PeakServers     int     `json:"peakServers"`
	ServersStarted  int     `json:"serversStarted"`
	Resizes         int     `json:"resizes"`

	Samples []Sample `json:"-"`
}

// Sample is one of a run's equal slices of time: its mean server counts and its failures.
type Sample struct {
	Allocated, Ready, Starting float64
	Failed                     int
}

type run struct {
	Scenario
	load     Load
	fleet    *agonesv1.Fleet
	model    model
	governor *scaling.Governor
	result   Result
	coming   []Match

	now time.Duration
	// The next evaluation is at due; an event brings it forward, but not before cooldownEnds.
	due, cooldownEnds time.Duration
}

// Run plays the load. A request that finds no server fails and is not tried again.
func Run(ctx context.Context, scenario Scenario, load Load) (Result, error) {
	if scenario.Startup < 0 {
		return Result{}, errors.New("the start-up time must not be negative")
	}
	if load.Duration < time.Second {
		return Result{}, errors.New("the load must last at least a second")
	}
	rooms, err := roomsOf(scenario.Autoscaler.Policy, scenario.Fleet)
	if err != nil {
		return Result{}, err
	}
	r := &run{
		Scenario: scenario, load: load, fleet: scenario.Fleet.DeepCopy(), governor: scaling.NewGovernor(false),
		model: model{rooms: rooms, busy: map[*server]struct{}{}, objects: map[objectKey]*agonesv1.GameServer{}},
		now:   -load.WarmUp, coming: load.Matches,
	}
	if err := r.begin(); err != nil {
		return Result{}, err
	}
	if err := r.playUntil(ctx, 0); err != nil {
		return Result{}, err
	}
	r.result = Result{Name: scenario.Name, Scaling: "events", PeakServers: r.model.size(), Samples: make([]Sample, samples)}
	if scenario.Poll > 0 {
		r.result.Scaling = "poll " + scenario.Poll.String()
	}
	err = r.playUntil(ctx, load.Duration)
	return r.result, err
}

// begin starts the fleet with the load's earliest matches running and its policy satisfied.
func (r *run) begin() error {
	for ; len(r.coming) > 0 && r.coming[0].At < r.now; r.coming = r.coming[1:] {
		if ends := r.coming[0].At + r.coming[0].Length; ends > r.now {
			r.model.ready = 1
			r.model.allocate(ends)
		}
	}
	r.model.ready = max(int(r.fleet.DesiredReplicas())-len(r.model.busy), 0)
	err := r.evaluate()
	r.model.ready, r.model.starting = r.model.ready+len(r.model.starting), nil
	return err
}

func (r *run) playUntil(ctx context.Context, end time.Duration) error {
	for r.now < end {
		if err := cmp.Or(ctx.Err(), r.step(end)); err != nil {
			return err
		}
	}
	return nil
}

// step moves the clock to the next thing that happens, and does it.
func (r *run) step(end time.Duration) error {
	m := &r.model
	readyAt, endAt, requestAt := never, never, never
	if len(m.starting) > 0 {
		readyAt = m.starting[0]
	}
	if len(m.endings) > 0 {
		endAt = m.endings[0].at
	}
	if len(r.coming) > 0 {
		requestAt = r.coming[0].At
	}
	r.advance(min(readyAt, endAt, requestAt, r.due, end))

	switch r.now {
	case end:
	case readyAt:
		m.starting, m.ready = m.starting[1:], m.ready+1
		if !scaling.AsksRemotely(r.Autoscaler.Policy) {
			r.evaluateSoon()
		}
	case endAt:
		m.endMatch()
		r.evaluateSoon()
		if r.Poll > 0 {
			// The controller replaces the server long before a poll could say otherwise.
			r.reconcile()
		}
	case requestAt:
		r.result.Requests++
		r.governor.Used()
		if !m.allocate(r.now+r.coming[0].Length) && r.now >= 0 {
			r.result.Failed++
			r.result.Samples[r.sampleAt(r.now)].Failed++
		}
		r.evaluateSoon()
		r.coming = r.coming[1:]
	default:
		return r.evaluate()
	}
	return nil
}

func (r *run) evaluateSoon() {
	if r.Poll == 0 {
		r.due = min(r.due, max(r.now, r.cooldownEnds))
	}
}

func (r *run) evaluate() error {
	r.cooldownEnds = r.now + scaling.DefaultResizeInterval
	decision := r.governor.Decide(&r.Autoscaler, scaling.Snapshot{
		Now: r.load.Start.Add(r.now), Fleet: r.fleet, Status: r.model.status(), Servers: r.model.servers,
	}, func(policy autoscalingv1.FleetAutoscalerPolicy, q scaling.Question) (scaling.Answer, error) {
		r.cooldownEnds = r.now + scaling.DefaultWebhookInterval
		return r.Ask(policy, q)
	})
	switch {
	case decision.Err != nil:
		return fmt.Errorf("the policy failed at %s: %w", r.load.Start.Add(r.now).Format(time.RFC3339), decision.Err)
	case decision.Replicas > maxServers:
		return fmt.Errorf("the policy asks for %d servers, and the simulator stops at %d", decision.Replicas, maxServers)
	case decision.Replicas != r.fleet.DesiredReplicas():
		r.fleet.Spec.Replicas = &decision.Replicas
		r.result.Resizes++
	}
	r.reconcile()

	r.due = r.now + r.Poll
	if r.Poll == 0 {
		r.due = r.now + scaling.Interval(&r.Autoscaler)
		if !decision.Next.IsZero() {
			r.due = min(r.due, max(decision.Next.Sub(r.load.Start), r.cooldownEnds))
		}
	}
	return nil
}

func (r *run) reconcile() {
	r.result.ServersStarted += r.model.resize(int(r.fleet.DesiredReplicas()), r.now+r.Startup)
	r.result.PeakServers = max(r.result.PeakServers, r.model.size())
}

func (r *run) sampleAt(at time.Duration) int {
	return min(int(at/(r.load.Duration/samples)), samples-1)
}

// advance moves the clock and adds the time passed to the server-hours and the samples.
func (r *run) advance(to time.Duration) {
	if r.now < 0 {
		r.now = to
		return
	}
	m, width := &r.model, r.load.Duration/samples
	hours := (to - r.now).Hours()
	r.result.ServerHours += hours * float64(m.size())
	r.result.IdleServerHours += hours * float64(m.size()-len(m.busy))
	for r.now < to {
		i, until := r.sampleAt(r.now), to
		if i < samples-1 {
			until = min(to, time.Duration(i+1)*width)
		}
		sample, share := &r.result.Samples[i], float64(until-r.now)/float64(width)
		sample.Allocated += share * float64(len(m.busy))
		sample.Ready += share * float64(m.ready)
		sample.Starting += share * float64(len(m.starting))
		r.now = until
	}
}
