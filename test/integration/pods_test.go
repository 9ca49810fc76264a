//go:build integration

package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/model/sdkops"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

func TestAServerGetsAPodAndOutlastsIt(t *testing.T) {
	c := install(t)
	g := c.playFleet(1)[0]
	gs, pod := c.AwaitState(g.name, "Ready"), c.pod(g.name)
	if port := pod.Spec.Containers[0].Ports[0].HostPort; !metav1.IsControlledBy(pod, gs) || port != gs.Status.Ports[0].Port || port < 7000 ||
		gs.Status.Address != nodeAddress || pod.Spec.InitContainers[0].Image != "sdk:test" {
		t.Errorf("the server %+v has the Pod %+v", gs.Status, pod)
	}
	c.Kubectl("get", "serviceaccount/agones-sdk", "poddisruptionbudget/agones-gameserver-safe-to-evict-false")

	g.call(sdkops.Op{Kind: sdkops.Shutdown})
	c.AwaitState(g.name, "Shutdown")
	c.awaitRecord(g.name, "Shutdown", "ShutdownRequested")
	c.finishPod(g.name)
	c.AwaitRemoved(g.name)
	c.pod(c.AwaitServers("arena", "", 1)[0].Name)
}

func TestEveryEndOfAPodGivesItsReason(t *testing.T) {
	c := install(t)
	exit := func(code int32) func(string) {
		return func(name string) {
			c.setGame(name, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code}})
		}
	}
	for name, tc := range map[string]struct {
		end    func(name string)
		state  agonesv1.GameServerState
		reason string
	}{
		"crashes":    {exit(3), "Unhealthy", "Crashed"},
		"exits":      {exit(0), "Shutdown", "Exited"},
		"is-deleted": {func(name string) { c.Kubectl("delete", "pod", name, "--wait=false") }, "Unhealthy", "PodDeleted"},
		"vanishes": {func(name string) {
			c.stop()
			c.Kubectl("delete", "pod", name, "--force")
			c.start()
		}, "Unhealthy", "PodMissing"},
	} {
		c.Create(cluster.GameServer(name))
		c.play(name)
		tc.end(name)
		c.awaitRecord(name, tc.state, tc.reason)
	}
}

func TestAPodThatCannotStartSaysWhy(t *testing.T) {
	c := install(t)
	refused, taken := cluster.GameServer("refused"), cluster.GameServer("taken")
	refused.Spec.Template.Spec.PriorityClassName = "absent"
	c.Create(&corev1.Pod{ObjectMeta: taken.ObjectMeta, Spec: taken.Spec.Template.Spec}, refused, taken, cluster.GameServer("waits"))
	c.setGame("waits", corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}})
	for says, gs := range map[string]*agonesv1.GameServer{
		"absent":           c.awaitRecord("refused", "Error", "PodRefused"),
		"another Pod":      c.awaitRecord("taken", "Error", "PodRefused"),
		"cannot be pulled": c.awaitRecord("waits", "Scheduled", "Stalled"),
	} {
		if !strings.Contains(gs.Status.Message, says) {
			t.Errorf("%s says %q", gs.Name, gs.Status.Message)
		}
	}
	c.setGame("waits", corev1.ContainerState{Running: &corev1.ContainerStateRunning{}})
	c.awaitRecord("waits", "Scheduled", "")
}

func TestANodeInTroubleLosesItsReadyServersAndKeepsItsMatches(t *testing.T) {
	for reason, trouble := range map[string]func(*installation){
		"NodeCordoned":   func(c *installation) { c.Kubectl("cordon", c.Namespace) },
		"AddressChanged": func(c *installation) { c.setNodeAddress("127.0.1.2") },
		"NodeNotReady": func(c *installation) {
			c.patchNode(fmt.Sprintf(`{"conditions":[{"type":"Ready","status":"Unknown","lastTransitionTime":%q}]}`, time.Now().Format(time.RFC3339)))
		},
	} {
		t.Run(reason, func(t *testing.T) {
			c := install(t)
			games := c.playFleet(2)
			match, idle := games[0], games[1]
			match.allocate()
			trouble(c)
			c.awaitRecord(idle.name, "Shutdown", reason)
			if reason == "AddressChanged" {
				c.AwaitField("gameserver/"+match.name, "{.status.address}", "127.0.1.2")
			}
			match.stillPlays()
		})
	}
}

func TestADevelopmentServerHasNoPod(t *testing.T) {
	c := install(t)
	c.Create(cluster.Elsewhere("dev"))
	c.AwaitField("gameserver/dev", "{.status.state} {.status.address}:{.status.ports[0].port}", "Ready 192.0.2.7:7654")
	if err := c.Get("dev", &corev1.Pod{}); !apierrors.IsNotFound(err) {
		t.Errorf("its Pod: %v", err)
	}
	_, err := c.Bus().Server(c.Namespace, "dev").Shutdown(t.Context(), events.EndRequest{})
	c.Check(err)
	c.AwaitNothing()
}
