package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// GameServerSet keeps a number of servers of one template running. A Fleet makes one for each of its templates.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=gss;gsset
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.labelSelector
// +kubebuilder:printcolumn:name="Scheduling",type=string,JSONPath=`.spec.scheduling`
// +kubebuilder:printcolumn:name="Desired",type=integer,JSONPath=`.spec.replicas`
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.replicas`
// +kubebuilder:printcolumn:name="Allocated",type=integer,JSONPath=`.status.allocatedReplicas`
// +kubebuilder:printcolumn:name="Ready",type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type GameServerSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what to run, and how many.
	// +required
	Spec GameServerSetSpec `json:"spec"`
	// Status sums the set's servers.
	// +optional
	Status GameServerSetStatus `json:"status"`
}

// GameServerSetList is a list of GameServerSets.
//
// +kubebuilder:object:root=true
type GameServerSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	// Items are the sets.
	Items []GameServerSet `json:"items"`
}

// GameServerSetSpec says what a set runs, and how many.
type GameServerSetSpec struct {
	// Replicas is how many servers to keep, Allocated and Reserved ones included.
	// +required
	// +kubebuilder:validation:Minimum=0
	Replicas int32 `json:"replicas"`
	// AllocationOverflow marks the Allocated servers that exceed replicas after a scale-down or during a rollout.
	// +optional
	// +nullable
	AllocationOverflow *AllocationOverflow `json:"allocationOverflow,omitempty"`
	// Scheduling is Packed (the default) to fill few nodes, or Distributed to spread over many.
	// +optional
	Scheduling SchedulingStrategy `json:"scheduling,omitempty"`
	// Priorities order servers for scale-down: the first in this order goes first. Later entries break ties.
	// +optional
	// +nullable
	Priorities []Priority `json:"priorities,omitempty"`
	// Template describes each server. It cannot be changed.
	// +required
	Template GameServerTemplateSpec `json:"template"`
}

// GameServerSetStatus sums a set's servers.
type GameServerSetStatus struct {
	// Replicas counts the servers that are neither Shutdown nor being deleted.
	// +optional
	Replicas int32 `json:"replicas"`
	// ReadyReplicas counts the Ready servers.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas"`
	// ReservedReplicas counts the Reserved servers.
	// +optional
	ReservedReplicas int32 `json:"reservedReplicas"`
	// AllocatedReplicas counts the Allocated servers.
	// +optional
	AllocatedReplicas int32 `json:"allocatedReplicas"`
	// ShutdownReplicas counts the servers that are Shutdown or being deleted.
	// +optional
	ShutdownReplicas int32 `json:"shutdownReplicas"`
	// Players sums the players of servers that track them.
	// +optional
	// +nullable
	Players *AggregatedPlayerStatus `json:"players,omitempty"`
	// Counters sums each counter over the servers.
	// +optional
	// +nullable
	Counters map[string]AggregatedCounterStatus `json:"counters,omitempty"`
	// Lists sums each list over the servers.
	// +optional
	// +nullable
	Lists map[string]AggregatedListStatus `json:"lists,omitempty"`
	// LabelSelector is the selector that the scale subresource reports.
	// +optional
	LabelSelector string `json:"labelSelector,omitempty"`
	// Conditions report trouble, such as servers that keep failing, with its cause.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
