package scaling

import (
	"fmt"
	"sync"
	"time"
	_ "time/tzdata" // The images hold no time zone files.

	"github.com/robfig/cron/v3"

	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

// scheduleLead is how long before its cron time a period starts, to let servers come up.
const scheduleLead = 90 * time.Second

func evaluateSchedule(policy *autoscalingv1.SchedulePolicy, s Snapshot, ask Ask) (Target, error) {
	active, changes, err := scheduleAt(policy, s.Now)
	if err != nil || !active {
		return Target{Inactive: err == nil, Changes: changes}, err
	}
	target, err := Evaluate(policy.Policy.Policy(), s, ask)
	target.Scheduled, target.Changes = true, changes
	return target, err
}

// scheduleAt says whether the schedule is active, and when that may next change.
func scheduleAt(policy *autoscalingv1.SchedulePolicy, now time.Time) (active bool, changes time.Time, err error) {
	start, end := policy.Between.Start.Time, policy.Between.End.Time
	if now.Before(start) {
		return false, start, nil
	}
	if !end.IsZero() {
		if now.After(end) {
			return false, time.Time{}, nil
		}
		changes = end.Add(time.Nanosecond)
	}

	if policy.ActivePeriod.StartCron == "" || policy.ActivePeriod.Duration == "" {
		return true, changes, nil
	}
	starts, duration, err := parsePeriod(policy.ActivePeriod)
	if err != nil {
		return false, time.Time{}, fmt.Errorf("activePeriod: %w", err)
	}
	if duration == 0 {
		return true, changes, nil
	}
	// The first period that has not yet ended.
	begins := nextStart(starts, now.Add(-duration))
	switch opens := begins.Add(-scheduleLead); {
	case begins.IsZero():
		return false, time.Time{}, nil
	case now.Before(opens):
		return false, earliest(changes, opens), nil
	}
	return true, earliest(changes, begins.Add(duration)), nil
}

// zones saves reading a zone's rules for each evaluation. It can hold only those that exist.
var zones sync.Map

func parsePeriod(period autoscalingv1.ActivePeriod) (cron.Schedule, time.Duration, error) {
	zone, known := zones.Load(period.Timezone)
	if !known {
		loaded, err := time.LoadLocation(period.Timezone)
		if err != nil {
			return nil, 0, err
		}
		zone, _ = zones.LoadOrStore(period.Timezone, loaded)
	}
	starts, err := cron.ParseStandard(period.StartCron)
	if err != nil {
		return nil, 0, err
	}
	if spec, ok := starts.(*cron.SpecSchedule); ok {
		spec.Location = zone.(*time.Location)
	}
	duration, err := time.ParseDuration(period.Duration)
	return starts, duration, err
}

// nextStart is the first cron time after t, or zero. The cron library passes over a time
// that daylight saving skips, which would leave a fleet small on that day; here 02:30
// happens at 03:30. So each span of one UTC offset is searched on its own, and a span that
// ends in a jump forward is stretched over the skipped hour.
func nextStart(starts cron.Schedule, t time.Time) time.Time {
	if every, ok := starts.(cron.ConstantDelaySchedule); ok {
		// Counted from a fixed moment, so that every replica agrees.
		return t.Truncate(every.Delay).Add(every.Delay)
	}
	spec, ok := starts.(*cron.SpecSchedule)
	if !ok {
		return starts.Next(t)
	}
	var first time.Time
	for span := t.Add(-24 * time.Hour).In(spec.Location); first.IsZero() || span.Before(first); {
		_, offset := span.Zone()
		_, end := span.ZoneBounds()
		fixed := *spec
		fixed.Location = time.FixedZone("", offset)
		from := span.Add(-time.Second)
		if from.Before(t) {
			from = t
		}
		next := fixed.Next(from)
		if next.IsZero() || end.IsZero() {
			return earliest(first, next)
		}
		_, nextOffset := end.Zone()
		if next.Before(end.Add(time.Duration(max(nextOffset-offset, 0)) * time.Second)) {
			first = earliest(first, next)
		}
		if !end.After(span) {
			// Go reports a span that ends too early on the last day of a leap year.
			end = span.Add(24 * time.Hour)
		}
		span = end
	}
	return first
}
