package backup

import (
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/cmd/fleetbus/internal/manifest"
	"github.com/fleetbus/fleetbus/internal/model/resource"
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
	gs.Spec.Ports = manifest.DeclaredPorts(gs.Spec.Ports)
}
