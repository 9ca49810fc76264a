package cluster

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/rest"
)

// CountRequests makes the clients of a configuration count their requests.
func CountRequests(config *rest.Config, metrics prometheus.Registerer) error {
	requests := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "fleetbus_kubernetes_requests_total", Help: "Requests to the Kubernetes API server. The code is 0 where there was no answer.",
	}, []string{"method", "resource", "code"})
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return counting{next, requests} })
	return metrics.Register(requests)
}

type counting struct {
	next     http.RoundTripper
	requests *prometheus.CounterVec
}

func (c counting) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(r)
	code := 0
	if err == nil {
		code = response.StatusCode
	}
	c.requests.WithLabelValues(r.Method, resourceOf(r.URL.Path), strconv.Itoa(code)).Inc()
	return response, err
}

// resourceOf finds the resource in /api/v1/[namespaces/<namespace>/]<resource>/... and its like under /apis.
func resourceOf(path string) string {
	_, path, _ = strings.Cut(path, "/v1/")
	parts := strings.Split(path, "/")
	if len(parts) > 2 && parts[0] == "namespaces" {
		return parts[2]
	}
	return parts[0]
}
