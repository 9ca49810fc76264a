package specs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/bus"
	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/store"
	multiclusterv1 "github.com/fleetbus/fleetbus/pkg/api/multicluster/v1"
)

const policiesRetry = time.Second

// errAPIHangs is kept apart from a slow store, which an allocation has to wait for anyway.
var errAPIHangs = errors.New("the API server did not answer")

// ServePolicies answers the allocator's request to bring a namespace's policies up to date, so that one that
// kubectl has just written counts for the next allocation.
func (s *Syncer) ServePolicies(ctx context.Context, conn *nats.Conn) error {
	var outage atomic.Pointer[error]
	answer := func(msg *nats.Msg) {
		namespace := strings.TrimPrefix(msg.Subject, wire.PoliciesPrefix)
		err := s.pullPolicies(ctx, namespace)
		if err == nil {
			_ = msg.Respond(nil)
			return
		}
		// Allocation must not wait on an API server that is down, so requests are refused until it is back.
		_ = msg.Respond([]byte(err.Error()))
		if errors.Is(err, errAPIHangs) && outage.CompareAndSwap(nil, &err) {
			defer outage.Store(nil)
			_ = wait.PollUntilContextCancel(ctx, policiesRetry, true, func(ctx context.Context) (bool, error) {
				return !errors.Is(s.pullPolicies(ctx, namespace), errAPIHangs), nil
			})
		}
	}
	// Each allocator has one request at a time for a namespace.
	sub, err := conn.QueueSubscribe(wire.PoliciesPrefix+"*", "controller", func(msg *nats.Msg) {
		switch cause := outage.Load(); {
		case !bus.IsInbox(msg.Reply):
		case cause != nil:
			_ = msg.Respond([]byte((*cause).Error()))
		default:
			go answer(msg)
		}
	})
	if err != nil {
		return fmt.Errorf("subscribe to policy requests: %w", err)
	}
	<-ctx.Done()
	_ = sub.Unsubscribe()
	return nil
}

func (s *Syncer) pullPolicies(ctx context.Context, namespace string) error {
	listing, stopListing := context.WithTimeout(ctx, wire.PoliciesListTimeout)
	defer stopListing()
	var list multiclusterv1.GameServerAllocationPolicyList
	if err := s.api.List(listing, &list, client.InNamespace(namespace)); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w: %w", errAPIHangs, err)
	} else if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, wire.PoliciesStoreTimeout)
	defer cancel()
	if err := s.store.Sync(ctx); err != nil {
		return err
	}
	live := map[store.Key]*policy{}
	for _, record := range s.store.Policies.List(namespace) {
		live[record.Key()] = nil
	}
	for i := range list.Items {
		live[store.KeyOf(&list.Items[i])] = &list.Items[i]
	}
	for key, resource := range live {
		if err := s.policies.sync(ctx, nil, key, resource); err != nil {
			return err
		}
	}
	return nil
}
