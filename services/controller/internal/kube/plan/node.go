package plan

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/link"
)

// The taints with which a node's removal begins.
var leavingTaints = []string{corev1.TaintNodeUnschedulable, "ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted"}

// nodeEnding decides what becomes of a server whose node has died or is being emptied. It returns the step that ends
// the server, or else how much is left of the node's grace period.
//
// A match plays on, since a node that is merely cut off from the API server looks the same as a dead one. If the Node
// is deleted, Kubernetes deletes its Pods, and podEnding takes over.
func nodeEnding(s Server, now time.Time) (Step, time.Duration) {
	// The replacement of a pinned Pod would land on the same node, without end.
	if s.Node == nil || !replaceable(s.Record) || s.Pinned {
		return nil, 0
	}
	taints := s.Node.Spec.Taints
	if s.Node.Spec.Unschedulable {
		taints = append(slices.Clip(taints), corev1.Taint{Key: corev1.TaintNodeUnschedulable})
	}
	for _, taint := range taints {
		if slices.Contains(leavingTaints, taint.Key) && !tolerates(&s.Pod.Spec, taint.Key) {
			return ShutDown{"NodeCordoned", fmt.Sprintf("Node %s takes no new matches", s.Node.Name)}, 0
		}
	}
	for _, condition := range s.Node.Status.Conditions {
		if condition.Type != corev1.NodeReady || condition.Status == corev1.ConditionTrue {
			continue
		}
		if left := s.NodeGrace - now.Sub(condition.LastTransitionTime.Time); left > 0 {
			return nil, left
		}
		return ShutDown{"NodeNotReady", fmt.Sprintf("Node %s is not ready", s.Node.Name)}, 0
	}
	return nil, 0
}

// replaceable reports whether a server can be ended at no loss: nobody has it, and its set starts another.
func replaceable(gs *agonesv1.GameServer) bool {
	return gs.Status.State == agonesv1.GameServerStateReady && link.Owner(gs) != nil
}

func tolerates(spec *corev1.PodSpec, key string) bool {
	return slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
		return (t.Key == key || t.Key == "" && t.Operator == corev1.TolerationOpExists) &&
			(t.Effect == "" || t.Effect == corev1.TaintEffectNoSchedule)
	})
}
