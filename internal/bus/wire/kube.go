package wire

import "time"

// What the allocator asks of a cluster's controller.
const (
	// CheckedSubject is answered by the leader, once it has checked the store against the resources.
	CheckedSubject = "fleetbus.kube.v1.checked"
	// PoliciesPrefix and a namespace ask for that namespace's allocation policies to be copied to the store.
	// The reply is empty, or says what went wrong.
	PoliciesPrefix = "fleetbus.kube.v1.policies."
)

// The controller has a time to list the policies and a time to store them. The allocator waits for both.
const (
	PoliciesListTimeout  = 3 * time.Second
	PoliciesStoreTimeout = 6 * time.Second
	PoliciesTimeout      = PoliciesListTimeout + PoliciesStoreTimeout + time.Second
)
