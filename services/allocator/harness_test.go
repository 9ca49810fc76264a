package allocator_test

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/service"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	pb "github.com/fleetbus/fleetbus/pkg/api/allocationpb"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/allocator"
)

const noneAvailable = "there is no available GameServer to allocate"

// site is one installation. Its own env stands for every writer other than the allocators.
type site struct {
	t   testing.TB
	bus *fleettest.Bus
	env *service.Env
}

func newSite(t testing.TB) *site {
	bus := fleettest.NewBus(t)
	return &site{t: t, bus: bus, env: bus.Env()}
}

// replica is an allocator in this process, with its own connection and view.
type replica struct {
	client  // In cleartext.
	address string
	env     *service.Env
	stop    func()
}

func (s *site) start(cfg allocator.Config) *replica {
	s.t.Helper()
	if cfg.Address == "" {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		fleettest.Check(s.t, err)
		cfg.Listener, cfg.Address = listener, listener.Addr().String()
	}
	r := &replica{client: dial(s.t, cfg.Address, nil), address: cfg.Address, env: s.bus.Env()}
	r.stop = fleettest.Serve(s.t, r.env, allocator.Run, cfg)
	return r
}

// metric returns the sum of a gauge's values, or of a histogram's counts, over the series that have all the label values.
func (r *replica) metric(name string, labelValues ...string) (sum float64) {
	families, _ := r.env.Metrics.Gather()
	for _, family := range families {
		for _, m := range family.GetMetric() {
			found := 0
			for _, label := range m.GetLabel() {
				if slices.Contains(labelValues, label.GetName()+"="+label.GetValue()) {
					found++
				}
			}
			if family.GetName() == name && found == len(labelValues) {
				sum += m.GetGauge().GetValue() + float64(m.GetHistogram().GetSampleCount())
			}
		}
	}
	return sum
}

func (r *replica) awaitWaiting(t testing.TB, n int) {
	t.Helper()
	fleettest.Await(t, "waiting requests", func() float64 { return r.metric("fleetbus_allocator_waiting_requests") }, float64(n))
}

// add stores Ready servers named prefix-000 and onward.
func (s *site) add(prefix string, n int, adjust ...func(*agonesv1.GameServer)) {
	s.t.Helper()
	together(s.t, 32, n, func(i int) error {
		_, err := s.env.Store.GameServers.Create(s.t.Context(), fleettest.ReadyServer(fmt.Sprintf("%s-%03d", prefix, i), adjust...))
		return err
	})
}

// together makes n calls from some clients at once, and fails the test if any fails.
func together(t testing.TB, clients, n int, call func(i int) error) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(clients)
	for i := range n {
		group.Go(func() error { return call(i) })
	}
	fleettest.Check(t, group.Wait())
}

func freeAddress(t testing.TB) string { return fmt.Sprint("127.0.0.1:", fleettest.FreePort(t)) }

// servers returns the stored servers by name.
func (s *site) servers() (all []*agonesv1.GameServer) {
	s.t.Helper()
	fleettest.Check(s.t, s.env.Store.Sync(fleettest.Context(s.t)))
	for _, record := range s.env.Store.GameServers.List("") {
		all = append(all, record.Object)
	}
	return all
}

func (s *site) wantAllocated(want int) {
	s.t.Helper()
	got := 0
	for _, gs := range s.servers() {
		if gs.Status.State == agonesv1.GameServerStateAllocated {
			got++
		}
	}
	if got != want {
		s.t.Errorf("%d servers are Allocated, want %d", got, want)
	}
}

func (s *site) command(cmd events.Command) (*allocationv1.GameServerAllocation, error) {
	cmd.Kind, cmd.Verb = events.KindAllocation, events.VerbCreate
	reply, err := s.env.Events.Do(fleettest.Context(s.t), cmd)
	if err != nil {
		return nil, err
	}
	var gsa allocationv1.GameServerAllocation
	return &gsa, json.Unmarshal(reply, &gsa)
}

func withCounter(key string, count, capacity int64) func(*agonesv1.GameServer) {
	return func(gs *agonesv1.GameServer) {
		gs.Spec.Counters = map[string]agonesv1.CounterSpec{key: {Count: count, Capacity: &capacity}}
	}
}

// client calls gRPC with requests written as JSON.
type client struct {
	t testing.TB
	*grpc.ClientConn
}

func dial(t testing.TB, address string, config *tls.Config) client {
	t.Helper()
	creds := insecure.NewCredentials()
	if config != nil {
		creds = credentials.NewTLS(config)
	}
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(creds))
	fleettest.Check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return client{t, conn}
}

func (c client) call(ctx context.Context, request string) (*pb.AllocationResponse, error) {
	var req pb.AllocationRequest
	if err := protojson.Unmarshal([]byte(request), &req); err != nil {
		return nil, err
	}
	return pb.NewAllocationServiceClient(c).Allocate(ctx, &req)
}

func (c client) allocate(request string) *pb.AllocationResponse {
	c.t.Helper()
	resp, err := c.call(fleettest.Context(c.t), request)
	fleettest.Check(c.t, err)
	return resp
}

func (c client) wantRefusal(request string, code codes.Code, text string) {
	c.t.Helper()
	resp, err := c.call(fleettest.Context(c.t), request)
	if status.Code(err) != code || !strings.Contains(status.Convert(err).Message(), text) {
		c.t.Errorf("%s\n got %v, %v\nwant %s with %q", request, resp, err, code, text)
	}
}

type reply struct {
	*pb.AllocationResponse
	err error
}

// begin starts a call that may take a while.
func (c client) begin(ctx context.Context, request string) <-chan reply {
	done := make(chan reply, 1)
	go func() {
		resp, err := c.call(ctx, request)
		done <- reply{resp, err}
	}()
	return done
}

func send(t testing.TB, web *http.Client, method, url, body string, headers ...string) (code int, reply string, err error) {
	req, err := http.NewRequestWithContext(fleettest.Context(t), method, url, strings.NewReader(body))
	fleettest.Check(t, err)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := web.Do(req)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	content, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(content), err
}

// post allocates by REST in cleartext.
func post(t testing.TB, address, body string, headers ...string) (code int, reply string) {
	t.Helper()
	code, reply, err := send(t, http.DefaultClient, http.MethodPost, "http://"+address+"/gameserverallocation", body, headers...)
	fleettest.Check(t, err)
	return code, reply
}

// session prefers a running server with a free room, falls back to a Ready one, and takes a room.
const session = `{"gameServerSelectors": [{"gameServerState": "ALLOCATED", "counters": {"rooms": {"minAvailable": 1}}}, {}],
	"counters": {"rooms": {"action": "Increment", "amount": 1}}%s}`
