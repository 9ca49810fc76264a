// Package verdict judges Pods and nodes as they are now, and says what follows for a game server.
package verdict

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// Outcome is what follows for a server.
type Outcome int

// The outcomes.
const (
	// Fine changes nothing.
	Fine Outcome = iota
	// Pending is a Pod that is on its way.
	Pending
	// Blocked is a Pod that cannot get a node, an image or the like. It is reported, never ended.
	Blocked
	// Failed makes the server Unhealthy.
	Failed
	// Finished shuts the server down.
	Finished
)

// Verdict is an outcome with its cause.
type Verdict struct {
	Outcome Outcome
	Reason  string
	Message string
}

// OfPod judges a server's Pod, which is nil if it is gone.
func OfPod(gs *agonesv1.GameServer, pod *corev1.Pod) Verdict {
	if pod == nil {
		return Verdict{Failed, "PodMissing", "The Pod is gone"}
	}
	game := statusOf(pod, gs.Spec.Container)
	ended := ending(gs, pod, game)
	over := ended != nil || pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
	switch {
	case pod.DeletionTimestamp != nil && (over || !lifecycle.Busy(gs)):
		return Verdict{Failed, "PodDeleted", "The Pod was deleted"}
	case pod.DeletionTimestamp != nil:
		// A match may use the Pod's grace period.
		return Verdict{}
	case pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "":
		return Verdict{Failed, "PodFailed", join(pod.Status.Reason, pod.Status.Message)}
	case ended != nil && ended.ExitCode == 0:
		return Verdict{Finished, "Exited", "The game exited with code 0"}
	case ended != nil:
		return Verdict{Failed, "Crashed", join(fmt.Sprintf("The game exited with code %d", ended.ExitCode), ended.Reason)}
	case pod.Status.Phase == corev1.PodFailed:
		return Verdict{Failed, "PodFailed", join("The Pod failed before the game started", failedInit(pod))}
	case pod.Status.Phase == corev1.PodSucceeded:
		return Verdict{Finished, "Exited", "The Pod completed"}
	case starting(gs) && (game == nil || game.State.Running == nil && game.RestartCount == 0):
		if cause := obstacle(pod); cause != "" {
			return Verdict{Blocked, "PodBlocked", cause}
		}
		return Verdict{Pending, "PodPending", "The Pod waits for a node, its images, its volumes or its init containers"}
	}
	return Verdict{}
}

func starting(gs *agonesv1.GameServer) bool {
	return !lifecycle.Busy(gs) && gs.Status.State != agonesv1.GameServerStateReady
}

func statusOf(pod *corev1.Pod, container string) *corev1.ContainerStatus {
	for i := range pod.Status.ContainerStatuses {
		if pod.Status.ContainerStatuses[i].Name == container {
			return &pod.Status.ContainerStatuses[i]
		}
	}
	return nil
}

// ending returns the end of the game's container, if that also ends the server.
// The Pod's phase would hide it behind a restart, or behind another container that runs on.
func ending(gs *agonesv1.GameServer, pod *corev1.Pod, game *corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	if game == nil {
		return nil
	}
	last := game.State.Terminated
	if last != nil && !restarts(pod, last) {
		return last
	}
	if last == nil {
		last = game.LastTerminationState.Terminated
	}
	// A game that restarts may do so until it is Ready. An end from before the present state cost no match.
	if last == nil || starting(gs) || gs.Status.StateSince == nil || !last.FinishedAt.After(gs.Status.StateSince.Time) {
		return nil
	}
	return last
}

func restarts(pod *corev1.Pod, end *corev1.ContainerStateTerminated) bool {
	return pod.DeletionTimestamp == nil && (pod.Spec.RestartPolicy == corev1.RestartPolicyAlways ||
		pod.Spec.RestartPolicy == corev1.RestartPolicyOnFailure && end.ExitCode != 0)
}

func failedInit(pod *corev1.Pod) string {
	for _, status := range slices.Backward(pod.Status.InitContainerStatuses) {
		if end := status.State.Terminated; end != nil && end.ExitCode != 0 {
			return fmt.Sprintf("container %s exited with code %d", status.Name, end.ExitCode)
		}
	}
	return ""
}

// obstacle words the cause so that it holds still while Kubernetes retries: each new text is a write.
func obstacle(pod *corev1.Pod) string {
	if pod.Spec.NodeName == "" {
		for _, condition := range pod.Status.Conditions {
			if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
				cause, _, _ := strings.Cut(condition.Message, " preemption:")
				return join("The Pod waits for a node", cause)
			}
		}
		return ""
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := status.State.Waiting; waiting != nil {
			switch waiting.Reason {
			case "", "PodInitializing", "ContainerCreating":
			case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName":
				return fmt.Sprintf("Container %s waits for its image %s, which cannot be pulled", status.Name, status.Image)
			case "CrashLoopBackOff":
				return fmt.Sprintf("Container %s keeps failing", status.Name)
			default:
				return join(fmt.Sprintf("Container %s cannot start", status.Name), waiting.Reason, waiting.Message)
			}
		}
	}
	return ""
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": ")
}
