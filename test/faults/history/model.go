package history

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"
)

// step is the specification: what one call may do to one object.
func step(s State, c Call) (next State, legal bool) {
	switch c.Kind {
	case Allocate:
		legal, s.Phase, s.Match = s.Phase == Free, Playing, c.ID
	case Join:
		legal = s.Phase == Playing && s.Match == c.Match
		s.Count++
	case Add:
		legal = s.Phase != Ended || c.Outcome == Unknown
		s.Count++
	case Release:
		legal, s.Phase = s.Phase == Playing, Free
	case End:
		legal, s.Phase = s.Phase == Playing, Ended
	case Scale:
		legal, s.Count = true, c.Replicas
	case Read:
		// A scale-down or a rollout may take a free server at any time, and no other.
		if legal = true; s.Phase == Free && c.Saw.Phase == Ended {
			s.Phase = Ended
		}
	}
	if s.Phase == Ended {
		s = State{Phase: Ended}
	}
	return s, legal && (c.Saw == nil || *c.Saw == s)
}

var model = porcupine.Model{
	Init: func() any { return State{} },
	Step: func(state, input, _ any) (bool, any) {
		next, legal := step(state.(State), input.(Call))
		return legal, next
	},
}

// linearize checks each object's calls apart, since no call changes two.
func linearize(calls []Call) (found []Violation) {
	byObject := map[string][]porcupine.Operation{}
	for _, c := range slices.SortedFunc(slices.Values(calls), func(a, b Call) int { return cmp.Compare(a.Start, b.Start) }) {
		op := porcupine.Operation{Input: c, Call: int64(c.Start), Return: int64(c.Return)}
		if c.Outcome == Unknown {
			op.Return = math.MaxInt64
		}
		byObject[c.Object] = append(byObject[c.Object], op)
	}
	for _, object := range slices.Sorted(maps.Keys(byObject)) {
		ops := byObject[object]
		if result, info := porcupine.CheckOperationsVerbose(model, ops, time.Minute); result != porcupine.Ok {
			found = append(found, violation(Linearizable, "%s is %s:\n%s", object, result, describe(ops, info)))
		}
	}
	return found
}

// describe lists the calls around the place where the longest legal order ends, and stars those not in it.
func describe(ops []porcupine.Operation, info porcupine.LinearizationInfo) string {
	var longest []int
	for _, order := range slices.Concat(info.PartialLinearizations()...) {
		if len(order) > len(longest) {
			longest = order
		}
	}
	var lines []string
	for i := max(len(longest)-12, 0); i < min(len(longest)+6, len(ops)); i++ {
		star := " "
		if !slices.Contains(longest, i) {
			star = "*"
		}
		lines = append(lines, star+ops[i].Input.(Call).String())
	}
	return strings.Join(lines, "\n")
}
