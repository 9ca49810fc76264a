package specs

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/bus"
	"github.com/fleetbus/fleetbus/internal/store"
	multiclusterv1 "github.com/fleetbus/fleetbus/pkg/api/multicluster/v1"
)

const (
	policiesPrefix  = "fleetbus.kube.v1.policies."
	policiesTimeout = 900 * time.Millisecond
	// After a failure, requests are refused at once for this long: allocation must not wait on an API server that is down.
	policiesRest = 5 * time.Second
)

// ServePolicies answers the allocator's request to bring a namespace's policies up to date, so that one that
// kubectl has just written counts for the next allocation. The reply is empty, or says what went wrong.
func (s *Syncer) ServePolicies(ctx context.Context, conn *nats.Conn) error {
	var mu sync.Mutex
	waiting := map[string][]*nats.Msg{}
	var failure error
	var failedAt time.Time

	// Requests that arrive during a round share the next one.
	rounds := func(namespace string) {
		mu.Lock()
		defer mu.Unlock()
		for len(waiting[namespace]) > 0 {
			round, err := waiting[namespace], failure
			waiting[namespace] = nil
			if time.Since(failedAt) > policiesRest {
				mu.Unlock()
				err = s.pullPolicies(ctx, namespace)
				if mu.Lock(); err != nil {
					failure, failedAt = err, time.Now()
				}
			}
			var reply []byte
			if err != nil {
				reply = []byte(err.Error())
			}
			for _, msg := range round {
				_ = msg.Respond(reply) // Without a reply, the allocator goes on with the policies that it has.
			}
		}
		delete(waiting, namespace)
	}
	sub, err := conn.QueueSubscribe(policiesPrefix+"*", "controller", func(msg *nats.Msg) {
		if !bus.IsInbox(msg.Reply) {
			return
		}
		namespace := strings.TrimPrefix(msg.Subject, policiesPrefix)
		mu.Lock()
		defer mu.Unlock()
		queued, running := waiting[namespace]
		waiting[namespace] = append(queued, msg)
		if !running {
			go rounds(namespace)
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
	ctx, cancel := context.WithTimeout(ctx, policiesTimeout)
	defer cancel()
	var list multiclusterv1.GameServerAllocationPolicyList
	if err := s.api.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return err
	}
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
