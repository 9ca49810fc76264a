package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// FleetAutoscalerPolicyType names a kind of policy.
type FleetAutoscalerPolicyType string

// The policy types.
const (
	BufferPolicyType   FleetAutoscalerPolicyType = "Buffer"
	WebhookPolicyType  FleetAutoscalerPolicyType = "Webhook"
	CounterPolicyType  FleetAutoscalerPolicyType = "Counter"
	ListPolicyType     FleetAutoscalerPolicyType = "List"
	SchedulePolicyType FleetAutoscalerPolicyType = "Schedule"
	ChainPolicyType    FleetAutoscalerPolicyType = "Chain"
	WasmPolicyType     FleetAutoscalerPolicyType = "Wasm"
)

// FleetAutoscalerPolicy decides a Fleet's size. Only the block that its type names is read.
type FleetAutoscalerPolicy struct {
	// Type is Buffer, Webhook, Counter, List, Schedule, Chain or Wasm.
	// +required
	// +kubebuilder:validation:Enum=Buffer;Webhook;Counter;List;Schedule;Chain;Wasm
	Type FleetAutoscalerPolicyType `json:"type"`
	// Buffer keeps a number of servers free.
	// +optional
	// +nullable
	Buffer *BufferPolicy `json:"buffer,omitempty"`
	// Webhook asks an HTTP endpoint for the size.
	// +optional
	// +nullable
	Webhook *URLConfiguration `json:"webhook,omitempty"`
	// Counter keeps free capacity in a counter.
	// +optional
	// +nullable
	Counter *CounterPolicy `json:"counter,omitempty"`
	// List keeps free capacity in a list.
	// +optional
	// +nullable
	List *ListPolicy `json:"list,omitempty"`
	// Wasm asks a WebAssembly module for the size.
	// +optional
	// +nullable
	Wasm *WasmPolicy `json:"wasm,omitempty"`
	// Schedule applies a policy at set times.
	// +optional
	// +nullable
	Schedule *SchedulePolicy `json:"schedule,omitempty"`
	// Chain tries policies in order. The first that applies and does not fail decides.
	// +optional
	// +nullable
	Chain []ChainEntry `json:"chain,omitempty"`
}

// ChainEntry is one policy of a chain: any type but Chain.
type ChainEntry struct {
	// ID names the entry in the status. It must be unique in the chain.
	// +optional
	ID string `json:"id,omitempty"`
	// Type is Buffer, Webhook, Counter, List, Schedule or Wasm.
	// +required
	// +kubebuilder:validation:Enum=Buffer;Webhook;Counter;List;Schedule;Wasm
	Type FleetAutoscalerPolicyType `json:"type"`
	// Buffer keeps a number of servers free.
	// +optional
	// +nullable
	Buffer *BufferPolicy `json:"buffer,omitempty"`
	// Webhook asks an HTTP endpoint for the size.
	// +optional
	// +nullable
	Webhook *URLConfiguration `json:"webhook,omitempty"`
	// Counter keeps free capacity in a counter.
	// +optional
	// +nullable
	Counter *CounterPolicy `json:"counter,omitempty"`
	// List keeps free capacity in a list.
	// +optional
	// +nullable
	List *ListPolicy `json:"list,omitempty"`
	// Wasm asks a WebAssembly module for the size.
	// +optional
	// +nullable
	Wasm *WasmPolicy `json:"wasm,omitempty"`
	// Schedule applies a policy at set times.
	// +optional
	// +nullable
	Schedule *SchedulePolicy `json:"schedule,omitempty"`
}

// Policy returns the entry in the general form, sharing its blocks.
func (e ChainEntry) Policy() FleetAutoscalerPolicy {
	return FleetAutoscalerPolicy{Type: e.Type, Buffer: e.Buffer, Webhook: e.Webhook, Counter: e.Counter, List: e.List, Wasm: e.Wasm, Schedule: e.Schedule}
}

// LeafPolicy is a policy that holds no other: any type but Schedule and Chain.
type LeafPolicy struct {
	// Type is Buffer, Webhook, Counter, List or Wasm.
	// +required
	// +kubebuilder:validation:Enum=Buffer;Webhook;Counter;List;Wasm
	Type FleetAutoscalerPolicyType `json:"type"`
	// Buffer keeps a number of servers free.
	// +optional
	// +nullable
	Buffer *BufferPolicy `json:"buffer,omitempty"`
	// Webhook asks an HTTP endpoint for the size.
	// +optional
	// +nullable
	Webhook *URLConfiguration `json:"webhook,omitempty"`
	// Counter keeps free capacity in a counter.
	// +optional
	// +nullable
	Counter *CounterPolicy `json:"counter,omitempty"`
	// List keeps free capacity in a list.
	// +optional
	// +nullable
	List *ListPolicy `json:"list,omitempty"`
	// Wasm asks a WebAssembly module for the size.
	// +optional
	// +nullable
	Wasm *WasmPolicy `json:"wasm,omitempty"`
}

// Policy returns the leaf in the general form, sharing its blocks.
func (l LeafPolicy) Policy() FleetAutoscalerPolicy {
	return FleetAutoscalerPolicy{Type: l.Type, Buffer: l.Buffer, Webhook: l.Webhook, Counter: l.Counter, List: l.List, Wasm: l.Wasm}
}

// BufferPolicy keeps servers free on top of the Allocated ones.
type BufferPolicy struct {
	// MaxReplicas is the largest size.
	// +required
	// +kubebuilder:validation:Minimum=1
	MaxReplicas int32 `json:"maxReplicas"`
	// MinReplicas is the smallest size: 0 or at least bufferSize, and at least 1 with a percentage.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MinReplicas int32 `json:"minReplicas,omitempty"`
	// BufferSize is how many servers to keep free: a number, or a share of the resulting Fleet from "1%" to "99%".
	// +required
	BufferSize intstr.IntOrString `json:"bufferSize"`
}

// CounterPolicy keeps free capacity in one counter, summed over the Fleet.
type CounterPolicy struct {
	// Key names a counter in the Fleet's template.
	// +required
	Key string `json:"key"`
	// MaxCapacity is the largest total capacity.
	// +required
	// +kubebuilder:validation:Minimum=1
	MaxCapacity int64 `json:"maxCapacity"`
	// MinCapacity is the smallest total capacity: 0 or at least bufferSize, and at least 1 with a percentage.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MinCapacity int64 `json:"minCapacity,omitempty"`
	// BufferSize is how much capacity to keep free, in slots: a number, or a share from "1%" to "99%".
	// +required
	BufferSize intstr.IntOrString `json:"bufferSize"`
}

// ListPolicy keeps free capacity in one list, summed over the Fleet.
type ListPolicy struct {
	// Key names a list in the Fleet's template.
	// +required
	Key string `json:"key"`
	// MaxCapacity is the largest total capacity.
	// +required
	// +kubebuilder:validation:Minimum=1
	MaxCapacity int64 `json:"maxCapacity"`
	// MinCapacity is the smallest total capacity: 0 or at least bufferSize, and at least 1 with a percentage.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MinCapacity int64 `json:"minCapacity,omitempty"`
	// BufferSize is how much capacity to keep free, in slots: a number, or a share from "1%" to "99%".
	// +required
	BufferSize intstr.IntOrString `json:"bufferSize"`
}

// URLConfiguration locates an HTTP endpoint by exactly one of a URL and a Service.
type URLConfiguration struct {
	// URL is the full http or https address.
	// +optional
	URL *string `json:"url,omitempty"`
	// Service is a Kubernetes Service. It is called by HTTPS if caBundle is set, and otherwise by HTTP.
	// +optional
	Service *ServiceReference `json:"service,omitempty"`
	// CABundle holds the PEM certificates to trust in place of the system's, in base64.
	// +optional
	CABundle []byte `json:"caBundle,omitempty"`
}

// ServiceReference locates an endpoint of a Kubernetes Service.
type ServiceReference struct {
	// Namespace is the Service's namespace. An empty one means "default".
	// +optional
	Namespace string `json:"namespace"`
	// Name is the Service's name.
	// +required
	Name string `json:"name"`
	// Path is the URL's path.
	// +optional
	Path *string `json:"path,omitempty"`
	// Port is the Service's port. The default is 8000.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port *int32 `json:"port,omitempty"`
}

// SchedulePolicy applies a policy at set times, and otherwise leaves the Fleet alone.
type SchedulePolicy struct {
	// Between bounds the dates on which the schedule applies.
	// +optional
	Between Between `json:"between,omitzero"`
	// ActivePeriod picks recurring periods within those dates.
	// +optional
	ActivePeriod ActivePeriod `json:"activePeriod,omitzero"`
	// Policy decides the size while the schedule is active.
	// +required
	Policy LeafPolicy `json:"policy"`
}

// Between is a span of time that includes its ends.
type Between struct {
	// Start is the first moment, in RFC 3339. Without it there is no lower bound.
	// +optional
	// +nullable
	Start metav1.Time `json:"start,omitzero"`
	// End is the last moment, in RFC 3339, and must be in the future. Without it there is no upper bound.
	// +optional
	// +nullable
	End metav1.Time `json:"end,omitzero"`
}

// ActivePeriod is a recurring period.
type ActivePeriod struct {
	// Timezone is the IANA name of the zone that startCron is read in. The default is UTC.
	// +optional
	Timezone string `json:"timezone,omitempty"`
	// StartCron says when each period starts: five cron fields, or a word such as @daily. Without it the schedule is always active.
	// +optional
	StartCron string `json:"startCron,omitempty"`
	// Duration is the length of each period, such as 90m or 2h. Without it a period never ends.
	// +optional
	Duration string `json:"duration,omitempty"`
}

// WasmPolicy asks an Extism WebAssembly module for the size. Its input and output are those of a webhook.
type WasmPolicy struct {
	// Function names the exported function to call. The default is "scale".
	// +optional
	// +kubebuilder:default=scale
	Function string `json:"function,omitempty"`
	// Config is handed to the module as its plug-in configuration.
	// +optional
	Config map[string]string `json:"config,omitempty"`
	// From says where to fetch the module.
	// +required
	From WasmFrom `json:"from"`
	// Hash is the module's SHA-256, as 64 hexadecimal digits. A module that differs is refused.
	// +optional
	// +kubebuilder:validation:Pattern=`^([a-fA-F0-9]{64})?$`
	Hash string `json:"hash,omitempty"`
}

// WasmFrom says where to fetch a module.
type WasmFrom struct {
	// URL locates the module, which is fetched by GET.
	// +required
	URL *URLConfiguration `json:"url,omitempty"`
}
