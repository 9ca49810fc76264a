package autoscaler_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/autoscaler"
	"github.com/fleetbus/fleetbus/services/controller"
)

type (
	policy = autoscalingv1.FleetAutoscalerPolicy
	spec   = autoscalingv1.FleetAutoscalerSpec
)

// world is a real NATS with a real controller, seen as a user's tooling sees it.
type world struct {
	testing.TB
	bus            *fleettest.Bus
	env            *service.Env
	stopController func()

	mu      sync.Mutex
	sizes   map[string][]int32
	reasons map[string][]string
}

// newWorld also makes its test parallel, since worlds share nothing.
func newWorld(t testing.TB) *world {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	w := &world{TB: t, bus: fleettest.NewBus(t), sizes: map[string][]int32{}, reasons: map[string][]string{}}
	w.env = w.bus.Env()
	w.startController()
	t.Cleanup(w.env.Store.Fleets.Watch(func(c store.Change[*agonesv1.Fleet]) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if c.New != nil && c.New.Event == events.Scaled {
			w.sizes[c.New.Object.Name] = append(w.sizes[c.New.Object.Name], c.New.Object.DesiredReplicas())
		}
	}))
	t.Cleanup(w.env.Store.FleetAutoscalers.Watch(func(c store.Change[*autoscalingv1.FleetAutoscaler]) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if c.New != nil && c.New.Event == events.Status && c.New.Reason != "" {
			w.reasons[c.New.Object.Name] = append(w.reasons[c.New.Object.Name], c.New.Reason)
		}
	}))
	return w
}

func (w *world) startController() {
	w.stopController = fleettest.Serve(w, w.bus.Env(), controller.Run, service.Defaults[controller.Config]())
}

// startAutoscaler runs a replica with a connection and a view of its own.
func (w *world) startAutoscaler(adjust ...func(*autoscaler.Config)) (env *service.Env, stop func()) {
	cfg := service.Defaults[autoscaler.Config]()
	for _, change := range adjust {
		change(&cfg)
	}
	env = w.bus.Env()
	return env, fleettest.Serve(w, env, autoscaler.Run, cfg)
}

// addFleet makes a fleet whose servers the controller alone takes to Ready.
func (w *world) addFleet(name string, replicas int32, adjust ...func(*agonesv1.Fleet)) {
	w.Helper()
	fleettest.Check(w, w.env.Events.Apply(fleettest.Context(w), fleettest.Fleet(name, replicas, append(adjust, fleettest.RunsElsewhere)...)))
}

// autoscale applies an autoscaler, by default for the fleet of its own name. Its interval is
// an hour, so whatever it does in a test is prompted by an event.
func (w *world) autoscale(name string, p policy, adjust ...func(*spec)) {
	w.Helper()
	fas := &autoscalingv1.FleetAutoscaler{ObjectMeta: metav1.ObjectMeta{Namespace: fleettest.Namespace, Name: name}, Spec: spec{
		FleetName: name, Policy: p,
		Sync: &autoscalingv1.FleetAutoscalerSync{Type: autoscalingv1.FixedIntervalSyncType, FixedInterval: autoscalingv1.FixedIntervalSync{Seconds: 3600}},
	}}
	for _, change := range adjust {
		change(&fas.Spec)
	}
	fleettest.Check(w, w.env.Events.Apply(fleettest.Context(w), fas))
}

// addBufferedFleet makes a fleet with a Buffer autoscaler, and waits until the buffer is full.
func (w *world) addBufferedFleet(name string, size int, adjust ...func(*spec)) {
	w.Helper()
	w.addFleet(name, 0)
	w.autoscale(name, buffer(size, 9), adjust...)
	w.wantSize(name, size)
}

func (w *world) servers(fleet string, state agonesv1.GameServerState) (names []string) {
	for _, gs := range w.env.Store.GameServers.List(fleettest.Namespace) {
		if gs.Fleet == fleet && gs.Object.Status.State == state && !gs.Object.IsBeingDeleted() {
			names = append(names, gs.Object.Name)
		}
	}
	return names
}

// wantSize waits until the fleet has that size, and all its servers are Ready or Allocated.
func (w *world) wantSize(fleet string, want int) {
	w.Helper()
	fleettest.Await(w, "replicas and servers of "+fleet, func() [2]int {
		record := w.env.Store.Fleets.Get(fleettest.Key(fleet))
		if record == nil {
			return [2]int{-1, -1}
		}
		running := len(w.servers(fleet, agonesv1.GameServerStateReady)) + len(w.servers(fleet, agonesv1.GameServerStateAllocated))
		return [2]int{int(record.Object.DesiredReplicas()), running}
	}, [2]int{want, want})
}

func (w *world) allocate(fleet string) (name string) {
	w.Helper()
	fleettest.Eventually(w, "a Ready server", func() bool { return len(w.servers(fleet, agonesv1.GameServerStateReady)) > 0 })
	name = w.servers(fleet, agonesv1.GameServerStateReady)[0]
	fleettest.Update(w, w.env.Store.GameServers, name, allocate)
	return name
}

func allocate(gs *agonesv1.GameServer) error { return lifecycle.Allocate(gs, time.Now()) }

func (w *world) endMatch(name string) {
	w.Helper()
	_, err := w.env.Events.Server(fleettest.Namespace, name).Shutdown(fleettest.Context(w), events.EndRequest{})
	fleettest.Check(w, err)
}

func (w *world) demand(fleet, source string, servers, ttl int32, options ...events.CommandOption) {
	w.Helper()
	fleettest.Check(w, w.env.Events.Demand(fleettest.Context(w), fleettest.Namespace, fleet, events.Demand{Source: source, Servers: servers, TTLSeconds: ttl}, options...))
}

func (w *world) status(name string) autoscalingv1.FleetAutoscalerStatus {
	if record := w.env.Store.FleetAutoscalers.Get(fleettest.Key(name)); record != nil {
		return record.Object.Status
	}
	return autoscalingv1.FleetAutoscalerStatus{}
}

// wantCondition waits for a condition whose "Status Reason: message" holds the text.
func (w *world) wantCondition(name, kind, text string) {
	w.Helper()
	fleettest.Await(w, "condition "+kind+" of "+name, func() string {
		c := meta.FindStatusCondition(w.status(name).Conditions, kind)
		if c == nil {
			return "none"
		} else if got := string(c.Status) + " " + c.Reason + ": " + c.Message; !strings.Contains(got, text) {
			return got
		}
		return text
	}, text)
}

// resizes returns every size that the fleet has been given.
func (w *world) resizes(fleet string) []int32 {
	w.Helper()
	fleettest.Check(w, w.env.Store.Sync(fleettest.Context(w)))
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.sizes[fleet])
}

func (w *world) wantResizes(fleet string, want ...int32) {
	w.Helper()
	if got := w.resizes(fleet); !slices.Equal(got, want) {
		w.Errorf("%s was resized to %v, want %v", fleet, got, want)
	}
}

func (w *world) wantReasons(name, want string) {
	w.Helper()
	fleettest.Await(w, "the event reasons of "+name, func() string {
		w.mu.Lock()
		defer w.mu.Unlock()
		return strings.Join(w.reasons[name], " ")
	}, want)
}

func buffer(size int, most int32) policy {
	return policy{Type: autoscalingv1.BufferPolicyType, Buffer: &autoscalingv1.BufferPolicy{BufferSize: intstr.FromInt(size), MaxReplicas: most}}
}

type review struct {
	Status agonesv1.FleetStatus
	Demand int32
	trace  string
}

// webhook serves a policy. A negative size is sent as it is, and is nonsense.
func (w *world) webhook(size func(*http.Request, review) int32) policy {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		var in struct{ Request review }
		body, _ := io.ReadAll(r.Body)
		if err := json.Unmarshal(body, &in); err != nil && r.Context().Err() == nil {
			w.Errorf("the webhook's request: %v", err)
		}
		in.Request.trace = r.Header.Get("Traceparent")
		_ = json.NewEncoder(out).Encode(map[string]any{"response": map[string]any{"scale": true, "replicas": size(r, in.Request)}})
	}))
	w.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return policy{Type: autoscalingv1.WebhookPolicyType, Webhook: &autoscalingv1.URLConfiguration{URL: &server.URL}}
}
