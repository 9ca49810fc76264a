// Package quorum tells whether a NATS server's word on a replicated stream can be believed.
package quorum

import (
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// lease is how lately a leader must have heard from a majority for its word to count. NATS holds an election after
// four seconds of silence at the earliest, but a leader that is cut off takes ten or more to step down.
const lease = 2500 * time.Millisecond

// ApplyLag is how long to wait before taking a leader that is behind a reader for one that has lost messages. A
// follower can store and deliver a committed message before the leader has stored it.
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
			if voters++; replica.Active > 0 && replica.Active < lease {
				heard++
			}
		}
	}
	if cluster.Leader == "" || heard <= voters/2 {
		return ErrNoLeader
	}
	return nil
}
