// Package v1 holds GameServerAllocation, the request for a game server. It is answered, never stored, so it has no CRD.
//
// +kubebuilder:object:generate=true
// +groupName=allocation.agones.dev
// +kubebuilder:skip
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "allocation.agones.dev", Version: "v1"}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &GameServerAllocation{}, &GameServerAllocationList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
