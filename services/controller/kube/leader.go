package kube

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/fleetbus/fleetbus/internal/bus"
	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/announce"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/nodemetrics"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/servers"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/specs"
)

// The lease is lost whenever the bus falters. Keeping the cache this long spares the API server a list of every Pod.
const cacheLinger = time.Minute

// leader does the work of the replica that holds the lease.
type leader struct {
	env     *service.Env
	options servers.Options
	syncer  *specs.Syncer
	// stopped is done when the program stops.
	stopped context.Context //nolint:containedctx // The cache outlives the terms whose contexts the methods get.

	// runtime passes from prepare to run.
	runtime *servers.Runtime

	mu        sync.Mutex
	cache     *cluster.Cache
	stopCache context.CancelFunc
	uses      int
}

// useCache returns the filled cache, which stays until a while after the last user's ctx has ended.
// It waits for as long as the API server is down.
func (l *leader) useCache(ctx context.Context) (*cluster.Cache, error) {
	l.mu.Lock()
	if l.cache == nil {
		running, stop := context.WithCancel(l.stopped)
		cache, err := l.options.API.StartCache(running)
		if err != nil {
			l.mu.Unlock()
			stop()
			return nil, err
		}
		l.cache, l.stopCache = cache, stop
	}
	cache := l.cache
	l.uses++
	l.mu.Unlock()
	context.AfterFunc(ctx, func() { time.AfterFunc(cacheLinger, l.releaseCache) })
	if !cache.WaitForCacheSync(ctx) {
		return nil, fmt.Errorf("read the cluster: %w", context.Cause(ctx))
	}
	return cache, nil
}

func (l *leader) releaseCache() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.uses--; l.uses == 0 {
		l.stopCache()
		l.cache = nil
	}
}

// prepare sets an older copy of the store aside, and gives every resource its record, before anything is reconciled.
// After a loss of the bus's data, a Fleet would otherwise look empty and start a second set of servers.
func (l *leader) prepare(ctx context.Context) error {
	cache, err := l.useCache(ctx)
	if err != nil {
		return err
	}
	runtime := servers.New(l.options, cache)
	if err := runtime.CheckStore(ctx); err != nil {
		return err
	}
	if err := l.syncer.AdoptOwners(ctx, cache); err != nil {
		return err
	}
	if err := runtime.AdoptAll(ctx); err != nil {
		return err
	}
	l.runtime = runtime
	return l.syncer.AdoptRest(ctx, cache)
}

func (l *leader) run(ctx context.Context) error {
	runtime := l.runtime
	l.runtime = nil
	cache, err := l.useCache(ctx)
	if err != nil {
		return err
	}
	for _, collector := range []prometheus.Collector{runtime.Metrics(), nodemetrics.Collector{Cache: cache}} {
		if err := l.env.Metrics.Register(collector); err != nil {
			return err
		}
		defer l.env.Metrics.Unregister(collector)
	}
	checked, err := l.env.Conn.Subscribe(wire.CheckedSubject, bus.Acknowledge)
	if err != nil {
		return err
	}
	defer func() { _ = checked.Unsubscribe() }()
	defer l.options.Rush.Follow(l.env.Store)()
	events, err := announce.Start(ctx, l.options.API, cache, l.env.Store, l.options.Rush)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return l.syncer.Lead(ctx, cache, events) })
	group.Go(func() error { return runtime.Run(ctx, events) })
	return group.Wait()
}
