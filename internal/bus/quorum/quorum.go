// Package quorum tells whether what a NATS server says of a replicated stream is up to date.
package quorum

import (
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// heardWithin is how lately a leader must have heard from a majority to be believed. NATS holds an election after
// four seconds of silence at the earliest, but a leader that is cut off takes ten or more to step down.
const heardWithin = 2500 * time.Millisecond

// ApplyLag is how long a leader may be behind a reader without having lost messages: a follower can store and
// deliver a committed message before the leader has stored it.
const ApplyLag = time.Second

// ErrNoLeader means that the answer may be out of date, and should be asked for again.
var ErrNoLeader = errors.New("the stream has no leader that a majority follows")

// Check returns nil if a stream's info came from a lone server, or from a leader that cannot have been replaced.
func Check(cluster *jetstream.ClusterInfo) error {
	if cluster == nil {
		return nil
	}
	voters, heard := 1, 1
	// The replicas are all but the server that answered. Active is zero for one that it has never heard.
	for _, replica := range cluster.Replicas {
		if replica.Name == cluster.Leader {
			return ErrNoLeader
		}
		if !replica.Pending {
			if voters++; replica.Active > 0 && replica.Active < heardWithin {
				heard++
			}
		}
	}
	if cluster.Leader == "" || heard <= voters/2 {
		return ErrNoLeader
	}
	return nil
}
