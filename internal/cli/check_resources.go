package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/fleetplan"
	"github.com/fleetbus/fleetbus/internal/lifecycle"
	"github.com/fleetbus/fleetbus/internal/resource"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

// unclaimedAfter is how long a new server may wait for a host or a Kubernetes controller to take it.
const unclaimedAfter = 30 * time.Second

// diagnose finds the resources in trouble. Servers with the same trouble share one finding.
func diagnose(objects []resource.Object, now time.Time) []finding {
	var findings []finding
	totals, troubled := map[*resource.Kind]int{}, map[string][]*agonesv1.GameServer{}
	for _, object := range objects {
		kind := resource.Of(object)
		totals[kind]++
		name := inNamespace(kind.Name+"/"+object.GetName(), object.GetNamespace(), metav1.NamespaceDefault)
		var result, detail string
		switch o := object.(type) {
		case *agonesv1.Fleet:
			result, detail = judgeFleet(o)
		case *autoscalingv1.FleetAutoscaler:
			result, detail = judgeAutoscaler(o)
		case *agonesv1.GameServer:
			if trouble := serverTrouble(o, now); trouble != "" {
				troubled[trouble] = append(troubled[trouble], o)
			}
		}
		if result != "" {
			findings = append(findings, finding{result, name, detail})
		}
	}
	for _, trouble := range slices.Sorted(maps.Keys(troubled)) {
		first := troubled[trouble][0]
		findings = append(findings, finding{warned, count(len(troubled[trouble]), "server"),
			join(": ", trouble+", such as "+inNamespace(first.Name, first.Namespace, metav1.NamespaceDefault), first.Status.Message)})
	}
	summary := join(", ", count(totals[resource.Fleet], "fleet"), count(totals[resource.FleetAutoscaler], "autoscaler"), count(totals[resource.GameServer], "server"))
	return append([]finding{{passed, "resources", summary}}, findings...)
}

func judgeFleet(fleet *agonesv1.Fleet) (result, detail string) {
	status := fleet.Status
	for _, c := range status.Conditions {
		if c.Status != metav1.ConditionTrue || c.Type != fleetplan.ConditionReplicaFailure && c.Type != fleetplan.ConditionStalled {
			continue
		}
		if status.ReadyReplicas == 0 {
			return failed, join(": ", "no server is Ready", c.Reason, c.Message)
		}
		return warned, join(": ", c.Type, c.Reason, c.Message)
	}
	if status.AllocatedReplicas > 0 && status.ReadyReplicas == 0 && fleet.DesiredReplicas() > 0 && status.AllocatedReplicas >= fleet.DesiredReplicas() {
		return warned, "every server is allocated, so the next request for a Ready one will fail"
	}
	return "", ""
}

func judgeAutoscaler(autoscaler *autoscalingv1.FleetAutoscaler) (result, detail string) {
	status := autoscaler.Status
	why := func(kind string, holds metav1.ConditionStatus) string {
		for _, c := range status.Conditions {
			if c.Type == kind && c.Status == holds {
				return c.Message
			}
		}
		return ""
	}
	switch {
	case len(status.Conditions) == 0 && !status.AbleToScale:
		return warned, "it has not been evaluated yet"
	case !status.AbleToScale:
		return failed, cmp.Or(why("AbleToScale", metav1.ConditionFalse), "it cannot scale its fleet")
	}
	if buffer := autoscaler.Spec.Policy.Buffer; status.ScalingLimited && buffer != nil && status.DesiredReplicas >= buffer.MaxReplicas {
		return warned, fmt.Sprintf("it has reached maxReplicas (%d)", buffer.MaxReplicas)
	}
	return "", ""
}

func serverTrouble(gs *agonesv1.GameServer, now time.Time) string {
	switch state := gs.Status.State; {
	case gs.IsBeingDeleted():
		return ""
	case state == agonesv1.GameServerStateError, state == agonesv1.GameServerStateUnhealthy,
		gs.Status.Reason == lifecycle.ReasonStalled, gs.Status.Reason == lifecycle.ReasonRecovering:
		return join(" for ", string(state), gs.Status.Reason)
	case lifecycle.NeedsRuntime(gs) && now.Sub(gs.CreationTimestamp.Time) > unclaimedAfter:
		return "waiting for a host or a Kubernetes controller to start them"
	}
	return ""
}
