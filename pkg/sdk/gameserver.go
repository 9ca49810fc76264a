package sdk

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/fleetbus/fleetbus/pkg/api/sdkpb"
)

// State is a step in a GameServer's life.
type State string

// The states that a running game acts on. Before its first Ready it may also see Starting and Scheduled.
const (
	Ready     State = "Ready"
	Reserved  State = "Reserved"
	Allocated State = "Allocated"
	Unhealthy State = "Unhealthy"
	Shutdown  State = "Shutdown"
)

// ErrEnded is returned by WaitForAllocation when the server's life ends first.
var ErrEnded = errors.New("sdk: the game server has ended")

// GameServer is what a game can see of its own resource.
type GameServer struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	UID       string `json:"uid"`
	State     State  `json:"state"`
	// Deleting is true once the server is being removed. SIGTERM follows.
	Deleting bool `json:"deleting,omitempty"`
	// Address and Ports are where players connect.
	Address string `json:"address"`
	Ports   []Port `json:"ports,omitempty"`
	// Labels and Annotations include what the allocation attached.
	Labels      map[string]string       `json:"labels,omitempty"`
	Annotations map[string]string       `json:"annotations,omitempty"`
	Counters    map[string]CounterValue `json:"counters,omitempty"`
	Lists       map[string]ListValue    `json:"lists,omitempty"`
	// HealthPeriod is how often the game must ping. It is zero if health checking is off.
	HealthPeriod time.Duration `json:"-"`
}

// Port is a port that players connect to.
type Port struct {
	Name string `json:"name"`
	Port int    `json:"port"`
}

// GameServer reads the server as it is now.
func (c *Client) GameServer(ctx context.Context) (*GameServer, error) {
	gs, err := c.stable.GetGameServer(ctx, &sdkpb.Empty{})
	if err != nil {
		return nil, wrap("get game server", err)
	}
	return fromProto(gs), nil
}

// Watch yields the server as it is now, and again after each change. It carries on across a restart of the SDK
// server. When ctx ends or the client is closed, it yields that error and stops.
func (c *Client) Watch(ctx context.Context) iter.Seq2[*GameServer, error] {
	return func(yield func(*GameServer, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		for {
			stream, err := c.stable.WatchGameServer(ctx, &sdkpb.Empty{})
			for err == nil {
				var gs *sdkpb.GameServer
				if gs, err = stream.Recv(); err == nil && !yield(fromProto(gs), nil) {
					return
				}
			}
			if !errors.Is(err, io.EOF) && status.Code(err) != codes.Unavailable {
				yield(nil, wrap("watch", err))
				return
			}
			select {
			case <-ctx.Done():
			case <-time.After(100 * time.Millisecond):
			}
		}
	}
}

// WaitForAllocation returns as soon as the server is Allocated, which it may be already.
// It returns ErrEnded if the server is shut down, deleted or found unhealthy first.
func (c *Client) WaitForAllocation(ctx context.Context) (*GameServer, error) {
	for gs, err := range c.Watch(ctx) {
		if err != nil {
			return nil, err
		}
		if gs.Deleting || gs.State == Shutdown || gs.State == Unhealthy {
			break
		}
		if gs.State == Allocated {
			return gs, nil
		}
	}
	return nil, ErrEnded
}

func fromProto(in *sdkpb.GameServer) *GameServer {
	meta, st := in.GetObjectMeta(), in.GetStatus()
	gs := &GameServer{
		Name: meta.GetName(), Namespace: meta.GetNamespace(), UID: meta.GetUid(),
		State: State(st.GetState()), Deleting: meta.GetDeletionTimestamp() != 0, Address: st.GetAddress(),
		Labels: meta.GetLabels(), Annotations: meta.GetAnnotations(),
		Counters: map[string]CounterValue{}, Lists: map[string]ListValue{},
	}
	if health := in.GetSpec().GetHealth(); !health.GetDisabled() {
		gs.HealthPeriod = time.Duration(health.GetPeriodSeconds()) * time.Second
	}
	for _, p := range st.GetPorts() {
		gs.Ports = append(gs.Ports, Port{Name: p.GetName(), Port: int(p.GetPort())})
	}
	for name, c := range st.GetCounters() {
		gs.Counters[name] = CounterValue{Count: c.GetCount(), Capacity: c.GetCapacity()}
	}
	for name, l := range st.GetLists() {
		gs.Lists[name] = ListValue{Values: l.GetValues(), Capacity: l.GetCapacity()}
	}
	return gs
}
