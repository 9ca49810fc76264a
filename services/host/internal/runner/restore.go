package runner

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/recovery"
	"github.com/fleetbus/fleetbus/internal/store"
)

// lose tells the game that its record is missing, and what that last was. It never blocks, and has one caller at a time.
func (g *game) lose(last *store.GameServer) {
	select {
	case <-g.lost:
	default:
	}
	g.lost <- last
}

// keepListed gives a running game its record back whenever the bus loses it, until ctx ends.
func (g *game) keepListed(ctx context.Context, template *corev1.PodTemplateSpec) {
	var last *store.GameServer
	var retry <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case last = <-g.lost:
		case <-retry:
		}
		retry = nil
		if err := g.restore(ctx, last, template); err != nil && ctx.Err() == nil {
			g.log.Warn("a running game has no record yet", "error", err)
			retry = time.After(time.Second)
		}
	}
}

// restore brings back a server that looked free as Recovering, since this view may have missed its allocation.
func (g *game) restore(ctx context.Context, last *store.GameServer, template *corev1.PodTemplateSpec) error {
	servers := g.host.env.Store.GameServers
	if now := servers.Get(g.key); now != nil && now.Object.UID == g.uid {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	gs := last.Copy()
	gs.Spec.Template = template
	lifecycle.Recover(gs, time.Now())
	return recovery.Restore(ctx, servers, gs, last.Revision)
}
