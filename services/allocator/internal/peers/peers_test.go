package peers

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/fleetbus/fleetbus/internal/fleettest"
)

// counter is a decider that counts its calls.
type counter struct{ calls atomic.Int64 }

func (*counter) Holds(string) bool { return false }

func (c *counter) Allocate(context.Context, string, *spec) (*result, error) {
	c.calls.Add(1)
	return &result{GameServerName: "here"}, nil
}

// withLeader returns a replica that has heard of a leader, whose messages the test answers by hand.
func withLeader(t *testing.T, answer func(msg *nats.Msg, req request)) (g *Group, local *counter, silence func()) {
	bus := fleettest.NewBus(t)
	conn := bus.Connect()
	if answer != nil {
		if _, err := conn.Subscribe(replicaPrefix+"leader", func(msg *nats.Msg) {
			var req request
			_ = json.Unmarshal(msg.Data, &req)
			answer(msg, req)
		}); err != nil {
			t.Fatal(err)
		}
	}
	silence = fleettest.Go(t, func(ctx context.Context) error {
		for ; ctx.Err() == nil; time.Sleep(beat / 10) {
			_ = conn.Publish(heartbeatSubject, []byte(`{"id": "leader", "leads": ["games"]}`))
		}
		return nil
	})
	local = &counter{}
	g, err := Join(bus.Connect(), fleettest.Logger(t), local)
	fleettest.Check(t, err)
	t.Cleanup(g.Close)
	fleettest.Eventually(t, "the leader is heard", func() bool { return g.route("games") != nil })
	return g, local, silence
}

func TestARequestThatNobodyTookIsDecidedHere(t *testing.T) {
	g, local, _ := withLeader(t, nil)
	if res, err := g.Allocate(t.Context(), "games", &spec{}); err != nil || res.GameServerName != "here" || local.calls.Load() != 1 {
		t.Errorf("got %+v, %v after %d calls", res, err, local.calls.Load())
	}
}

func TestOnlyAKeyedRequestIsRepeatedWhenItsReplyIsLost(t *testing.T) {
	for _, key := range []string{"", "match-1"} {
		t.Run("key="+key, func(t *testing.T) {
			t.Parallel()
			var taken atomic.Int64
			g, local, _ := withLeader(t, func(msg *nats.Msg, req request) {
				if req.Inquire {
					_ = msg.Respond(nil)
				} else if req.Spec != nil && taken.Add(1) > 1 {
					_ = msg.Respond([]byte(`{"result": {"gameServerName": "there"}}`))
				}
			})
			res, err := g.Allocate(t.Context(), "games", &spec{IdempotencyKey: key})
			if runs := taken.Load() + local.calls.Load(); key == "" && (!errors.Is(err, errNoReply) || runs != 1) || key != "" && (err != nil || runs != 2) {
				t.Errorf("got %+v, %v after %d runs", res, err, runs)
			}
		})
	}
}

// A leader that hangs keeps its connection, so only its silence tells.
func TestAFrozenLeaderIsGivenUp(t *testing.T) {
	taken := make(chan struct{}, 10)
	g, local, silence := withLeader(t, func(*nats.Msg, request) { taken <- struct{}{} })
	go func() {
		<-taken
		silence()
	}()
	if _, err := g.Allocate(t.Context(), "games", &spec{WaitSeconds: 600}); !errors.Is(err, errNoReply) || local.calls.Load() != 0 {
		t.Errorf("got %v after %d calls here", err, local.calls.Load())
	}
	if res, err := g.Allocate(t.Context(), "games", &spec{}); err != nil || res.GameServerName != "here" {
		t.Errorf("the next request got %+v, %v", res, err)
	}
}

func TestAServerAllocatedAsItsCallerLeftIsStillReported(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	var first *nats.Msg
	g, _, _ := withLeader(t, func(msg *nats.Msg, req request) {
		if req.Spec != nil {
			first = msg
			leave()
		} else if req.Cancel {
			_ = first.Respond([]byte(`{"result": {"gameServerName": "there"}}`))
		}
	})
	if res, err := g.Allocate(ctx, "games", &spec{}); err != nil || res.GameServerName != "there" {
		t.Errorf("got %+v, %v", res, err)
	}
}
