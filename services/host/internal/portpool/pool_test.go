package portpool

import (
	"fmt"
	"net"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/model/ports"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

type spec = []agonesv1.GameServerPort

func TestAPortHasOneHolderAtATime(t *testing.T) {
	free := func() int32 { return int32(fleettest.FreePort(t)) }
	only, voice, static, none := free(), free(), free(), free()
	pool := New(map[string]Range{"default": {only, only}, "voice": {voice, voice}}, "127.0.0.1")
	dynamic := agonesv1.GameServerPort{Name: "d", PortPolicy: agonesv1.Dynamic, Range: "unknown", Protocol: agonesv1.ProtocolTCPUDP}
	fixed := func(protocol corev1.Protocol) agonesv1.GameServerPort {
		return agonesv1.GameServerPort{Name: "s", PortPolicy: agonesv1.Static, HostPort: static, Protocol: protocol}
	}
	check := func(owner string, wanted spec, want string) {
		t.Helper()
		assigned, err := pool.Assign(owner, wanted)
		if got := fmt.Sprint(ports.Status(assigned), err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", owner, got, want)
		}
	}
	check("all", spec{
		dynamic, fixed("UDP"),
		{Name: "p", PortPolicy: agonesv1.Passthrough, Range: "voice", Protocol: "UDP"},
		{Name: "n", PortPolicy: agonesv1.None, ContainerPort: none, Protocol: "UDP"},
	}, fmt.Sprintf("[{d-tcp %d} {s %d} {p %d} {n %d} {d-udp %d}]", only, static, voice, none, only))
	check("same static", spec{fixed("UDP")}, "held by another game server")
	check("range used up", spec{fixed("TCP"), dynamic}, fmt.Sprintf("every port from %d to %d is in use", only, only))
	check("a failure holds nothing", spec{fixed("TCP")}, "<nil>")

	pool.Release("all")
	other, err := net.ListenPacket("udp", fmt.Sprint("127.0.0.1:", only))
	fleettest.Check(t, err)
	check("another program has it", spec{dynamic}, "is in use")
	check("another program has the static one", spec{{PortPolicy: agonesv1.Static, HostPort: only, Protocol: "UDP"}}, "is not free")
	other.Close()
	check("released", spec{dynamic}, fmt.Sprint("d-tcp ", only))
}

func TestAPortRangeIsReadOrRefused(t *testing.T) {
	for text, want := range map[string]Range{"7000-8000": {7000, 8000}, "1-1": {1, 1}, "0-5": {}, "9-8": {}, "1-65536": {}, "7000": {}} {
		if got, err := ParseRange(text); got != want || (err != nil) != (want == Range{}) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}
