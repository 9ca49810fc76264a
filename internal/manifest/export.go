package manifest

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/resource"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// cleanExport takes from the output of `get -o yaml` what a server added, leaving what a person would have written.
// It belongs to the object that was exported, and would give a new one that object's identity, owner and ports.
func cleanExport(object resource.Object) {
	if object.GetUID() == "" && object.GetResourceVersion() == "" {
		return
	}
	annotations := object.GetAnnotations()
	for _, key := range []string{corev1.LastAppliedConfigAnnotation, agonesv1.VersionAnnotation, agonesv1.LastAllocatedAnnotation, agonesv1.GameServerErroredAtAnnotation} {
		delete(annotations, key)
	}
	if len(annotations) == 0 {
		object.SetAnnotations(nil)
	}
	finalizers := slices.DeleteFunc(object.GetFinalizers(), func(name string) bool {
		return name == agonesv1.FinalizerName || name == agonesv1.LegacyFinalizerName
	})
	if len(finalizers) == 0 {
		finalizers = nil
	}
	object.SetFinalizers(finalizers)
	object.SetUID("")
	object.SetResourceVersion("")
	object.SetGeneration(0)
	object.SetSelfLink("")
	object.SetCreationTimestamp(metav1.Time{})
	object.SetDeletionTimestamp(nil)
	object.SetDeletionGracePeriodSeconds(nil)
	object.SetManagedFields(nil)
	object.SetOwnerReferences(nil)
	if status := reflect.ValueOf(object).Elem().FieldByName("Status"); status.IsValid() {
		status.SetZero()
	}

	if gs, ok := object.(*agonesv1.GameServer); ok {
		for i := range gs.Spec.Ports {
			switch port := &gs.Spec.Ports[i]; port.PortPolicy {
			case agonesv1.Dynamic:
				port.HostPort = 0
			case agonesv1.Passthrough:
				port.HostPort, port.ContainerPort = 0, 0
			}
		}
	}
}
