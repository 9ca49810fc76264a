package backup

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/ports"
	"github.com/fleetbus/fleetbus/internal/resource"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

// asDeclared returns a copy of an object without what the system added.
func asDeclared(object resource.Object) resource.Object {
	object = object.DeepCopyObject().(resource.Object)
	object.GetObjectKind().SetGroupVersionKind(resource.Of(object).GVK)
	object.SetUID("")
	object.SetResourceVersion("")
	object.SetGeneration(0)
	object.SetCreationTimestamp(metav1.Time{})
	object.SetFinalizers(nil)
	object.SetOwnerReferences(nil)
	switch object := object.(type) {
	case *agonesv1.Fleet:
		object.Status = agonesv1.FleetStatus{}
	case *agonesv1.GameServerSet:
		object.Status = agonesv1.GameServerSetStatus{}
	case *autoscalingv1.FleetAutoscaler:
		object.Status = autoscalingv1.FleetAutoscalerStatus{}
	case *agonesv1.GameServer:
		declareServer(object)
	}
	return object
}

func declareServer(gs *agonesv1.GameServer) {
	status := gs.Status
	gs.Status = agonesv1.GameServerStatus{}
	if _, elsewhere := gs.DevAddress(); elsewhere {
		// The same game runs on, so what it stored still counts.
		gs.Status.Counters, gs.Status.Lists, gs.Status.Players = status.Counters, status.Lists, status.Players
		return
	}
	ofTheGame := func(key, _ string) bool {
		return strings.HasPrefix(key, agonesv1.SDKMetadataPrefix) && key != agonesv1.VersionAnnotation ||
			key == agonesv1.LastAllocatedAnnotation || key == agonesv1.GameServerErroredAtAnnotation
	}
	maps.DeleteFunc(gs.Labels, ofTheGame)
	maps.DeleteFunc(gs.Annotations, ofTheGame)
	gs.Spec.Ports = unnumber(gs.Spec.Ports)
}

// unnumber undoes ports.Assign. The halves of a TCPUDP port are joined, so that they get one number again.
func unnumber(numbered []agonesv1.GameServerPort) []agonesv1.GameServerPort {
	numbered = slices.Clone(numbered)
	for i := 0; i < len(numbered); i++ {
		whole := numbered[i]
		if name, ok := strings.CutSuffix(whole.Name, "-tcp"); ok && whole.HostPort != 0 {
			whole.Name, whole.Protocol = name, agonesv1.ProtocolTCPUDP
			halves := ports.Expand([]agonesv1.GameServerPort{whole})
			twin := slices.IndexFunc(numbered, func(port agonesv1.GameServerPort) bool { return equality.Semantic.DeepEqual(port, halves[1]) })
			if twin > i && numbered[i].Protocol == halves[0].Protocol {
				numbered[i] = whole
				numbered = slices.Delete(numbered, twin, twin+1)
			}
		}
		switch port := &numbered[i]; port.PortPolicy {
		case agonesv1.Dynamic:
			port.HostPort = 0
		case agonesv1.Passthrough:
			port.HostPort, port.ContainerPort = 0, 0
		}
	}
	return numbered
}
