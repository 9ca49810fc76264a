package harness

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

// Client reaches an installation as a user would.
type Client struct {
	t       testing.TB
	NATSURL string
	Conn    *nats.Conn
	Events  *events.Client
}

// Connect returns a client of the bus at url.
func Connect(t testing.TB, url string) *Client {
	t.Helper()
	conn, err := nats.Connect(url, nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond), nats.RetryOnFailedConnect(true))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return &Client{t: t, NATSURL: url, Conn: conn, Events: events.NewClient(conn)}
}

// Try runs the CLI with stdin, and returns what it printed to stdout. A failure's error holds its stderr.
func (c *Client) Try(stdin string, args ...string) (string, error) {
	c.t.Helper()
	binary := Binary(c.t, "fleetbus")
	cmd := exec.CommandContext(fleettest.Context(c.t), binary, args...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), "FLEETBUS_NATS_URL="+c.NATSURL), strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("fleetbus %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return string(out), err
}

// Run is Try for a command that must succeed.
func (c *Client) Run(args ...string) string {
	c.t.Helper()
	out, err := c.Try("", args...)
	if err != nil {
		c.t.Fatal(err)
	}
	return out
}

// Apply applies manifests with the CLI.
func (c *Client) Apply(manifests string) {
	c.t.Helper()
	if _, err := c.Try(manifests, "apply", "-f", "-"); err != nil {
		c.t.Fatal(err)
	}
}

// Servers lists a fleet's servers in the default namespace that are in a state and not being deleted.
func (c *Client) Servers(fleet string, state agonesv1.GameServerState) []agonesv1.GameServer {
	c.t.Helper()
	all, err := events.List[agonesv1.GameServer](fleettest.Context(c.t), c.Events, "default", agonesv1.FleetNameLabel+"="+fleet)
	if err != nil {
		c.t.Fatal(err)
	}
	var found []agonesv1.GameServer
	for _, gs := range all {
		if gs.Status.State == state && gs.DeletionTimestamp == nil {
			found = append(found, gs)
		}
	}
	return found
}

// AwaitServers waits until a fleet has exactly n servers in a state, and returns them.
func (c *Client) AwaitServers(fleet string, state agonesv1.GameServerState, n int) (found []agonesv1.GameServer) {
	c.t.Helper()
	fleettest.Await(c.t, fmt.Sprint(state, " servers of ", fleet), func() int {
		found = c.Servers(fleet, state)
		return len(found)
	}, n)
	return found
}

// Dev is a running `fleetbus dev`.
type Dev struct {
	*Process
	*Client
	// Allocator, Ping and Dashboard are host:port.
	Allocator, Ping, Dashboard string
}

// DevPorts returns flags that keep a `fleetbus dev` out of every other's way.
func DevPorts(t testing.TB) []string {
	games := fleettest.FreePort(t)
	flags := []string{"--min-port", fmt.Sprint(games), "--max-port", fmt.Sprint(games + 200)}
	for _, flag := range []string{"--nats-port", "--allocator-port", "--ping-port", "--dashboard-port"} {
		flags = append(flags, flag, fmt.Sprint(fleettest.FreePort(t)))
	}
	return flags
}

// StartDev starts `fleetbus dev` on free ports, and returns once it says that it is ready.
func StartDev(t testing.TB, args ...string) *Dev {
	t.Helper()
	return StartDevOn(t, DevPorts(t), nil, args...)
}

// StartDevOn is StartDev with the flags of DevPorts and more environment variables.
func StartDevOn(t testing.TB, ports, env []string, args ...string) *Dev {
	t.Helper()
	address := map[string]string{}
	for i := 0; i < len(ports); i += 2 {
		address[ports[i]] = "127.0.0.1:" + ports[i+1]
	}
	p := Start(t, "fleetbus", env, append(append([]string{"dev"}, ports...), args...)...)
	p.AwaitOutput("fleetbus is ready")
	return &Dev{
		Process: p, Client: Connect(t, "nats://"+address["--nats-port"]),
		Allocator: address["--allocator-port"], Ping: address["--ping-port"], Dashboard: address["--dashboard-port"],
	}
}

// Service is one service's own program.
type Service struct {
	*Process
	// Ops is the host:port of /live, /ready and /metrics.
	Ops string
}

// StartService starts fleetbus-<name> on the bus at natsURL, and returns once it is ready.
func StartService(t testing.TB, name, natsURL string, env ...string) *Service {
	t.Helper()
	ops := fmt.Sprint("127.0.0.1:", fleettest.FreePort(t))
	s := &Service{Ops: ops, Process: Start(t, "fleetbus-"+name, append([]string{"FLEETBUS_NATS_URL=" + natsURL, "FLEETBUS_OPS_ADDRESS=" + ops}, env...))}
	fleettest.Eventually(t, name+" is ready", func() bool { return s.Exited() || s.Probe("/ready") == http.StatusOK })
	if s.Exited() {
		t.Fatalf("%s ended at its start", name)
	}
	return s
}

// Probe returns the status of a GET on the ops port, or zero.
func (s *Service) Probe(path string) int {
	response, err := http.Get("http://" + s.Ops + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// Say sends one datagram to a game and returns its answer.
func Say(address string, port int32, text string) (string, error) {
	conn, err := net.Dial("udp", net.JoinHostPort(address, fmt.Sprint(port)))
	if err != nil {
		return "", err
	}
	defer conn.Close()
	if _, err := conn.Write([]byte(text)); err != nil {
		return "", err
	}
	answer := make([]byte, 64<<10)
	err = conn.SetReadDeadline(time.Now().Add(fleettest.Patience / 4))
	n, readErr := conn.Read(answer)
	return string(answer[:n]), errors.Join(err, readErr)
}
