package sdklocal

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

var callNames = []string{
	"ready", "allocate", "reserve", "shutdown", "health", "gameserver", "watch", "setlabel", "setannotation",
	"getcounter", "updatecounter", "setcountcounter", "setcapacitycounter",
	"getlist", "updatelist", "addlistvalue", "removelistvalue",
	"playerconnect", "playerdisconnect", "isplayerconnected", "getconnectedplayers",
	"getplayercount", "getplayercapacity", "setplayercapacity",
}

// Conformance checks that a client SDK makes exactly the expected calls.
type Conformance struct {
	expected []string
	// values are what a client must echo, which shows that it read the GameServer correctly.
	values map[string]string

	mu    sync.Mutex
	seen  map[string]bool
	wrong map[string]error
}

// NewConformance expects the comma-separated calls from a client of gs.
func NewConformance(calls string, gs *agonesv1.GameServer) (*Conformance, error) {
	c := &Conformance{
		values: map[string]string{"setlabel": strconv.FormatInt(gs.CreationTimestamp.Unix(), 10), "setannotation": string(gs.UID)},
		seen:   map[string]bool{}, wrong: map[string]error{},
	}
	for name := range strings.SplitSeq(calls, ",") {
		if name = strings.TrimSpace(name); !slices.Contains(callNames, name) {
			return nil, fmt.Errorf("%q is not a call; choose from %s", name, strings.Join(callNames, ", "))
		}
		c.expected = append(c.expected, name)
	}
	return c, nil
}

// Record notes a call.
func (c *Conformance) Record(name, value string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seen[name] = true
	if want, ok := c.values[name]; ok && value != want {
		c.wrong[name] = fmt.Errorf("%s had the value %q, not %q", name, value, want)
	}
}

// Check returns every way in which the calls so far differ from those expected.
func (c *Conformance) Check() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var problems []error
	for _, name := range c.expected {
		if !c.seen[name] {
			problems = append(problems, fmt.Errorf("%s was not called", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.seen)) {
		if !slices.Contains(c.expected, name) {
			problems = append(problems, fmt.Errorf("%s was called but not expected", name))
		}
		problems = append(problems, c.wrong[name])
	}
	return errors.Join(problems...)
}
