// Package portpool picks host ports for Pods that are not scheduled yet.
//
// A number can be used once on each node, so the pool always hands out a least-used one:
// no number repeats until the whole range is taken, and picking never fails.
// The pool stores nothing. After a restart it is filled again from the servers' own specs.
package portpool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// Range is a span of ports, ends included.
type Range struct{ Min, Max int32 }

func (r Range) size() int32 { return r.Max - r.Min + 1 }

// Ranges holds the configured ranges by name.
type Ranges map[string]Range

// ParseRanges joins the default range with further ones, given as JSON: {"name":[min,max]}.
func ParseRanges(defaultRange Range, further string) (Ranges, error) {
	var named map[string][]int32
	if further != "" {
		if err := json.Unmarshal([]byte(further), &named); err != nil {
			return nil, fmt.Errorf(`port ranges must look like {"name":[min,max]}: %w`, err)
		}
	}
	ranges := Ranges{agonesv1.DefaultPortRange: defaultRange}
	for name, ends := range named {
		if name == agonesv1.DefaultPortRange {
			return nil, fmt.Errorf("port range %q is set by the minimum and maximum port", name)
		}
		if len(ends) != 2 {
			return nil, fmt.Errorf("port range %q must have two numbers, not %d", name, len(ends))
		}
		ranges[name] = Range{ends[0], ends[1]}
	}
	for name, r := range ranges {
		if r.Min < 1 || r.Max > 65535 || r.Min > r.Max {
			return nil, fmt.Errorf("port range %q is %d-%d: it must ascend within 1-65535", name, r.Min, r.Max)
		}
	}
	return ranges, nil
}

// Validate reports the ports that no configured range can serve. The path is that of the list.
func (rs Ranges) Validate(ports []agonesv1.GameServerPort, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	wanted := map[string]int32{}
	for i, port := range ports {
		if port.PortPolicy == agonesv1.Static || port.PortPolicy == agonesv1.None {
			continue
		}
		name := nameOrDefault(port.Range)
		r, known := rs[name]
		wanted[name]++
		switch {
		case !known:
			errs = append(errs, field.NotSupported(path.Index(i).Child("range"), name, rs.names()))
		case wanted[name] == r.size()+1:
			errs = append(errs, field.Invalid(path.Index(i).Child("range"), name, fmt.Sprintf("the range has only %d ports", r.size())))
		}
	}
	return errs
}

func (rs Ranges) names() []string { return slices.Sorted(maps.Keys(rs)) }

func nameOrDefault(name string) string { return cmp.Or(name, agonesv1.DefaultPortRange) }

// Pool counts how many servers hold each number. It is safe for concurrent use.
type Pool struct {
	ranges Ranges

	mu    sync.Mutex
	held  map[string][]int32 // The numbers of each server.
	users [65536]int32       // How many servers hold each number.
	// next is the offset in each range at which the next search starts. It keeps moving forward, so that a freed
	// number is not reused while late packets of its last match may still arrive.
	next map[string]int32
}

// New returns an empty pool.
func New(ranges Ranges) *Pool {
	p := &Pool{ranges: ranges, held: map[string][]int32{}, next: map[string]int32{}}
	for name, r := range ranges {
		p.next[name] = rand.Int32N(r.size()) //nolint:gosec // Only spreads ports.
	}
	return p
}

// Hold records the host ports of a server, static ones included, in place of any that it held before.
func (p *Pool) Hold(owner string, ports []agonesv1.GameServerPort) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.release(owner)
	for _, port := range ports {
		if port.HostPort > 0 && port.HostPort <= 65535 && port.PortPolicy != agonesv1.None {
			p.take(owner, port.HostPort)
		}
	}
}

// Pick gives a server one more number from the named range, other than those that it holds.
func (p *Pool) Pick(owner, rangeName string) (int32, error) {
	name := nameOrDefault(rangeName)
	r, known := p.ranges[name]
	if !known {
		return 0, fmt.Errorf("there is no port range %q: the ranges are %s", name, strings.Join(p.ranges.names(), ", "))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	var best int32
	for i := range r.size() {
		port := r.Min + (p.next[name]+i)%r.size()
		if (best != 0 && p.users[port] >= p.users[best]) || slices.Contains(p.held[owner], port) {
			continue
		}
		if best = port; p.users[port] == 0 {
			break
		}
	}
	if best == 0 {
		return 0, fmt.Errorf("port range %q has only %d ports, fewer than the server needs", name, r.size())
	}
	p.next[name] = best - r.Min + 1
	p.take(owner, best)
	return best, nil
}

// Release frees a server's numbers.
func (p *Pool) Release(owner string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.release(owner)
}

func (p *Pool) take(owner string, port int32) {
	if !slices.Contains(p.held[owner], port) {
		p.held[owner] = append(p.held[owner], port)
		p.users[port]++
	}
}

func (p *Pool) release(owner string) {
	for _, port := range p.held[owner] {
		p.users[port]--
	}
	delete(p.held, owner)
}
