package queue

import (
	"log/slog"
	"testing"
)

func TestANudgeNeverReplacesTheTraceOfAWaitingPass(t *testing.T) {
	q, key := New("test", 0, slog.Default()), Key{Name: "arena"}
	defer q.work.ShutDown()
	for i, step := range []struct {
		add         func(Key, string)
		trace, want string
	}{
		{q.Add, "", ""},
		{q.Nudge, "counted", "counted"},
		{q.Add, "scaled", "scaled"},
		{q.Nudge, "counted again", "scaled"},
		{q.Add, "", "scaled"},
	} {
		if step.add(key, step.trace); q.causes[key] != step.want || q.work.Len() != 1 {
			t.Errorf("after step %d, %d passes wait with the cause %q; want one with %q", i, q.work.Len(), q.causes[key], step.want)
		}
	}
}
