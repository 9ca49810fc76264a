// Package v1 holds GameServerAllocationPolicy, which sends allocations to other clusters.
//
// +kubebuilder:object:generate=true
// +groupName=multicluster.agones.dev
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "multicluster.agones.dev", Version: "v1"}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &GameServerAllocationPolicy{}, &GameServerAllocationPolicyList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
