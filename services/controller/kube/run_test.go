package kube

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/lifecycle"
	"github.com/fleetbus/fleetbus/internal/pki"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/internal/wire"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
)

func TestEveryWrongSettingIsNamed(t *testing.T) {
	t.Setenv("FLEETBUS_CONTROLLER_MAX_PORT", "1")
	t.Setenv("FLEETBUS_CONTROLLER_SIDECAR_PULL_POLICY", "Sometimes")
	t.Setenv("FLEETBUS_CONTROLLER_SIDECAR_NATS_CA_FILE", "absent.crt")
	t.Setenv("FLEETBUS_CONTROLLER_API_SERVER_QPS", "0")
	cfg, err := service.Load[Config]("controller")
	if err != nil {
		t.Fatal(err)
	}
	_, err = cfg.serverOptions()
	for _, want := range []string{"7000-1", "absent.crt", "SIDECAR_IMAGE", "SIDECAR_NATS_URL", "SIDECAR_PULL_POLICY", "API_SERVER_QPS"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s is not named in: %v", want, err)
		}
	}
}

// inCluster returns the settings of a controller whose API server is the given one.
func inCluster(t *testing.T, apiServer http.HandlerFunc) Config {
	api := httptest.NewServer(apiServer)
	t.Cleanup(api.Close)
	ca, err := pki.NewCA("test")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, data := range map[string][]byte{
		"tls.crt": ca.Cert, "tls.key": ca.Key,
		"kubeconfig": fmt.Appendf(nil, `{"current-context":"c","contexts":[{"name":"c","context":{"cluster":"c"}}],"clusters":[{"name":"c","cluster":{"server":%q}}]}`, api.URL),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("KUBECONFIG", filepath.Join(dir, "kubeconfig"))
	cfg := service.Defaults[Config]()
	cfg.SidecarImage, cfg.SidecarNatsURL, cfg.TLSCertDir, cfg.TLSAddress = "sdk", "nats://bus", dir, "127.0.0.1:0"
	return cfg
}

// The API server here drops every connection.
func TestTheBusIsServedWhileTheAPIServerIsDown(t *testing.T) {
	cfg := inCluster(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	env := fleettest.NewBus(t).Env()
	fleettest.Create(t, env.Store.Fleets, fleettest.Fleet("arena", 1))
	fleettest.Create(t, env.Store.GameServers, fleettest.ReadyServer("one"))
	fleettest.Serve(t, env, Run, cfg)

	ctx := fleettest.Context(t)
	if gs, err := env.Events.Server(fleettest.Namespace, "one").Allocate(ctx); err != nil || gs.Status.State != "Allocated" {
		t.Fatalf("allocate: %+v, %v", gs, err)
	}
	_, err := env.Events.Do(ctx, events.Command{
		Kind: events.KindFleet, Namespace: fleettest.Namespace, Name: "arena", Verb: events.VerbScale, Body: []byte(`{"replicas":0}`),
	})
	if !apierrors.IsServiceUnavailable(err) && !apierrors.IsTimeout(err) {
		t.Errorf("scale: %v, want it refused as unavailable", err)
	}
	if reply, err := env.Conn.RequestWithContext(ctx, "fleetbus.kube.v1.policies.default", nil); err != nil || len(reply.Data) == 0 {
		t.Errorf("policies: %v, %v; want the failure as the reply", reply, err)
	}
	// Resources that cannot be read are not resources that are gone.
	fleet, gs := env.Store.Fleets.Get(fleettest.Key("arena")), env.Store.GameServers.Get(fleettest.Key("one"))
	if fleet == nil || fleet.Object.DesiredReplicas() != 1 || fleet.Object.DeletionTimestamp != nil || gs == nil || gs.Object.IsBeingDeleted() {
		t.Errorf("left: %+v, %+v", fleet, gs)
	}
}

// holding is an API server that has one GameServer resource and nothing else, and takes no writes.
func holding(gs *agonesv1.GameServer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch last, query := path.Base(r.URL.Path), r.URL.Query(); {
		case r.Method != http.MethodGet, query.Has("sendInitialEvents"):
			http.Error(w, "not served", http.StatusBadRequest)
		case query.Has("watch"):
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		case last == gs.Name:
			_ = json.NewEncoder(w).Encode(gs)
		case last == "gameservers":
			_ = json.NewEncoder(w).Encode(agonesv1.GameServerList{Items: []agonesv1.GameServer{*gs}})
		default:
			fmt.Fprint(w, `{"items":[]}`)
		}
	}
}

// Every service has restarted on an older copy of the bus, and only a resource knows of the match.
func TestAnOlderCopyIsSetAsideBeforeAllocatorsAreToldToStart(t *testing.T) {
	bus := fleettest.NewBus(t)
	stale := fleettest.Create(t, bus.Env().Store.GameServers, fleettest.ReadyServer("match"))
	allocated := stale.Copy()
	if err := lifecycle.Allocate(allocated, time.Now()); err != nil {
		t.Fatal(err)
	}
	resource, _ := mirror.Render(stale.Copy(), allocated, stale.Revision+1)
	resource.Spec.Template = fleettest.Spec("game:1").Template
	cfg := inCluster(t, holding(resource))

	env, ctx := bus.Env(), fleettest.Context(t)
	fleettest.Serve(t, env, Run, cfg)
	fleettest.Eventually(t, "the store is said to be checked", func() bool {
		_, err := env.Conn.RequestWithContext(ctx, wire.CheckedSubject, nil)
		return err == nil
	})
	record, err := env.Store.GameServers.Read(ctx, stale.Key())
	if err != nil {
		t.Fatal(err)
	}
	if state := record.Object.Status.State; state != agonesv1.GameServerStateAllocated {
		t.Errorf("a server in a match is %s", state)
	}
}
