package lifecycle

import (
	"errors"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

type server = *agonesv1.GameServer

var moves = map[string]func(server, time.Time) error{
	"start":     Start,
	"schedule":  func(gs server, now time.Time) error { return Schedule(gs, Placement{Address: "192.0.2.1"}, now) },
	"ready":     Ready,
	"allocate":  Allocate,
	"reserve":   func(gs server, now time.Time) error { return Reserve(gs, 10, now) },
	"hold":      func(gs server, now time.Time) error { return Reserve(gs, 0, now) },
	"unhealthy": func(gs server, now time.Time) error { return Unhealthy(gs, "Crashed", "", now) },
	"fail":      func(gs server, now time.Time) error { return Fail(gs, "Refused", "", now) },
	"shutdown":  func(gs server, now time.Time) error { return Shutdown(gs, "Over", "", now) },
	"retire":    func(gs server, now time.Time) error { Retire(gs, now); return nil },
	"delete":    func(gs server, now time.Time) error { Delete(gs, ReasonDeleted, now); return nil },
	"stall":     func(gs server, _ time.Time) error { Stall(gs, "slow"); return nil },
}

func after(names ...string) server {
	gs := &agonesv1.GameServer{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(epoch)}}
	gs.Status.State = agonesv1.GameServerStateCreating
	for _, name := range names {
		_ = moves[name](gs, epoch)
	}
	return gs
}

func TestTransitionsLeadToTheirStates(t *testing.T) {
	for want, paths := range map[string][][]string{
		"Starting ":         {{"start"}, {"start", "start"}},
		"Scheduled ":        {{"start", "schedule"}, {"start", "stall", "schedule"}},
		"RequestReady ":     {{"start", "ready"}, {"ready", "start"}},
		"Ready ":            {{"start", "ready", "schedule"}, {"schedule", "allocate", "ready"}, {"schedule", "ready", "stall"}},
		"Allocated ":        {{"start", "allocate", "schedule"}, {"schedule", "reserve", "allocate", "retire"}},
		"Allocated Deleted": {{"schedule", "allocate", "delete", "ready"}},
		"Unhealthy Crashed": {{"unhealthy", "ready"}, {"unhealthy", "shutdown"}, {"unhealthy", "delete"}},
		"Shutdown Refused":  {{"fail", "retire"}},
		"Shutdown Over":     {{"shutdown", "unhealthy"}, {"shutdown", "allocate"}},
	} {
		for _, path := range paths {
			if gs := after(path...); string(gs.Status.State)+" "+gs.Status.Reason != want {
				t.Errorf("%v gives %s %s, want %s", path, gs.Status.State, gs.Status.Reason, want)
			}
		}
	}
}

func TestNoSequenceBreaksTheRules(t *testing.T) {
	move := rapid.SampledFrom(slices.Sorted(maps.Keys(moves)))
	rapid.Check(t, func(t *rapid.T) {
		gs := after()
		for _, name := range rapid.SliceOf(move).Draw(t, "moves") {
			before := gs.DeepCopy()
			err := moves[name](gs, epoch)
			status := gs.Status
			switch step, _ := Next(gs, Deadlines{}); {
			case Ended(before) && (!Ended(gs) || status.Reason != before.Status.Reason):
				t.Fatalf("%s undid an ending", name)
			case err != nil && (!Ended(before) || !errors.Is(err, ErrEnded)):
				t.Fatalf("%s of a live server: %v", name, err)
			case Ended(gs) && status.Reason == "":
				t.Fatal("an ending has no reason")
			case status.State == agonesv1.GameServerStateReady && status.Address == "":
				t.Fatal("a server is Ready with no address")
			case status.ReservedUntil != nil && status.State != agonesv1.GameServerStateReserved:
				t.Fatal("a reservation's timer outlived it")
			case BeforeReady(gs) && step == Nothing && status.Reason != ReasonStalled:
				t.Fatalf("%s has no deadline", status.State)
			case status.State == agonesv1.GameServerStateAllocated && !Ended(gs) && step != Nothing:
				t.Fatal("time would end a match")
			case name == "allocate" && err == nil && maps.Equal(gs.Annotations, before.Annotations):
				t.Fatal("a re-allocation at the same instant cannot be told")
			}
		}
	})
}

func TestEveryWaitingStateHasADeadline(t *testing.T) {
	claimed := after("start", "schedule", "allocate")
	claimed.Status.ClaimDeadline = &metav1.MicroTime{Time: epoch.Add(5 * time.Second)}
	elsewhere := after()
	elsewhere.Annotations = map[string]string{agonesv1.DevAddressAnnotation: "192.0.2.9"}
	const now = time.Duration(-1)
	for name, tc := range map[string]struct {
		gs      server
		resumed time.Duration
		step    Step
		due     time.Duration
		state   agonesv1.GameServerState
	}{
		"a server that nothing starts is given up":  {after(), 0, GiveUp, time.Minute, "Error"},
		"but not for the time of an outage":         {after(), time.Hour, GiveUp, 61 * time.Minute, "Error"},
		"a slow game is only reported":              {after("start", "schedule"), 0, ReportStall, time.Minute, "Scheduled"},
		"one that runs elsewhere is Ready at once":  {elsewhere, 0, RegisterAddress, now, "Ready"},
		"a reservation expires":                     {after("schedule", "reserve"), 0, ExpireReservation, 10 * time.Second, "Ready"},
		"unless it has no limit":                    {after("schedule", "hold"), 0, Nothing, now, "Reserved"},
		"an unconfirmed claim expires":              {claimed, 0, ExpireClaim, 5 * time.Second, "Shutdown"},
		"once a confirmation has had time to come":  {claimed, time.Minute, ExpireClaim, 70 * time.Second, "Shutdown"},
		"a record with no runtime goes at once":     {after("shutdown"), 0, Remove, now, "Shutdown"},
		"a runtime has time to remove its own":      {after("start", "shutdown"), 0, Remove, 2 * time.Minute, "Shutdown"},
		"a failed server waits for its set or user": {after("start", "unhealthy"), 0, Nothing, now, "Unhealthy"},
	} {
		d := Deadlines{Start: time.Minute, Stop: 2 * time.Minute, Settle: 10 * time.Second, Resumed: epoch.Add(tc.resumed)}
		gs := tc.gs.DeepCopy()
		step, due := Next(gs, d)
		if step != tc.step || due.IsZero() != (tc.due == now) || tc.due != now && due.Sub(epoch) != tc.due {
			t.Errorf("%s: got step %d after %s", name, step, due.Sub(epoch))
		}
		if err := Take(step, gs, d, due); err != nil || gs.Status.State != tc.state {
			t.Errorf("%s: the step gives %s (%v)", name, gs.Status.State, err)
		}
	}
}

func TestAReservationIsNeverCutShort(t *testing.T) {
	for _, seconds := range []int64{1, math.MaxInt64} {
		gs, now := after(), epoch.Add(900*time.Millisecond)
		if err := Reserve(gs, seconds, now); err != nil || gs.Status.ReservedUntil.Sub(now) < time.Second {
			t.Errorf("%d seconds last until %s (%v)", seconds, gs.Status.ReservedUntil, err)
		}
	}
}
