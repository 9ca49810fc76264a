package v1

// Default fills in the sync interval and each Wasm policy's function.
func (a *FleetAutoscaler) Default() {
	if a.Spec.Sync == nil {
		a.Spec.Sync = &FleetAutoscalerSync{Type: FixedIntervalSyncType}
	}
	if sync := a.Spec.Sync; sync.Type == FixedIntervalSyncType && sync.FixedInterval.Seconds == 0 {
		sync.FixedInterval.Seconds = 30
	}
	a.Spec.Policy.defaultBlocks()
}

func (p FleetAutoscalerPolicy) defaultBlocks() {
	if p.Wasm != nil && p.Wasm.Function == "" {
		p.Wasm.Function = "scale"
	}
	if p.Schedule != nil {
		p.Schedule.Policy.Policy().defaultBlocks()
	}
	for _, entry := range p.Chain {
		entry.Policy().defaultBlocks()
	}
}
