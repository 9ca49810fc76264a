package kube

import (
	"context"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/fleetbus/fleetbus/internal/bus"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/internal/wire"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/announce"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/nodemetrics"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/servers"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/specs"
)

// leader does the work of the replica that holds the lease. Each term reads the cluster afresh.
type leader struct {
	env     *service.Env
	options servers.Options
	syncer  *specs.Syncer

	// term is closed when the term that cache and runtime belong to has ended.
	term    <-chan struct{}
	cache   *cluster.Cache
	runtime *servers.Runtime
}

// prepare gives every resource its record before anything is reconciled. After a loss of the bus's data,
// a Fleet would otherwise look empty and start a second set of servers.
func (l *leader) prepare(ctx context.Context) error {
	if l.term != ctx.Done() {
		cache, err := l.options.API.StartCache(ctx)
		if err != nil {
			return err
		}
		l.term, l.cache, l.runtime = ctx.Done(), cache, servers.New(l.options, cache)
	}
	if err := l.runtime.CheckStore(ctx); err != nil {
		return err
	}
	if err := l.syncer.AdoptOwners(ctx, l.cache); err != nil {
		return err
	}
	if err := l.runtime.AdoptAll(ctx); err != nil {
		return err
	}
	return l.syncer.AdoptRest(ctx, l.cache)
}

func (l *leader) run(ctx context.Context) error {
	cache, runtime := l.cache, l.runtime
	l.cache, l.runtime = nil, nil // A replica that stands by holds no copy of the cluster.
	for _, collector := range []prometheus.Collector{runtime.Metrics(), nodemetrics.Collector{Cache: cache}} {
		if err := l.env.Metrics.Register(collector); err != nil {
			return err
		}
		defer l.env.Metrics.Unregister(collector)
	}
	checked, err := l.env.Conn.Subscribe(wire.CheckedSubject, func(msg *nats.Msg) {
		if bus.IsInbox(msg.Reply) {
			_ = msg.Respond(nil)
		}
	})
	if err != nil {
		return err
	}
	defer func() { _ = checked.Unsubscribe() }()
	events, err := announce.Start(ctx, l.options.API, cache, l.env.Store)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return l.syncer.Lead(ctx, cache, events) })
	group.Go(func() error { return runtime.Run(ctx, events) })
	return group.Wait()
}
