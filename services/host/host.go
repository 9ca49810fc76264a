// Package host runs GameServers as processes on one machine.
package host

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"runtime"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetbus/fleetbus/internal/service"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/host/internal/launch"
	"github.com/fleetbus/fleetbus/services/host/internal/portpool"
	"github.com/fleetbus/fleetbus/services/host/internal/runner"
)

// Config holds the host's settings. They have the prefix FLEETBUS_HOST. A zero field takes its default.
type Config struct {
	Run          string            `desc:"command to run for a game container that has none of its own"`
	Address      string            `default:"127.0.0.1" desc:"IP address or name that players connect to"`
	Forwarded    bool              `desc:"players come through forwarded ports, as into a container, so games listen on every interface even if the address is loopback"`
	MinPort      int               `split_words:"true" default:"7000" desc:"lowest port given to a game"`
	MaxPort      int               `split_words:"true" default:"8000" desc:"highest port given to a game"`
	PortRanges   map[string]string `split_words:"true" desc:"further ranges by name, as in voice:9000-9100,web:9200-9300"`
	NodeName     string            `split_words:"true" default:"local" desc:"this machine's name in each server's status; keep it across restarts"`
	StopTimeout  time.Duration     `split_words:"true" default:"5s" desc:"longest wait between SIGTERM and SIGKILL when the host itself stops"`
	LogBytes     int               `split_words:"true" default:"262144" desc:"output kept for each game"`
	LogRetention time.Duration     `split_words:"true" default:"10m" desc:"how long a game's output stays readable after its server has gone"`
}

// Run runs game servers until ctx ends, and returns when all of them have stopped.
func Run(ctx context.Context, cfg Config, env *service.Env) error {
	ready := env.Starting("host")
	settings, err := cfg.settings()
	if err != nil {
		return fmt.Errorf("host: %w", err)
	}
	return runner.Run(ctx, settings, env, ready)
}

func (c Config) settings() (runner.Settings, error) {
	defaults := service.Defaults[Config]()
	s := runner.Settings{
		Address:      cmp.Or(c.Address, defaults.Address),
		Forwarded:    c.Forwarded,
		NodeName:     cmp.Or(c.NodeName, defaults.NodeName),
		StopTimeout:  cmp.Or(c.StopTimeout, defaults.StopTimeout),
		LogBytes:     cmp.Or(c.LogBytes, defaults.LogBytes),
		LogRetention: cmp.Or(c.LogRetention, defaults.LogRetention),
		Ranges:       map[string]portpool.Range{},
	}
	switch ip, err := netip.ParseAddr(s.Address); {
	case ip.IsUnspecified(), err != nil && len(validation.IsDNS1123Subdomain(s.Address)) > 0:
		return s, fmt.Errorf("the address %q is not an IP address or a name that players could connect to", s.Address)
	case len(validation.IsDNS1123Subdomain(s.NodeName)) > 0:
		return s, fmt.Errorf("the node name %q is not a lower-case DNS name", s.NodeName)
	case s.StopTimeout < 0, s.LogBytes < 0, s.LogRetention < 0:
		return s, fmt.Errorf("the stop time-out (%s), log size (%d) and log retention (%s) must not be negative", s.StopTimeout, s.LogBytes, s.LogRetention)
	}
	var err error
	for name, text := range c.PortRanges {
		if s.Ranges[name], err = portpool.ParseRange(text); err != nil {
			return s, fmt.Errorf("the range %s: %w", name, err)
		}
	}
	s.Ranges[agonesv1.DefaultPortRange], err = portpool.ParseRange(fmt.Sprintf("%d-%d", cmp.Or(c.MinPort, defaults.MinPort), cmp.Or(c.MaxPort, defaults.MaxPort)))
	if err == nil && c.Run != "" {
		s.Run, err = launch.ParseCommand(c.Run, runtime.GOOS == "windows")
	}
	return s, err
}
