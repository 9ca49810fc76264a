package mirror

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

// Backlog knows since when each resource has been behind its record. It is a Prometheus collector.
type Backlog struct {
	mu sync.Mutex
	// A change moves from waiting to writing while it is written.
	waiting, writing map[store.Key]time.Time
}

// Add notes a change of a record.
func (b *Backlog) Add(key store.Key, at time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting == nil {
		b.waiting, b.writing = map[store.Key]time.Time{}, map[store.Key]time.Time{}
	}
	if _, ok := b.waiting[key]; !ok {
		b.waiting[key] = at
	}
}

// Begin notes the start of a write. If it finishes without success, the resource is as far behind as before.
func (b *Backlog) Begin(key store.Key) (finish func(written bool)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	since, ok := b.waiting[key]
	if !ok {
		return func(bool) {}
	}
	delete(b.waiting, key)
	b.writing[key] = since
	return func(written bool) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if delete(b.writing, key); !written {
			b.waiting[key] = since
		}
	}
}

func (b *Backlog) Describe(to chan<- *prometheus.Desc) { prometheus.DescribeByCollect(b, to) }

func (b *Backlog) Collect(to chan<- prometheus.Metric) {
	b.mu.Lock()
	lag, pending := time.Duration(0), len(b.waiting)+len(b.writing)
	for _, changes := range []map[store.Key]time.Time{b.waiting, b.writing} {
		for _, since := range changes {
			lag = max(lag, time.Since(since))
		}
	}
	b.mu.Unlock()
	to <- prometheus.MustNewConstMetric(lagDesc, prometheus.GaugeValue, lag.Seconds())
	to <- prometheus.MustNewConstMetric(pendingDesc, prometheus.GaugeValue, float64(pending))
}
