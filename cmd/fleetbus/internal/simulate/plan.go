package simulate

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetbus/fleetbus/internal/model/scaling"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

// Plan is a set of scenarios to compare.
type Plan struct {
	// Autoscaler is valid, or nil for a Buffer policy with no limit to speak of.
	Autoscaler *autoscalingv1.FleetAutoscaler
	// Fleet may be nil, unless the policy reads a counter or list.
	Fleet *agonesv1.Fleet
	// Buffers each replace the policy's bufferSize.
	Buffers []string
	Startup time.Duration
	// Poll, if set, runs each scenario a second time, evaluated only at this interval.
	Poll time.Duration
}

// Scenarios lists the plan's runs, in the order to show them.
func (p Plan) Scenarios() ([]Scenario, error) {
	if p.Autoscaler == nil {
		p.Autoscaler = &autoscalingv1.FleetAutoscaler{Spec: autoscalingv1.FleetAutoscalerSpec{Policy: autoscalingv1.FleetAutoscalerPolicy{
			Type: autoscalingv1.BufferPolicyType, Buffer: &autoscalingv1.BufferPolicy{MinReplicas: 1, MaxReplicas: maxServers},
		}}}
		if len(p.Buffers) == 0 {
			p.Buffers = []string{"10"}
		}
	}
	if p.Poll != 0 && p.Poll < time.Second {
		return nil, fmt.Errorf("the polling interval is %s, and must be at least 1s", p.Poll)
	}
	if p.Fleet == nil {
		p.Fleet = &agonesv1.Fleet{}
		p.Fleet.Name = p.Autoscaler.Spec.FleetName
	}
	fleet := p.Fleet.DeepCopy()
	fleet.Namespace = cmp.Or(fleet.Namespace, p.Autoscaler.Namespace, "default")

	var scenarios []Scenario
	add := func(name string, spec *autoscalingv1.FleetAutoscalerSpec) {
		scenario := Scenario{Name: name, Autoscaler: *spec, Fleet: fleet, Startup: p.Startup}
		scenarios = append(scenarios, scenario)
		if scenario.Poll = p.Poll; p.Poll > 0 {
			scenarios = append(scenarios, scenario)
		}
	}
	if len(p.Buffers) == 0 {
		add(cmp.Or(p.Autoscaler.Name, string(p.Autoscaler.Spec.Policy.Type)), &p.Autoscaler.Spec)
	}
	for _, text := range p.Buffers {
		spec := p.Autoscaler.Spec.DeepCopy()
		if err := setBuffer(&spec.Policy, intstr.Parse(text)); err != nil {
			return nil, err
		}
		add("buffer "+text, spec)
	}
	return scenarios, nil
}

func setBuffer(policy *autoscalingv1.FleetAutoscalerPolicy, size intstr.IntOrString) error {
	switch policy.Type {
	case autoscalingv1.BufferPolicyType:
		policy.Buffer.BufferSize = size
	case autoscalingv1.CounterPolicyType:
		policy.Counter.BufferSize = size
	case autoscalingv1.ListPolicyType:
		policy.List.BufferSize = size
	default:
		return fmt.Errorf("a %s policy has no single buffer to replace; edit the file instead", policy.Type)
	}
	_, err := scaling.ParseBufferSize(size)
	return err
}
