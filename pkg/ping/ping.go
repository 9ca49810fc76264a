// Package ping measures the way from a game client to ping services, and ranks them.
// It works against fleetbus and Agones, and needs only the standard library.
//
// An endpoint is "host:port" or "udp://host:port" for UDP, or an http or https URL.
package ping

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// ErrNoReply means that every probe timed out.
var ErrNoReply = errors.New("no reply")

// Options shape a measurement. The zero value suits a game client.
type Options struct {
	// Count is the number of probes to each endpoint. The default is 10.
	Count int
	// Interval is the time between probes. The default, 50 ms, stays within the
	// service's default rate limit.
	Interval time.Duration
	// Timeout is how long a probe may take before it counts as lost. The default is 1 s.
	Timeout time.Duration
	// HTTPClient serves http and https endpoints. The default is http.DefaultClient.
	HTTPClient *http.Client
}

func (o Options) withDefaults() Options {
	return Options{
		Count:      cmp.Or(max(o.Count, 0), 10),
		Interval:   cmp.Or(max(o.Interval, 0), 50*time.Millisecond),
		Timeout:    cmp.Or(max(o.Timeout, 0), time.Second),
		HTTPClient: cmp.Or(o.HTTPClient, http.DefaultClient),
	}
}

// Result is the measurement of one endpoint.
type Result struct {
	Endpoint       string
	Sent, Received int
	// Latency is the median round trip; Min and Max are the extremes.
	Latency, Min, Max time.Duration
	// Jitter is the mean difference between successive round trips.
	Jitter time.Duration
	// Err is set exactly when no probe was answered, and says why.
	Err error
}

// Loss is the share of probes that had no reply in time, from 0 to 1.
func (r Result) Loss() float64 {
	if r.Sent == 0 {
		return 1
	}
	return float64(r.Sent-r.Received) / float64(r.Sent)
}

// cost is the latency that a player would trade this connection for.
func (r Result) cost() time.Duration {
	if r.Received == 0 {
		return math.MaxInt64
	}
	return r.Latency + 2*r.Jitter + time.Duration(r.Loss()*float64(500*time.Millisecond))
}

// Rank measures all endpoints at once and returns them best first: by latency, plus twice
// the jitter, plus 5 ms for each percent of loss. Those that never answered come last.
func Rank(ctx context.Context, endpoints []string, opts Options) []Result {
	results := make([]Result, len(endpoints))
	var wg sync.WaitGroup
	for i, endpoint := range endpoints {
		wg.Go(func() { results[i] = Measure(ctx, endpoint, opts) })
	}
	wg.Wait()
	sortBestFirst(results)
	return results
}

func sortBestFirst(results []Result) {
	slices.SortStableFunc(results, func(a, b Result) int { return cmp.Compare(a.cost(), b.cost()) })
}

// Measure probes one endpoint. If ctx ends first, the result covers the probes made so far.
func Measure(ctx context.Context, endpoint string, opts Options) Result {
	target, err := parseEndpoint(endpoint)
	if err != nil {
		return Result{Endpoint: endpoint, Err: err}
	}
	probe := probeHTTP
	if target.Scheme == "udp" {
		probe = probeUDP
	}
	sent, trips, err := probe(ctx, target, opts.withDefaults())
	result := summarize(sent, trips)
	result.Endpoint = endpoint
	if result.Received == 0 {
		result.Err = cmp.Or(ctx.Err(), err, ErrNoReply)
	}
	return result
}

// summarize takes the round trips in the order that their probes were sent.
func summarize(sent int, trips []time.Duration) Result {
	n := len(trips)
	result := Result{Sent: sent, Received: n}
	if n == 0 {
		return result
	}
	for i := 1; i < n; i++ {
		result.Jitter += (trips[i] - trips[i-1]).Abs()
	}
	result.Jitter /= time.Duration(max(n-1, 1))
	sorted := slices.Sorted(slices.Values(trips))
	result.Min, result.Max = sorted[0], sorted[n-1]
	result.Latency = (sorted[(n-1)/2] + sorted[n/2]) / 2
	return result
}

func parseEndpoint(endpoint string) (*url.URL, error) {
	text := endpoint
	if !strings.Contains(text, "://") {
		text = "udp://" + text
	}
	target, err := url.Parse(text)
	if err == nil && target.Hostname() != "" {
		switch target.Scheme {
		case "http", "https":
			return target, nil
		case "udp":
			if _, port, err := net.SplitHostPort(target.Host); err == nil && port != "" {
				return target, nil
			}
		}
	}
	return nil, fmt.Errorf("endpoint %q is not host:port, udp://host:port or an http or https URL", endpoint)
}

// pause waits for the next tick, and reports false if ctx ended first.
func pause(ctx context.Context, ticker *time.Ticker) bool {
	select {
	case <-ticker.C:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
