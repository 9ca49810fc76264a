// Package sdklocal keeps a GameServer in memory, so that a game can be run with no bus and no cluster.
package sdklocal

import (
	"context"
	"log/slog"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/model/sdkops"
	"github.com/fleetbus/fleetbus/internal/sdk/sdkserver/feed"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// Default returns the server that Agones's local mode serves, which games' own tests expect.
func Default(now time.Time) *agonesv1.GameServer {
	return &agonesv1.GameServer{
		ObjectMeta: metav1.ObjectMeta{
			Name: "local", Namespace: "default", UID: "1234", ResourceVersion: "v1", Generation: 1,
			CreationTimestamp: metav1.NewTime(now),
			Labels:            map[string]string{"islocal": "true"},
			Annotations:       map[string]string{"annotation": "true"},
		},
		Spec: agonesv1.GameServerSpec{Health: agonesv1.Health{PeriodSeconds: 3, FailureThreshold: 5, InitialDelaySeconds: 10}},
		Status: agonesv1.GameServerStatus{
			State:     agonesv1.GameServerStateReady,
			Address:   "127.0.0.1",
			Addresses: []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
			Ports:     []agonesv1.GameServerStatusPort{{Name: "default", Port: 7777}},
			Counters:  map[string]agonesv1.CounterStatus{"rooms": {Count: 1, Capacity: 10}},
			Lists:     map[string]agonesv1.ListStatus{"players": {Capacity: 100, Values: []string{"test0", "test1", "test2"}}},
		},
	}
}

// Backend is an SDK server's backend in memory.
type Backend struct {
	log  *slog.Logger
	feed feed.Feed

	mu          sync.Mutex
	reservation *time.Timer
}

// New serves gs, which the caller must not change afterwards.
func New(gs *agonesv1.GameServer, log *slog.Logger) *Backend {
	b := &Backend{log: log}
	b.Replace(gs)
	return b
}

// Replace serves gs in place of the present state.
func (b *Backend) Replace(gs *agonesv1.GameServer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.publish(gs)
}

// Feed carries each state.
func (b *Backend) Feed() *feed.Feed { return &b.feed }

// Get returns the present state.
func (b *Backend) Get(context.Context) (*agonesv1.GameServer, error) { return b.feed.Latest(), nil }

// Drain has nothing to wait for.
func (b *Backend) Drain(context.Context) error { return nil }

// Do applies op at once.
func (b *Backend) Do(_ context.Context, op sdkops.Op) (*agonesv1.GameServer, bool, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.apply(op)
}

func (b *Backend) apply(op sdkops.Op) (*agonesv1.GameServer, bool, error) {
	old := b.feed.Latest()
	gs := old.DeepCopy()
	// One local server outlives many runs of a game, so no state is final. Each state call reaches the watchers.
	if op.Kind.ChangesState() {
		gs.Status.State, gs.DeletionTimestamp = agonesv1.GameServerStateScheduled, nil
	}
	changed, err := sdkops.Apply(gs, op, time.Now())
	if err != nil || !changed {
		return old, false, err
	}
	gs.DeletionTimestamp = old.DeletionTimestamp
	if op.Kind == sdkops.Ready {
		gs.Status.State = agonesv1.GameServerStateReady // Even if the file gives no address.
	}
	b.log.Info("SDK call", "call", op.Kind, "key", op.Key, "value", op.Value, "state", gs.Status.State)
	b.publish(gs)
	return gs, true, nil
}

func (b *Backend) publish(gs *agonesv1.GameServer) {
	b.feed.Publish(gs)
	if b.reservation != nil {
		b.reservation.Stop()
	}
	if gs.Status.State != agonesv1.GameServerStateReserved || gs.Status.ReservedUntil == nil {
		return
	}
	b.reservation = time.AfterFunc(time.Until(gs.Status.ReservedUntil.Time), func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.feed.Latest() == gs {
			_, _, _ = b.apply(sdkops.Op{Kind: sdkops.Ready}) // Ready is never refused.
		}
	})
}
