package main

import (
	"encoding/json"
	"log/slog"
	"net/http"
)

// request holds the fields that this policy reads. The fleet's labels, annotations,
// counters and lists are sent too.
type request struct {
	UID       string `json:"uid"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Status    struct {
		AllocatedReplicas int `json:"allocatedReplicas"`
		ReservedReplicas  int `json:"reservedReplicas"`
	} `json:"status"`
	// Demand is how many more servers matchmakers and waiting allocations ask for.
	Demand int `json:"demand"`
}

type response struct {
	UID      string `json:"uid"`
	Scale    bool   `json:"scale"`
	Replicas int    `json:"replicas"`
}

type review struct {
	Request  *request  `json:"request,omitempty"`
	Response *response `json:"response"`
}

type policy struct{ sparePercent, minSpare, maxReplicas int }

// replicas depends on what is in use, never on the fleet's present size, so the answer is
// the same however often the question is asked.
func (p policy) replicas(r *request) int {
	used := r.Status.AllocatedReplicas + r.Status.ReservedReplicas + r.Demand
	spare := max((used*p.sparePercent+99)/100, p.minSpare)
	return min(used+spare, p.maxReplicas)
}

func (p policy) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /health", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /scale", func(w http.ResponseWriter, r *http.Request) {
		var in review
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&in); err != nil || in.Request == nil {
			http.Error(w, `the body must be JSON with a "request"`, http.StatusBadRequest)
			return
		}
		replicas := p.replicas(in.Request)
		slog.Info("sized", "fleet", in.Request.Namespace+"/"+in.Request.Name, "replicas", replicas, "traceparent", r.Header.Get("Traceparent"))
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(review{Response: &response{UID: in.Request.UID, Scale: true, Replicas: replicas}})
	})
	return mux
}
