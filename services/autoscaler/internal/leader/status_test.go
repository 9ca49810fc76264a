package leader

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetbus/fleetbus/internal/model/scaling"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

// Each step starts from the status that the last one left.
func TestEachChangedConditionIsOneEvent(t *testing.T) {
	decided := func(policy autoscalingv1.FleetAutoscalerPolicyType, limit string) scaling.Decision {
		return scaling.Decision{Replicas: 5, Target: scaling.Target{Replicas: 5, Policy: policy, Limit: limit}}
	}
	down := scaling.Decision{Err: errors.New(strings.Repeat("down ", 10_000))}
	var status autoscalingv1.FleetAutoscalerStatus
	for _, step := range []struct {
		name    string
		outcome outcome
		want    string
	}{
		{"no fleet", outcome{missing: true}, "FailedGetFleet"},
		{"three things at once", outcome{decision: decided("Chain:a:Buffer", "maxReplicas of 5"), resized: true}, "ChainPolicy AutoScalingFleet ScalingLimited"},
		{"the same resize again", outcome{decision: decided("Chain:a:Buffer", "maxReplicas of 5"), resized: true}, "AutoScalingFleet"},
		{"another entry", outcome{decision: decided("Chain:b:Buffer", "")}, "ChainPolicy"},
		{"a failed policy", outcome{decision: down}, "FleetAutoscaler"},
		{"a failed resize", outcome{decision: decided("Buffer", ""), resizeErr: errors.New("refused")}, "AutoScalingFleetError"},
		{"an inactive schedule is no failure", outcome{decision: scaling.Decision{Target: scaling.Target{Inactive: true}}}, ""},
		{"overruled", outcome{overruledBy: "older"}, "FleetAutoscaler"},
	} {
		var reasons []string
		for _, write := range statusWrites(status, 1, step.outcome, time.Now()) {
			status, reasons = write.status, append(reasons, write.reason)
			if write.reason != "" && !slices.ContainsFunc(status.Conditions, func(c metav1.Condition) bool { return c.Reason == write.reason && c.Message != "" }) {
				t.Errorf("%s: no condition words the event %s", step.name, write.reason)
			}
			if faults := validation.ValidateConditions(status.Conditions, field.NewPath("conditions")); len(faults) > 0 {
				t.Errorf("%s: Kubernetes would refuse this: %v", step.name, faults)
			}
		}
		if got := strings.Join(reasons, " "); got != step.want || status.AbleToScale != (step.outcome.failure() == nil) {
			t.Errorf("%s: events %q, want %q; status %+v", step.name, got, step.want, status)
		}

		step.outcome.resized = false
		again := statusWrites(status, 1, step.outcome, time.Now().Add(time.Hour))
		if len(again) != 1 || again[0].reason != "" || !equality.Semantic.DeepEqual(again[0].status, status) {
			t.Errorf("%s: a pass with no news writes %+v", step.name, again)
		}
	}
}
