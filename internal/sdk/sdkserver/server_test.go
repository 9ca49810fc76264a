package sdkserver_test

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/fleetbus/fleetbus/internal/sdk/sdkserver/sdktest"
	"github.com/fleetbus/fleetbus/pkg/api/sdkpb"
	"github.com/fleetbus/fleetbus/pkg/api/sdkpb/betapb"
)

// In local mode too, a watch that is opened after the allocation starts with it, though nothing else changes.
func TestALocalWatchStartsWithTheCurrentState(t *testing.T) {
	for _, transport := range sdktest.Transports {
		t.Run(transport, func(t *testing.T) {
			game := local(t)
			// Larger than the 64 KiB at which Agones's WebSocket gives up.
			match := strings.Repeat("m", 100<<10)
			game.Must("POST", "/allocate", "")
			game.Must("PUT", "/metadata/annotation", `{"key":"match","value":"`+match+`"}`)
			next := game.Watch(transport)
			if gs := next(); gs.Status.State != "Allocated" || gs.ObjectMeta.Annotations["agones.dev/sdk-match"] != match {
				t.Errorf("the first message is %s, with %d annotations", gs.Status.State, len(gs.ObjectMeta.Annotations))
			}
			game.Must("PATCH", "/v1beta1/counters/rooms", `{"countDiff":1}`)
			if count := next().Status.Counters["rooms"].Count; count != 2 {
				t.Errorf("the second message has the count %d", count)
			}
		})
	}
}

func TestASlowWatcherBlocksNobodyAndCatchesUp(t *testing.T) {
	game := local(t)
	game.Must("PUT", "/metadata/annotation", `{"key":"ballast","value":"`+strings.Repeat("b", 100<<10)+`"}`)
	var watchers []func() *sdkpb.GameServer
	for _, transport := range sdktest.Transports {
		watchers = append(watchers, game.Watch(transport))
	}
	const writes = 300 // 30 MB, beyond every buffer on the way.
	for i := 1; i <= writes; i++ {
		if _, err := game.SetLabel(t.Context(), &sdkpb.KeyValue{Key: "n", Value: strconv.Itoa(i)}); err != nil {
			t.Fatal(err)
		}
	}
	for i, next := range watchers {
		for last := -1; last < writes; {
			got, _ := strconv.Atoi(next().ObjectMeta.Labels["agones.dev/sdk-n"])
			if got <= last {
				t.Fatalf("%s went from %d to %d", sdktest.Transports[i], last, got)
			}
			last = got
		}
	}
}

func TestUpdateListMasks(t *testing.T) {
	for name, tc := range map[string]struct {
		list *betapb.List
		mask *fieldmaskpb.FieldMask
		want string
	}{
		"the Node SDK's mask has no paths": {&betapb.List{Name: "players", Capacity: 1}, &fieldmaskpb.FieldMask{}, "1 [test0]"},
		"only the named field changes":     {&betapb.List{Name: "players"}, &fieldmaskpb.FieldMask{Paths: []string{"values"}}, "100 []"},
		"values need a path":               {&betapb.List{Name: "players", Values: []string{"a"}}, &fieldmaskpb.FieldMask{}, "code = Unknown desc = invalid argument"},
		"no mask":                          {&betapb.List{Name: "players"}, nil, "code = Unknown desc = invalid argument"},
		"no list":                          {nil, &fieldmaskpb.FieldMask{}, "code = Unknown desc = invalid argument"},
	} {
		list, err := betapb.NewSDKClient(local(t).Conn).UpdateList(t.Context(), &betapb.UpdateListRequest{List: tc.list, UpdateMask: tc.mask})
		if got := fmt.Sprint(list.GetCapacity(), list.GetValues(), err); !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestCloseEndsStreamsCleanly(t *testing.T) {
	game := local(t)
	health, err := game.Health(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	watch, err := game.WatchGameServer(t.Context(), &sdkpb.Empty{})
	if err == nil {
		_, err = watch.Recv()
	}
	if err != nil {
		t.Fatal(err)
	}
	game.Must("POST", "/shutdown", "")
	if err := game.Server.Close(t.Context()); err != nil {
		t.Fatal(err)
	}
	if gs, err := watch.Recv(); gs.GetStatus().GetState() != "Shutdown" {
		t.Errorf("the last state was lost: %v", err)
	}
	if _, err := watch.Recv(); !errors.Is(err, io.EOF) {
		t.Errorf("the watch ended with %v", err)
	}
	if _, err := health.CloseAndRecv(); err != nil {
		t.Errorf("the health stream ended with %v", err)
	}
}

func TestTooManyWatchesAreRefusedByName(t *testing.T) {
	game := local(t)
	for range 1000 {
		game.Watch("gRPC")()
	}
	if _, body := game.REST("GET", "/watch/gameserver", ""); !strings.Contains(body, "limit of 1000 open watches") {
		t.Errorf("one watch too many got %s", body)
	}
}
