package kube

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/link"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
)

// apiServer has one GameServer resource and perhaps its Pod. It notes each write, and refuses it.
type apiServer struct {
	gs  *agonesv1.GameServer
	pod *corev1.Pod

	mu     sync.Mutex
	writes string
}

func (a *apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	out := json.NewEncoder(w)
	switch path, query := r.URL.Path, r.URL.Query(); {
	case r.Method != http.MethodGet:
		body, _ := io.ReadAll(r.Body)
		a.mu.Lock()
		defer a.mu.Unlock()
		a.writes += fmt.Sprintln(r.Method, path, string(body))
		http.Error(w, "read-only", http.StatusForbidden)
	case query.Has("sendInitialEvents"):
		http.Error(w, "list first", http.StatusBadRequest)
	case query.Has("watch"):
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	case strings.HasSuffix(path, "/gameservers/"+a.gs.Name):
		_ = out.Encode(a.gs)
	case strings.HasSuffix(path, "/gameservers"):
		_ = out.Encode(agonesv1.GameServerList{Items: []agonesv1.GameServer{*a.gs}})
	case strings.HasSuffix(path, "/pods/"+a.gs.Name):
		_ = out.Encode(a.pod)
	default:
		fmt.Fprint(w, `{"items":[]}`)
	}
}

func (a *apiServer) got(text string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return strings.Contains(a.writes, text)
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
	cfg := inCluster(t, (&apiServer{gs: resource}).ServeHTTP)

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

// The server was allocated just before a user deleted its resource, which still shows it as Ready. Then the bus was wiped.
func TestADeletionStillWaitsForItsMatchAfterAWipe(t *testing.T) {
	const podDeletion = "DELETE /api/v1/namespaces/default/pods/match"
	for name, owners := range map[string][]metav1.OwnerReference{"alone": nil, "of a set that is gone": link.OwnedBy("GameServerSet", "set", "gone")} {
		t.Run(name, func(t *testing.T) {
			ready := fleettest.GameServer("match", func(gs *agonesv1.GameServer) {
				gs.UID, gs.OwnerReferences, gs.Finalizers = "uid", owners, []string{agonesv1.FinalizerName}
				gs.Status.State, gs.Status.Address = agonesv1.GameServerStateReady, "192.0.2.1"
			})
			resource, _ := mirror.Render(ready, ready, 1)
			resource.DeletionTimestamp = new(metav1.Now())
			api := &apiServer{gs: resource, pod: &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: ready.Namespace, Name: ready.Name, OwnerReferences: link.OwnedBy("GameServer", ready.Name, ready.UID)},
				Status: corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{
					{Name: "game", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
				}},
			}}
			cfg, env := inCluster(t, api.ServeHTTP), fleettest.NewBus(t).Env()
			fleettest.Serve(t, env, Run, cfg)
			fleettest.Eventually(t, "a decision", func() bool { return api.got("DeletionDeferred") || api.got(podDeletion) })
			if api.got(podDeletion) {
				t.Fatal("the Pod was deleted before its sidecar had spoken")
			}

			inMatch := ready.DeepCopy()
			inMatch.Status.State = agonesv1.GameServerStateAllocated
			fleettest.Update(t, env.Store.GameServers, "match", func(gs *agonesv1.GameServer) error {
				lifecycle.Confirm(gs, inMatch, time.Now())
				return nil
			})
			// Ready is refused if the server has been ended meanwhile.
			fleettest.Update(t, env.Store.GameServers, "match", func(gs *agonesv1.GameServer) error { return lifecycle.Ready(gs, time.Now()) })
			fleettest.Eventually(t, "the Pod's deletion after the match", func() bool { return api.got(podDeletion) })
		})
	}
}
