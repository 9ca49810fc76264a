package store_test

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/store"
)

// Writes with receipts go to one NATS server in groups. Here each object has two rival writers and each receipt two
// rival objects, and every write must still end as it would alone.
func TestGroupedWritesKeepTheirOwnOutcomes(t *testing.T) {
	const n = 24
	bus := fleettest.NewBus(t)
	st, other := bus.Env().Store, bus.Env().Store
	var records []*store.GameServer
	for i := range 3 * n {
		records = append(records, fleettest.Create(t, st.GameServers, fleettest.ReadyServer(fmt.Sprint("gs-", i))))
	}
	var wins [2 * n]atomic.Int64
	var writers sync.WaitGroup
	write := func(contest int, old *store.GameServer, key string) {
		writers.Go(func() {
			next := old.Copy()
			next.Labels = map[string]string{"by": key}
			stored, err := st.GameServers.Swap(fleettest.Context(t), old, next, store.WithReceipts(&store.Receipt{Key: key}))
			if _, repeat := errors.AsType[*store.RepeatError](err); repeat && contest >= n || apierrors.IsConflict(err) && contest < n {
				return
			} else if err != nil {
				t.Errorf("contest %d: %v", contest, err)
				return
			}
			wins[contest].Add(1)
			// This passes its condition only if the first write learned its own sequence.
			next = stored.Copy()
			next.Labels["again"] = "true"
			if _, err := st.GameServers.Swap(fleettest.Context(t), stored, next); err != nil {
				t.Errorf("contest %d, the write after: %v", contest, err)
			}
		})
	}
	for i := range n {
		write(i, records[i], fmt.Sprint("a", i))
		write(i, records[i], fmt.Sprint("b", i))
		write(n+i, records[n+i], fmt.Sprint("c", i))
		write(n+i, records[2*n+i], fmt.Sprint("c", i))
	}
	writers.Wait()
	for contest := range wins {
		if got := wins[contest].Load(); got != 1 {
			t.Errorf("contest %d has %d winners", contest, got)
		}
	}
	fleettest.Check(t, other.Sync(fleettest.Context(t)))
	changed := 0
	for _, record := range other.GameServers.List("") {
		if record.Revision == 3 {
			changed++
		}
	}
	if changed != 2*n {
		t.Errorf("%d objects were changed, want %d", changed, 2*n)
	}
}
