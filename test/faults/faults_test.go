//go:build faults && linux

package faults

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/test/faults/history"
	"github.com/fleetbus/fleetbus/test/faults/rig"
)

var (
	firstSeed = flag.Uint64("seed", 0, "seed of the first run; 0 picks one")
	length    = flag.Duration("length", time.Minute, "how long each run injects faults")
	atLeast   = flag.Int("faults", 1, "run seed after seed until this many faults have been injected")
	only      = flag.String("only", "", "inject only the faults whose names match this regular expression")
)

func start(t *testing.T, rewrite *fleettest.Rewrite) *rig.Rig {
	return rig.Start(t, rig.Options{
		Replicas: map[string]int{"controller": 2, "allocator": 2, "autoscaler": 2, "host": 1},
		// Short enough that purges, and views that were away too long, are part of a run.
		Env:        []string{"FLEETBUS_STORE_PURGE_GRACE=1m"},
		SmallDisks: true, Rewrite: rewrite,
	})
}

func TestInvariantsHoldUnderFaults(t *testing.T) {
	seed, total, counts := *firstSeed, 0, map[string]int{}
	if seed == 0 {
		seed = 1 + rand.Uint64N(1_000_000)
	}
	for ; total < *atLeast && !t.Failed(); seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Logf("to repeat these faults: go test -tags faults ./test/faults -run Invariants -v -seed %d -length %s", seed, *length)
			r := start(t, nil)
			defer r.Stop()
			w := newWorld(t, r, seed)
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			w.play(ctx)
			for _, name := range injectFaults(t, w, seed) {
				counts[name]++
				total++
			}
			stop()
			w.finishMatches()
			w.awaitConvergence()
			for i, v := range w.conclude().Check() {
				if t.Fail(); i < 10 {
					t.Logf("broken: %s\n%s", v.Promise, v.Detail)
				}
			}
		})
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%4d %s", counts[name], name)
	}
	t.Logf("%4d faults in all", total)
}

// The links spoil the name of the header that makes a write conditional, so NATS stores every write.
func TestCheckerFailsWithoutTheConditionalWrite(t *testing.T) {
	const header = jetstream.ExpectedLastSubjSeqHeader
	r := start(t, &fleettest.Rewrite{From: header, To: "X" + header[1:]})
	defer r.Stop()
	w := newWorld(t, r, 1)
	w.lenient = true
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	w.play(ctx)
	w.awaitMatches(40)
	stop()
	w.finishMatches()
	found := w.conclude().Check()
	i := slices.IndexFunc(found, func(v history.Violation) bool { return v.Promise == history.Linearizable })
	if i < 0 {
		t.Fatalf("Porcupine accepted the history; the other checks found %v", found)
	}
	t.Logf("%d violations, as there should be, such as: %s", len(found), found[i].Detail)
}
