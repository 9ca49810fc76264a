package sdk

import (
	"context"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/fleetbus/fleetbus/pkg/api/sdkpb/betapb"
)

// ListValue is the state of a list.
type ListValue struct {
	Values   []string `json:"values"`
	Capacity int64    `json:"capacity"`
}

// List is a handle on one of the server's lists. Its methods return the list's resulting state, or
// ErrNotFound if the GameServer's spec does not declare it.
type List struct {
	client betapb.SDKClient
	name   string
}

// List returns a handle on the named list.
func (c *Client) List(name string) List { return List{c.beta, name} }

// Get reads the list.
func (l List) Get(ctx context.Context) (ListValue, error) {
	out, err := l.client.GetList(ctx, &betapb.GetListRequest{Name: l.name})
	return listValue(out), wrap("get list", err)
}

// Add appends a value. It returns ErrOutOfRange if the list is full, and otherwise ErrExists if it holds the value.
func (l List) Add(ctx context.Context, value string) (ListValue, error) {
	out, err := l.client.AddListValue(ctx, &betapb.AddListValueRequest{Name: l.name, Value: value})
	return listValue(out), wrap("add to list", err)
}

// Remove removes a value. It returns ErrNotFound if the list lacks it.
func (l List) Remove(ctx context.Context, value string) (ListValue, error) {
	out, err := l.client.RemoveListValue(ctx, &betapb.RemoveListValueRequest{Name: l.name, Value: value})
	return listValue(out), wrap("remove from list", err)
}

// Set replaces the values. Those that stay keep their order, new ones follow, and any beyond the capacity are dropped.
func (l List) Set(ctx context.Context, values []string) (ListValue, error) {
	return l.update(ctx, &betapb.List{Name: l.name, Values: values}, "values")
}

// SetCapacity sets the capacity, from 0 to 1000, and drops any values beyond it.
func (l List) SetCapacity(ctx context.Context, capacity int64) (ListValue, error) {
	return l.update(ctx, &betapb.List{Name: l.name, Capacity: capacity}, "capacity")
}

func (l List) update(ctx context.Context, list *betapb.List, field string) (ListValue, error) {
	out, err := l.client.UpdateList(ctx, &betapb.UpdateListRequest{List: list, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{field}}})
	return listValue(out), wrap("update list", err)
}

func listValue(l *betapb.List) ListValue { return ListValue{l.GetValues(), l.GetCapacity()} }
