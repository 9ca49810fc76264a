package observe

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

type span struct {
	trace, parent, service, name string
	pid                          int64
}

// receiver is an OTLP collector, by gRPC and by HTTP.
type receiver struct {
	collector.UnimplementedTraceServiceServer
	grpcURL, httpURL string

	mu    sync.Mutex
	spans map[string]span
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{spans: map[string]span{}}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	fleettest.Check(t, err)
	server := grpc.NewServer()
	collector.RegisterTraceServiceServer(server, r)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var batch collector.ExportTraceServiceRequest
		body, err := io.ReadAll(request.Body)
		if err != nil || request.URL.Path != "/v1/traces" || proto.Unmarshal(body, &batch) != nil {
			http.Error(w, "not OTLP", http.StatusBadRequest)
			return
		}
		_, _ = r.Export(request.Context(), &batch)
	}))
	t.Cleanup(web.Close)
	r.grpcURL, r.httpURL = "http://"+listener.Addr().String(), web.URL
	return r
}

func (r *receiver) Export(_ context.Context, batch *collector.ExportTraceServiceRequest) (*collector.ExportTraceServiceResponse, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, from := range batch.GetResourceSpans() {
		var s span
		for _, attribute := range from.GetResource().GetAttributes() {
			switch attribute.GetKey() {
			case "service.name":
				s.service = strings.TrimPrefix(attribute.GetValue().GetStringValue(), "fleetbus-")
			case "process.pid":
				s.pid = attribute.GetValue().GetIntValue()
			}
		}
		for _, scope := range from.GetScopeSpans() {
			for _, one := range scope.GetSpans() {
				s.trace, s.parent, s.name = hex.EncodeToString(one.GetTraceId()), hex.EncodeToString(one.GetParentSpanId()), one.GetName()
				r.spans[hex.EncodeToString(one.GetSpanId())] = s
			}
		}
	}
	return &collector.ExportTraceServiceResponse{}, nil
}

// ancestry follows a traceparent's span up to the root. It returns nil until all of them have arrived.
func (r *receiver) ancestry(traceParent, root string) (chain []span) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id := strings.Split(traceParent, "-")[2]; id != root; id = chain[0].parent {
		s, ok := r.spans[id]
		if !ok {
			return nil
		}
		chain = slices.Insert(chain, 0, s)
	}
	return chain
}

// webhook keeps one server spare, and remembers the trace contexts that it was called with.
func webhook(t *testing.T) (policy string, calledWith func() []string) {
	var mu sync.Mutex
	var parents []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review struct {
			Request struct {
				UID    string
				Status agonesv1.FleetStatus
			}
		}
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		mu.Lock()
		parents = append(parents, r.Header.Get("traceparent"))
		mu.Unlock()
		fmt.Fprintf(w, `{"response":{"uid":%q,"scale":true,"replicas":%d}}`, review.Request.UID, review.Request.Status.AllocatedReplicas+1)
	}))
	t.Cleanup(server.Close)
	return fmt.Sprintf("{type: Webhook, webhook: {url: %q}}", server.URL), func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(parents)
	}
}

const matchmakerSpan = "00f067aa0ba902b7"

// allocateTraced allocates over REST in a new trace. It returns that, and the event of the replacement becoming Ready.
func allocateTraced(t *testing.T, in *installation) (trace string, ready events.Event) {
	ctx, found := context.WithCancel(fleettest.Context(t))
	defer found()
	sub, err := in.Events.Subscribe(ctx, events.Filter{Types: []events.Type{events.Ready}})
	fleettest.Check(t, err)
	defer sub.Close()
	id := make([]byte, 16)
	_, _ = rand.Read(id)
	trace = hex.EncodeToString(id)
	fetch(t, http.MethodPost, "http://"+in.allocator+"/gameserverallocation", `{"namespace":"default"}`,
		http.Header{"Traceparent": {"00-" + trace + "-" + matchmakerSpan + "-01"}})
	fleettest.Check(t, sub.Run(ctx, func(_ context.Context, d events.Delivery) error {
		ready = d.Event
		found()
		return nil
	}))
	if ready.Name == "" {
		t.Fatal("no replacement became Ready")
	}
	return trace, ready
}

// stepsLacking follows the replacement's ready event back to the matchmaker, and returns the steps that are not on the way.
func stepsLacking(t *testing.T, in *installation, spans *receiver, trace string, ready events.Event) []string {
	steps := []string{
		"allocator: allocate", "autoscaler: autoscale", "controller: command fleet.scale", "controller: reconcile fleet",
		"controller: reconcile set", "host: place server", "controller: sdk ready",
	}
	if !strings.Contains(ready.TraceParent, trace) {
		return steps
	}
	var chain []span
	fleettest.Eventually(t, "every span from the matchmaker's to Ready", func() bool {
		chain = spans.ancestry(ready.TraceParent, matchmakerSpan)
		return chain != nil
	})
	for _, s := range chain {
		if s.trace != trace || s.pid != int64(in.services[s.service].PID()) {
			t.Errorf("%+v is not of the trace %s and the process %d", s, trace, in.services[s.service].PID())
		}
		if len(steps) > 0 && steps[0] == s.service+": "+s.name {
			steps = steps[1:]
		}
	}
	return steps
}

func TestOneTraceRunsFromTheMatchmakerToTheReplacement(t *testing.T) {
	spans := newReceiver(t)
	in := startInstallation(t, func(service string) []string {
		env := []string{"FLEETBUS_LOG_LEVEL=debug", "OTEL_BSP_SCHEDULE_DELAY=50"}
		if service == "controller" || service == "host" {
			return append(env, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc", "OTEL_EXPORTER_OTLP_ENDPOINT="+spans.grpcURL)
		}
		return append(env, "OTEL_EXPORTER_OTLP_ENDPOINT="+spans.httpURL)
	})
	policy, calledWith := webhook(t)
	in.Apply(gameFleet(t, "arena", 1) + "---" + autoscaler("arena", policy))
	in.AwaitServers("arena", agonesv1.GameServerStateReady, 1)
	// Otherwise the autoscaler's first pass, which the apply caused, might be the one to see the allocation.
	fleettest.Eventually(t, "the autoscaler has asked the webhook", func() bool { return len(calledWith()) > 0 })

	trace, ready := allocateTraced(t, in)
	if lacking := stepsLacking(t, in, spans, trace, ready); len(lacking) > 0 {
		t.Fatalf("the trace lacks, in this order, %q", lacking)
	}

	fleettest.Eventually(t, "the webhook is called within the trace", func() bool {
		return slices.ContainsFunc(calledWith(), func(parent string) bool {
			if !strings.Contains(parent, trace) {
				return false
			}
			call := spans.ancestry(parent, matchmakerSpan)
			return len(call) > 0 && call[len(call)-1].name == "ask Webhook"
		})
	})
	in.services["autoscaler"].AwaitOutput(`"trace_id":"` + trace + `"`)
}

// The collector takes requests and never answers, and each exporter has room for one span. If anything waited on
// tracing, the allocations would not finish.
func TestADeadCollectorHoldsNothingUp(t *testing.T) {
	var asked atomic.Int32
	dead := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	t.Cleanup(dead.Close)
	in := startInstallation(t, func(string) []string {
		return []string{
			"OTEL_EXPORTER_OTLP_ENDPOINT=" + dead.URL, "OTEL_EXPORTER_OTLP_TIMEOUT=3600000", "OTEL_BSP_EXPORT_TIMEOUT=3600000",
			"OTEL_BSP_SCHEDULE_DELAY=1", "OTEL_BSP_MAX_QUEUE_SIZE=1", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=1",
		}
	})
	in.Apply(gameFleet(t, "arena", 1) + "---" + autoscaler("arena", "{type: Buffer, buffer: {bufferSize: 1, maxReplicas: 9}}"))
	allocate(t, in.Client, "arena")
	fleettest.Eventually(t, "four services are stuck exporting", func() bool { return asked.Load() >= 4 })
	for range 4 {
		allocate(t, in.Client, "arena")
	}
	// The host goes first, since its games need the controller to stop.
	names := slices.DeleteFunc(slices.Collect(maps.Keys(in.services)), func(name string) bool { return name == "host" })
	for _, name := range slices.Insert(names, 0, "host") {
		if code := in.services[name].Stop(); code != 0 {
			t.Errorf("%s stopped with the code %d", name, code)
		}
	}
}
