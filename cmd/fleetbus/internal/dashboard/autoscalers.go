package dashboard

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

// autoscalerBrief is what a fleet's card says of its autoscaler.
type autoscalerBrief struct {
	Name    string `json:"name"`
	Policy  string `json:"policy"`
	Limited bool   `json:"limited"`

	fleet      string
	conditions []condition
}

func briefOf(fas *autoscalingv1.FleetAutoscaler) *autoscalerBrief {
	policy := fas.Spec.Policy
	brief := &autoscalerBrief{Name: fas.Name, Policy: string(policy.Type), Limited: fas.Status.ScalingLimited, fleet: keyOf(fas.Namespace, fas.Spec.FleetName)}
	if buffer := policy.Buffer; buffer != nil && policy.Type == autoscalingv1.BufferPolicyType {
		brief.Policy = fmt.Sprintf("Buffer of %s, up to %d", buffer.BufferSize.String(), buffer.MaxReplicas)
	}
	unable := slices.IndexFunc(fas.Status.Conditions, func(c metav1.Condition) bool {
		return c.Type == wire.AbleToScale && c.Status == metav1.ConditionFalse
	})
	if unable >= 0 {
		c := conditionOf(fas.Status.Conditions[unable])
		c.Type = "UnableToScale"
		brief.conditions = []condition{c}
	}
	return brief
}

// autoscalersByFleet picks, of several for one fleet, the first by name.
func (b *liveBook) autoscalersByFleet() map[string]*autoscalerBrief {
	b.mu.Lock()
	defer b.mu.Unlock()
	byFleet := map[string]*autoscalerBrief{}
	for _, brief := range b.autoscalers {
		if other := byFleet[brief.fleet]; other == nil || brief.Name < other.Name {
			byFleet[brief.fleet] = brief
		}
	}
	return byFleet
}
