//go:build unix

package host_test

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/host"
)

// rebuilt waits until a server is in a state in an epoch after the given one.
func (r *rig) rebuilt(epoch, name string, state agonesv1.GameServerState) (record *store.GameServer) {
	r.t.Helper()
	fleettest.Eventually(r.t, name+" to be "+string(state)+" again", func() bool {
		if r.env.Store.Epoch() == epoch || r.env.Store.Sync(r.t.Context()) != nil {
			return false
		}
		record = r.env.Store.GameServers.Get(fleettest.Key(name))
		return record != nil && record.Object.Status.State == state
	})
	return record
}

func TestGamesAreListedAgainAfterAWipe(t *testing.T) {
	r := newRig(t)
	r.host(host.Config{})
	r.create("match")
	r.create("free")
	match, _ := r.await("match", "Ready"), r.await("free", "Ready")
	r.say("udp", match, "ALLOCATE")
	r.say("udp", match, "LABEL map dust")

	epoch := r.env.Store.Epoch()
	r.bus.Wipe()
	r.rebuilt(epoch, "free", "Ready")
	record := r.rebuilt(epoch, "match", "Allocated")
	if _, err := r.env.Store.Template(record); err != nil || record.Object.UID != match.UID || address(record.Object) != address(match) {
		t.Errorf("rebuilt as %+v (%v)", record.Object, err)
	}
	r.create("later")
	r.await("later", "Ready") // So the host has seen the new store.
	if got := r.say("udp", match, "GAMESERVER"); !strings.Contains(got, "Allocated") {
		t.Errorf("the game sees %s", got)
	}
	r.say("udp", match, "EXIT")
	r.await("match", "deleted/ShutdownRequested")
}

// The copy shows one match as Ready, has a claim deadline for another, and lacks a third.
func TestAnOlderCopyEndsNoMatchAndOffersNoneAgain(t *testing.T) {
	r := newRig(t)
	r.host(host.Config{})
	st := r.env.Store
	fleettest.Create(t, st.Fleets, fleettest.Fleet("arena", 1, func(fleet *agonesv1.Fleet) { fleet.Spec.Template.Spec.Health.Disabled = true }))
	fleettest.Eventually(t, "the fleet's server", func() bool { return len(st.GameServers.List("")) == 1 })
	inFleet := r.await(st.GameServers.List("")[0].Object.Name, "Ready").Name
	r.create("claimed")
	r.create("ended")
	r.await("claimed", "Ready")
	r.await("ended", "Ready")
	r.update("claimed", func(gs *agonesv1.GameServer, now time.Time) error {
		err := lifecycle.Allocate(gs, now)
		gs.Status.ClaimDeadline = new(metav1.NewMicroTime(now.Add(time.Hour)))
		return err
	})

	epoch, putBack := st.Epoch(), r.bus.Snapshot()
	r.delete("ended")
	r.await("ended", "deleted/Deleted")
	r.create("later")
	r.await("later", "Ready")
	matches := []string{inFleet, "claimed", "later"}
	for _, name := range matches {
		r.say("udp", r.latest(name).Object, "ALLOCATE")
		r.await(name, "Allocated")
	}
	defer st.GameServers.Watch(func(change store.Change[*agonesv1.GameServer]) {
		if now := change.New; now != nil && (now.Object.Name == inFleet || now.Object.Name == "later") && !lifecycle.Busy(now.Object) {
			t.Errorf("%s was %s", now.Object.Name, now.Object.Status.State)
		}
	})()

	putBack()
	for _, name := range matches {
		if gs := r.rebuilt(epoch, name, "Allocated").Object; gs.Status.ClaimDeadline != nil || r.say("udp", gs, "hi") != "hi" {
			t.Errorf("%s is %+v", name, gs.Status)
		}
	}
	fleettest.Eventually(t, "the fleet to count its match", func() bool {
		fleet := st.Fleets.Get(fleettest.Key("arena"))
		return fleet != nil && fleet.Object.Status.AllocatedReplicas == 1 && len(st.GameServers.List("")) == 3
	})
}
