package kube

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/fleetbus/fleetbus/internal/service"
	"github.com/fleetbus/fleetbus/services/controller/internal/core"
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

// term is one term as leader. The cluster's resources are its source for recovery.
type term struct {
	*servers.Runtime
	*leader
	cache *cluster.Cache
}

func (l *leader) newTerm(ctx context.Context) (core.Term, error) {
	cache, err := l.useCache(ctx)
	if err != nil {
		return nil, err
	}
	return term{servers.New(l.options, cache), l, cache}, nil
}

func (t term) RestoreFleets(ctx context.Context) error { return t.syncer.RestoreFleets(ctx, t.cache) }
func (t term) RestorePolicies(ctx context.Context) error {
	return t.syncer.RestorePolicies(ctx, t.cache)
}

func (t term) Lead(ctx context.Context) error {
	for _, collector := range []prometheus.Collector{&t.Backlog, nodemetrics.Collector{Cache: t.cache}} {
		if err := t.env.Metrics.Register(collector); err != nil {
			return err
		}
		defer t.env.Metrics.Unregister(collector)
	}
	events, err := announce.Start(ctx, t.API, t.cache, t.Store)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return t.syncer.Lead(ctx, t.cache, events) })
	group.Go(func() error { return t.Run(ctx, events) })
	return group.Wait()
}
