package dashboard

import (
	"cmp"
	"slices"
	"time"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

const (
	defaultWindow = 5 * time.Minute
	longestWindow = time.Hour
	// chartSteps is how many parts a chart's window is cut into.
	chartSteps = 300
)

// point is a fleet's size from one second on.
type point struct {
	At        int64 `json:"at"`
	Ready     int32 `json:"ready"`
	Allocated int32 `json:"allocated"`
	Desired   int32 `json:"desired"`
}

func pointOf(fleet *agonesv1.Fleet, at time.Time) point {
	return point{At: at.Unix(), Ready: fleet.Status.ReadyReplicas, Allocated: fleet.Status.AllocatedReplicas, Desired: fleet.DesiredReplicas()}
}

// series holds a point for each second that ended with a change, oldest first.
type series []point

// add records a change, and forgets what no window reaches.
func (s series) add(p point) series {
	s = s.from(p.At - int64(longestWindow.Seconds()))
	if n := len(s); n > 0 && p.At <= s[n-1].At {
		p.At, s = s[n-1].At, s[:n-1]
	}
	if n := len(s); n > 0 && s[n-1] == (point{At: s[n-1].At, Ready: p.Ready, Allocated: p.Allocated, Desired: p.Desired}) {
		return s
	}
	return append(s, p)
}

// before counts the points that are older than a second.
func (s series) before(at int64) int {
	i, _ := slices.BinarySearchFunc(s, at, func(p point, at int64) int { return cmp.Compare(p.At, at) })
	return i
}

// from starts at the point that was in force at a second.
func (s series) from(at int64) series { return s[max(s.before(at+1)-1, 0):] }

// chart returns a window's points, of which each step keeps its last. Steps are aligned to the clock, so that a chart
// keeps its shape as it moves.
func (s series) chart(now time.Time, window time.Duration) series {
	seconds := int64(window.Seconds())
	start, step := now.Unix()-seconds, max(seconds/chartSteps, 1)
	points := series{}
	for _, p := range s.from(start) {
		if n := len(points); n > 1 && points[n-1].At/step == p.At/step {
			points = points[:n-1]
		}
		p.At = max(p.At, start)
		points = append(points, p)
	}
	return points
}
