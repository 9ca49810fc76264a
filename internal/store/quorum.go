package store

import (
	"errors"
	"time"
)

// leaderLease is how lately a leader must have heard from a majority for its word to count. NATS holds an election
// after four seconds of silence at the earliest, but a leader that is cut off takes ten or more to step down.
const leaderLease = 2500 * time.Millisecond

var errNoLeader = errors.New("the stream has no leader that a majority follows")

// clusterInfo is a stream's group of servers, as the one that answered sees it. It is nil without a cluster.
type clusterInfo struct {
	Leader string `json:"leader"`
	// Replicas are the other servers.
	Replicas []struct {
		Name string `json:"name"`
		// Active is the time since it was last heard from, and zero if it never was.
		Active time.Duration `json:"active"`
		// Pending is set for one that is being added, and has no vote yet.
		Pending bool `json:"pending"`
	} `json:"replicas"`
}

// authoritative reports whether the answer came from a leader that cannot have been replaced.
func (c *clusterInfo) authoritative() bool {
	if c == nil {
		return true
	}
	voters, heard := 1, 1
	for _, replica := range c.Replicas {
		if replica.Name == c.Leader {
			return false
		}
		if !replica.Pending {
			if voters++; replica.Active > 0 && replica.Active < leaderLease {
				heard++
			}
		}
	}
	return c.Leader != "" && heard > voters/2
}
