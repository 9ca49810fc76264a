package leader

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetbus/fleetbus/internal/model/scaling"
	"github.com/fleetbus/fleetbus/internal/store"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

func agonesGauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("agones_fleet_autoscalers_"+name, help, append([]string{"name", "fleet_name", "namespace"}, labels...), nil)
}

var (
	ableGauge    = agonesGauge("able_to_scale", "1 if the autoscaler can size its fleet.")
	limitedGauge = agonesGauge("limited", "1 if a minimum or maximum changed the result.")
	currentGauge = agonesGauge("current_replicas_count", "Servers that the fleet had at the last evaluation.")
	desiredGauge = agonesGauge("desired_replicas_count", "Size that the autoscaler has chosen.")
	limitsGauge  = agonesGauge("buffer_limits", "Limits of a Buffer policy.", "type")
	bufferGauge  = agonesGauge("buffer_size", "Buffer of a Buffer policy, as a count or a percentage.", "type")
)

// metrics reads the gauges from the view at each scrape, so a series goes with its object.
// Only the leader has them, so a sum over replicas counts each once.
type metrics struct {
	store   *store.Store
	resizes *prometheus.CounterVec
	calls   *prometheus.HistogramVec
}

func newMetrics(st *store.Store) *metrics {
	return &metrics{
		store: st,
		resizes: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "fleetbus_autoscaler_resizes_total", Help: "Changes that the autoscaler made to a fleet's size.",
		}, []string{"direction"}),
		calls: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "fleetbus_autoscaler_call_duration_seconds", Help: "Calls to webhooks and Wasm modules.",
		}, []string{"policy", "result"}),
	}
}

func (m *metrics) resized(up bool) {
	direction := "down"
	if up {
		direction = "up"
	}
	m.resizes.WithLabelValues(direction).Inc()
}

func (m *metrics) called(policy autoscalingv1.FleetAutoscalerPolicyType, err error, took time.Duration) {
	result := "ok"
	if err != nil {
		result = "error"
	}
	m.calls.WithLabelValues(string(policy), result).Observe(took.Seconds())
}

func (m *metrics) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{ableGauge, limitedGauge, currentGauge, desiredGauge, limitsGauge, bufferGauge} {
		out <- desc
	}
	m.resizes.Describe(out)
	m.calls.Describe(out)
}

func (m *metrics) Collect(out chan<- prometheus.Metric) {
	m.resizes.Collect(out)
	m.calls.Collect(out)
	number := map[bool]float64{true: 1}
	for _, record := range m.store.FleetAutoscalers.List("") {
		fas := record.Object
		gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, append([]string{fas.Name, fas.Spec.FleetName, fas.Namespace}, labels...)...)
		}
		gauge(ableGauge, number[fas.Status.AbleToScale])
		gauge(limitedGauge, number[fas.Status.ScalingLimited])
		gauge(currentGauge, float64(fas.Status.CurrentReplicas))
		gauge(desiredGauge, float64(fas.Status.DesiredReplicas))

		buffer := fas.Spec.Policy.Buffer
		if fas.Spec.Policy.Type != autoscalingv1.BufferPolicyType || buffer == nil {
			continue
		}
		gauge(limitsGauge, float64(buffer.MinReplicas), "min")
		gauge(limitsGauge, float64(buffer.MaxReplicas), "max")
		if size, err := scaling.ParseBufferSize(buffer.BufferSize); err == nil && size.Percent {
			gauge(bufferGauge, float64(size.Value), "percentage")
		} else if err == nil {
			gauge(bufferGauge, float64(size.Value), "count")
		}
	}
}
