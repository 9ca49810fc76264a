package nodemetrics

import (
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestSystemNodesAndUnscheduledPodsAreLeftOut(t *testing.T) {
	on := func(node string) corev1.Pod { return corev1.Pod{Spec: corev1.PodSpec{NodeName: node}} }
	got := serversByNode([]corev1.Node{
		{ObjectMeta: metav1.ObjectMeta{Name: "busy"}},
		{ObjectMeta: metav1.ObjectMeta{Name: "empty"}},
		{ObjectMeta: metav1.ObjectMeta{Name: "system"}, Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: "agones.dev/agones-system"}}}},
	}, []corev1.Pod{on("busy"), on("busy"), on("system"), on("")})
	if want := (map[string]float64{"busy": 2, "empty": 0}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
