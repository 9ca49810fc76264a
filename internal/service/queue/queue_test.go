package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
)

// run starts a queue on virtual time, and returns a function that lists its passes as "time trace".
func run(t *testing.T, pace time.Duration, result func(pass int) (time.Duration, error)) (*Queue, func() string) {
	q, start := New("test", pace, slog.New(slog.DiscardHandler)), time.Now()
	var mu sync.Mutex
	var passes []string
	go q.Run(t.Context(), 2, func(ctx context.Context, _ Key) (time.Duration, error) {
		mu.Lock()
		defer mu.Unlock()
		trace := wire.TraceParent(ctx)
		passes = append(passes, fmt.Sprint(time.Since(start), " ", trace[:min(len(trace), 4)]))
		return result(len(passes))
	})
	return q, func() string {
		time.Sleep(time.Hour)
		mu.Lock()
		defer mu.Unlock()
		return fmt.Sprintf("%q", passes)
	}
}

func TestABurstIsOnePassAfterThePaceInItsLatestTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, passes := run(t, time.Second, func(int) (time.Duration, error) { return 0, nil })
		q.Add(Key{}, "")
		synctest.Wait()
		for _, digit := range "123" {
			q.Add(Key{}, fmt.Sprintf("00-%caf7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", digit))
		}
		q.Add(Key{}, "")
		if got := passes(); got != `["0s " "1s 00-3"]` {
			t.Errorf("the passes were %s", got)
		}
	})
}

func TestErrorsBackOffAndDelaysAreKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, passes := run(t, 0, func(pass int) (time.Duration, error) {
			switch {
			case pass < 3:
				return 0, errors.New("not yet")
			case pass == 3:
				return time.Minute, nil
			}
			return 0, nil
		})
		q.Add(Key{}, "")
		if got := passes(); got != `["0s " "5ms " "15ms " "1m0.015s "]` {
			t.Errorf("the passes were %s", got)
		}
	})
}
