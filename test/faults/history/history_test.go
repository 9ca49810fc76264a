package history

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// inTurn makes calls follow one another on server a, and succeed, unless they say otherwise.
func inTurn(calls ...Call) []Call {
	for i := range calls {
		c := &calls[i]
		c.Start, c.Return = time.Duration(2*i), time.Duration(2*i+1)
		if c.Outcome == "" {
			c.Outcome = Done
		}
		if c.Outcome == Done && c.Object == "" {
			c.Object = "a"
		}
	}
	return calls
}

func life(object string, marks ...string) []Event {
	return []Event{
		{UID: object, Object: object, Revision: 1, Digest: "created"},
		{UID: object, Object: object, Revision: 2, Digest: "deleted", Deleted: true, Marks: marks},
	}
}

func revisions(numbers ...uint64) (all []Event) {
	for _, n := range numbers {
		all = append(all, Event{UID: "a", Object: "a", Revision: n, Digest: fmt.Sprint(n)})
	}
	return all
}

func TestTheCheckerRejectsImpossibleHistories(t *testing.T) {
	first, second := Call{Kind: Allocate, ID: "1"}, Call{Kind: Allocate, ID: "2"}
	sees := func(phase Phase, match string, count int64) Call {
		return Call{Kind: Read, Saw: &State{phase, match, count}}
	}
	unanswered, add, release := Call{Kind: Allocate, ID: "1", Outcome: Unknown}, Call{Kind: Add}, Call{Kind: Release}
	for name, c := range map[string]struct {
		History
		want Promise
	}{
		"a server is used again":           {History{Calls: inTurn(first, add, release, second, sees(Playing, "2", 1)), Replayed: life("a", "1", "2")}, ""},
		"a free server is scaled down":     {History{Calls: inTurn(first, release, sees(Ended, "", 0)), Replayed: life("a", "1")}, ""},
		"an unanswered call lands late":    {History{Calls: inTurn(unanswered, sees(Free, "", 0), sees(Playing, "1", 0)), Replayed: life("a", "1")}, ""},
		"an unanswered call never lands":   {History{Calls: inTurn(unanswered, second), Replayed: life("a", "2")}, ""},
		"a double allocation":              {History{Calls: inTurn(first, second), Replayed: life("a", "1", "2")}, Linearizable},
		"one of the two was unanswered":    {History{Calls: inTurn(unanswered, second), Replayed: life("a", "1", "2")}, Linearizable},
		"a lost write":                     {History{Calls: inTurn(first, add, sees(Playing, "1", 0)), Replayed: life("a", "1")}, Linearizable},
		"a write that counts twice":        {History{Calls: inTurn(first, add, sees(Playing, "1", 2)), Replayed: life("a", "1")}, Linearizable},
		"a match is ended":                 {History{Calls: inTurn(first, sees(Ended, "", 0)), Replayed: life("a", "1")}, Linearizable},
		"a match's server is freed":        {History{Calls: inTurn(first, sees(Free, "1", 0)), Replayed: life("a", "1")}, Linearizable},
		"a player joins the wrong match":   {History{Calls: inTurn(first, Call{Kind: Join, ID: "2", Match: "0"}), Replayed: life("a", "1", "2")}, Linearizable},
		"a stale size":                     {History{Calls: inTurn(Call{Kind: Scale, Replicas: 3}, sees(Free, "", 0))}, Linearizable},
		"an allocation is not stored":      {History{Calls: inTurn(first), Replayed: life("a")}, Stored},
		"a key takes two servers":          {History{Calls: inTurn(first), Replayed: append(life("a", "1"), life("b", "1")...)}, OneServer},
		"a repeat names another server":    {History{Calls: inTurn(first, Call{Kind: Allocate, ID: "1", Repeat: true, Object: "b"}), Replayed: life("a", "1")}, OneServer},
		"a repeat finds none":              {History{Calls: inTurn(first, Call{Kind: Allocate, ID: "1", Repeat: true, Outcome: Refused}), Replayed: life("a", "1")}, OneServer},
		"a refusal took a server":          {History{Calls: inTurn(Call{Kind: Allocate, ID: "1", Outcome: Refused}), Replayed: life("a", "1")}, NoEffect},
		"an event comes twice":             {History{Replayed: revisions(1, 2, 2, 3), Final: revisions(3)}, ""},
		"a gap is reported":                {History{Replayed: append(revisions(1), Event{UID: "a", Revision: 3, Missed: 1}), Final: revisions(3)}, ""},
		"a gap is hidden":                  {History{Replayed: revisions(1, 3), Final: revisions(3)}, InOrder},
		"the last event is missing":        {History{Replayed: revisions(1, 2), Final: revisions(3)}, InOrder},
		"a deletion is missing":            {History{Replayed: revisions(1, 2)}, InOrder},
		"a live event was never committed": {History{Replayed: revisions(1), Live: []Event{{UID: "a", Revision: 1, Digest: "other"}}, Final: revisions(1)}, InOrder},
	} {
		t.Run(name, func(t *testing.T) {
			found := c.Check()
			if (c.want == "") != (len(found) == 0) || slices.ContainsFunc(found, func(v Violation) bool { return v.Promise != c.want }) {
				t.Errorf("want %q, got %v", c.want, found)
			}
		})
	}
}
