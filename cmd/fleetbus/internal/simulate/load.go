package simulate

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// maxMatches keeps a slip in a flag from filling the memory.
const maxMatches = 20_000_000

// Match is one request for a server, and how long it plays if it gets one.
type Match struct{ At, Length time.Duration }

// Load is the requests of a span of time, in order.
type Load struct {
	Name     string
	Start    time.Time
	Duration time.Duration
	// WarmUp is played before the span and not counted. Matches from before it are already
	// running when it begins.
	WarmUp  time.Duration
	Matches []Match
}

// Shape describes a made-up load.
type Shape struct {
	// Name is steady, daily or spike.
	Name string
	// PerMinute is the rate of requests at the peak.
	PerMinute float64
	// MatchLength is the mean. Each match is up to a quarter shorter or longer.
	MatchLength time.Duration
	Start       time.Time
	// Duration is a day for daily and an hour for the others, if unset.
	Duration time.Duration
	Seed     uint64
}

// Generate draws the shape's requests, which arrive at random and independently. The same
// shape gives the same load.
func (s Shape) Generate() (Load, error) {
	load := Load{Name: s.Name, Start: s.Start, Duration: time.Hour, WarmUp: 2 * s.MatchLength}
	var share func(time.Duration) float64
	switch s.Name {
	case "steady":
		share = func(time.Duration) float64 { return 1 }
	case "daily":
		share, load.Duration = func(at time.Duration) float64 { return daily(s.Start.Add(at)) }, 24*time.Hour
	case "spike":
		share = spike
	default:
		return Load{}, fmt.Errorf("unknown load %q: use steady, daily or spike", s.Name)
	}
	if s.Duration != 0 {
		load.Duration = s.Duration
	}
	lead := 4 * s.MatchLength.Minutes()
	switch {
	case !(s.PerMinute > 0) || s.MatchLength <= 0 || load.Duration <= 0:
		return Load{}, errors.New("the rate, the match length and the duration must be above zero")
	case s.PerMinute*(load.Duration.Minutes()+lead) > maxMatches:
		return Load{}, fmt.Errorf("the load has more than %d requests: lower the rate or the duration", maxMatches)
	}

	// Requests are drawn at the peak rate and then thinned to the shape.
	random := rand.New(rand.NewPCG(s.Seed, 0))
	for minute := -lead; ; {
		if minute += random.ExpFloat64() / s.PerMinute; minute >= load.Duration.Minutes() {
			return load, nil
		}
		match := Match{
			At:     time.Duration(minute * float64(time.Minute)).Truncate(time.Millisecond),
			Length: time.Duration((0.75 + random.Float64()/2) * float64(s.MatchLength)).Truncate(time.Millisecond),
		}
		if random.Float64() < share(match.At) {
			load.Matches = append(load.Matches, match)
		}
	}
}

// daily peaks at 20:00, and is a tenth of that at 08:00.
func daily(at time.Time) float64 {
	hour := float64(at.Hour()) + float64(at.Minute())/60
	return 0.55 + 0.45*math.Cos((hour-20)/24*2*math.Pi)
}

// spike is a launch: quiet for ten minutes, at the peak a minute later, and from the half
// hour on easing to a third of it.
func spike(at time.Duration) float64 {
	const quiet = 0.05
	switch minute := at.Minutes(); {
	case minute < 10:
		return quiet
	case minute < 11:
		return quiet + (1-quiet)*(minute-10)
	case minute < 30:
		return 1
	default:
		return max(1-(minute-30)/30, 1.0/3)
	}
}
