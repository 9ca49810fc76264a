package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/service/queue"
)

const (
	adoptions       = 32
	adoptionTimeout = 30 * time.Second
)

// Each gives many resources their records, side by side. It fails if an outage left some out. One that the store
// will never take is logged and passed over, so that it cannot hold up all the others.
func Each(ctx context.Context, log *slog.Logger, keys []client.ObjectKey, adopt func(context.Context, client.ObjectKey) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(adoptions)
	for _, key := range keys {
		group.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, adoptionTimeout)
			defer cancel()
			switch err := adopt(ctx, key); {
			case errors.As(err, new(queue.WaitingFor)), errors.Is(err, nats.ErrMaxPayload), Refused(err):
				log.WarnContext(ctx, "a resource has no record yet", "object", key.String(), "error", err)
			case err != nil:
				return fmt.Errorf("adopt %s: %w", key, err)
			}
			return nil
		})
	}
	return group.Wait()
}
