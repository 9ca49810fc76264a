package wire

// Values in a FleetAutoscaler's status that other programs than the autoscaler act on.
const (
	// AbleToScale is the type of the condition that is false while the autoscaler cannot work.
	AbleToScale = "AbleToScale"
	// ReasonResized and ReasonChain are the two reasons that are not failures.
	ReasonResized = "AutoScalingFleet"
	ReasonChain   = "ChainPolicy"
)
