package events_test

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	natstest "github.com/nats-io/nats-server/v2/test"
	"github.com/nats-io/nats.go"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

func TestAnAllocationWaitsOnceAndForAllOfItsTime(t *testing.T) {
	t.Parallel()
	// The first ends when a command is first sent again, and the second after the default time-out.
	for _, seconds := range []int32{2, 16} {
		t.Run(fmt.Sprint(seconds, " seconds"), func(t *testing.T) {
			t.Parallel()
			conn := fleettest.NewBus(t).Connect()
			// As in the allocator, a repeat joins a wait in progress, and after its end begins another.
			var waits atomic.Int32
			var over time.Time
			if _, err := conn.Subscribe("fleetbus.cmd.allocation.>", func(msg *nats.Msg) {
				if time.Now().After(over) {
					waits.Add(1)
					over = time.Now().Add(time.Duration(seconds)*time.Second + 10*time.Millisecond)
				}
				time.AfterFunc(time.Until(over), func() { _ = msg.Respond([]byte(`{"status":{"state":"UnAllocated"}}`)) })
			}); err != nil {
				t.Fatal(err)
			}
			_, err := events.NewClient(conn).Allocate(t.Context(), "", allocationv1.GameServerAllocationSpec{WaitSeconds: seconds})
			if err != nil || waits.Load() != 1 {
				t.Errorf("got %v after %d waits", err, waits.Load())
			}
		})
	}
}

func TestARefusedLiveSubscriptionIsAnError(t *testing.T) {
	t.Parallel()
	rights := &server.Permissions{Subscribe: &server.SubjectPermission{Allow: []string{"fleetbus.events.fleet.>"}}}
	bus := natstest.RunServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoLog: true, NoSigs: true,
		Users: []*server.User{{Username: "tool", Permissions: rights}}, NoAuthUser: "tool",
	})
	t.Cleanup(bus.Shutdown)
	conn, err := nats.Connect(bus.ClientURL(), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	fleettest.Check(t, err)
	t.Cleanup(conn.Close)
	client := events.NewClient(conn)
	if _, err := client.Subscribe(t.Context(), events.Filter{}); !errors.Is(err, nats.ErrPermissionViolation) {
		t.Errorf("subscribing to everything gave %v", err)
	}
	if _, err := client.Subscribe(t.Context(), events.Filter{Kind: events.KindFleet}); err != nil {
		t.Errorf("subscribing to fleets gave %v", err)
	}
}
