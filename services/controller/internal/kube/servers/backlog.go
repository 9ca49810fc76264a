package servers

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetbus/fleetbus/internal/store"
)

var (
	lagDesc     = prometheus.NewDesc("fleetbus_mirror_lag_seconds", "Age of the oldest change that a GameServer resource does not show yet.", nil, nil)
	pendingDesc = prometheus.NewDesc("fleetbus_mirror_pending", "GameServer resources that are behind the bus.", nil, nil)
)

// backlog knows since when each resource has been behind its record.
type backlog struct {
	mu sync.Mutex
	// A change moves from waiting to writing while its pass runs.
	waiting, writing map[store.Key]time.Time
}

// Metrics reports how far the mirror is behind.
func (r *Runtime) Metrics() prometheus.Collector { return &r.backlog }

func (b *backlog) add(key store.Key, at time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting == nil {
		b.waiting, b.writing = map[store.Key]time.Time{}, map[store.Key]time.Time{}
	}
	if _, ok := b.waiting[key]; !ok {
		b.waiting[key] = at
	}
}

// take begins a pass, and says since when the resource is behind, if it is. A pass that fails leaves that as it was.
func (b *backlog) take(key store.Key) (since time.Time, finish func(written bool)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	since, ok := b.waiting[key]
	if !ok {
		return since, func(bool) {}
	}
	delete(b.waiting, key)
	b.writing[key] = since
	return since, func(written bool) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if delete(b.writing, key); !written {
			b.waiting[key] = since
		}
	}
}

func (b *backlog) measure(now time.Time) (lag time.Duration, pending int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, changes := range []map[store.Key]time.Time{b.waiting, b.writing} {
		for _, since := range changes {
			lag = max(lag, now.Sub(since))
		}
	}
	return lag, len(b.waiting) + len(b.writing)
}

func (b *backlog) Describe(to chan<- *prometheus.Desc) {
	to <- lagDesc
	to <- pendingDesc
}

func (b *backlog) Collect(to chan<- prometheus.Metric) {
	lag, pending := b.measure(time.Now())
	to <- prometheus.MustNewConstMetric(lagDesc, prometheus.GaugeValue, lag.Seconds())
	to <- prometheus.MustNewConstMetric(pendingDesc, prometheus.GaugeValue, float64(pending))
}
