//go:build faults && linux

package churn

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/store"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/test/faults/rig"
	"github.com/fleetbus/fleetbus/test/harness"
)

var (
	duration = flag.Duration("duration", 30*time.Minute, "how long to churn")
	samples  = flag.String("samples", "", "file for every sample, as CSV")
)

const (
	purgeGrace = time.Minute
	// warmUp outlasts what is kept longest: a receipt.
	warmUp = store.ReceiptTTL + 2*time.Minute
)

func TestChurnLeavesEverythingFlat(t *testing.T) {
	if *duration < warmUp+3*time.Minute {
		t.Fatalf("-duration must be at least %s, since the first %s are warm-up", warmUp+3*time.Minute, warmUp)
	}
	r := rig.Start(t, rig.Options{
		Replicas: map[string]int{"controller": 2, "allocator": 2, "autoscaler": 2, "ping": 1, "host": 1},
		Env:      []string{"FLEETBUS_STORE_PURGE_GRACE=" + purgeGrace.String(), "FLEETBUS_STORE_HISTORY_MAX_AGE=2m", "FLEETBUS_HOST_LOG_RETENTION=1m"},
	})
	defer r.Stop()
	conn, _ := r.Connect()
	c := &churn{t: t, client: events.NewClient(conn)}
	for _, obj := range []events.Object{rig.Fleet("steady", 4, "1"), rig.Buffer("steady", 4), rig.HostedFleet(t, "hosted", 2)} {
		fleettest.Check(t, c.client.Apply(fleettest.Context(t), obj))
	}

	ctx, cancel := context.WithTimeout(t.Context(), *duration)
	defer cancel()
	c.every(ctx, 500*time.Millisecond, func(ctx context.Context, _ int) error { return c.match(ctx, "steady") })
	c.every(ctx, 4*time.Second, c.hostedMatch)
	c.every(ctx, 6*time.Second, c.shortFleet)
	all := record(ctx, t, r)
	c.running.Wait()

	t.Logf("%d matches and %d fleets came and went in %s", c.matches.Load(), c.fleets.Load(), *duration)
	if least := int64(duration.Seconds() / 4); c.matches.Load() < least {
		t.Errorf("fewer than %d matches prove too little", least)
	}
	all.check(t)
}

type churn struct {
	t               *testing.T
	client          *events.Client
	running         sync.WaitGroup
	matches, fleets atomic.Int64
}

func (c *churn) every(ctx context.Context, period time.Duration, step func(context.Context, int) error) {
	c.running.Go(func() {
		for i, tick := 0, time.Tick(period); ctx.Err() == nil; i++ {
			limited, cancel := context.WithTimeout(ctx, fleettest.Patience)
			if err := step(limited, i); err != nil && ctx.Err() == nil {
				c.t.Error(err)
			}
			cancel()
			<-tick
		}
	})
}

func (c *churn) allocate(ctx context.Context, fleet string) (*allocationv1.GameServerAllocationStatus, error) {
	spec := fleettest.FromFleet(fleet)
	spec.WaitSeconds = 45
	gsa, err := c.client.Allocate(ctx, "", spec)
	if err != nil {
		return nil, fmt.Errorf("allocate from %s: %w", fleet, err)
	}
	if gsa.Status.State != allocationv1.GameServerAllocationAllocated {
		return nil, fmt.Errorf("allocate from %s: %s", fleet, gsa.Status.State)
	}
	c.matches.Add(1)
	return &gsa.Status, nil
}

func (c *churn) match(ctx context.Context, fleet string) error {
	got, err := c.allocate(ctx, fleet)
	if err == nil {
		_, err = c.client.Server("", got.GameServerName).Shutdown(ctx, events.EndRequest{Reason: "MatchOver"})
	}
	return err
}

// hostedMatch has a real game count a player and end itself through its SDK.
func (c *churn) hostedMatch(ctx context.Context, _ int) error {
	got, err := c.allocate(ctx, "hosted")
	for _, command := range []string{"COUNTER " + rig.Counter + " 1", "EXIT"} {
		if err == nil {
			_, err = harness.Say(got.Address, got.Ports[0].Port, command)
		}
	}
	return err
}

// shortFleet is the life of a fleet whose name and template never come again. It is deleted with a match running.
func (c *churn) shortFleet(ctx context.Context, i int) error {
	name := fmt.Sprint("short-", i)
	for _, step := range []func() error{
		func() error { return c.client.Apply(ctx, rig.Fleet(name, 2, name)) },
		func() error { return c.client.Apply(ctx, rig.Buffer(name, 2)) },
		func() error { return c.match(ctx, name) },
		func() error { return c.client.Apply(ctx, rig.Fleet(name, 2, name+"-next")) },
		func() error { _, err := c.allocate(ctx, name); return err },
		func() error { return c.client.Delete(ctx, events.KindFleetAutoscaler, "", name) },
		func() error { return c.client.Delete(ctx, events.KindFleet, "", name) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	c.fleets.Add(1)
	return nil
}
