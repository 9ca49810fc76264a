package scaling

import (
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

func evaluateBuffer(policy *autoscalingv1.BufferPolicy, s Snapshot) (Target, error) {
	size, err := ParseBufferSize(policy.BufferSize)
	if err != nil {
		return Target{}, err
	}
	// Demand counts as if it were already allocated, so serving it starts and stops nothing.
	unmet := s.unmet()
	used := int64(s.Status.AllocatedReplicas) + unmet
	want := used + size.free(used)
	if unmet > 0 {
		want = max(want, s.busy()+unmet)
	}

	target := Target{Replicas: toReplicas(want), Most: policy.MaxReplicas}
	if want > int64(policy.MaxReplicas) {
		target.Replicas, target.Limit = policy.MaxReplicas, fmt.Sprintf("maxReplicas of %d", policy.MaxReplicas)
	} else if want < int64(policy.MinReplicas) {
		target.Replicas, target.Limit = policy.MinReplicas, fmt.Sprintf("minReplicas of %d", policy.MinReplicas)
	}
	return target, nil
}

// BufferSize is an amount to keep free, or a percentage of the resulting total.
type BufferSize struct {
	Value   int64
	Percent bool
}

// ParseBufferSize reads a policy's bufferSize.
func ParseBufferSize(size intstr.IntOrString) (BufferSize, error) {
	if size.Type == intstr.Int && size.IntVal > 0 {
		return BufferSize{Value: int64(size.IntVal)}, nil
	}
	digits, isPercent := strings.CutSuffix(size.StrVal, "%")
	if percent, err := strconv.ParseInt(digits, 10, 64); isPercent && err == nil && percent >= 1 && percent <= 99 {
		return BufferSize{Value: percent, Percent: true}, nil
	}
	return BufferSize{}, fmt.Errorf("bufferSize %q is neither a positive number nor 1%% to 99%%", size.String())
}

// free is how much to keep free beside what is used.
func (b BufferSize) free(used int64) int64 {
	if !b.Percent {
		return b.Value
	}
	// used*p/(100-p), rounded up, in two parts because used may be near the int64 limit.
	rest := 100 - b.Value
	return add(times(used/rest, b.Value), divideUp(used%rest*b.Value, rest))
}
