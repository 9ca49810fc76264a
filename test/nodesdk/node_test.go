//go:build node

package nodesdk

import (
	"os"
	"testing"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/test/harness"
)

const fleet = `
apiVersion: agones.dev/v1
kind: Fleet
metadata: {name: node}
spec:
  replicas: 1
  template:
    spec:
      ports: [{name: default, containerPort: 7654}]
      health: {initialDelaySeconds: 30}
      counters: {rooms: {count: 1}}
      lists: {players: {}}
      players: {initialCapacity: 4}
      template:
        spec:
          containers: [{name: game, image: node-game}]
`

func TestAGameOnTheOfficialNodeSDKPlaysAMatch(t *testing.T) {
	if _, err := os.Stat("node_modules"); err != nil {
		t.Fatal("the SDK is not installed: run make test-node")
	}
	dev := harness.StartDev(t, "--empty", "--run", "node game.js")
	dev.Apply(fleet)
	name := dev.AwaitServers("node", agonesv1.GameServerStateReady, 1)[0].Name
	ctx := fleettest.Context(t)
	if _, err := dev.Events.Do(ctx, events.Command{Kind: events.KindAllocation, Namespace: "default", Verb: events.VerbCreate,
		Body: []byte(`{"selectors":[{"matchLabels":{"agones.dev/fleet":"node"}}],"metadata":{"annotations":{"map":"dust"}}}`)}); err != nil {
		t.Fatal(err)
	}

	var gs agonesv1.GameServer
	fleettest.Await(t, "the game's label", func() string {
		if err := dev.Events.Get(ctx, "default", name, &gs); err != nil {
			t.Fatalf("%v; the game printed:\n%s", err, dev.Run("logs", name))
		}
		return gs.Labels["agones.dev/sdk-map"]
	}, "dust")
	want := `{"ownPort":true,"rooms":3,"list":["ada"],"players":["ada"],"refusal":"out of range. No available capacity. Current Capacity: 1, List Size: 1"}`
	if got := gs.Annotations["agones.dev/sdk-saw"]; got != want {
		t.Errorf("the game saw %s\nwant %s", got, want)
	}

	endings, err := dev.Conn.SubscribeSync("fleetbus.events.gameserver.default." + name + ".*.deleted")
	fleettest.Check(t, err)
	if _, err := dev.Events.Server("default", name).Patch(ctx, events.Patch{Annotations: map[string]*string{"over": new("yes")}}); err != nil {
		t.Fatal(err)
	}
	msg, err := endings.NextMsgWithContext(ctx)
	fleettest.Check(t, err)
	if event, err := events.Decode(msg.Subject, msg.Data); event.Reason != "ShutdownRequested" {
		t.Errorf("the server ended with the reason %q, %v", event.Reason, err)
	}
	dev.AwaitServers("node", agonesv1.GameServerStateReady, 1)
}
