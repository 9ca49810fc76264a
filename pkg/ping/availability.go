package ping

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// ErrNoAvailability means that the endpoint answers pings but does not report availability,
// as is the case with Agones.
var ErrNoAvailability = errors.New("the endpoint does not report availability")

// Availability is the reply of GET /v1/availability.
type Availability struct {
	Region string `json:"region"`
	// Stale is set while the service is out of touch with the bus. Fleets is then the last
	// that it knew.
	Stale  bool                `json:"stale"`
	Fleets []FleetAvailability `json:"fleets"`
}

// FleetAvailability says whether a fleet has room.
type FleetAvailability struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Available means that the fleet has a Ready server.
	Available bool `json:"available"`
}

// Available reports whether the fleet is listed and has a Ready server.
func (a *Availability) Available(namespace, fleet string) bool {
	for _, f := range a.Fleets {
		if f.Namespace == namespace && f.Name == fleet {
			return f.Available
		}
	}
	return false
}

// GetAvailability asks the ping service at an endpoint which fleets have room. For a UDP
// endpoint it uses HTTP on the same host and port.
func GetAvailability(ctx context.Context, endpoint string, opts Options) (*Availability, error) {
	target, err := parseEndpoint(endpoint)
	if err != nil {
		return nil, err
	}
	if target.Scheme == "udp" {
		target.Scheme = "http"
	}
	body, _, err := get(ctx, target.JoinPath("v1", "availability"), opts.withDefaults())
	if err != nil {
		return nil, fmt.Errorf("read availability: %w", err)
	}
	var availability Availability
	if json.Unmarshal(body, &availability) != nil || availability.Fleets == nil {
		return nil, fmt.Errorf("%s: %w", target.Redacted(), ErrNoAvailability)
	}
	return &availability, nil
}
