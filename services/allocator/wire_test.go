package allocator_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/allocator"
)

func TestRESTSpeaksAgonesJSON(t *testing.T) {
	s := newSite(t)
	s.add("arena", 1, fleettest.InFleet("arena"), withCounter("rooms", 1, 4))
	r := s.start(allocator.Config{})

	code, body := post(t, r.address, `{"unknown": 1, "scheduling": "distributed", "metaPatch": {"labels": {"old": "x"}},
		"gameServerSelectors": [{"gameServerState": "Ready", "matchLabels": {"agones.dev/fleet": "arena"}}],
		"metadata": {"labels": {"mode": "duel"}}, "counters": {"rooms": {"action": "Increment", "amount": "2"}}}`)
	annotations, _ := json.Marshal(s.servers()[0].Annotations)
	var got, want any
	fleettest.Check(t, json.Unmarshal([]byte(body), &got))
	fleettest.Check(t, json.Unmarshal(fmt.Appendf(nil, `{"gameServerName": "arena-000", "ports": [{"name": "default", "port": 7654}],
		"address": "127.0.0.1", "nodeName": "127.0.0.1", "source": "local", "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
		"metadata": {"labels": {"agones.dev/fleet": "arena", "mode": "duel"}, "annotations": %s},
		"counters": {"rooms": {"count": "3", "capacity": "4"}}, "lists": {}}`, annotations), &want))
	if diff := cmp.Diff(want, got); code != http.StatusOK || diff != "" || !strings.Contains(body, agonesv1.LastAllocatedAnnotation) {
		t.Errorf("status %d, and the reply differs (-want +got):\n%s", code, diff)
	}

	for name, c := range map[string]struct {
		method, path, body string
		status             int
		text               string
	}{
		"none is available":    {"POST", "/gameserverallocation", `{}`, 429, `{"code":8,"message":"` + noneAvailable + `","details":[]}`},
		"the body is empty":    {"POST", "/gameserverallocation", ``, 429, noneAvailable},
		"state in Agones case": {"POST", "/gameserverallocation", `{"gameServerSelectors":[{"gameServerState":"Allocated"}]}`, 200, "arena-000"},
		"state by number":      {"POST", "/gameserverallocation", `{"requiredGameServerSelector":{"gameServerState":1}}`, 200, "arena-000"},
		"another namespace":    {"POST", "/gameserverallocation", `{"namespace":"other","gameServerSelectors":[{"gameServerState":1}]}`, 429, noneAvailable},
		"unknown state":        {"POST", "/gameserverallocation", `{"gameServerSelectors":[{},{"gameServerState":"Reserved"}]}`, 400, "gameServerSelectors[1].gameServerState"},
		"unknown state number": {"POST", "/gameserverallocation", `{"gameServerSelectors":[{"gameServerState":7}]}`, 400, "selectors[0].gameServerState"},
		"bad namespace":        {"POST", "/gameserverallocation", `{"namespace":"a.>"}`, 400, "metadata.namespace"},
		"latency in words":     {"POST", "/gameserverallocation", `{"multiClusterSetting":{"latencies":[{"eu":"low"}]}}`, 400, "latencies[0]"},
		"broken JSON":          {"POST", "/gameserverallocation", `{"namespace":`, 400, `"code":3`},
		"too large":            {"POST", "/gameserverallocation", strings.Repeat(" ", 512<<10+1), 400, "limited to 524288 bytes"},
		"too many selectors":   {"POST", "/gameserverallocation", `{"gameServerSelectors":[{}` + strings.Repeat(",{}", 256) + `]}`, 400, "at most 256"},
		"wrong verb":           {"GET", "/gameserverallocation", ``, 501, `"code":12`},
		"wrong path":           {"POST", "/allocate", `{}`, 404, `"code":5`},
	} {
		code, body, err := send(t, http.DefaultClient, c.method, "http://"+r.address+c.path, c.body)
		if err != nil || code != c.status || !strings.Contains(body, c.text) {
			t.Errorf("%s: got %d %s %v, want %d with %s", name, code, body, err, c.status, c.text)
		}
	}
	if n := r.metric("agones_gameserver_allocations_duration_seconds", "fleet_name=arena", "status=Allocated", "is_multicluster=false"); n != 3 {
		t.Errorf("the metrics show %v allocations, want 3", n)
	}
}

// A malformed request must not look like an empty fleet, nor harm the requests after it.
func TestMalformedRequestsAreInvalid(t *testing.T) {
	s := newSite(t)
	s.add("gs", 5)
	r := s.start(allocator.Config{})

	const badLabel = `{"metadata": {"labels": {"price$": "1"}}}`
	r.wantRefusal(badLabel, codes.InvalidArgument, "spec.metadata.labels")
	r.wantRefusal(`{"priorities": [{"type": 9, "key": "rooms"}]}`, codes.InvalidArgument, "priorities[0].type")
	r.wantRefusal(`{"priorities": [{"key": "rooms", "order": 9}]}`, codes.InvalidArgument, "priorities[0].order")
	r.wantRefusal(`{"idempotencyKey": "`+strings.Repeat("k", 1<<20)+`"}`, codes.InvalidArgument, "limited to 524288 bytes")
	for request, field := range map[string]string{
		badLabel: "metadata.labels",
		`{"priorities": [{"type": "Gauge", "key": "rooms"}]}`:                        "priorities[0].type",
		`{"priorities": [{"type": "Counter", "key": "rooms", "order": "Sideways"}]}`: "priorities[0].order",
	} {
		if code, body := post(t, r.address, request); code != http.StatusBadRequest || !strings.Contains(body, field) {
			t.Errorf("REST %s: got %d %s", request, code, body)
		}
		if _, err := s.command(events.Command{Namespace: "default", Body: []byte(request)}); !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), field) {
			t.Errorf("bus %s: got %v", request, err)
		}
	}
	s.wantAllocated(0)
	for range 5 {
		r.allocate(`{}`)
	}
	s.wantAllocated(5)
}

func TestNoneAvailableHasTheChosenStatus(t *testing.T) {
	s := newSite(t)
	for setting, want := range map[int]struct {
		http int
		grpc codes.Code
	}{503: {503, codes.Unavailable}, 409: {409, codes.AlreadyExists}, 200: {200, codes.OK}, 418: {429, codes.ResourceExhausted}} {
		r := s.start(allocator.Config{UnallocatedStatusCode: setting})
		if code, body := post(t, r.address, `{}`); code != want.http {
			t.Errorf("with %d, REST gave %d %s", setting, code, body)
		}
		r.wantRefusal(`{}`, want.grpc, "")
		r.stop()
	}
}

func TestABusCommandAllocates(t *testing.T) {
	s := newSite(t)
	s.add("gs", 3)
	s.start(allocator.Config{})
	allocate := func(cmd events.Command, wantName string) {
		t.Helper()
		gsa, err := s.command(cmd)
		fleettest.Check(t, err)
		wantState := allocationv1.GameServerAllocationAllocated
		if wantName == "" {
			wantState = allocationv1.GameServerAllocationUnAllocated
		}
		if gsa.Status.State != wantState || gsa.Name != wantName || gsa.Status.GameServerName != wantName || gsa.Status.Source != "local" ||
			gsa.Kind != "GameServerAllocation" || gsa.Namespace != "default" || gsa.Spec.Scheduling != agonesv1.Packed || gsa.Spec.IdempotencyKey != "" {
			t.Errorf("got %+v, want %s %q", gsa, wantState, wantName)
		}
	}
	allocate(events.Command{Namespace: "default", DryRun: true}, "gs-000")
	s.wantAllocated(0)
	for range 2 {
		allocate(events.Command{Namespace: "default", ID: "match-1", Body: []byte(`{"metadata": {"labels": {"a": "b"}}}`)}, "gs-000")
	}
	allocate(events.Command{Namespace: "default", Body: []byte(`{"apiVersion": "allocation.agones.dev/v1", "kind": "GameServerAllocation", "spec": {}}`)}, "gs-001")
	allocate(events.Command{}, "gs-002")
	allocate(events.Command{Namespace: "default"}, "")

	for text, cmd := range map[string]events.Command{
		"names other":         {Namespace: "default", Body: []byte(`{"metadata": {"namespace": "other"}, "spec": {}}`)},
		"the subject must":    {Body: []byte(`{"metadata": {"namespace": "other"}, "spec": {}}`)},
		"gameServerSelectors": {Namespace: "default", Body: []byte(`{"gameServerSelectors": []}`)},
		"is a Fleet":          {Namespace: "default", Body: []byte(`{"kind": "Fleet"}`)},
		"has no name":         {Namespace: "default", Name: "gs-000"},
		"ifUid":               {Namespace: "default", IfUID: "1"},
	} {
		if _, err := s.command(cmd); !apierrors.IsBadRequest(err) || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want a bad request with %q", err, text)
		}
	}
}

// Each number here differs from its neighbour only beyond a float's precision.
func TestCountsAreExactOverInt64(t *testing.T) {
	const top = math.MaxInt64
	s := newSite(t)
	s.add("gs", 1, withCounter("n", top-9, top))
	count := int64(top - 9)
	step := func(field string) string {
		count++
		return fmt.Sprintf(`{"%s": [{"counters": {"n": {"minCount": %d, "maxCount": %[2]d}}},
			{"gameServerState": %q, "counters": {"n": {"minCount": %[2]d, "maxCount": %[2]d}}}],
			"counters": {"n": {"action": "Increment", "amount": 1}}, "idempotencyKey": "%[2]d"}`,
			field, count-1, map[string]string{"selectors": "Allocated", "gameServerSelectors": "ALLOCATED"}[field])
	}
	// One of the two forwards to the other. Each request is sent twice, so the second reply comes from its receipt.
	for _, r := range []*replica{s.start(allocator.Config{}), s.start(allocator.Config{})} {
		byGRPC, byREST, byBus := step("gameServerSelectors"), strings.Replace(step("gameServerSelectors"), "ALLOCATED", "allocated", 1), step("selectors")
		for range 2 {
			if got := r.allocate(byGRPC).GetCounters()["n"]; got.GetCount().GetValue() != count-2 || got.GetCapacity().GetValue() != top {
				t.Errorf("gRPC gave %v, want %d", got, count-2)
			}
			if _, body := post(t, r.address, byREST); !strings.Contains(body, fmt.Sprintf(`"%d"`, count-1)) {
				t.Errorf("REST gave %s, want %d", body, count-1)
			}
			if gsa, err := s.command(events.Command{Body: []byte(byBus)}); err != nil || gsa.Status.Counters["n"].Count != count {
				t.Errorf("the bus gave %+v, %v, want %d", gsa, err, count)
			}
		}
	}
	if got := s.servers()[0].Status.Counters["n"].Count; got != count {
		t.Errorf("the stored count is %d, want %d", got, count)
	}
}

func TestTheEventTellsTheTraceAndSkippedActions(t *testing.T) {
	const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	const parent = "00-" + traceID + "-00f067aa0ba902b7-01"
	const request = `{"lists": {"teams": {"addValues": ["red"]}}}`
	s := newSite(t)
	s.add("gs", 4)
	for _, r := range []*replica{s.start(allocator.Config{}), s.start(allocator.Config{})} {
		post(t, r.address, request, "Traceparent", parent)
		_, err := r.call(metadata.AppendToOutgoingContext(fleettest.Context(t), "traceparent", parent), request)
		fleettest.Check(t, err)
	}
	s.wantAllocated(4)
	for _, record := range s.env.Store.GameServers.List("") {
		if record.Event != events.Allocated || !strings.Contains(record.Trace, traceID) || record.Reason != "ListActionError" ||
			!strings.Contains(record.Object.Status.Message, `"teams"`) {
			t.Errorf("event %s, trace %q, reason %q, message %q", record.Event, record.Trace, record.Reason, record.Object.Status.Message)
		}
	}
}

func TestSplitPortsServeOneProtocolEach(t *testing.T) {
	s := newSite(t)
	s.add("gs", 2)
	rest, rpc := freeAddress(t), freeAddress(t)
	s.start(allocator.Config{Address: rest, GRPCAddress: rpc})
	if _, err := dial(t, rest, nil).call(fleettest.Context(t), `{}`); err == nil {
		t.Error("the REST port answered gRPC")
	}
	if code, body := post(t, rest, `{}`); code != http.StatusOK {
		t.Errorf("REST gave %d %s", code, body)
	}
	c := dial(t, rpc, nil)
	c.allocate(`{}`)
	health, err := grpc_health_v1.NewHealthClient(c).Check(fleettest.Context(t), &grpc_health_v1.HealthCheckRequest{})
	if health.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
		t.Errorf("health: %v, %v", health, err)
	}
	err = allocator.Run(t.Context(), allocator.Config{Address: rest}, s.env)
	fleettest.WantError(t, err, "address already in use")
}

// REST over HTTP/2 starts like gRPC, and a proxy sends both down one connection.
func TestOnePortTakesEveryKindOfConnection(t *testing.T) {
	s := newSite(t)
	s.add("gs", 7)
	r := s.start(allocator.Config{})
	url := "http://" + r.address
	for _, first := range []string{"REST", "gRPC"} {
		var protocols http.Protocols
		protocols.SetUnencryptedHTTP2(true)
		h2 := &http.Client{Transport: &http.Transport{Protocols: &protocols, MaxConnsPerHost: 1}}
		defer h2.CloseIdleConnections()
		for _, kind := range []string{first, "REST", "gRPC"} {
			// The body is larger than HTTP/2's first flow-control window.
			path, body, contentType := "/gameserverallocation", strings.Repeat(" ", 100<<10)+`{}`, "application/json"
			if kind == "gRPC" {
				path, body, contentType = "/allocation.AllocationService/Allocate", "\x00\x00\x00\x00\x00", "application/grpc"
			}
			code, reply, err := send(t, h2, http.MethodPost, url+path, body, "Content-Type", contentType, "X-Forwarded-Proto", "https")
			if err != nil || code != http.StatusOK || !strings.Contains(reply, "gs-00") {
				t.Errorf("%s after %s: %d %q %v", kind, first, code, reply, err)
			}
		}
	}
	r.allocate(`{}`)
	s.wantAllocated(7)
}
