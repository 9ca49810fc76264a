package scaling

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

func utc(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(time.DateTime, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// Each case lists, in UTC, the moments at which the schedule opens and closes in turn.
func TestAScheduleAppliesBetweenItsBoundaries(t *testing.T) {
	cases := map[string]struct {
		zone, cron, duration string
		edges                []string
	}{
		"opens 90 s early": {"", "0 18 * * *", "2h",
			[]string{"2030-06-01 17:58:30", "2030-06-01 20:00:00", "2030-06-02 17:58:30"}},
		"a descriptor, in a zone with a half-hour offset": {"Asia/Kolkata", "@daily", "90m",
			[]string{"2030-06-01 18:28:30", "2030-06-01 20:00:00"}},
		"follows the clocks forward": {"Europe/Berlin", "0 18 * * *", "1h",
			[]string{"2030-03-30 16:58:30", "2030-03-30 18:00:00", "2030-03-31 15:58:30", "2030-03-31 17:00:00"}},
		"a skipped 02:30 happens at 03:30": {"America/New_York", "30 2 * * *", "1h",
			[]string{"2030-03-09 07:28:30", "2030-03-09 08:30:00", "2030-03-10 07:28:30", "2030-03-10 08:30:00", "2030-03-11 06:28:30"}},
		"a repeated 01:30 happens twice": {"America/New_York", "30 1 * * *", "10m",
			[]string{"2030-11-03 05:28:30", "2030-11-03 05:40:00", "2030-11-03 06:28:30", "2030-11-03 06:40:00", "2030-11-04 06:28:30"}},
		"a skipped midnight": {"America/Santiago", "@daily", "1h",
			[]string{"2030-09-07 03:58:30", "2030-09-07 05:00:00", "2030-09-08 03:58:30", "2030-09-08 05:00:00", "2030-09-09 02:58:30"}},
		"a duration is elapsed time": {"Europe/Berlin", "0 0 * * 0", "5h",
			[]string{"2030-03-30 22:58:30", "2030-03-31 04:00:00"}},
		"across the end of a leap year": {"Europe/Berlin", "0 12 2 1 *", "1h",
			[]string{"2040-01-02 10:58:30", "2040-01-02 12:00:00", "2041-01-02 10:58:30"}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			schedule := during(c.zone, c.cron, c.duration, buffer("1", 0, 1)).Schedule
			now := utc(t, c.edges[0]).Add(-time.Hour)
			for i, text := range c.edges {
				edge := utc(t, text)
				for _, at := range []time.Time{now, edge.Add(-time.Nanosecond)} {
					active, changes, err := scheduleAt(schedule, at)
					if err != nil || active != (i%2 == 1) || !changes.Equal(edge) {
						t.Fatalf("at %v: active %v until %v (%v), want %v until %v", at, active, changes.UTC(), err, i%2 == 1, edge)
					}
				}
				now = edge
			}
		})
	}
}

func TestBetweenIncludesItsEnds(t *testing.T) {
	start, end := noon, noon.Add(time.Hour)
	// A cron without a duration restricts nothing, even before it first fires.
	schedule := during("", "0 18 * * *", "", buffer("1", 0, 1)).Schedule
	schedule.Between = autoscalingv1.Between{Start: metav1.NewTime(start), End: metav1.NewTime(end)}
	for at, want := range map[time.Time]bool{start.Add(-1): false, start: true, end: true, end.Add(1): false} {
		if active, _, err := scheduleAt(schedule, at); err != nil || active != want {
			t.Errorf("at %v: active %v (%v), want %v", at, active, err, want)
		}
	}
}

func TestCronThatNeverFiresIsInactive(t *testing.T) {
	active, changes, err := scheduleAt(during("Europe/Berlin", "0 0 30 2 *", "1h", buffer("1", 0, 1)).Schedule, noon)
	if active || !changes.IsZero() || err != nil {
		t.Errorf("active %v until %v (%v)", active, changes, err)
	}
}

// The autoscaler sleeps until the announced moment, so nothing may change before it.
func TestScheduleChangesOnlyWhenAnnounced(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schedule := during(
			rapid.SampledFrom([]string{"UTC", "America/New_York", "Australia/Lord_Howe", "America/Santiago"}).Draw(t, "zone"),
			rapid.SampledFrom([]string{"30 2 * * *", "15 * * * *", "@daily", "0 1 * * 0", "0 0 1 1 *"}).Draw(t, "cron"),
			rapid.SampledFrom([]string{"1m", "45m", "5h", "30h"}).Draw(t, "duration"), buffer("1", 0, 1)).Schedule
		now := noon.Add(time.Duration(rapid.Int64Range(0, 366*24*3600).Draw(t, "seconds")) * time.Second)
		active, changes, err := scheduleAt(schedule, now)
		if err != nil || !changes.After(now) {
			t.Fatalf("at %v: next change %v (%v)", now, changes, err)
		}
		later := now.Add(time.Duration(rapid.Int64Range(0, int64(changes.Sub(now))-1).Draw(t, "later")))
		if still, _, _ := scheduleAt(schedule, later); still != active {
			t.Fatalf("active %v at %v until %v, but %v at %v", active, now, changes, still, later)
		}
	})
}
