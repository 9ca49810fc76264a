package runner

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

func TestWhatTheHostDoesWithAServerThatItIsNotRunning(t *testing.T) {
	for name, tc := range map[string]struct {
		state               agonesv1.GameServerState
		node                string
		deleting, elsewhere bool
		want                action
	}{
		"a new server is started":                    {state: "PortAllocation", want: start},
		"a development server is not":                {state: "Creating", elsewhere: true, want: leave},
		"a server that was only taken on starts":     {state: "Starting", node: "local", want: start},
		"a server that had a process is lost":        {state: "Scheduled", node: "local", want: reportLost},
		"a match is never started again":             {state: "Allocated", node: "local", want: reportLost},
		"a failed server stays to be looked at":      {state: "Unhealthy", node: "local", want: leave},
		"a deleted server is removed":                {state: "Allocated", node: "local", deleting: true, want: remove},
		"the controller removes one with no runtime": {state: "Creating", deleting: true, want: leave},
		"another runtime's server is left alone":     {state: "Ready", node: "node-1", deleting: true, want: leave},
	} {
		gs := &agonesv1.GameServer{Status: agonesv1.GameServerStatus{State: tc.state, NodeName: tc.node}}
		if tc.node != "" {
			gs.Finalizers = []string{agonesv1.FinalizerName}
		}
		if tc.deleting {
			gs.DeletionTimestamp = new(metav1.Now())
		}
		if tc.elsewhere {
			gs.Annotations = map[string]string{agonesv1.DevAddressAnnotation: "127.0.0.1"}
		}
		if got := decide(gs, "local"); got != tc.want {
			t.Errorf("%s: got action %d, want %d", name, got, tc.want)
		}
	}
}
