package allocator_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller"
)

// process is an allocator in an operating system process of its own.
type process struct {
	client
	address, ops string
	program      *fleettest.Process
}

func (s *site) spawnAllocators(n int) (all []*process) {
	s.t.Helper()
	for range n {
		p := &process{address: freeAddress(s.t), ops: freeAddress(s.t)}
		p.program = fleettest.Start(s.t, "fleetbus-allocator", []string{
			"FLEETBUS_NATS_URL=" + s.bus.URL(), "FLEETBUS_OPS_ADDRESS=" + p.ops, "FLEETBUS_ALLOCATOR_ADDRESS=" + p.address,
		})
		s.t.Cleanup(p.program.Kill) // A graceful stop would only cost time.
		fleettest.Eventually(s.t, "the allocator is ready", func() bool {
			code, _, _ := send(s.t, http.DefaultClient, http.MethodGet, "http://"+p.ops+"/ready", "")
			return code == http.StatusOK
		})
		p.client = dial(s.t, p.address, nil)
		all = append(all, p)
	}
	return all
}

func (p *process) leads() bool {
	_, metrics, _ := send(p.t, http.DefaultClient, http.MethodGet, "http://"+p.ops+"/metrics", "")
	return strings.Contains(metrics, "\nfleetbus_allocator_led_namespaces 1\n")
}

// Fifty clients empty a pool of 500 through three allocators, with no error and no server given twice.
func TestSeveralAllocatorsNeverGiveAServerTwice(t *testing.T) {
	s := newSite(t)
	s.add("gs", 500)
	allocators := s.spawnAllocators(3)
	names := make([]string, 500)
	together(t, 50, len(names), func(i int) error {
		resp, err := allocators[i%3].call(fleettest.Context(t), `{}`)
		names[i] = resp.GetGameServerName()
		return err
	})
	slices.Sort(names)
	if distinct := len(slices.Compact(names)); distinct != 500 {
		t.Errorf("%d different servers, want 500", distinct)
	}
	allocators[0].wantRefusal(`{}`, codes.ResourceExhausted, noneAvailable)
	s.wantAllocated(500)
}

// 120 sessions, through two allocators, fill servers of 50 rooms one after another.
func TestSessionsFillOneServerAfterAnother(t *testing.T) {
	s := newSite(t)
	s.add("gs", 4, withCounter("rooms", 0, 50))
	allocators := s.spawnAllocators(2)
	rooms := make([]string, 120)
	together(t, 10, len(rooms), func(i int) error {
		resp, err := allocators[i%2].call(fleettest.Context(t), fmt.Sprintf(session, ""))
		rooms[i] = fmt.Sprint(resp.GetGameServerName(), resp.GetCounters()["rooms"].GetCount().GetValue())
		return err
	})
	var got []string
	for _, gs := range s.servers() {
		got = append(got, fmt.Sprint(gs.Status.State, " ", gs.Status.Counters["rooms"].Count))
	}
	if want := []string{"Allocated 50", "Allocated 50", "Allocated 20", "Ready 0"}; !slices.Equal(got, want) {
		t.Errorf("the servers are %q, want %q", got, want)
	}
	slices.Sort(rooms)
	if distinct := len(slices.Compact(rooms)); distinct != 120 {
		t.Errorf("the replies show %d different rooms, want 120", distinct)
	}
}

// The reply to a keyed request is lost and another allocator gets the repeat. A server that is allocated with
// claimSeconds and never used is shut down.
func TestALostReplyWastesNoServer(t *testing.T) {
	const request = `{"idempotencyKey": "match-7", "counters": {"rooms": {"action": "Increment", "amount": 1}}}`
	s := newSite(t)
	s.add("gs", 3, withCounter("rooms", 0, 10))
	allocators := s.spawnAllocators(2)
	lossy := fleettest.NewProxy(t, allocators[0].address, nil)
	lossy.Set(fleettest.Deaf)
	defer s.env.Store.GameServers.Watch(func(change store.Change[*agonesv1.GameServer]) {
		if lifecycle.Busy(change.Latest().Object) {
			lossy.Set(fleettest.Cut)
		}
	})()
	if code, body, err := send(t, http.DefaultClient, http.MethodPost, "http://"+lossy.Address+"/gameserverallocation", request); err == nil {
		t.Fatalf("the reply arrived: %d %s", code, body)
	}
	s.wantAllocated(1)
	if got := allocators[1].allocate(request); got.GetGameServerName() != "gs-000" || got.GetCounters()["rooms"].GetCount().GetValue() != 1 {
		t.Errorf("the repeat got %v", got)
	}
	s.wantAllocated(1)

	endings, err := s.env.Conn.SubscribeSync("fleetbus.events.gameserver.default.*.*.shutdown")
	fleettest.Check(t, err)
	fleettest.Serve(t, s.bus.Env(), controller.Run, controller.Config{})
	plain, unused := allocators[0].allocate(`{}`), allocators[1].allocate(`{"claimSeconds": 1}`)
	msg, err := endings.NextMsg(fleettest.Patience)
	fleettest.Check(t, err)
	if !strings.Contains(msg.Subject, unused.GetGameServerName()) || !strings.Contains(string(msg.Data), lifecycle.ReasonClaimExpired) {
		t.Errorf("%s: %s", msg.Subject, msg.Data)
	}
	for _, gs := range s.servers()[:2] {
		if gs.Status.State != agonesv1.GameServerStateAllocated || gs.Status.ClaimDeadline != nil || plain.GetGameServerName() != "gs-001" {
			t.Errorf("%s is %+v", gs.Name, gs.Status)
		}
	}
	if got := s.servers()[0].Status.Counters["rooms"].Count; got != 1 {
		t.Errorf("the keyed action ran %d times", got)
	}
}

// Under load the decider is killed. Keyed requests ride that out. A plain one that was with the decider is told
// that its outcome is unknown, and is never run again.
func TestNoRequestRunsTwiceWhenTheDeciderDies(t *testing.T) {
	s := newSite(t)
	s.add("gs", 1, withCounter("rooms", 0, 1<<40), func(gs *agonesv1.GameServer) {
		gs.Spec.Counters["plain"] = agonesv1.CounterSpec{Capacity: new(int64(1 << 40))}
	})
	allocators := s.spawnAllocators(3)
	allocators[0].allocate(`{}`)
	leader := -1
	fleettest.Eventually(t, "an allocator leads", func() bool {
		leader = slices.IndexFunc(allocators, (*process).leads)
		return leader >= 0
	})
	victim := allocators[leader]
	allocators = slices.Delete(allocators, leader, leader+1)

	var keyed, plain, unknown, serial, slowest atomic.Int64
	load, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	for i := range 8 {
		clients.Go(func() {
			for load.Err() == nil {
				counter, key, done := "plain", "", &plain
				if i < 4 {
					counter, key, done = "rooms", fmt.Sprint(serial.Add(1)), &keyed
				}
				start := time.Now()
				_, err := allocators[i%2].call(t.Context(), fmt.Sprintf(`{"gameServerSelectors": [{"gameServerState": "ALLOCATED"}],
					"counters": {%q: {"action": "Increment", "amount": 1}}, "idempotencyKey": %q}`, counter, key))
				slowest.Store(max(slowest.Load(), int64(time.Since(start))))
				switch {
				case err == nil:
					done.Add(1)
				case key == "" && status.Code(err) == codes.DeadlineExceeded:
					unknown.Add(1)
				default:
					t.Errorf("%s: %v", counter, err)
					return
				}
			}
		})
	}
	progress := func() {
		k, p := keyed.Load(), plain.Load()
		fleettest.Eventually(t, "requests succeed", func() bool { return keyed.Load() > k+50 && plain.Load() > p+50 })
	}
	progress()
	victim.program.Kill()
	progress()
	fleettest.Eventually(t, "another allocator leads", func() bool { return slices.ContainsFunc(allocators, (*process).leads) })
	stop()
	clients.Wait()

	counters := s.servers()[0].Status.Counters
	if got := counters["rooms"].Count; got != keyed.Load() {
		t.Errorf("%d keyed requests were answered, and %d carried out", keyed.Load(), got)
	}
	if got := counters["plain"].Count; got < plain.Load() || got > plain.Load()+unknown.Load() {
		t.Errorf("%d plain requests were answered and %d timed out, but %d carried out", plain.Load(), unknown.Load(), got)
	}
	t.Logf("the slowest request took %s", time.Duration(slowest.Load()))
}
