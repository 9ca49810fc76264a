package report

import (
	"cmp"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
)

const none = "none"

// Metrics holds Agones's allocation metrics, under its names. It is one prometheus.Collector.
type Metrics struct {
	*prometheus.Registry
	duration, retries *prometheus.HistogramVec
}

// NewMetrics returns metrics for the caller to register.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	labels := []string{"fleet_name", "cluster_name", "is_multicluster", "status", "scheduling_strategy"}
	return &Metrics{
		Registry: registry,
		duration: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Name: "agones_gameserver_allocations_duration_seconds", Help: "Time to answer an allocation request.",
			// Agones's buckets start at 10 ms, which here would hold everything.
			Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .05, .075, .1, .25, .5, .75, 1, 2, 3},
		}, labels),
		retries: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Name: "agones_gameserver_allocations_retry_total", Help: "Races that a request lost to other writers, for requests that lost any.",
			Buckets: []float64{1, 2, 3, 4, 5},
		}, labels),
	}
}

// Gauge adds a gauge of the allocator's own.
func (m *Metrics) Gauge(name, help string, value func() float64) {
	m.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "fleetbus_allocator_" + name, Help: help}, value))
}

// Answered records a request. Its result is nil if it failed.
func (m *Metrics) Answered(s *spec, res *allocationv1.GameServerAllocationStatus, fleet, cluster string, took time.Duration) {
	status := "error"
	if res != nil {
		status = string(res.State)
	}
	m.duration.WithLabelValues(labelValues(s, fleet, cluster, status)...).Observe(took.Seconds())
}

// Retried records the races that one request lost.
func (m *Metrics) Retried(s *spec, fleet string, lost int) {
	m.retries.WithLabelValues(labelValues(s, fleet, "", string(allocationv1.GameServerAllocationContention))...).Observe(float64(lost))
}

// Forget drops the series of a fleet that is gone.
func (m *Metrics) Forget(fleet string) {
	m.duration.DeletePartialMatch(prometheus.Labels{"fleet_name": fleet})
	m.retries.DeletePartialMatch(prometheus.Labels{"fleet_name": fleet})
}

func labelValues(s *spec, fleet, cluster, status string) []string {
	return []string{cmp.Or(fleet, none), cmp.Or(cluster, none), strconv.FormatBool(s.MultiClusterSetting.Enabled), status, cmp.Or(string(s.Scheduling), none)}
}
