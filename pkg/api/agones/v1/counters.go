package v1

import "k8s.io/utils/ptr"

const (
	// DefaultCapacity is the capacity of a counter or list whose spec gives none.
	DefaultCapacity int64 = 1000
	// ListMaxCapacity is the most values that a list can hold.
	ListMaxCapacity int64 = 1000
)

// CounterSpec is the starting value of a counter.
type CounterSpec struct {
	// Count is the starting count.
	// +optional
	// +kubebuilder:default=0
	// +kubebuilder:validation:Minimum=0
	Count int64 `json:"count"`
	// Capacity is the highest count allowed. It is 1000 when absent; 0 means no room.
	// +optional
	// +kubebuilder:default=1000
	// +kubebuilder:validation:Minimum=0
	Capacity *int64 `json:"capacity,omitempty"`
}

// Initial returns the counter as a new server has it.
func (c CounterSpec) Initial() CounterStatus {
	return CounterStatus{Count: c.Count, Capacity: ptr.Deref(c.Capacity, DefaultCapacity)}
}

// ListSpec is the starting value of a list.
type ListSpec struct {
	// Capacity is the most values that the list may hold. It is 1000 when absent; 0 means no room.
	// +optional
	// +kubebuilder:default=1000
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	Capacity *int64 `json:"capacity,omitempty"`
	// Values are the starting values, each at most once.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=1000
	Values []string `json:"values,omitempty"`
}

// Initial returns the list as a new server has it. It shares no memory with the spec.
func (l ListSpec) Initial() ListStatus {
	return ListStatus{Capacity: ptr.Deref(l.Capacity, DefaultCapacity), Values: append([]string{}, l.Values...)}
}

// CounterStatus is the live value of a counter.
type CounterStatus struct {
	// Count is the present count.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Count int64 `json:"count"`
	// Capacity is the highest count allowed.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Capacity int64 `json:"capacity"`
}

// ListStatus is the live value of a list.
type ListStatus struct {
	// Capacity is the most values that the list may hold.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	Capacity int64 `json:"capacity"`
	// Values are the present values, oldest first.
	// +optional
	// +nullable
	// +kubebuilder:validation:MaxItems=1000
	Values []string `json:"values"`
}

// PlayersSpec turns on player tracking.
type PlayersSpec struct {
	// InitialCapacity is how many players a new server takes.
	// +optional
	// +kubebuilder:validation:Minimum=0
	InitialCapacity int64 `json:"initialCapacity,omitempty"`
}

// PlayerStatus holds the players connected to a server.
type PlayerStatus struct {
	// Count is how many players are connected.
	// +optional
	Count int64 `json:"count"`
	// Capacity is how many players the server takes.
	// +optional
	Capacity int64 `json:"capacity"`
	// IDs identify the connected players.
	// +optional
	// +nullable
	IDs []string `json:"ids"`
}

// AggregatedCounterStatus sums one counter over many servers.
type AggregatedCounterStatus struct {
	// AllocatedCount is the count over Allocated servers.
	// +optional
	AllocatedCount int64 `json:"allocatedCount"`
	// AllocatedCapacity is the capacity over Allocated servers.
	// +optional
	AllocatedCapacity int64 `json:"allocatedCapacity"`
	// Count is the count over all servers, starting ones included.
	// +optional
	Count int64 `json:"count"`
	// Capacity is the capacity over all servers, starting ones included.
	// +optional
	Capacity int64 `json:"capacity"`
}

// AggregatedListStatus sums one list over many servers.
type AggregatedListStatus struct {
	// AllocatedCount is the number of values over Allocated servers.
	// +optional
	AllocatedCount int64 `json:"allocatedCount"`
	// AllocatedCapacity is the capacity over Allocated servers.
	// +optional
	AllocatedCapacity int64 `json:"allocatedCapacity"`
	// Count is the number of values over all servers, starting ones included.
	// +optional
	Count int64 `json:"count"`
	// Capacity is the capacity over all servers, starting ones included.
	// +optional
	Capacity int64 `json:"capacity"`
}

// AggregatedPlayerStatus sums players over Ready, Reserved and Allocated servers.
type AggregatedPlayerStatus struct {
	// Count is how many players are connected.
	// +optional
	Count int64 `json:"count"`
	// Capacity is how many players the servers take.
	// +optional
	Capacity int64 `json:"capacity"`
}

// The values of Priority.Type and Priority.Order.
const (
	GameServerPriorityCounter    = "Counter"
	GameServerPriorityList       = "List"
	GameServerPriorityAscending  = "Ascending"
	GameServerPriorityDescending = "Descending"
)

// Priority ranks servers by the free capacity of a counter or list.
type Priority struct {
	// Type is Counter or List.
	// +required
	// +kubebuilder:validation:Enum=Counter;List
	Type string `json:"type"`
	// Key names the counter or list.
	// +required
	Key string `json:"key"`
	// Order is Ascending (the default) to put the least free capacity first, or Descending for the most.
	// +optional
	// +kubebuilder:default=Ascending
	// +kubebuilder:validation:Enum=Ascending;Descending
	Order string `json:"order,omitempty"`
}
