package servers

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/verdict"
)

// How long a Pod may be blocked, or merely slow, before its server says so.
const (
	blockedPatience = 3 * time.Second
	pendingPatience = time.Minute
)

// observe brings a started server's record into line with its Pod and its node.
func (r *Runtime) observe(ctx context.Context, m *memory, record *store.GameServer, resource *server) (time.Duration, error) {
	gs := record.Object
	pod, err := r.podOf(ctx, resource)
	if err != nil {
		return 0, err
	}
	ofPod := verdict.OfPod(gs, pod)
	if ofPod.Outcome == verdict.Failed || ofPod.Outcome == verdict.Finished {
		return 0, r.carryOut(ctx, gs, ofPod)
	}
	node, err := cluster.Find[corev1.Node](ctx, r.cache, store.Key{Name: pod.Spec.NodeName})
	if err != nil {
		return 0, err
	}
	ofNode, nodeWait := r.judgeNode(record, pod, node)
	if ofNode.Outcome != verdict.Fine {
		return 0, r.carryOut(ctx, gs, ofNode)
	}
	addressWait, err := r.locate(ctx, m, gs, pod, node)
	if err != nil {
		return 0, err
	}
	stallWait, err := r.reportStall(ctx, m, gs, ofPod)
	return soonest(nodeWait, addressWait, stallWait), err
}

func (r *Runtime) carryOut(ctx context.Context, gs *server, v verdict.Verdict) error {
	end := lifecycle.Shutdown
	if v.Outcome == verdict.Failed {
		end = lifecycle.Unhealthy
	}
	return r.change(ctx, gs, func(gs *server, now time.Time) error { return end(gs, v.Reason, v.Message, now) })
}

// replaceable reports whether a server can be retired at no loss: nobody has it, and its set starts another.
func replaceable(gs *server) bool {
	return gs.Status.State == agonesv1.GameServerStateReady && mirror.Owner(gs) != nil
}

func (r *Runtime) judgeNode(record *store.GameServer, pod *corev1.Pod, node *corev1.Node) (verdict.Verdict, time.Duration) {
	if node == nil || !replaceable(record.Object) {
		return verdict.Verdict{}, 0
	}
	spec := &corev1.PodSpec{Tolerations: pod.Spec.Tolerations}
	if v, wait := verdict.OfNode(node, spec, time.Now(), r.NodeGrace); v.Outcome == verdict.Fine {
		return v, wait
	}
	// Only the template tells a pinned Pod from a scheduled one, and it is costly to read.
	if template, err := r.Store.Template(record); err == nil {
		spec.NodeName = template.Spec.NodeName
	}
	return verdict.OfNode(node, spec, time.Now(), r.NodeGrace)
}

// locate gives a server its first address at once, and a new one only when that has lasted.
func (r *Runtime) locate(ctx context.Context, m *memory, gs *server, pod *corev1.Pod, node *corev1.Node) (wait time.Duration, err error) {
	at, ok := verdict.Locate(pod, node)
	if !ok || at.Shows(gs) {
		m.drift = verdict.Drift{}
		return 0, nil
	}
	if old := gs.Status.Address; old != "" {
		if m.drift, wait = m.drift.Observe(at, time.Now(), r.NodeGrace); wait > 0 {
			return wait, nil
		}
		// A game may have published the address that it started with.
		if !at.Keeps(old) && replaceable(gs) {
			return 0, r.carryOut(ctx, gs, verdict.Verdict{
				Outcome: verdict.Finished, Reason: "AddressChanged", Message: fmt.Sprintf("Node %s no longer has the address %s", at.NodeName, old),
			})
		}
	}
	return 0, r.change(ctx, gs, func(gs *server, now time.Time) error { return lifecycle.Schedule(gs, lifecycle.Placement(at), now) })
}

func (r *Runtime) reportStall(ctx context.Context, m *memory, gs *server, v verdict.Verdict) (time.Duration, error) {
	if v.Outcome == verdict.Fine {
		if !m.stalled || gs.Status.Reason != lifecycle.ReasonStalled {
			return 0, nil
		}
		err := r.change(ctx, gs, func(gs *server, _ time.Time) error {
			gs.Status.Reason, gs.Status.Message = "", ""
			return nil
		})
		m.stalled = err != nil
		return 0, err
	}
	patience := pendingPatience
	if v.Outcome == verdict.Blocked {
		patience = blockedPatience
	}
	if wait := patience - time.Since(lifecycle.Since(gs)); wait > 0 {
		return wait, nil
	}
	if m.stalled = true; gs.Status.Message == v.Message {
		return 0, nil
	}
	return 0, r.change(ctx, gs, func(gs *server, _ time.Time) error {
		lifecycle.Stall(gs, v.Message)
		return nil
	})
}

// soonest returns the shortest of the waits that are set.
func soonest(waits ...time.Duration) (first time.Duration) {
	for _, wait := range waits {
		if wait > 0 && (first == 0 || wait < first) {
			first = wait
		}
	}
	return first
}
