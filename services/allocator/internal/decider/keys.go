package decider

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetbus/fleetbus/internal/model/resource"
	"github.com/fleetbus/fleetbus/internal/store"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
)

// NewReceipt returns the receipt of a defaulted request, without a result, or nil if the request has no key.
// A repeat may differ in how long it waits and in which clusters it tries.
func NewReceipt(namespace string, s *spec) *store.Receipt {
	if s.IdempotencyKey == "" {
		return nil
	}
	// Deprecated selectors are converted, so that a request forwarded by another cluster has the same fingerprint.
	canonical, _ := json.Marshal(&spec{
		Selectors: s.EffectiveSelectors(), Priorities: s.Priorities, Scheduling: s.Scheduling,
		MetaPatch: s.MetaPatch, Counters: s.Counters, Lists: s.Lists, ClaimSeconds: s.ClaimSeconds,
	})
	sum := sha256.Sum256(canonical)
	return &store.Receipt{Key: "allocation/" + namespace + "/" + s.IdempotencyKey, Fingerprint: base64.RawStdEncoding.EncodeToString(sum[:18])}
}

// Recall returns the stored result of an earlier request with the same idempotency key, or nil if there was none.
func Recall(ctx context.Context, st *store.Store, own *store.Receipt) (*result, error) {
	first, err := st.Receipt(ctx, own.Key)
	if first == nil {
		return nil, err
	}
	return replay(own, first)
}

func replay(own, first *store.Receipt) (*result, error) {
	if own.Fingerprint != first.Fingerprint {
		return nil, keyReused()
	}
	var res result
	if err := json.Unmarshal(first.Result, &res); err != nil {
		return nil, fmt.Errorf("the stored result of %s: %w", own.Key, err)
	}
	return &res, nil
}

func keyReused() error {
	return resource.Invalid(&allocationv1.GameServerAllocation{}, field.ErrorList{
		field.Forbidden(field.NewPath("spec", "idempotencyKey"), "the key belongs to another request"),
	})
}

// keys runs one request at a time for each idempotency key. Two at once would each be assigned a server, or each wait.
type keys struct {
	mu      sync.Mutex
	running map[string]*keyedCall
}

type keyedCall struct {
	fingerprint string
	done        chan struct{}
	outcome
}

func (k *keys) once(r *request, allocate func(*request) (*result, error)) (*result, error) {
	key := r.receipt.Key
	for {
		k.mu.Lock()
		first := k.running[key]
		if first == nil {
			break
		}
		k.mu.Unlock()
		if first.fingerprint != r.receipt.Fingerprint {
			return nil, keyReused()
		}
		select {
		case <-first.done:
		case <-r.ctx.Done():
			return nil, r.ctx.Err()
		}
		if first.err == nil { // A failure may have been the first caller's own, such as its hanging up.
			return first.result, nil
		}
	}
	call := &keyedCall{fingerprint: r.receipt.Fingerprint, done: make(chan struct{})}
	k.running[key] = call
	k.mu.Unlock()

	call.result, call.err = allocate(r)
	k.mu.Lock()
	delete(k.running, key)
	k.mu.Unlock()
	close(call.done)
	return call.result, call.err
}
