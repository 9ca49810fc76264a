package sdkserver

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fleetbus/fleetbus/internal/sdk/sdklocal"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// Time is simulated. The period is 5 s, the threshold 3 and the initial delay 30 s.
func TestWhenMissedPingsFailAGame(t *testing.T) {
	const never = -1
	everyTen := make([]int, 100)
	for i := range everyTen {
		everyTen[i] = 1 + 10*i
	}
	for name, tc := range map[string]struct {
		startAt int
		pings   []int
		adjust  func(*agonesv1.GameServer)
		want    int
	}{
		"a silent game fails after the threshold":    {startAt: 30, want: 45},
		"a ping clears the count":                    {startAt: 0, pings: []int{14}, want: 30},
		"Unreal's ten seconds are enough":            {startAt: 0, pings: everyTen, want: never},
		"a game that is not started is not judged":   {startAt: never, want: never},
		"without a probe, the first ping starts it":  {startAt: never, pings: []int{2}, want: 52},
		"an early ping leaves the initial delay":     {startAt: 30, pings: []int{1}, want: 50},
		"health can be disabled":                     {want: never, adjust: func(gs *agonesv1.GameServer) { gs.Spec.Health.Disabled = true }},
		"a server that is shutting down may go mute": {want: never, adjust: func(gs *agonesv1.GameServer) { gs.Status.State = "Shutdown" }},
		"a development server may sit in a debugger": {want: never, adjust: func(gs *agonesv1.GameServer) { gs.Annotations[agonesv1.DevAddressAnnotation] = "::1" }},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began, log := time.Now(), slog.New(slog.DiscardHandler)
				gs := sdklocal.Default(began)
				gs.Spec.Health = agonesv1.Health{PeriodSeconds: 5, FailureThreshold: 3, InitialDelaySeconds: 30}
				if tc.adjust != nil {
					tc.adjust(gs)
				}
				backend := sdklocal.New(gs, log)
				h := newHealth(backend, log)
				if tc.startAt != never {
					time.AfterFunc(time.Duration(tc.startAt)*time.Second, h.start)
				}
				for _, at := range tc.pings {
					time.AfterFunc(time.Duration(at)*time.Second, h.ping)
				}
				ctx, cancel := context.WithTimeout(t.Context(), 1000*time.Second)
				defer cancel()
				h.run(ctx)
				got := never
				if !h.passing() {
					got = int(time.Since(began) / time.Second)
				}
				if state := backend.Feed().Latest().Status.State; got != tc.want || (state == "Unhealthy") != (tc.want != never) {
					t.Errorf("the game failed at %d s, want %d; the state is %s", got, tc.want, state)
				}
			})
		})
	}
}
