package bench

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const progressEvery = 200 * time.Millisecond

// Timing is how fast some calls went.
type Timing struct {
	Requests  int     `json:"requests"`
	Seconds   float64 `json:"seconds"`
	PerSecond float64 `json:"perSecond"`
	Latency   Latency `json:"latencyMs"`
	// Histogram runs from the fastest call's bucket to the slowest's.
	Histogram []Bucket `json:"histogram"`
}

// Latency holds percentiles in milliseconds.
type Latency struct {
	P50 float64 `json:"p50"`
	P90 float64 `json:"p90"`
	P99 float64 `json:"p99"`
	Max float64 `json:"max"`
}

// Bucket counts the calls that took longer than the bucket before allows, and at most UpToMs.
type Bucket struct {
	UpToMs float64 `json:"upToMs"`
	Count  int     `json:"count"`
}

// Measure makes n calls, numbered from 0, from some clients that each make the next as soon as their last returns.
// It stops early if ctx ends.
func Measure(ctx context.Context, clients, n int, progress func(done int), call func(client, i int)) Timing {
	took := make([]time.Duration, n)
	var next, done atomic.Int64
	var running sync.WaitGroup
	start := time.Now()
	for c := range clients {
		running.Go(func() {
			for ctx.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= n {
					return
				}
				began := time.Now()
				call(c, i)
				took[i] = time.Since(began)
				done.Add(1)
			}
		})
	}
	elapsed := make(chan time.Duration)
	go func() {
		running.Wait()
		elapsed <- time.Since(start)
	}()
	for tick := time.Tick(progressEvery); ; {
		select {
		case <-tick:
			progress(int(done.Load()))
		case total := <-elapsed:
			progress(int(done.Load()))
			return summarize(took[:done.Load()], total)
		}
	}
}

func summarize(took []time.Duration, elapsed time.Duration) Timing {
	t := Timing{Requests: len(took), Seconds: elapsed.Seconds()}
	if len(took) == 0 {
		return t
	}
	slices.Sort(took)
	percentile := func(p int) float64 { return millis(took[(len(took)*p+99)/100-1]) }
	t.PerSecond = float64(len(took)) / elapsed.Seconds()
	t.Latency = Latency{P50: percentile(50), P90: percentile(90), P99: percentile(99), Max: percentile(100)}
	for step := 0; len(took) > 0; step++ {
		// 0.01, 0.02, 0.05, 0.1 and so on.
		bound := time.Duration([]int64{1, 2, 5}[step%3]*int64(math.Pow10(step/3))) * 10 * time.Microsecond
		count, _ := slices.BinarySearch(took, bound+1)
		if took = took[count:]; count > 0 || len(t.Histogram) > 0 {
			t.Histogram = append(t.Histogram, Bucket{millis(bound), count})
		}
	}
	return t
}

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
