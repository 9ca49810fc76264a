package harness

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/fleetbus/fleetbus/internal/fleettest"
)

// Service is one service's own program.
type Service struct {
	*fleettest.Process
	// Ops is the host:port of /live, /ready and /metrics.
	Ops string
}

// StartService starts fleetbus-<name> on the bus at natsURL, and returns once it is ready.
func StartService(t testing.TB, name, natsURL string, env ...string) *Service {
	t.Helper()
	ops := fmt.Sprint("127.0.0.1:", fleettest.FreePort(t))
	s := &Service{Ops: ops, Process: fleettest.Start(t, "fleetbus-"+name, append([]string{"FLEETBUS_NATS_URL=" + natsURL, "FLEETBUS_OPS_ADDRESS=" + ops}, env...))}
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
