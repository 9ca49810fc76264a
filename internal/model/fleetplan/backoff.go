package fleetplan

import (
	"time"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

const (
	firstDelay = 500 * time.Millisecond
	// probes is how many servers a set that keeps failing tries at a time.
	probes = 8
	// proof is how long a server must stay Ready to show that its build does not just crash a little later.
	proof = 10 * time.Second
	// instant is how soon after Ready even an ordinary shutdown is a fault.
	instant = time.Second
)

// Backoff spaces out a set's attempts while its servers keep failing. Its zero value allows everything.
type Backoff struct {
	// Cap is the longest delay.
	Cap time.Duration
	// Reason and Message are those of the last failure.
	Reason, Message string

	// rounds counts failed attempts. The servers of one attempt fail together, and count once.
	rounds                     int
	roundAt, retryAt, failedAt time.Time
	// afterReady is set if the last failure was of a server that had just become Ready.
	afterReady bool
}

// Failing reports whether the build is worth a warning. One lost Ready server is not.
func (b Backoff) Failing() bool { return b.rounds > 1 || b.rounds == 1 && !b.afterReady }

// Allow returns how many of the wanted servers may be created now, or else how long to wait.
func (b Backoff) Allow(wanted, starting int, now time.Time) (int, time.Duration) {
	switch {
	case now.Before(b.retryAt):
		return 0, b.retryAt.Sub(now)
	case b.rounds > 2 && !b.afterReady:
		return max(min(wanted, probes-starting), 0), 0
	}
	return wanted, 0
}

// Observe takes one change of a set's server into account. The server was created at born.
func (b Backoff) Observe(old, next *agonesv1.GameServer, born, now time.Time) Backoff {
	switch {
	case lifecycle.Ended(old):
	case !lifecycle.Ended(next):
		if started := lifecycle.BeforeReady(old) && !lifecycle.BeforeReady(next); started && !b.afterReady {
			return Backoff{Cap: b.Cap}
		}
	case !endedByItself(next):
	case lifecycle.BeforeReady(old):
		return b.failed(next, false, born, now)
	case diedYoung(old, next, now):
		return b.failed(next, true, born, now)
	}
	return b
}

// endedByItself tells a game that failed or quit from one that fleetbus or a user removed.
func endedByItself(gs *agonesv1.GameServer) bool {
	return lifecycle.Failed(gs) || gs.Status.State == agonesv1.GameServerStateShutdown && gs.Status.Reason != lifecycle.ReasonScaledDown
}

func diedYoung(old, next *agonesv1.GameServer, now time.Time) bool {
	if old.Status.State != agonesv1.GameServerStateReady || old.Annotations[agonesv1.LastAllocatedAnnotation] != "" {
		return false
	}
	age := now.Sub(lifecycle.Since(old))
	return age < instant || age < proof && lifecycle.Failed(next)
}

func (b Backoff) failed(gs *agonesv1.GameServer, afterReady bool, born, now time.Time) Backoff {
	b.Reason, b.Message, b.afterReady, b.failedAt = gs.Status.Reason, gs.Status.Message, afterReady, now
	if b.rounds > 0 && born.Before(b.roundAt) {
		return b
	}
	b.rounds, b.roundAt = b.rounds+1, now
	// The first failure is free, so that a lone crash is replaced at once.
	if b.rounds > 1 {
		b.retryAt = now.Add(min(firstDelay<<min(b.rounds-2, 16), b.Cap))
	}
	return b
}

// Review ends the back-off once the servers show that the build works, or nothing has failed for a long time. It also
// returns when to look again, or zero.
func (b Backoff) Review(servers []*agonesv1.GameServer, now time.Time) (Backoff, time.Duration) {
	if b.rounds == 0 {
		return b, 0
	}
	starting := false
	for _, gs := range servers {
		starting = starting || lifecycle.BeforeReady(gs)
		// One bad node must not hold back a fleet whose other new servers live on.
		recent := now.Sub(gs.CreationTimestamp.Time) < 6*proof
		lives := lifecycle.Busy(gs) || gs.Status.State == agonesv1.GameServerStateReady && now.Sub(lifecycle.Since(gs)) >= proof
		if b.afterReady && recent && lives && !lifecycle.Ended(gs) {
			return Backoff{Cap: b.Cap}, 0
		}
	}
	if !starting && now.Sub(b.failedAt) > b.Cap+proof {
		return Backoff{Cap: b.Cap}, 0
	}
	return b, proof / 2
}
