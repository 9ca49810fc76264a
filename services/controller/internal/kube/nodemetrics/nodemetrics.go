// Package nodemetrics reports how game servers are spread over nodes, under Agones's names.
package nodemetrics

import (
	"context"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var (
	nodesDesc   = prometheus.NewDesc("agones_nodes_count", "Nodes that can run game servers, by whether they have none.", []string{"empty"}, nil)
	serversDesc = prometheus.NewDesc("agones_gameservers_node_count", "Game servers on each node.", nil, nil)
	buckets     = []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 32, 40, 50, 60, 70, 80, 90, 100, 110, 120}
)

// Collector counts at each scrape, from a cache of nodes and game Pods.
type Collector struct{ Cache client.Reader }

// Describe implements prometheus.Collector.
func (Collector) Describe(to chan<- *prometheus.Desc) {
	to <- nodesDesc
	to <- serversDesc
}

// Collect implements prometheus.Collector.
func (c Collector) Collect(to chan<- prometheus.Metric) {
	var nodes corev1.NodeList
	var pods corev1.PodList
	if ctx := context.Background(); c.Cache.List(ctx, &nodes) != nil || c.Cache.List(ctx, &pods) != nil {
		return // The cache has stopped, because this replica is no longer the leader.
	}
	counts := serversByNode(nodes.Items, pods.Items)
	var sum float64
	upTo := map[float64]uint64{}
	for _, count := range counts {
		sum += count
	}
	for _, bound := range buckets {
		upTo[bound] = 0 // An empty bucket is reported too.
		for _, count := range counts {
			if count <= bound {
				upTo[bound]++
			}
		}
	}
	empty := float64(upTo[0])
	to <- prometheus.MustNewConstMetric(nodesDesc, prometheus.GaugeValue, empty, "true")
	to <- prometheus.MustNewConstMetric(nodesDesc, prometheus.GaugeValue, float64(len(counts))-empty, "false")
	to <- prometheus.MustNewConstHistogram(serversDesc, uint64(len(counts)), sum, upTo)
}

// serversByNode leaves out nodes with an agones.dev/ taint, which marks those kept for system or monitoring Pods.
func serversByNode(nodes []corev1.Node, pods []corev1.Pod) map[string]float64 {
	counts := map[string]float64{}
	for i := range nodes {
		if !slices.ContainsFunc(nodes[i].Spec.Taints, func(t corev1.Taint) bool { return strings.HasPrefix(t.Key, "agones.dev/") }) {
			counts[nodes[i].Name] = 0
		}
	}
	for i := range pods {
		if _, counted := counts[pods[i].Spec.NodeName]; counted {
			counts[pods[i].Spec.NodeName]++
		}
	}
	return counts
}
