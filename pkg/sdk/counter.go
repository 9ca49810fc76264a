package sdk

import (
	"context"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/fleetbus/fleetbus/pkg/api/sdkpb/betapb"
)

// CounterValue is the state of a counter.
type CounterValue struct {
	Count    int64 `json:"count"`
	Capacity int64 `json:"capacity"`
}

// Counter is a handle on one of the server's counters. Its methods return the counter's resulting state, or
// ErrNotFound if the GameServer's spec does not declare it.
type Counter struct {
	client betapb.SDKClient
	name   string
}

// Counter returns a handle on the named counter.
func (c *Client) Counter(name string) Counter { return Counter{c.beta, name} }

// Get reads the counter.
func (c Counter) Get(ctx context.Context) (CounterValue, error) {
	out, err := c.client.GetCounter(ctx, &betapb.GetCounterRequest{Name: c.name})
	return CounterValue{out.GetCount(), out.GetCapacity()}, wrap("get counter", err)
}

// Add adds diff, which may be negative. It returns ErrOutOfRange if the count would leave 0..capacity.
func (c Counter) Add(ctx context.Context, diff int64) (CounterValue, error) {
	if diff == 0 {
		return c.Get(ctx)
	}
	return c.update(ctx, &betapb.CounterUpdateRequest{CountDiff: diff})
}

// Set sets the count. It returns ErrOutOfRange outside 0..capacity.
func (c Counter) Set(ctx context.Context, count int64) (CounterValue, error) {
	return c.update(ctx, &betapb.CounterUpdateRequest{Count: wrapperspb.Int64(count)})
}

// SetCapacity sets the capacity, and lowers the count to it if need be.
func (c Counter) SetCapacity(ctx context.Context, capacity int64) (CounterValue, error) {
	return c.update(ctx, &betapb.CounterUpdateRequest{Capacity: wrapperspb.Int64(capacity)})
}

func (c Counter) update(ctx context.Context, change *betapb.CounterUpdateRequest) (CounterValue, error) {
	change.Name = c.name
	out, err := c.client.UpdateCounter(ctx, &betapb.UpdateCounterRequest{CounterUpdateRequest: change})
	return CounterValue{out.GetCount(), out.GetCapacity()}, wrap("update counter", err)
}
