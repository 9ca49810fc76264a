package verdict

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

var t0 = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

type change func(*corev1.Pod)

func runningPod(changes ...change) *corev1.Pod {
	pod := &corev1.Pod{
		Spec: corev1.PodSpec{NodeName: "n1", RestartPolicy: corev1.RestartPolicyNever},
		Status: corev1.PodStatus{Phase: corev1.PodRunning, PodIPs: []corev1.PodIP{{IP: "10.1.0.9"}}, ContainerStatuses: []corev1.ContainerStatus{
			{Name: "game", Image: "game:1", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
			{Name: "logs", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
		}},
	}
	for _, c := range changes {
		c(pod)
	}
	return pod
}

func exited(container int, code int32) change {
	return func(p *corev1.Pod) {
		p.Status.ContainerStatuses[container].State = corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{ExitCode: code, FinishedAt: metav1.NewTime(t0.Add(time.Minute))},
		}
	}
}

func restarted(after time.Duration) change {
	return func(p *corev1.Pod) {
		p.Spec.RestartPolicy = corev1.RestartPolicyAlways
		p.Status.ContainerStatuses[0].RestartCount = 1
		p.Status.ContainerStatuses[0].LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 2, FinishedAt: metav1.NewTime(t0.Add(after))}
	}
}

func waiting(reason string) change {
	return func(p *corev1.Pod) {
		p.Status.ContainerStatuses[0].State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}
	}
}

func deleted(p *corev1.Pod) { p.DeletionTimestamp = &metav1.Time{Time: t0} }

func TestOfPod(t *testing.T) {
	for name, tc := range map[string]struct {
		state agonesv1.GameServerState
		pod   *corev1.Pod
		want  Outcome
		says  string
	}{
		"a running game is fine":                        {"Allocated", runningPod(), Fine, ""},
		"a missing Pod fails":                           {"Allocated", nil, Failed, "gone"},
		"a crash shows although another container runs": {"Ready", runningPod(exited(0, 137)), Failed, "137"},
		"a crash before Ready fails too":                {"Scheduled", runningPod(exited(0, 1)), Failed, "code 1"},
		"a clean exit is a shutdown":                    {"Allocated", runningPod(exited(0, 0)), Finished, "code 0"},
		"another container's crash ends no match":       {"Allocated", runningPod(exited(1, 1)), Fine, ""},
		"a restart before Ready is allowed":             {"Scheduled", runningPod(restarted(time.Minute)), Fine, ""},
		"a restart during a match is a crash":           {"Allocated", runningPod(restarted(time.Minute)), Failed, "code 2"},
		"a restart from before the match is history":    {"Allocated", runningPod(restarted(-time.Minute)), Fine, ""},
		"a terminating Pod is no longer offered":        {"Ready", runningPod(deleted), Failed, "deleted"},
		"a match may use the grace period":              {"Allocated", runningPod(deleted), Fine, ""},
		"a match ends with its deleted Pod's game":      {"Allocated", runningPod(deleted, exited(0, 0)), Failed, "deleted"},
		"an image that cannot be pulled is waited for":  {"Scheduled", runningPod(waiting("ImagePullBackOff")), Blocked, "game:1"},
		"a slow pull is waited for":                     {"Scheduled", runningPod(waiting("PodInitializing")), Pending, "images"},
		"a lagging status does not stall a Ready game":  {"Ready", runningPod(waiting("PodInitializing")), Fine, ""},
		"an eviction names its cause": {"Allocated", runningPod(exited(0, 0), func(p *corev1.Pod) {
			p.Status.Phase, p.Status.Reason, p.Status.Message = corev1.PodFailed, "Evicted", "out of disk"
		}), Failed, "Evicted: out of disk"},
		"a full cluster is waited for": {"Starting", &corev1.Pod{Status: corev1.PodStatus{Conditions: []corev1.PodCondition{
			{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Message: "no free ports"},
		}}}, Blocked, "no free ports"},
	} {
		t.Run(name, func(t *testing.T) {
			gs := &agonesv1.GameServer{
				Spec:   agonesv1.GameServerSpec{Container: "game"},
				Status: agonesv1.GameServerStatus{State: tc.state, StateSince: &metav1.MicroTime{Time: t0}},
			}
			got := OfPod(gs, tc.pod)
			if got.Outcome != tc.want || !strings.Contains(got.Message, tc.says) || (got.Outcome != Fine) != (got.Reason != "") {
				t.Errorf("got %+v, want outcome %d saying %q", got, tc.want, tc.says)
			}
		})
	}
}

func TestLocatePrefersPublicNames(t *testing.T) {
	addresses := []corev1.NodeAddress{
		{Type: corev1.NodeHostName, Address: "host"},
		{Type: corev1.NodeExternalIP, Address: "not an address"},
		{Type: corev1.NodeInternalIP, Address: "10.0.0.1"},
		{Type: corev1.NodeInternalDNS, Address: "n1.internal"},
		{Type: corev1.NodeExternalIP, Address: "192.0.2.1"},
		{Type: corev1.NodeExternalDNS, Address: "n1.example.com"},
	}
	for i, want := range []string{"", "", "10.0.0.1", "n1.internal", "192.0.2.1", "n1.example.com"} {
		at, ok := Locate(runningPod(), &corev1.Node{Status: corev1.NodeStatus{Addresses: addresses[:i+1]}})
		if at.Address != want || ok != (want != "") || at.Addresses[i+1].Type != agonesv1.NodePodIP {
			t.Errorf("with %d addresses: got %+v, %t; want %q", i+1, at, ok, want)
		}
	}
	if _, ok := Locate(&corev1.Pod{}, &corev1.Node{Status: corev1.NodeStatus{Addresses: addresses}}); ok {
		t.Error("a Pod without an IP address was located")
	}
}

// A node's address drops out for two seconds and is later replaced for good. Only the second change counts.
func TestF15DriftCountsOnlyOnceItHasLasted(t *testing.T) {
	var drift Drift
	for _, step := range []struct {
		address  string
		at, want time.Duration
	}{{"10.0.0.1", 0, 15}, {"10.0.0.1", 2, 13}, {"192.0.2.2", 14, 15}, {"192.0.2.2", 28, 1}, {"192.0.2.2", 40, 0}} {
		var left time.Duration
		drift, left = drift.Observe(Location{Address: step.address}, t0.Add(step.at*time.Second), 15*time.Second)
		if left != step.want*time.Second {
			t.Errorf("%+v: %s left", step, left)
		}
	}
}

func TestOfNode(t *testing.T) {
	cordoned := corev1.Node{Spec: corev1.NodeSpec{Unschedulable: true}}
	lost := func(ago time.Duration) corev1.Node {
		return corev1.Node{Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{
			{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, LastTransitionTime: metav1.NewTime(t0.Add(-ago))},
		}}}
	}
	for name, tc := range map[string]struct {
		node corev1.Node
		spec corev1.PodSpec
		want string
		left time.Duration
	}{
		"a healthy node keeps its servers":  {},
		"a cordon retires them":             {node: cordoned, want: "NodeCordoned"},
		"so does the cluster autoscaler":    {node: corev1.Node{Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: "ToBeDeletedByClusterAutoscaler"}}}}, want: "NodeCordoned"},
		"a pinned Pod stays":                {node: cordoned, spec: corev1.PodSpec{NodeName: "n1"}},
		"a Pod that tolerates all stays":    {node: cordoned, spec: corev1.PodSpec{Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}}},
		"a node just lost has its grace":    {node: lost(5 * time.Second), left: 10 * time.Second},
		"a node lost for long retires them": {node: lost(time.Minute), want: "NodeNotReady"},
	} {
		if got, left := OfNode(&tc.node, &tc.spec, t0, 15*time.Second); got.Reason != tc.want || left != tc.left {
			t.Errorf("%s: got %+v, %s", name, got, left)
		}
	}
}
