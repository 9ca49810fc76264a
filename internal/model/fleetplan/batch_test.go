package fleetplan

import (
	"slices"
	"testing"
	"time"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

func TestALargeSetGrowsInLargerBatches(t *testing.T) {
	ready := &agonesv1.GameServer{Status: agonesv1.GameServerStatus{State: agonesv1.GameServerStateReady}}
	for servers, want := range map[int]int{1_000: 256, 16_000: 1_000, 100_000: 4_096} {
		set := Set{
			Set:     &agonesv1.GameServerSet{Spec: agonesv1.GameServerSetSpec{Replicas: 200_000}},
			Servers: slices.Repeat([]*agonesv1.GameServer{ready}, servers),
		}
		if got := set.Plan(time.Now()).Create; got != want {
			t.Errorf("a set of %d creates %d in a pass, want %d", servers, got, want)
		}
	}
}
