//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

// Every Pod of the installation, all three NATS servers included, is deleted at once.
func TestRestartingEverythingEndsNoMatch(t *testing.T) {
	c := cluster.New(t)
	c.Create(cluster.Fleet("arena", 3))
	c.AwaitServers("arena", "Ready", 3)
	matches := []*agonesv1.GameServer{c.Allocate("arena"), c.Allocate("arena")}
	life := func(gs *agonesv1.GameServer) string {
		var pod corev1.Pod
		c.Check(c.Get(gs.Name, &pod))
		return fmt.Sprint(pod.UID, pod.DeletionTimestamp, pod.Status.ContainerStatuses[0].State.Running, pod.Status.InitContainerStatuses[0].RestartCount)
	}
	c.Kubectl("wait", "pods", "--all", "--for=condition=Ready", "--timeout=3m") // the kubelet reports after the game does
	before := []string{life(matches[0]), life(matches[1])}

	old := systemPods(c)
	c.Kubectl("delete", "pods", "-n", cluster.System, "-l", "app.kubernetes.io/name=fleetbus", "--wait=false")
	c.Eventually("the old Pods to go", func() error {
		for _, match := range matches {
			if answer := c.Say(match, "still there?"); answer != "still there?" {
				t.Fatalf("during the restart %s says %q", match.Name, answer)
			}
		}
		for uid := range strings.FieldsSeq(c.Kubectl("get", "pods", "-n", cluster.System, "-o", "jsonpath={.items[*].metadata.uid}")) {
			if name, found := old[uid]; found {
				return fmt.Errorf("%s is left", name)
			}
		}
		return nil
	})
	c.AwaitSystem()

	last := c.Allocate("arena")
	for i, match := range matches {
		if last.Name == match.Name {
			t.Errorf("%s was allocated again", match.Name)
		}
		c.Eventually("an SDK call to reach kubectl", func() error {
			answer := c.Say(match, "LABEL round two")
			var gs agonesv1.GameServer
			if err := c.Get(match.Name, &gs); err != nil || gs.Status.State != "Allocated" && gs.Labels["agones.dev/sdk-round"] != "" {
				t.Fatalf("%s is %s: %v", match.Name, gs.Status.State, err)
			}
			if gs.Labels["agones.dev/sdk-round"] != "two" {
				return fmt.Errorf("no label yet; the game says %q", answer)
			}
			return nil
		})
		if after := life(match); after != before[i] {
			t.Errorf("the Pod of %s went from %s to %s", match.Name, before[i], after)
		}
	}
	c.AwaitServers("arena", "Allocated", 3)
}
