// Package remotepolicy asks a user's webhook or Wasm module how large a fleet should be.
package remotepolicy

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/fleetbus/fleetbus/internal/model/scaling"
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
		output, err = c.fetch(ctx, http.MethodPost, policy.Webhook, input, maxReplyBytes)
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
