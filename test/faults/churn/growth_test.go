package churn

import (
	"slices"
	"testing"
)

// measure is something that must not grow. From the first third of its samples to the last, its level may rise by a
// tenth and its slack, which covers the steps in which it moves.
type measure struct {
	name  string
	slack float64
}

var (
	heap          = measure{"heap goal MiB", 1}
	resident      = measure{"resident MiB", 4}
	goroutines    = measure{"goroutines", 8}
	files         = measure{"open files", 8}
	series        = measure{"metric series", 30}
	natsMemory    = measure{"resident MiB", 24}
	subscriptions = measure{"subscriptions", 8}
	disk          = measure{"disk MiB", 8}
	consumers     = measure{"consumers", 1}
	// A count of messages that expire follows the rate that the machine manages. The age of the oldest does not.
	unpurged  = measure{"oldest tombstone s", 5}
	receipts  = measure{"oldest receipt s", 5}
	oldEvents = measure{"oldest event s", 5}
	objects   = measure{"objects not deleted", 20}
	templates = measure{"templates", 15}
)

// level is the median, or for the heap the lowest sample. An idle service's heap goal moves back and forth by more than
// the slack from one collection to the next, and only a leak raises the lower of the two.
func (m measure) level(values []float64) float64 {
	if m == heap {
		return slices.Min(values)
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func (m measure) thirds(values []float64) (first, middle, last float64) {
	third := len(values) / 3
	return m.level(values[:third]), m.level(values[third : 2*third]), m.level(values[2*third:])
}

func (m measure) grew(values []float64) bool {
	first, _, last := m.thirds(values)
	return last > first*1.1+m.slack
}

func TestASteadyLeakCountsAsGrowthAndNoiseDoesNot(t *testing.T) {
	// In the soak, 108 samples follow the warm-up, and an idle service collects once in 12 of them.
	swinging := func(i int) float64 { return 4.5 + 1.5*float64(i/12%2) }
	for name, test := range map[string]struct {
		measure measure
		sample  func(i int) float64
		want    bool
	}{
		"a heap that swings":                      {heap, func(i int) float64 { return swinging(i + 12*(i/72)) }, false},
		"a heap that swings and leaks 150 KB/min": {heap, func(i int) float64 { return swinging(i) + 0.025*float64(i) }, true},
		"goroutines that come in bursts":          {goroutines, func(i int) float64 { return float64(60 + i*(i%5/4)) }, false},
		"goroutines that leak two a minute":       {goroutines, func(i int) float64 { return float64(60 + i/3) }, true},
	} {
		values := make([]float64, 108)
		for i := range values {
			values[i] = test.sample(i)
		}
		if got := test.measure.grew(values); got != test.want {
			t.Errorf("%s: grew is %v", name, got)
		}
	}
}
