//go:build e2e

package upgrade

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

// load repeats a request, one at a time. It retries each under one key, as a matchmaker should.
type load struct {
	name    string
	pause   time.Duration
	request func(ctx context.Context, key string) error

	done, retries int
	slowest       time.Duration
}

// start runs the loads until stop, which lets each finish the request that it is on.
func start(t *testing.T, loads ...*load) (stop func()) {
	stopped := make(chan struct{})
	var running sync.WaitGroup
	for _, l := range loads {
		running.Go(func() {
			for {
				if err := l.next(); err != nil {
					t.Errorf("%s: %v", l.name, err)
					return
				}
				select {
				case <-stopped:
					t.Logf("%s: %d requests, %d retries, the slowest in %s", l.name, l.done, l.retries, l.slowest.Round(time.Millisecond))
					return
				case <-time.After(l.pause):
				}
			}
		})
	}
	return sync.OnceFunc(func() {
		close(stopped)
		running.Wait()
	})
}

func (l *load) next() error {
	key, began := fmt.Sprintf("%s-%d", l.name, l.done), time.Now()
	for {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		err := l.request(ctx, key)
		cancel()
		if err == nil {
			l.done++
			l.slowest = max(l.slowest, time.Since(began))
			return nil
		}
		if time.Since(began) > cluster.Patience {
			return fmt.Errorf("request %s still fails after %s: %w", key, cluster.Patience, err)
		}
		l.retries++
		time.Sleep(250 * time.Millisecond)
	}
}
