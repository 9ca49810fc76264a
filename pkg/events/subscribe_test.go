package events_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	multiclusterv1 "github.com/fleetbus/fleetbus/pkg/api/multicluster/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

// reader notes events as "name type revision" and gaps as "gap cause".
type reader struct {
	t      *testing.T
	sub    *events.Subscription
	mu     sync.Mutex
	seen   []string
	cursor events.Cursor
}

func newReader(t *testing.T, env *service.Env, filter events.Filter, options ...events.SubscribeOption) *reader {
	t.Helper()
	r := &reader{t: t}
	var err error
	r.sub, err = env.Events.Subscribe(fleettest.Context(t), filter, append(options, events.OnGap(func(gap events.Gap) error {
		r.note("gap " + string(gap.Cause))
		return nil
	}))...)
	fleettest.Check(t, err)
	t.Cleanup(r.sub.Close)
	return r
}

func (r *reader) note(what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen = append(r.seen, what)
}

func (r *reader) run(ctx context.Context) error {
	return r.sub.Run(ctx, func(_ context.Context, d events.Delivery) error {
		r.cursor = d.Cursor
		r.note(fmt.Sprint(d.Name, " ", d.Type, " ", d.Revision))
		return nil
	})
}

func (r *reader) story() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.seen, ", ")
}

// wantAll runs a subscription that ends by itself.
func (r *reader) wantAll(want string) *reader {
	r.t.Helper()
	if err := r.run(fleettest.Context(r.t)); err != nil || r.story() != want {
		r.t.Fatalf("read %q, error %v\nwant %q", r.story(), err, want)
	}
	return r
}

func historyStream(t *testing.T, env *service.Env) jetstream.Stream {
	t.Helper()
	js, _ := jetstream.New(env.Conn)
	stream, err := js.Stream(fleettest.Context(t), wire.HistoryStream)
	fleettest.Check(t, err)
	return stream
}

// awaitHistory waits until the history stream has copied the given number of events in all.
func awaitHistory(t *testing.T, env *service.Env, total uint64) {
	t.Helper()
	js, _ := jetstream.New(env.Conn)
	fleettest.Await(t, "history has the events", func() uint64 {
		stream, err := js.Stream(t.Context(), wire.HistoryStream)
		if err != nil {
			return 0
		}
		return stream.CachedInfo().State.LastSeq
	}, total)
}

func createServers(t *testing.T, env *service.Env, names ...string) {
	t.Helper()
	for _, name := range names {
		fleettest.Create(t, env.Store.GameServers, fleettest.GameServer(name))
	}
}

func setState(state agonesv1.GameServerState) func(*agonesv1.GameServer) error {
	return func(gs *agonesv1.GameServer) error { gs.Status.State = state; return nil }
}

func TestFiltersPickTheSameEventsLiveAndFromHistory(t *testing.T) {
	t.Parallel()
	env := fleettest.NewBus(t).Env()
	cases := map[string]events.Filter{
		"a.b created 1, a.b ready 2, a.b allocated 3, c created 1, arena created 1": {},
		"arena created 1": {Kind: events.KindFleet},
		"c created 1":     {Name: "c", Namespace: "default"},
		"a.b allocated 3": {Name: "a.b", Types: []events.Type{events.Allocated}},
		"a.b created 1, a.b ready 2, arena created 1": {Fleet: "arena", Types: []events.Type{events.Ready, events.Created}},
	}
	readers := map[string]*reader{}
	for want, filter := range cases {
		readers[want] = newReader(t, env, filter)
	}
	fleettest.Create(t, env.Store.GameServers, fleettest.GameServer("a.b", fleettest.InFleet("arena")))
	fleettest.Update(t, env.Store.GameServers, "a.b", setState(agonesv1.GameServerStateReady))
	fleettest.Update(t, env.Store.GameServers, "a.b", setState(agonesv1.GameServerStateAllocated))
	createServers(t, env, "c")
	fleettest.Create(t, env.Store.Fleets, fleettest.Fleet("arena", 1))
	awaitHistory(t, env, 5)
	for want, filter := range cases {
		fleettest.Go(t, readers[want].run)
		fleettest.Await(t, "live events", readers[want].story, want)
		newReader(t, env, filter, events.UntilCaughtUp()).wantAll(want)
	}
	if _, err := env.Events.Subscribe(t.Context(), events.Filter{Name: "a*"}); err == nil {
		t.Error("a wildcard in a name was accepted")
	}
}

func TestCursorsAndTimesResumeExactly(t *testing.T) {
	t.Parallel()
	env := fleettest.NewBus(t).Env()
	createServers(t, env, "a", "b")
	awaitHistory(t, env, 2)
	first := newReader(t, env, events.Filter{}, events.After(""), events.UntilCaughtUp()).wantAll("a created 1, b created 1")
	between := time.Now()
	createServers(t, env, "c", "d")
	awaitHistory(t, env, 4)
	second := newReader(t, env, events.Filter{}, events.After(first.cursor), events.UntilCaughtUp()).wantAll("c created 1, d created 1")
	newReader(t, env, events.Filter{}, events.Since(between), events.UntilCaughtUp()).wantAll("c created 1, d created 1")
	newReader(t, env, events.Filter{}, events.After(second.cursor), events.UntilCaughtUp()).wantAll("")
	if _, err := env.Events.Subscribe(t.Context(), events.Filter{}, events.After("12")); err == nil || !strings.Contains(err.Error(), "not a cursor") {
		t.Errorf("a made-up cursor: %v", err)
	}
}

func TestAFailedEventComesAgain(t *testing.T) {
	t.Parallel()
	env := fleettest.NewBus(t).Env()
	createServers(t, env, "a", "b", "c")
	awaitHistory(t, env, 3)
	for _, option := range []events.SubscribeOption{events.After(""), events.Durable("billing")} {
		r, broken := newReader(t, env, events.Filter{}, events.After(""), option, events.UntilCaughtUp()), errors.New("the database is down")
		err := r.sub.Run(fleettest.Context(t), events.Typed(func(_ context.Context, _ events.Delivery, gs *agonesv1.GameServer) error {
			if gs.Name == "b" {
				return broken
			}
			return nil
		}))
		if !errors.Is(err, broken) {
			t.Fatalf("Run returned %v", err)
		}
		r.wantAll("b created 1, c created 1")
	}
}

func TestADurableSubscriberStoppedDuring10000ChangesMissesNone(t *testing.T) {
	t.Parallel()
	const objects, changes = 100, 100
	type policy = multiclusterv1.GameServerAllocationPolicy // the smallest kind
	env := fleettest.NewBus(t).Env()
	// Not fleettest.Context: under the race detector on a busy machine, this many writes take longer than its patience.
	ctx, filter := t.Context(), events.Filter{Kind: events.KindGameServerAllocationPolicy}
	newReader(t, env, filter, events.Durable("billing")).sub.Close()

	var writers errgroup.Group
	for i := range objects {
		name := fmt.Sprint("s", i)
		fleettest.Create(t, env.Store.Policies, &policy{ObjectMeta: metav1.ObjectMeta{Namespace: fleettest.Namespace, Name: name}})
		writers.Go(func() error {
			for range changes {
				if _, err := env.Store.Policies.Update(ctx, fleettest.Key(name), func(p *policy) error {
					p.Spec.Weight++
					return nil
				}); err != nil {
					return err
				}
			}
			return nil
		})
	}
	fleettest.Check(t, writers.Wait())
	awaitHistory(t, env, objects*(changes+1))

	// It is also stopped and started in the middle of batches.
	last, total := map[string]uint64{}, 0
	for total < objects*(changes+1) {
		r := newReader(t, env, filter, events.Durable("billing"), events.UntilCaughtUp())
		life, stop := context.WithCancel(ctx)
		before := total
		err := r.sub.Run(life, func(_ context.Context, d events.Delivery) error {
			if last[d.Name]++; d.Revision != last[d.Name] {
				return fmt.Errorf("%s: got revision %d, want %d", d.Name, d.Revision, last[d.Name])
			}
			if total++; total%3001 == 0 {
				stop()
			}
			return nil
		})
		stop()
		if err != nil || r.story() != "" || total == before {
			t.Fatalf("after %d events: error %v, gaps %q", total, err, r.story())
		}
	}
}

func TestAGroupSharesEventsAndKeepsItsFilter(t *testing.T) {
	t.Parallel()
	env := fleettest.NewBus(t).Env()
	createServers(t, env, "early")
	awaitHistory(t, env, 1)
	members := []*reader{newReader(t, env, events.Filter{}, events.Durable("g")), newReader(t, env, events.Filter{}, events.Durable("g"))}
	stops := []func(){fleettest.Go(t, members[0].run), fleettest.Go(t, members[1].run)}
	var want []string
	for i := range 40 {
		fleettest.Update(t, env.Store.GameServers, "early", func(gs *agonesv1.GameServer) error { gs.Status.Message = strconv.Itoa(i); return nil })
		want = append(want, fmt.Sprint("early status ", i+2))
	}
	fleettest.Await(t, "the group has every event", func() int { return strings.Count(members[0].story()+members[1].story(), "early") }, len(want))
	stops[0]()
	stops[1]()
	got := slices.Concat(members[0].seen, members[1].seen)
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Error(diff)
	}

	other := events.Filter{Kind: events.KindFleet}
	if _, err := env.Events.Subscribe(t.Context(), other, events.Durable("g")); err == nil || !strings.Contains(err.Error(), "another filter") {
		t.Errorf("joining with another filter: %v", err)
	}
	fleettest.Check(t, errors.Join(env.Events.DeleteGroup(t.Context(), "g"), env.Events.DeleteGroup(t.Context(), "g")))
	newReader(t, env, other, events.Durable("g"), events.UntilCaughtUp()).wantAll("")
}

func TestExpiredHistoryIsAGap(t *testing.T) {
	t.Parallel()
	env := fleettest.NewBus(t).Env(func(o *store.Options) { o.HistoryMaxBytes = 16 << 10 })
	start := time.Now()
	createServers(t, env, "a")
	awaitHistory(t, env, 1)
	cursor := newReader(t, env, events.Filter{}, events.UntilCaughtUp()).wantAll("a created 1").cursor
	filter := events.Filter{Name: "z"}
	newReader(t, env, filter, events.Durable("g"))
	slow := newReader(t, env, filter, events.Since(start))
	for i := range 40 {
		createServers(t, env, fmt.Sprint("s", i))
	}
	createServers(t, env, "z")
	awaitHistory(t, env, 42)

	const want = "gap expired, z created 1"
	for _, option := range []events.SubscribeOption{events.After(cursor), events.Since(start), events.Durable("g")} {
		newReader(t, env, filter, option, events.UntilCaughtUp()).wantAll(want)
	}
	fleettest.Go(t, slow.run)
	fleettest.Await(t, "a reader that was overtaken", slow.story, want)
	newReader(t, env, filter, events.Durable("g"), events.UntilCaughtUp()).wantAll("")
	newReader(t, env, filter, events.UntilCaughtUp()).wantAll("z created 1")
}

func TestASkippedRevisionAndABadMessageAreGaps(t *testing.T) {
	t.Parallel()
	env := fleettest.NewBus(t).Env()
	createServers(t, env, "a")
	fleettest.Update(t, env.Store.GameServers, "a", setState(agonesv1.GameServerStateReady))
	fleettest.Update(t, env.Store.GameServers, "a", setState(agonesv1.GameServerStateAllocated))
	awaitHistory(t, env, 3)
	fleettest.Check(t, errors.Join(historyStream(t, env).DeleteMsg(t.Context(), 2), env.Conn.Publish("fleetbus.events.command._._._.rejected", []byte("{"))))
	awaitHistory(t, env, 4)
	newReader(t, env, events.Filter{Types: []events.Type{events.Allocated}}, events.UntilCaughtUp()).wantAll("gap revision, a allocated 3, gap unreadable")
}

func TestSubscriptionsOutliveARestartAndAWipe(t *testing.T) {
	t.Parallel()
	bus := fleettest.NewBus(t)
	env := bus.Env()
	live := newReader(t, env, events.Filter{Kind: events.KindFleet})
	readers := []*reader{newReader(t, env, events.Filter{}, events.After("")), newReader(t, env, events.Filter{}, events.Durable("g"))}
	for _, r := range append(readers, live) {
		fleettest.Go(t, r.run)
	}
	awaitAll := func(want string) {
		t.Helper()
		for _, r := range readers {
			// A group may repeat an event whose acknowledgement the restart lost, and a rebuild shows in two ways.
			fleettest.Await(t, "the events", func() string {
				var once []string
				for _, what := range strings.Split(r.story(), ", ") {
					if !slices.Contains(once, what) {
						once = append(once, what)
					}
				}
				return strings.Join(once, ", ")
			}, want)
		}
	}
	createServers(t, env, "a")
	awaitAll("a created 1")

	bus.Stop(0)
	bus.Start(0)
	createServers(t, bus.Env(), "b")
	awaitAll("a created 1, b created 1")
	fleettest.Await(t, "the live reader hears of the outage", live.story, "gap dropped")
	cursor := newReader(t, bus.Env(), events.Filter{}, events.UntilCaughtUp()).wantAll("a created 1, b created 1").cursor

	bus.Wipe()
	fresh := bus.Env()
	createServers(t, fresh, "c", "d", "e")
	awaitAll("a created 1, b created 1, gap rebuilt, c created 1, d created 1, e created 1")
	newReader(t, fresh, events.Filter{}, events.After(cursor), events.UntilCaughtUp()).wantAll("gap rebuilt, c created 1, d created 1, e created 1")
}

func TestReadersMissNothingWhenOneOfThreeServersStops(t *testing.T) {
	t.Parallel()
	bus := fleettest.NewCluster(t, 3, false)
	env := bus.Env()
	own, group := newReader(t, env, events.Filter{}, events.After("")), newReader(t, env, events.Filter{}, events.Durable("g"), events.After(""))
	fleettest.Go(t, own.run)
	fleettest.Go(t, group.run)
	createServers(t, env, "a")
	fleettest.Await(t, "the first event", own.story, "a created 1")

	leader, _ := strconv.Atoi(strings.TrimPrefix(historyStream(t, env).CachedInfo().Cluster.Leader, "n"))
	bus.Stop(leader)
	// A write during the election may have an unknown outcome.
	fleettest.Eventually(t, "a write succeeds", func() bool {
		_, err := env.Store.GameServers.Update(fleettest.Context(t), fleettest.Key("a"), setState(agonesv1.GameServerStateReady))
		return err == nil
	})
	fleettest.Await(t, "the reader has each event once", own.story, "a created 1, a ready 2")
	fleettest.Eventually(t, "the group has each event", func() bool {
		story := group.story()
		return strings.Contains(story, "a created 1") && strings.Contains(story, "a ready 2") && !strings.Contains(story, "gap")
	})
}
