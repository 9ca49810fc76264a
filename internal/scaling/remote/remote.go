// Package remote asks a user's webhook or Wasm module how large a fleet should be.
package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetbus/fleetbus/internal/scaling"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

// Limits bound what a user's code may cost.
type Limits struct {
	// HTTPTimeout covers one webhook call, or one download of a module.
	HTTPTimeout time.Duration
	// MaxReplicas is the largest size that a reply may ask for.
	MaxReplicas int32
	// WasmTimeout and WasmMemoryMiB cover one call of a module.
	WasmTimeout   time.Duration
	WasmMemoryMiB int
	// WasmRefresh is how long a module without a hash is used before it is fetched again.
	WasmRefresh time.Duration
}

// DefaultLimits are the limits of an autoscaler with no settings.
func DefaultLimits() Limits {
	return Limits{
		HTTPTimeout: 15 * time.Second, MaxReplicas: 100_000,
		WasmTimeout: 5 * time.Second, WasmMemoryMiB: 128, WasmRefresh: 30 * time.Second,
	}
}

// Client keeps connections and compiled modules between calls. It is safe for concurrent use.
type Client struct {
	limits  Limits
	clients *cache[string, httpClient]
	sources *cache[sourceKey, *source]
	modules *cache[string, *module]
}

// NewClient returns a Client, which the caller closes.
func NewClient(limits Limits) *Client {
	return &Client{
		limits:  limits,
		clients: newCache[string](httpClient.CloseIdleConnections),
		sources: newCache[sourceKey](func(*source) {}),
		modules: newCache[string]((*module).close),
	}
}

// Forget frees the connections and modules that have not been used for the given time.
func (c *Client) Forget(unusedFor time.Duration) {
	c.clients.forget(unusedFor)
	c.sources.forget(unusedFor)
	c.modules.forget(unusedFor)
}

// Close frees all that no call is using.
func (c *Client) Close() { c.Forget(0) }

// Ask puts a question to a Webhook or Wasm policy.
func (c *Client) Ask(ctx context.Context, policy autoscalingv1.FleetAutoscalerPolicy, q scaling.Question) (scaling.Answer, error) {
	input, err := encodeReview(q)
	if err != nil {
		return scaling.Answer{}, err
	}
	var output []byte
	name := "webhook"
	if policy.Type == autoscalingv1.WasmPolicyType {
		name = "wasm"
		output, err = c.callWasm(ctx, policy.Wasm, input)
	} else {
		output, err = c.callWebhook(ctx, policy.Webhook, input)
	}
	var answer scaling.Answer
	if err == nil {
		answer, err = decodeReview(output, c.limits.MaxReplicas)
	}
	if err != nil {
		return scaling.Answer{}, fmt.Errorf("%s: %w", name, err)
	}
	return answer, nil
}

type review struct {
	Request  *request  `json:"request"`
	Response *response `json:"response"`
}

type request struct {
	UID         string               `json:"uid"`
	Name        string               `json:"name"`
	Namespace   string               `json:"namespace"`
	Status      agonesv1.FleetStatus `json:"status"`
	Labels      map[string]string    `json:"labels,omitempty"`
	Annotations map[string]string    `json:"annotations,omitempty"`
	Demand      int32                `json:"demand,omitempty"`
}

type response struct {
	Scale    bool   `json:"scale"`
	Replicas *int64 `json:"replicas"`
}

func encodeReview(q scaling.Question) ([]byte, error) {
	// A webhook written for Agones may refuse fields that it does not know.
	status := q.Status
	status.UpdatedReplicas, status.LabelSelector, status.Conditions = 0, "", nil
	return json.Marshal(review{Request: &request{
		UID: uuid.NewString(), Name: q.Fleet.Name, Namespace: q.Fleet.Namespace, Status: status,
		Labels: q.Fleet.Labels, Annotations: q.Fleet.Annotations, Demand: q.Demand,
	}})
}

func decodeReview(output []byte, maxReplicas int32) (scaling.Answer, error) {
	var reply struct {
		Response *response `json:"response"`
	}
	if err := json.Unmarshal(output, &reply); err != nil {
		return scaling.Answer{}, fmt.Errorf("the reply is not the expected JSON: %w", err)
	}
	switch r := reply.Response; {
	case r == nil:
		return scaling.Answer{}, errors.New(`the reply has no "response"`)
	case !r.Scale:
		return scaling.Answer{}, nil
	case r.Replicas == nil:
		// Taking it for 0 would let a misspelled field empty the fleet.
		return scaling.Answer{}, errors.New(`the reply says to scale but has no "replicas"`)
	case *r.Replicas < 0 || *r.Replicas > int64(maxReplicas):
		return scaling.Answer{}, fmt.Errorf("the reply asks for %d replicas, outside 0 to %d", *r.Replicas, maxReplicas)
	default:
		return scaling.Answer{Scale: true, Replicas: int32(*r.Replicas)}, nil
	}
}
