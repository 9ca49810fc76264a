package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/fleetbus/fleetbus/internal/wire"
)

// purgeRest times a purge's duration passes before the next, since a purge holds the stream's lock.
const purgeRest = 3

// grave is a deleted object, up to its tombstone.
type grave struct {
	objectID
	seq uint64
}

// tidy forgets what the view no longer needs and, in a maintaining program, purges it from the stream. Every such
// program purges, with no leader: purging twice is harmless.
func (s *Store) tidy(ctx context.Context) {
	for s.WaitReady(ctx) == nil && pause(ctx, min(s.opened.Load().grace/4, 5*time.Second)) {
		s.Notes.dropExpired(time.Now())
		if err := s.sweep(ctx); err != nil && ctx.Err() == nil {
			s.log.Debug("purging will be retried", "error", err)
		}
	}
}

func (s *Store) sweep(ctx context.Context) error {
	found := s.opened.Load()
	limit := time.Now().Add(-found.grace)
	// A view that is behind could take a template in use for an unused one.
	if err := s.Sync(ctx); err != nil {
		return err
	}
	for name, seq := range s.unusedTemplates(limit) {
		if err := s.purge(ctx, found, wire.TemplatePrefix+name, seq); err != nil {
			return err
		}
		s.templates.drop(name, seq)
	}
	var graves []grave
	for _, t := range s.tables {
		if s.options.Maintain {
			graves = append(graves, t.tombstonesBefore(limit)...)
		} else {
			// Here a tombstone only keeps the feed from bringing back what this program deleted ahead of it.
			t.dropTombstones(s.view.progress.Load())
		}
	}
	slices.SortFunc(graves, func(a, b grave) int { return cmp.Compare(a.seq, b.seq) })
	for _, g := range graves {
		route := wire.Route{Kind: g.kind, Namespace: g.key.Namespace, Name: g.key.Name}
		if err := s.purge(ctx, found, route.Object(wire.StatePrefix), g.seq); err != nil {
			return err
		}
		s.tables[g.kind].dropTombstone(g)
	}
	return nil
}

// purge removes matching messages up to seq and no further, since the name may be in use again.
func (s *Store) purge(ctx context.Context, found *opened, filter string, seq uint64) error {
	if !s.options.Maintain {
		return nil
	}
	if s.opened.Load() != found {
		return errReload
	}
	started := time.Now()
	request, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := found.stream.Purge(request, jetstream.WithPurgeSubject(filter), jetstream.WithPurgeSequence(seq+1)); err != nil {
		return err
	}
	pause(ctx, purgeRest*time.Since(started))
	return ctx.Err()
}
