package verdict

import (
	"fmt"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// Location says where players find a server.
type Location struct {
	NodeName  string
	Address   string
	Addresses []corev1.NodeAddress
}

// Locate returns a Pod's location, once it has an IP address and its node has a usable address.
func Locate(pod *corev1.Pod, node *corev1.Node) (Location, bool) {
	if node == nil || len(pod.Status.PodIPs) == 0 {
		return Location{}, false
	}
	at := Location{NodeName: node.Name, Address: bestAddress(node), Addresses: slices.Clone(node.Status.Addresses)}
	for _, ip := range pod.Status.PodIPs {
		at.Addresses = append(at.Addresses, corev1.NodeAddress{Type: agonesv1.NodePodIP, Address: ip.IP})
	}
	return at, at.Address != ""
}

func bestAddress(node *corev1.Node) string {
	for _, kind := range []corev1.NodeAddressType{corev1.NodeExternalDNS, corev1.NodeExternalIP, corev1.NodeInternalDNS, corev1.NodeInternalIP} {
		for _, a := range node.Status.Addresses {
			if a.Type != kind || a.Address == "" {
				continue
			}
			if _, err := netip.ParseAddr(a.Address); err == nil || kind == corev1.NodeExternalDNS || kind == corev1.NodeInternalDNS {
				return a.Address
			}
		}
	}
	return ""
}

// Shows reports whether a server's status has this location.
func (at Location) Shows(gs *agonesv1.GameServer) bool {
	return gs.Status.NodeName == at.NodeName && gs.Status.Address == at.Address && slices.Equal(gs.Status.Addresses, at.Addresses)
}

// Keeps reports whether an address that was handed out still leads to this location.
func (at Location) Keeps(address string) bool {
	return slices.ContainsFunc(at.Addresses, func(a corev1.NodeAddress) bool { return a.Address == address })
}

// Drift follows a location that differs from the one in a server's status. Its zero value is no drift.
type Drift struct {
	to    string
	since time.Time
}

// Observe returns the drift after a look at the present location, and how much longer it must last to count.
func (d Drift) Observe(at Location, now time.Time, grace time.Duration) (Drift, time.Duration) {
	if d.to != at.Address {
		d = Drift{to: at.Address, since: now}
	}
	return d, max(0, grace-now.Sub(d.since))
}

// The taints with which a node's removal begins.
var leavingTaints = []string{corev1.TaintNodeUnschedulable, "ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted"}

// OfNode judges whether a node should keep Ready servers made from a Pod spec. It never speaks for a match.
// A node that is not ready has a grace period; the duration is what remains of it.
func OfNode(node *corev1.Node, spec *corev1.PodSpec, now time.Time, grace time.Duration) (Verdict, time.Duration) {
	// The replacement of a pinned or tolerant Pod could land on the same node, without end.
	if spec.NodeName != "" {
		return Verdict{}, 0
	}
	taints := node.Spec.Taints
	if node.Spec.Unschedulable {
		taints = append(slices.Clip(taints), corev1.Taint{Key: corev1.TaintNodeUnschedulable})
	}
	for _, taint := range taints {
		if slices.Contains(leavingTaints, taint.Key) && !tolerates(spec, taint.Key) {
			return Verdict{Finished, "NodeCordoned", fmt.Sprintf("Node %s takes no new matches", node.Name)}, 0
		}
	}
	for _, condition := range node.Status.Conditions {
		if condition.Type != corev1.NodeReady || condition.Status == corev1.ConditionTrue {
			continue
		}
		if left := grace - now.Sub(condition.LastTransitionTime.Time); left > 0 {
			return Verdict{}, left
		}
		return Verdict{Finished, "NodeNotReady", fmt.Sprintf("Node %s is not ready", node.Name)}, 0
	}
	return Verdict{}, 0
}

func tolerates(spec *corev1.PodSpec, key string) bool {
	return slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
		return (t.Key == key || t.Key == "" && t.Operator == corev1.TolerationOpExists) &&
			(t.Effect == "" || t.Effect == corev1.TaintEffectNoSchedule)
	})
}
