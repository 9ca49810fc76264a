package bench

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

const barWidth = 40

// Report is the result of a run.
type Report struct {
	Workload Workload `json:"workload"`
	Endpoint string   `json:"endpoint"`
	Protocol string   `json:"protocol"`
	Clients  int      `json:"clients"`
	// Servers is 0 for a fleet that the run did not make.
	Servers int `json:"servers,omitempty"`
	Timing
	// Outcomes counts replies: Allocated, UnAllocated, or the name of a gRPC code.
	Outcomes   map[string]int `json:"outcomes"`
	FirstError string         `json:"firstError,omitempty"`

	Floor *Floor `json:"floor,omitempty"`
	// ShareOfFloor is PerSecond over the floor's, and TimesFloorP50 the median latency over the floor's.
	ShareOfFloor  float64 `json:"shareOfFloor,omitempty"`
	TimesFloorP50 float64 `json:"timesFloorP50,omitempty"`
}

func (r *Report) compare(floor *Floor) {
	if r.Floor = floor; floor != nil && floor.Latency.P50 > 0 {
		r.ShareOfFloor, r.TimesFloorP50 = r.PerSecond/floor.PerSecond, r.Latency.P50/floor.Latency.P50
	}
}

// fault returns an error if any reply was unexpected. Refusals are quick, so they would make the figures look better.
func (r *Report) fault() error {
	want := outcomeAllocated
	if r.Workload == NoMatch {
		want = outcomeNone
	}
	if other := r.Requests - r.Outcomes[want]; other > 0 {
		return fmt.Errorf("%d of %d replies were not %s (%s) %s", other, r.Requests, want, r.outcomes(), r.FirstError)
	}
	return nil
}

func (r *Report) outcomes() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(r.Outcomes)) {
		parts = append(parts, fmt.Sprint(r.Outcomes[name], " ", name))
	}
	return strings.Join(parts, ", ")
}

func (l Latency) String() string {
	return fmt.Sprintf("p50 %.2f ms, p90 %.2f ms, p99 %.2f ms, max %.2f ms", l.P50, l.P90, l.P99, l.Max)
}

// Print writes the report for a person.
func (r *Report) Print(w io.Writer) {
	fmt.Fprintf(w, "Workload    %s, by %s to %s; clients: %d", r.Workload, r.Protocol, r.Endpoint, r.Clients)
	if r.Servers > 0 {
		fmt.Fprintf(w, "; servers: %d", r.Servers)
	}
	fmt.Fprintf(w, "\nReplies     %s in %.2f s\nThroughput  %.0f a second\nLatency     %s\n", r.outcomes(), r.Seconds, r.PerSecond, r.Latency)
	if f := r.Floor; f != nil {
		fmt.Fprintf(w, "Floor       %.0f writes a second, p50 %.2f ms; replicas: %d\n", f.PerSecond, f.Latency.P50, f.Replicas)
		fmt.Fprintf(w, "Compared    %.2f of the floor's throughput, %.1f times its p50\n", r.ShareOfFloor, r.TimesFloorP50)
	}
	most := 1
	for _, b := range r.Histogram {
		most = max(most, b.Count)
	}
	fmt.Fprintln(w)
	for _, b := range r.Histogram {
		line := fmt.Sprintf("  ≤ %7g ms %8d  %s", b.UpToMs, b.Count, strings.Repeat("█", (b.Count*barWidth+most-1)/most))
		fmt.Fprintln(w, strings.TrimRight(line, " "))
	}
}

// ProgressBar returns a Progress function that redraws one line on a terminal, and elsewhere names each step once.
// Call finish before writing anything else.
func ProgressBar(w io.Writer, terminal bool) (progress func(step string, done, total int), finish func()) {
	const clearLine = "\r\x1b[K"
	current := ""
	return func(step string, done, total int) {
			if terminal {
				filled := barWidth * min(max(done, 0), total) / total
				fmt.Fprintf(w, "%s%-17s %s%s %d/%d", clearLine, step, strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), done, total)
			} else if step != current {
				fmt.Fprintf(w, "%s...\n", step)
			}
			current = step
		}, func() {
			if terminal {
				fmt.Fprint(w, clearLine)
			}
		}
}
