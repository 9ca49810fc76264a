// Package v1 holds the FleetAutoscaler resource, with its defaults and validation.
//
// +kubebuilder:object:generate=true
// +groupName=autoscaling.agones.dev
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "autoscaling.agones.dev", Version: "v1"}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &FleetAutoscaler{}, &FleetAutoscalerList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
