package cli

import (
	"context"
	_ "embed"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/fleetbus/fleetbus/cmd/fleetbus/internal/manifest"
	"github.com/fleetbus/fleetbus/internal/model/resource"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

const demoName = "demo"

//go:embed demo.yaml
var demoManifest []byte

// startDemo applies the demo fleet, which runs the user's game if there is one.
func (a *app) startDemo(ctx context.Context, usersGame bool) error {
	docs, err := manifest.Parse("the demo", demoManifest)
	if err != nil {
		return err
	}
	if usersGame {
		localGame(docs[0].Object).Command = nil
	}
	fleet := ref{resource.Fleet, a.namespace(), demoName}
	stored, err := a.get(ctx, fleet)
	if err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	// A demo from an earlier run keeps the user's changes, unless only one of the two runs has --run.
	if stored != nil {
		if game := localGame(stored); game == nil || (len(game.Command) == 0) == usersGame {
			docs = nil
		}
	}
	for _, doc := range docs {
		doc.Object.SetNamespace(fleet.namespace)
		if _, _, err := a.apply(ctx, doc.Object, false); err != nil {
			return at(doc, err)
		}
	}
	if !usersGame {
		a.awaitDemo(ctx, fleet)
	}
	return nil
}

// awaitDemo makes the first allocation after the greeting succeed. If the game is slow or fails, the feed says so.
func (a *app) awaitDemo(ctx context.Context, fleet ref) {
	_ = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 10*time.Second, true, func(ctx context.Context) (bool, error) {
		servers, err := a.list(ctx, resource.GameServer, fleet.namespace, fleetSelector(fleet.name))
		ready, starting := 0, 0
		for _, server := range servers {
			switch server.(*agonesv1.GameServer).Status.State {
			case agonesv1.GameServerStateReady:
				ready++
			case agonesv1.GameServerStatePortAllocation, agonesv1.GameServerStateStarting, agonesv1.GameServerStateScheduled:
				starting++
			}
		}
		return ready > 0 && starting == 0, err
	})
}
