package ports

import (
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

var spec = []agonesv1.GameServerPort{
	{Name: "both", PortPolicy: agonesv1.Passthrough, Protocol: agonesv1.ProtocolTCPUDP},
	{Name: "game", PortPolicy: agonesv1.Dynamic, Protocol: "UDP", ContainerPort: 1},
	{Name: "admin", PortPolicy: agonesv1.Static, Protocol: "TCP", ContainerPort: 2, HostPort: 22},
	{Name: "direct", PortPolicy: agonesv1.None, Protocol: "UDP", ContainerPort: 3, HostPort: 33},
}

func TestAssignNumbersThenExpands(t *testing.T) {
	given, last := slices.Clone(spec), int32(7000)
	next := func(agonesv1.GameServerPort) (int32, error) { last++; return last, nil }
	assigned, err := Assign(given, next)
	if err != nil {
		t.Fatal(err)
	}
	want := []agonesv1.GameServerStatusPort{{Name: "both-tcp", Port: 7001}, {Name: "game", Port: 7002}, {Name: "admin", Port: 22}, {Name: "direct", Port: 3}, {Name: "both-udp", Port: 7001}}
	if diff := cmp.Diff(want, Status(assigned)); diff != "" {
		t.Error(diff)
	}
	if udp := assigned[4]; udp.Protocol != "UDP" || udp.ContainerPort != 7001 || assigned[0].Protocol != "TCP" {
		t.Errorf("the halves are %+v and %+v", assigned[0], udp)
	}
	if !slices.Equal(given, spec) || !NeedsNumber(given[0]) || !NeedsNumber(given[1]) || slices.ContainsFunc(given[2:], NeedsNumber) {
		t.Errorf("the argument is now %+v, and only its first two ports should need a number", given)
	}
	if again, _ := Assign(assigned, next); !slices.Equal(again, assigned) {
		t.Errorf("assigning again gave %+v", again)
	}
}

func TestAssignStopsAtAnError(t *testing.T) {
	full := errors.New("no free port")
	if got, err := Assign(spec, func(agonesv1.GameServerPort) (int32, error) { return 0, full }); got != nil || !errors.Is(err, full) {
		t.Errorf("got %v, %v", got, err)
	}
}
