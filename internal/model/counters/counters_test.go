package counters

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

func TestAChangeIsRefusedOrClampedAtTheLimits(t *testing.T) {
	rooms, abc := agonesv1.CounterStatus{Count: 8, Capacity: 10}, []string{"a", "b", "c"}
	n, text := func(v int64) *int64 { return &v }, fmt.Sprint
	for name, tc := range map[string]struct{ got, want string }{
		"capacity, then count, then diff":     {text(Update(rooms, n(30), n(20), 5)), text("{25 30} ", None)},
		"a negative capacity is refused":      {text(Update(rooms, n(-1), nil, 0)), text("{8 10} ", BadCapacity)},
		"a count must fit the new capacity":   {text(Update(rooms, n(5), n(6), 0)), text("{5 5} ", BadCount)},
		"a diff past the capacity is refused": {text(Update(rooms, nil, nil, 3)), text("{8 10} ", BadDiff)},
		"a clamped diff stops at the top":     {text(AddClamped(rooms, math.MaxInt64)), "{10 10}"},
		"a clamped diff stops at zero":        {text(AddClamped(rooms, -9)), "{0 10}"},
		"a smaller list keeps the oldest":     {text(Truncate(abc, 2)), "[a b]"},
		"filling skips repeats and overflow":  {text(Fill(abc, 4, "a", "d", "e")), "[a b c d]"},
		"removing ignores an absent value":    {text(Remove(abc, "b", "z")), "[a c]"},
		"values that stay keep their order":   {text(Replace(abc, []string{"x", "c", "x", "a"})), "[a c x]"},
	} {
		if tc.got != tc.want {
			t.Errorf("%s: got %s, want %s", name, tc.got, tc.want)
		}
	}
}

func TestRandomChangesStayInRangeAndLeaveTheirInputAlone(t *testing.T) {
	numbers := []int64{math.MinInt64, -7, -1, 0, 1, 3, 7, math.MaxInt64 - 1, math.MaxInt64}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		number := func() int64 { return numbers[random.IntN(len(numbers))] }
		word := func() string { return fmt.Sprint(random.IntN(8)) }
		var counter agonesv1.CounterStatus
		var list []string
		for range 100 {
			counter = Resize(counter, max(number(), 0))
			diff := number()
			sum := new(big.Int).Add(big.NewInt(counter.Count), big.NewInt(diff))
			updated, refusal := Update(counter, nil, nil, diff)
			counter = AddClamped(counter, diff)
			exact := sum.Cmp(big.NewInt(counter.Count)) == 0
			if counter.Count < 0 || counter.Count > counter.Capacity || exact != (refusal == None) || exact && updated != counter {
				t.Fatalf("seed %d: a sum of %s was clamped to %v, and updated to %v with refusal %d", seed, sum, counter, updated, refusal)
			}

			capacity, words, before := random.Int64N(6), []string{word(), word(), word()}, slices.Clone(list)
			results := [][]string{Fill(Truncate(list, capacity), capacity, words...), Remove(Truncate(list, capacity), words...), Truncate(Replace(list, words), capacity)}
			next := results[random.IntN(len(results))]
			if int64(len(next)) > capacity || sets.New(next...).Len() != len(next) || !slices.Equal(list, before) {
				t.Fatalf("seed %d: %v, once %v, became %v with the capacity %d", seed, list, before, next, capacity)
			}
			list = next
		}
	}
}
