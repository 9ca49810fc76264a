// Package harness runs and uses an installation of fleetbus's real programs, for black-box tests.
package harness

import (
	"bytes"
	"errors"
	"fmt"
	"net"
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
	fleettest.Check(t, err)
	t.Cleanup(conn.Close)
	return &Client{t: t, NATSURL: url, Conn: conn, Events: events.NewClient(conn)}
}

// Try runs the CLI with stdin, and returns what it printed to stdout. A failure's error holds its stderr.
func (c *Client) Try(stdin string, args ...string) (string, error) {
	c.t.Helper()
	binary := fleettest.Binary(c.t, "fleetbus")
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
	fleettest.Check(c.t, err)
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
	fleettest.Check(c.t, err)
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
