package servers

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/store"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
)

func TestWhichResourcesExposeAnOlderCopy(t *testing.T) {
	ctx, st := fleettest.Context(t), fleettest.NewBus(t).Env().Store
	r := &Runtime{Options: Options{Store: st}}
	stored := fleettest.Create(t, st.GameServers, fleettest.ReadyServer("stored")).Object
	deleted := fleettest.Create(t, st.GameServers, fleettest.ReadyServer("deleted")).Object
	if _, err := st.GameServers.Remove(ctx, store.KeyOf(deleted), nil); err != nil {
		t.Fatal(err)
	}
	another := func(name string) *server {
		return fleettest.ReadyServer(name, func(gs *server) { gs.UID = "another" })
	}
	shown := func(record *server, revision uint64, afterEpochStart time.Duration) *server {
		resource, _ := mirror.Render(&server{ObjectMeta: mirror.ResourceMeta(record)}, record, revision)
		resource.CreationTimestamp = metav1.NewTime(st.EpochStart().Add(afterEpochStart))
		return resource
	}
	users := fleettest.GameServer("new", func(gs *server) { gs.CreationTimestamp = metav1.Now() })
	for name, test := range map[string]struct {
		resource *server
		want     bool
	}{
		"up to date":                       {shown(stored, 1, time.Second), false},
		"ahead of its record":              {shown(stored, 2, time.Second), true},
		"of another server of that name":   {shown(another("stored"), 2, time.Second), false},
		"made from a record that is lost":  {shown(another("lost"), 1, time.Second), true},
		"of an earlier epoch, not rebuilt": {shown(another("lost"), 1, -time.Second), false},
		"whose record was deleted":         {shown(deleted, 1, time.Second), false},
		"that a user has just created":     {users, false},
	} {
		if got := r.lacks(ctx, test.resource); got != test.want {
			t.Errorf("a resource %s: %v", name, got)
		}
	}
}
