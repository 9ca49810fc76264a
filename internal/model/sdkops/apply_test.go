package sdkops

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func server() *agonesv1.GameServer {
	return &agonesv1.GameServer{Status: agonesv1.GameServerStatus{
		State: agonesv1.GameServerStateReady, Address: "192.0.2.1",
		Counters: map[string]agonesv1.CounterStatus{"rooms": {Count: 8, Capacity: 10}, "huge": {Count: math.MaxInt64 - 1, Capacity: math.MaxInt64}},
		Lists:    map[string]agonesv1.ListStatus{"open": {Capacity: 4, Values: []string{"a", "b", "c"}}, "full": {Capacity: 1, Values: []string{"a"}}},
		Players:  &agonesv1.PlayerStatus{Count: 1, Capacity: 1, IDs: []string{"ada"}},
	}}
}

func n(v int64) *int64 { return &v }

func TestWhatEachOperationChanges(t *testing.T) {
	rooms := func(gs *agonesv1.GameServer) string { return fmt.Sprint(gs.Status.Counters["rooms"]) }
	open := func(gs *agonesv1.GameServer) string { return fmt.Sprint(gs.Status.Lists["open"]) }
	players := func(gs *agonesv1.GameServer) string { return fmt.Sprint(*gs.Status.Players) }
	state := func(gs *agonesv1.GameServer) string { return string(gs.Status.State) + "/" + gs.Status.Reason }
	for name, tc := range map[string]struct {
		op        Op
		part      func(*agonesv1.GameServer) string
		want      string
		unchanged bool
	}{
		"a diff adds":                          {op: Op{Kind: UpdateCounter, Key: "rooms", Diff: -3}, part: rooms, want: "{5 10}"},
		"a lower capacity clamps the count":    {op: Op{Kind: UpdateCounter, Key: "rooms", Capacity: n(5)}, part: rooms, want: "{5 5}"},
		"capacity, then count, then diff":      {op: Op{Kind: UpdateCounter, Key: "rooms", Capacity: n(30), Count: n(20), Diff: 5}, part: rooms, want: "{25 30}"},
		"the same count is no change":          {op: Op{Kind: UpdateCounter, Key: "rooms", Count: n(8)}, part: rooms, want: "{8 10}", unchanged: true},
		"survivors keep their order":           {op: Op{Kind: UpdateList, Key: "open", Values: &[]string{"x", "c", "x", "a"}}, part: open, want: "{4 [a c x]}"},
		"a lower capacity drops the tail":      {op: Op{Kind: UpdateList, Key: "open", Capacity: n(2)}, part: open, want: "{2 [a b]}"},
		"no values empties the list":           {op: Op{Kind: UpdateList, Key: "open", Values: &[]string{}}, part: open, want: "{4 []}"},
		"a value is appended":                  {op: Op{Kind: AddListValue, Key: "open", Value: "d"}, part: open, want: "{4 [a b c d]}"},
		"a value is removed":                   {op: Op{Kind: RemoveListValue, Key: "open", Value: "b"}, part: open, want: "{4 [a c]}"},
		"a present player is no error if full": {op: Op{Kind: PlayerConnect, Value: "ada"}, part: players, want: "{1 1 [ada]}", unchanged: true},
		"a player leaves":                      {op: Op{Kind: PlayerDisconnect, Value: "ada"}, part: players, want: "{0 1 []}"},
		"an absent player cannot leave":        {op: Op{Kind: PlayerDisconnect, Value: "bob"}, part: players, want: "{1 1 [ada]}", unchanged: true},
		"a lower capacity removes no player":   {op: Op{Kind: SetPlayerCapacity, Capacity: n(0)}, part: players, want: "{1 0 [ada]}"},
		"Ready twice is Ready once":            {op: Op{Kind: Ready}, part: state, want: "Ready/", unchanged: true},
		"Shutdown has a reason":                {op: Op{Kind: Shutdown}, part: state, want: "Shutdown/ShutdownRequested"},
		"missed pings have a reason":           {op: Op{Kind: Unhealthy}, part: state, want: "Unhealthy/HealthCheckFailed"},
		"a label gets the prefix": {op: Op{Kind: SetLabel, Key: "map", Value: "dust"},
			part: func(gs *agonesv1.GameServer) string { return gs.Labels["agones.dev/sdk-map"] }, want: "dust"},
	} {
		t.Run(name, func(t *testing.T) {
			gs := server()
			changed, err := Apply(gs, tc.op, now)
			if got := tc.part(gs); err != nil || got != tc.want || changed == tc.unchanged {
				t.Errorf("got %s, changed %t, error %v; want %s, changed %t", got, changed, err, tc.want, !tc.unchanged)
			}
		})
	}
}

// Clients and Agones's own tests match on these texts.
func TestRefusalsKeepTheirTextAndCode(t *testing.T) {
	for _, tc := range []struct {
		op          Op
		want        string
		wantInvalid bool
	}{
		{op: Op{Kind: UpdateCounter, Key: "nope", Diff: 1}, want: "counter not found: nope"},
		{op: Op{Kind: AddListValue, Key: "nope"}, want: "list not found: nope"},
		{op: Op{Kind: UpdateCounter, Key: "rooms", Diff: 3}, want: "out of range. Count must be within range [0,Capacity]. Found Count: 11, Capacity: 10"},
		{op: Op{Kind: UpdateCounter, Key: "rooms", Count: n(-1)}, want: "out of range. Count must be within range [0,Capacity]. Found Count: -1, Capacity: 10"},
		{op: Op{Kind: UpdateCounter, Key: "huge", Diff: 2}, want: "out of range. Count must be within range [0,Capacity]. Found Count: 9223372036854775808, Capacity: 9223372036854775807"},
		{op: Op{Kind: UpdateCounter, Key: "rooms", Capacity: n(-1)}, want: "out of range. Capacity must be greater than or equal to 0. Found Capacity: -1"},
		{op: Op{Kind: UpdateList, Key: "open", Capacity: n(1001)}, want: "out of range. Capacity must be within range [0,1000]. Found Capacity: 1001"},
		{op: Op{Kind: AddListValue, Key: "full", Value: "a"}, want: "out of range. No available capacity. Current Capacity: 1, List Size: 1"},
		{op: Op{Kind: AddListValue, Key: "open", Value: "a"}, want: "already exists"},
		{op: Op{Kind: RemoveListValue, Key: "open", Value: "z"}, want: "not found: value z not in list open"},
		{op: Op{Kind: UpdateCounter, Key: "rooms"}, want: "invalid argument"},
		{op: Op{Kind: PlayerConnect, Value: "bob"}, want: "players are already at capacity"},
		{op: Op{Kind: SetLabel, Key: "k", Value: "a b"}, want: "invalid label value", wantInvalid: true},
		{op: Op{Kind: SetLabel, Key: strings.Repeat("k", 60)}, want: "invalid label key", wantInvalid: true},
		{op: Op{Kind: SetLabel}, want: "invalid label key", wantInvalid: true},
		{op: Op{Kind: SetAnnotation, Key: "a/b"}, want: "invalid annotation key", wantInvalid: true},
		{op: Op{Kind: SetAnnotation, Key: "k", Value: strings.Repeat("v", 250<<10)}, want: "invalid annotation value", wantInvalid: true},
		{op: Op{Kind: AddListValue, Key: "open", Value: strings.Repeat("<", 50<<10)}, want: "invalid argument: one call", wantInvalid: true},
		{op: Op{Kind: Reserve, Seconds: -1}, want: "invalid argument", wantInvalid: true},
		{op: Op{Kind: SetPlayerCapacity}, want: "invalid argument", wantInvalid: true},
		{op: Op{Kind: "delete"}, want: "invalid argument", wantInvalid: true},
	} {
		changed, err := Apply(server(), tc.op, now)
		var refusal *Error
		if changed || !errors.As(err, &refusal) || !strings.HasPrefix(refusal.Message, tc.want) || refusal.Invalid != tc.wantInvalid {
			t.Errorf("%s %.20s: got changed %t, %#v; want %q, invalid %t", tc.op.Kind, tc.op.Key, changed, err, tc.want, tc.wantInvalid)
		}
	}
}

func TestAServerCannotOutgrowABusMessage(t *testing.T) {
	gs, big := server(), strings.Repeat("v", 200<<10)
	if _, err := Apply(gs, Op{Kind: SetAnnotation, Key: "k", Value: big}, now); err != nil {
		t.Fatal(err)
	}
	if _, err := Apply(gs.DeepCopy(), Op{Kind: AddListValue, Key: "open", Value: big}, now); err == nil {
		t.Error("400 KiB of data were accepted")
	}
	gs.Labels = map[string]string{"by-someone-else": big}
	if _, err := Apply(gs, Op{Kind: RemoveListValue, Key: "open", Value: "a"}, now); err != nil {
		t.Errorf("a server over the limit cannot shrink: %v", err)
	}
}

func TestWhatConfirmsAClaim(t *testing.T) {
	for _, tc := range []struct {
		op   Op
		want bool
	}{
		{Op{Kind: Allocate}, true},
		{Op{Kind: UpdateCounter, Key: "rooms", Count: n(8)}, true},
		{Op{Kind: AddListValue, Key: "open", Value: "d"}, true},
		{Op{Kind: SetLabel, Key: "k"}, false},
	} {
		gs := server()
		gs.Status.State, gs.Status.ClaimDeadline = agonesv1.GameServerStateAllocated, &metav1.MicroTime{Time: now}
		if changed, err := Apply(gs, tc.op, now); err != nil || !changed || (gs.Status.ClaimDeadline == nil) != tc.want {
			t.Errorf("%s: changed %t, error %v, deadline %v", tc.op.Kind, changed, err, gs.Status.ClaimDeadline)
		}
	}
}

func TestAnySequenceKeepsTheRules(t *testing.T) {
	kinds := []Kind{Ready, Allocate, Reserve, Shutdown, Unhealthy, SetLabel, SetAnnotation, UpdateCounter, UpdateList,
		AddListValue, RemoveListValue, PlayerConnect, PlayerDisconnect, SetPlayerCapacity}
	word := rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "", "a b"})
	number := rapid.OneOf(rapid.Int64Range(-2, 12), rapid.Int64())
	rapid.Check(t, func(t *rapid.T) {
		gs := server()
		for range rapid.IntRange(1, 60).Draw(t, "steps") {
			sent := Op{
				Kind: rapid.SampledFrom(kinds).Draw(t, "kind"), Key: rapid.SampledFrom([]string{"rooms", "huge", "open", "full"}).Draw(t, "key"),
				Value: word.Draw(t, "value"), Seconds: number.Draw(t, "seconds"), Diff: number.Draw(t, "diff"),
				Count: rapid.Ptr(number, true).Draw(t, "count"), Capacity: rapid.Ptr(number, true).Draw(t, "capacity"),
				Values: rapid.Ptr(rapid.SliceOf(word), true).Draw(t, "values"),
			}
			var op Op
			if body, err := json.Marshal(sent); err != nil || json.Unmarshal(body, &op) != nil || !cmp.Equal(op, sent) {
				t.Fatalf("the operation does not survive JSON: %s", cmp.Diff(sent, op))
			}
			next := gs.DeepCopy()
			changed, err := Apply(next, op, now)
			if err != nil {
				continue
			}
			if diff := cmp.Diff(gs, next); changed != (diff != "") {
				t.Fatalf("changed is %t, and the difference is %q", changed, diff)
			}
			if state := gs.Status.State; (state == "Shutdown" || state == "Unhealthy") && next.Status.State != state {
				t.Fatalf("%s became %s", state, next.Status.State)
			}
			gs = next
			for name, c := range gs.Status.Counters {
				if c.Count < 0 || c.Count > c.Capacity {
					t.Fatalf("counter %s is %v", name, c)
				}
			}
			for name, l := range gs.Status.Lists {
				if distinct := slices.Compact(slices.Sorted(slices.Values(l.Values))); len(distinct) != len(l.Values) || int64(len(l.Values)) > l.Capacity {
					t.Fatalf("list %s is %v", name, l)
				}
			}
			if p := gs.Status.Players; p.Count != int64(len(p.IDs)) {
				t.Fatalf("players are %v", p)
			}
		}
	})
}
