package sidecars

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/fleetbus/fleetbus/internal/sdk/sdkserver/sdktest"
	"github.com/fleetbus/fleetbus/pkg/api/sdkpb"
)

// benchServers share the load, so that no sidecar meets its rate limit.
const benchServers = 32

func benchGames(r *rig) (games []*sdktest.Game) {
	r.replica()
	for i := range benchServers {
		r.create(fmt.Sprint("gs-", i))
		game, _ := r.sidecar(fmt.Sprint("gs-", i))
		games = append(games, game)
	}
	return games
}

func measure(b *testing.B, once func(server int, value string)) {
	var took []time.Duration
	for i := 0; b.Loop(); i++ {
		began := time.Now()
		once(i%benchServers, strconv.Itoa(i))
		took = append(took, time.Since(began))
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
}

// From the start of the allocation's write until the game has it from its gRPC watch.
func BenchmarkAllocationUntilWatchSeesIt(b *testing.B) {
	r := newRig(b)
	var watches []func() *sdkpb.GameServer
	for _, game := range benchGames(r) {
		next := game.Watch("gRPC")
		next()
		watches = append(watches, next)
	}
	measure(b, func(server int, match string) {
		r.must(r.allocate(fmt.Sprint("gs-", server), match))
		if got := watches[server]().ObjectMeta.Annotations["match"]; got != match {
			b.Fatalf("the watch saw match %s, want %s", got, match)
		}
	})
}

// From the game's gRPC call until it returns, which is when the label is stored and an allocation can match it.
func BenchmarkSDKWriteUntilStored(b *testing.B) {
	r := newRig(b)
	games := benchGames(r)
	measure(b, func(server int, value string) {
		_, err := games[server].SetLabel(b.Context(), &sdkpb.KeyValue{Key: "n", Value: value})
		r.must(err)
	})
}
