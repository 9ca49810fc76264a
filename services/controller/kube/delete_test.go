package kube

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

// The API server carries out a deletion, but its answer is lost. So the client sends the command again.
func TestARepeatedDeleteSucceedsAndDeletesOnce(t *testing.T) {
	for name, successor := range map[string]types.UID{"the fleet is gone": "", "another has taken its name": "second"} {
		t.Run(name, func(t *testing.T) {
			var mu sync.Mutex
			uid, deletions := types.UID("first"), 0
			cfg := inCluster(t, func(w http.ResponseWriter, r *http.Request) {
				if !strings.HasSuffix(r.URL.Path, "/fleets/arena") {
					http.Error(w, "only the fleet is served", http.StatusServiceUnavailable)
					return
				}
				mu.Lock()
				defer mu.Unlock()
				switch {
				case uid == "":
					http.NotFound(w, r)
				case r.Method == http.MethodDelete:
					uid, deletions = successor, deletions+1
					http.Error(w, "the answer was lost", http.StatusServiceUnavailable)
				default:
					fleet := &agonesv1.Fleet{Spec: agonesv1.FleetSpec{Template: agonesv1.GameServerTemplateSpec{Spec: fleettest.Spec("game:1")}}}
					fleet.Namespace, fleet.Name, fleet.UID = fleettest.Namespace, "arena", uid
					w.Header().Set("Content-Type", "application/json")
					_ = json.NewEncoder(w).Encode(fleet)
				}
			})
			env := fleettest.NewBus(t).Env()
			fleettest.Serve(t, env, Run, cfg)

			err := events.NewClient(env.Conn).Delete(fleettest.Context(t), events.KindFleet, fleettest.Namespace, "arena")
			mu.Lock()
			defer mu.Unlock()
			if err != nil || deletions != 1 {
				t.Errorf("after %d deletions, the command's error is %v", deletions, err)
			}
		})
	}
}
