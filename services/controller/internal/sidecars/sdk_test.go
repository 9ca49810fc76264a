package sidecars

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/sdk/sdkserver/sdktest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/api/sdkpb"
	"github.com/fleetbus/fleetbus/pkg/api/sdkpb/betapb"
)

func TestAWatchOpenedAfterTheAllocationStartsWithIt(t *testing.T) {
	r := newRig(t)
	r.replica()
	for i, transport := range sdktest.Transports {
		name := fmt.Sprint("gs.", i)
		r.create(name)
		game, _ := r.sidecar(name)
		r.must(r.allocate(name, "m1"))
		if gs := game.Watch(transport)(); gs.Status.State != "Allocated" || gs.ObjectMeta.Annotations["match"] != "m1" {
			t.Errorf("%s starts with %v", transport, gs)
		}
	}
}

func TestAWatchThatRacesTheAllocationSeesItAndNeverGoesBack(t *testing.T) {
	r := newRig(t)
	r.replica()
	r.replica()
	for round := range 30 {
		name := fmt.Sprint("gs-", round)
		r.create(name)
		game, _ := r.sidecar(name)
		allocated := make(chan error, 1)
		go func() { allocated <- r.allocate(name, "m1") }()
		var watchers []func() *sdkpb.GameServer
		for i := range sdktest.Transports {
			watchers = append(watchers, game.Watch(sdktest.Transports[(i+round)%3]))
		}
		r.must(<-allocated)
		game.Must("PUT", "/metadata/label", `{"key":"end","value":"yes"}`)
		for _, next := range watchers {
			var gs *sdkpb.GameServer
			for last := 0; gs.GetObjectMeta().GetLabels()["agones.dev/sdk-end"] == ""; {
				gs = next()
				version, _ := strconv.Atoi(gs.ObjectMeta.ResourceVersion)
				if version <= last {
					t.Fatalf("version %d came after %d", version, last)
				}
				last = version
			}
			if gs.Status.State != "Allocated" || gs.ObjectMeta.Annotations["match"] != "m1" {
				t.Fatalf("the watch ended on %v", gs)
			}
		}
	}
}

// A bad label and a bad annotation are refused at once and never sent, and the calls after them are stored.
func TestBadMetadataBlocksNothing(t *testing.T) {
	r := newRig(t)
	r.replica()
	created := r.create("a")
	game, _ := r.sidecar("a")
	ctx := fleettest.Context(t)
	if _, err := game.SetLabel(ctx, &sdkpb.KeyValue{Key: "map", Value: "two words"}); status.Code(err) != codes.InvalidArgument {
		t.Errorf("a value with a space: %v", err)
	}
	// "a/b" is a valid key until the prefix is added.
	if code, body := game.REST("PUT", "/metadata/annotation", `{"key":"a/b","value":"v"}`); code != http.StatusBadRequest {
		t.Errorf("a key with a slash: %d %s", code, body)
	}
	game.Must("PUT", "/metadata/label", `{"key":"map","value":"dust"}`)
	game.Must("POST", "/allocate", "")
	r.wantState("a", agonesv1.GameServerStateAllocated)
	if got := r.read("a"); got.Object.Labels["agones.dev/sdk-map"] != "dust" || got.Revision != created.Revision+2 {
		t.Errorf("revision %d has the labels %v", got.Revision, got.Object.Labels)
	}
}

func TestAGetterSeesEveryAcknowledgedWrite(t *testing.T) {
	r := newRig(t)
	r.replica()
	r.replica()
	r.create("a")
	game, _ := r.sidecar("a")
	for i := range 200 {
		r.must(r.allocate("a", strconv.Itoa(i)))
		gs, err := game.GetGameServer(t.Context(), &sdkpb.Empty{})
		if got := gs.GetObjectMeta().GetAnnotations()["match"]; got != strconv.Itoa(i) {
			t.Fatalf("after match %d the game reads %q, %v", i, got, err)
		}
	}
}

func TestCountsAreExactWhenTheGameAndAllocatorsRace(t *testing.T) {
	r := newRig(t)
	r.replica()
	r.replica()
	r.create("a")
	game, _ := r.sidecar("a")
	counters, ctx := betapb.NewSDKClient(game.Conn), fleettest.Context(t)
	var callers sync.WaitGroup
	for caller := range 6 {
		callers.Go(func() {
			for range 40 {
				var err error
				if caller%3 == 0 {
					_, err = r.env.Store.GameServers.Update(ctx, fleettest.Key("a"), func(gs *agonesv1.GameServer) error {
						rooms := gs.Status.Counters["rooms"]
						rooms.Count++
						gs.Status.Counters["rooms"] = rooms
						return nil
					})
				} else {
					_, err = counters.UpdateCounter(ctx, &betapb.UpdateCounterRequest{CounterUpdateRequest: &betapb.CounterUpdateRequest{Name: "rooms", CountDiff: 1}})
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	callers.Wait()
	if got := r.read("a").Object.Status.Counters["rooms"].Count; got != 240 {
		t.Errorf("the count is %d, want 240", got)
	}
}

func TestADeletedServersGameIsToldAndCannotTouchItsSuccessor(t *testing.T) {
	r := newRig(t)
	r.replica()
	r.create("a")
	game, _ := r.sidecar("a")
	next := game.Watch("gRPC")
	old := next()
	_, err := r.env.Store.GameServers.Remove(t.Context(), fleettest.Key("a"), nil)
	r.must(err)
	if gs := next(); gs.ObjectMeta.DeletionTimestamp == 0 {
		t.Errorf("the game was not told: %v", gs)
	}
	// The name is used again, and the old game must not touch the new server.
	successor := r.create("a")
	game.Must("POST", "/shutdown", "")
	if code, body := game.REST("PUT", "/metadata/label", `{"key":"k","value":"v"}`); code == http.StatusOK {
		t.Errorf("a label on a deleted server: %s", body)
	}
	if gs, err := game.GetGameServer(t.Context(), &sdkpb.Empty{}); gs.GetObjectMeta().GetUid() != old.ObjectMeta.Uid {
		t.Errorf("the old game reads %v, %v", gs, err)
	}
	if got := r.read("a"); got.Revision != successor.Revision {
		t.Errorf("the new server was changed: %v", got.Object)
	}
}
