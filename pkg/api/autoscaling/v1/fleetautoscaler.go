package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// FleetAutoscaler sets the size of one Fleet by a policy.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=fas
// +kubebuilder:subresource:status
type FleetAutoscaler struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the Fleet and the policy.
	// +required
	Spec FleetAutoscalerSpec `json:"spec"`
	// Status is the outcome of the latest evaluation.
	// +optional
	Status FleetAutoscalerStatus `json:"status"`
}

// FleetAutoscalerList is a list of FleetAutoscalers.
//
// +kubebuilder:object:root=true
type FleetAutoscalerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	// Items are the autoscalers.
	Items []FleetAutoscaler `json:"items"`
}

// FleetAutoscalerSpec names a Fleet and the policy that sizes it.
type FleetAutoscalerSpec struct {
	// FleetName names a Fleet in the same namespace. It need not exist yet.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	FleetName string `json:"fleetName"`
	// Policy decides the Fleet's size.
	// +required
	Policy FleetAutoscalerPolicy `json:"policy"`
	// Sync sets how often the policy is evaluated when no event prompts it.
	// +optional
	Sync *FleetAutoscalerSync `json:"sync,omitempty"`
	// ScaleDownDelaySeconds is how long a lower size must hold before the Fleet shrinks to it.
	// +optional
	// +kubebuilder:validation:Minimum=0
	ScaleDownDelaySeconds int32 `json:"scaleDownDelaySeconds,omitempty"`
	// IdleSeconds is how long the Fleet may go without a match or demand before it shrinks to zero. 0 means never.
	// +optional
	// +kubebuilder:validation:Minimum=0
	IdleSeconds int32 `json:"idleSeconds,omitempty"`
}

// FleetAutoscalerSyncType is a way to time evaluations.
//
// +kubebuilder:validation:Enum=FixedInterval
type FleetAutoscalerSyncType string

// FixedIntervalSyncType evaluates at a fixed interval.
const FixedIntervalSyncType FleetAutoscalerSyncType = "FixedInterval"

// FleetAutoscalerSync times the evaluations that no event prompts.
type FleetAutoscalerSync struct {
	// Type is FixedInterval.
	// +required
	Type FleetAutoscalerSyncType `json:"type"`
	// FixedInterval holds the interval.
	// +optional
	FixedInterval FixedIntervalSync `json:"fixedInterval,omitzero"`
}

// FixedIntervalSync is the time between evaluations.
type FixedIntervalSync struct {
	// Seconds is the interval. The default is 30.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Seconds int32 `json:"seconds,omitempty"`
}

// FleetAutoscalerStatus is the outcome of an autoscaler's latest evaluation.
type FleetAutoscalerStatus struct {
	// CurrentReplicas is how many servers the Fleet had.
	// +optional
	CurrentReplicas int32 `json:"currentReplicas"`
	// DesiredReplicas is the size that the policy asked for.
	// +optional
	DesiredReplicas int32 `json:"desiredReplicas"`
	// LastScaleTime is when the autoscaler last changed the Fleet's size.
	// +optional
	// +nullable
	LastScaleTime *metav1.Time `json:"lastScaleTime,omitempty"`
	// AbleToScale is false while the Fleet is missing or the policy fails.
	// +optional
	AbleToScale bool `json:"ableToScale"`
	// ScalingLimited is true when a minimum or maximum changed the result.
	// +optional
	ScalingLimited bool `json:"scalingLimited"`
	// LastAppliedPolicy is the type of the policy that decided, or Chain:<id>:<type> for an entry of a chain.
	// +optional
	LastAppliedPolicy FleetAutoscalerPolicyType `json:"lastAppliedPolicy"`
	// Conditions explain the outcome, with the cause of any failure.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
