package rush

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAChangeWaitsOnlyForARush(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		batch    int
		every    time.Duration
		length   time.Duration
		wantWait time.Duration
	}{
		"one allocation is no rush":                     {batch: 1, every: time.Second, length: time.Second},
		"nor is a steady rate that the mirror can take": {batch: 1, every: 6 * ms, length: 10 * time.Second},
		"nor are a matchmaker's small batches":          {batch: 20, every: 200 * ms, length: 10 * time.Second},
		"a burst is waited out":                         {batch: 100, every: 100 * ms, length: 2 * time.Second, wantWait: 1900*ms + calm},
		"a long rush holds a change only for so long":   {batch: 100, every: 100 * ms, length: time.Minute, wantWait: maxHold},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, start, done := New(200), time.Now(), make(chan struct{})
				var everOn bool
				go func() {
					defer close(done)
					for ; time.Since(start) < c.length; time.Sleep(c.every) {
						for range c.batch {
							g.count(time.Now())
						}
						everOn = everOn || g.On()
					}
				}()
				synctest.Wait()
				if err := g.Wait(t.Context(), start); err != nil || time.Since(start) != c.wantWait {
					t.Errorf("waited %s with error %v, want %s", time.Since(start), err, c.wantWait)
				}
				if <-done; everOn != (c.wantWait > 0) {
					t.Errorf("there was a rush: %t", everOn)
				}
			})
		})
	}
}
