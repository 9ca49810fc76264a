package bus_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fleetbus/fleetbus/internal/bus"
	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/pkg/events"
)

func TestAFloodIsRefusedByNameAndOthersAreStillServed(t *testing.T) {
	env, ctx := fleettest.NewBus(t).Env(), fleettest.Context(t)
	release, subscribed := make(chan struct{}), make(chan struct{})
	server := env.Commands("fleetbus.cmd.>", "test", func(_ context.Context, req *bus.Request) (json.RawMessage, error) {
		switch req.Name {
		case "stuck", "large":
			<-release
		case "bug":
			panic("a bug")
		}
		return []byte("{}"), nil
	})
	server.Subscribed = func() { close(subscribed) }
	fleettest.Go(t, server.Run)
	defer close(release)
	<-subscribed

	command := func(name string, size int) events.Command {
		body := `{"bulk":"` + strings.Repeat("x", size) + `"}`
		return events.Command{Kind: events.KindGameServer, Namespace: "default", Name: name, Verb: events.VerbReady, Body: []byte(body)}
	}
	flood := func(cmd events.Command, n int, want string) {
		t.Helper()
		for i := range n {
			fleettest.Check(t, env.Conn.Publish(cmd.Subject(), cmd.Body))
			if i%16 == 0 {
				_ = env.Conn.FlushWithContext(ctx)
			}
		}
		if _, err := env.Events.Do(ctx, cmd); !apierrors.IsTooManyRequests(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
	flood(command("stuck", 0), 2001, "2000 waiting commands for one object")
	if _, err := env.Events.Do(ctx, command("bug", 0)); !apierrors.IsInternalError(err) {
		t.Errorf("a panic gave %v", err)
	}
	if _, err := env.Events.Do(ctx, command("other", 0)); err != nil {
		t.Errorf("another object's command: %v", err)
	}
	flood(command("large", 500<<10), 140, "64 MiB")
}
