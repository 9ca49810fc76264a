package allocator_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/allocator"
)

func TestAnIdempotencyKeyAllocatesOnce(t *testing.T) {
	s := newSite(t)
	s.add("gs", 2, withCounter("rooms", 0, 100))
	replicas := []*replica{s.start(allocator.Config{}), s.start(allocator.Config{})}

	// Ten keys, each sent six times at once.
	var replies [10][6]<-chan reply
	for key := range replies {
		for i := range replies[key] {
			replies[key][i] = replicas[i%2].begin(fleettest.Context(t), fmt.Sprintf(session, fmt.Sprintf(`, "idempotencyKey": "match-%d"`, key)))
		}
	}
	for key := range replies {
		first := <-replies[key][0]
		for _, pending := range replies[key][1:] {
			if got := <-pending; got.err != nil || !proto.Equal(got.AllocationResponse, first.AllocationResponse) {
				t.Errorf("key %d: got %v, %v\nfirst %v, %v", key, got, got.err, first, first.err)
			}
		}
	}
	if code, body := post(t, replicas[0].address, fmt.Sprintf(session, `, "waitSeconds": 5`), "Idempotency-Key", "match-3"); code != http.StatusOK {
		t.Errorf("a repeat by header gave %d %s", code, body)
	}
	if got := s.servers()[0].Status.Counters["rooms"].Count; got != 10 {
		t.Errorf("%d rooms are taken, want 10", got)
	}

	// Another request under a used key is refused, whether or not it matches a server.
	replicas[0].wantRefusal(`{"idempotencyKey": "match-3"}`, codes.InvalidArgument, "idempotencyKey")
	replicas[1].wantRefusal(`{"idempotencyKey": "match-3", "gameServerSelectors": [{"matchLabels": {"a": "b"}}]}`, codes.InvalidArgument, "idempotencyKey")
	if code, body := post(t, replicas[0].address, `{"idempotencyKey": "a"}`, "Idempotency-Key", "b"); code != http.StatusBadRequest {
		t.Errorf("two keys gave %d %s", code, body)
	}
	s.wantAllocated(1)

	// A repeat is answered when its first took the last server, and a key that found nothing stays unused.
	for range 2 {
		if got := replicas[0].allocate(`{"idempotencyKey": "last"}`).GetGameServerName(); got != "gs-001" {
			t.Errorf("got %s, want gs-001", got)
		}
	}
	replicas[0].wantRefusal(`{"idempotencyKey": "early"}`, codes.ResourceExhausted, noneAvailable)
	s.add("late", 1)
	replicas[1].allocate(`{"idempotencyKey": "early"}`)
}

func TestWaitingIsFirstComeFirstServedAndCountsAsDemand(t *testing.T) {
	const request = `{"waitSeconds": 600, "gameServerSelectors": [{"matchLabels": {"agones.dev/fleet": "arena"}}]}`
	s := newSite(t)
	fleettest.Create(t, s.env.Store.Fleets, fleettest.Fleet("arena", 0))
	fleettest.Create(t, s.env.Store.Fleets, fleettest.Fleet("other", 0))
	var demand atomic.Int32
	_, err := s.env.Conn.Subscribe("fleetbus.cmd.fleet.>", func(msg *nats.Msg) {
		var d events.Demand
		if json.Unmarshal(msg.Data, &d) != nil || msg.Subject != "fleetbus.cmd.fleet.default.arena.demand" || d.Source != "allocator" || d.TTLSeconds <= 0 {
			t.Errorf("%s: %s", msg.Subject, msg.Data)
		}
		demand.Store(d.Servers)
		_ = msg.Respond([]byte("{}"))
	})
	fleettest.Check(t, err)
	r := s.start(allocator.Config{WaitLimit: 4})

	leaving, leave := context.WithCancel(t.Context())
	defer leave()
	var line []<-chan reply
	for i, ctx := range []context.Context{t.Context(), leaving, t.Context(), t.Context()} {
		line = append(line, r.begin(ctx, request))
		r.awaitWaiting(t, i+1)
	}
	r.wantRefusal(request, codes.Unavailable, "4 requests already wait")
	fleettest.Await(t, "demand", demand.Load, 4)
	leave()
	fleettest.Await(t, "demand", demand.Load, 3)

	for _, i := range []int{0, 2, 3} {
		s.add(fmt.Sprint("for", i), 1, fleettest.InFleet("arena"))
		r.wantRefusal(`{}`, codes.ResourceExhausted, noneAvailable) // A newcomer does not jump the line.
		if got := <-line[i]; got.GetGameServerName() != fmt.Sprintf("for%d-000", i) {
			t.Errorf("request %d got %v, %v", i, got, got.err)
		}
	}
	fleettest.Await(t, "demand", demand.Load, 0)

	start := time.Now()
	r.wantRefusal(strings.Replace(request, "600", "1", 1), codes.ResourceExhausted, noneAvailable)
	if waited := time.Since(start); waited < time.Second {
		t.Errorf("gave up after %s", waited)
	}
}

func TestWaitingThroughAnotherReplica(t *testing.T) {
	s := newSite(t)
	s.add("first", 1)
	decider := s.start(allocator.Config{})
	decider.allocate(`{}`)
	fleettest.Await(t, "leases held", func() float64 { return decider.metric("fleetbus_allocator_led_namespaces") }, 1)
	other := s.start(allocator.Config{})

	// A caller that hangs up leaves the line, also when the newcomer has yet to hear who decides.
	fleettest.Eventually(t, "requests are forwarded", func() bool {
		ctx, leave := context.WithCancel(t.Context())
		done := other.begin(ctx, `{"waitSeconds": 600}`)
		waiting := func() float64 {
			return decider.metric("fleetbus_allocator_waiting_requests") + other.metric("fleetbus_allocator_waiting_requests")
		}
		fleettest.Await(t, "waiting requests", waiting, 1)
		forwarded := decider.metric("fleetbus_allocator_waiting_requests") == 1
		leave()
		<-done
		fleettest.Await(t, "waiting requests", waiting, 0)
		return forwarded
	})

	// When the decider stops, its own callers are sent away and the others go on waiting.
	direct, forwarded := decider.begin(t.Context(), `{"waitSeconds": 600}`), other.begin(t.Context(), `{"waitSeconds": 600}`)
	decider.awaitWaiting(t, 2)
	decider.stop()
	if got := <-direct; got.err == nil || !strings.Contains(got.err.Error(), "Unavailable desc = the allocator is stopping") {
		t.Errorf("the decider's own caller got %v, %v", got, got.err)
	}
	other.awaitWaiting(t, 1)
	s.add("second", 2)
	fleettest.Check(t, (<-forwarded).err)
	s.wantAllocated(2)
}

func TestUnfilledNoticesAreCounted(t *testing.T) {
	s := newSite(t)
	fleettest.Create(t, s.env.Store.Fleets, fleettest.Fleet("arena", 0))
	var notices, count atomic.Int64
	_, err := s.env.Conn.Subscribe("fleetbus.events.allocation.default._.arena.unfilled", func(msg *nats.Msg) {
		var notice events.UnfilledNotice
		event, err := events.Decode(msg.Subject, msg.Data)
		if err != nil || json.Unmarshal(event.Data, &notice) != nil {
			t.Errorf("%s: %v", msg.Data, err)
		}
		notices.Add(1)
		count.Add(notice.Count)
	})
	fleettest.Check(t, err)
	c := s.start(allocator.Config{})
	var calls sync.WaitGroup
	for range 100 {
		calls.Go(func() {
			c.wantRefusal(`{"gameServerSelectors": [{"matchLabels": {"agones.dev/fleet": "arena"}}]}`, codes.ResourceExhausted, noneAvailable)
		})
	}
	calls.Wait()
	fleettest.Await(t, "requests reported", count.Load, 100)
	if notices.Load() > 50 {
		t.Errorf("%d notices for 100 requests", notices.Load())
	}
}

// A write that another program has had acknowledged counts for the very next request, and for its first selector.
func TestAWriteIsVisibleToTheNextRequest(t *testing.T) {
	s := newSite(t)
	s.add("spare", 1)
	s.add("wanted", 1)
	c := s.start(allocator.Config{})
	c.allocate(`{}`)
	c.allocate(`{}`)
	for i := range 100 {
		fleettest.Update(t, s.env.Store.GameServers, "wanted-000", func(gs *agonesv1.GameServer) error {
			gs.Labels = map[string]string{"round": fmt.Sprint(i)}
			return nil
		})
		fallback := []string{"", `, {"gameServerState": "ALLOCATED"}`}[i%2]
		got := c.allocate(fmt.Sprintf(`{"gameServerSelectors": [{"gameServerState": "ALLOCATED", "matchLabels": {"round": "%d"}}%s]}`, i, fallback))
		if got.GetGameServerName() != "wanted-000" {
			t.Fatalf("round %d got %s", i, got.GetGameServerName())
		}
	}
}
