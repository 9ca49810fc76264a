package apiregistry

import (
	"context"
	"encoding/json"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/model/resource"
	"github.com/fleetbus/fleetbus/internal/store"
	"github.com/fleetbus/fleetbus/services/controller/internal/registry"
)

// Delete deletes in the background, as kubectl does.
func (r *Registry) Delete(ctx context.Context, kind *resource.Kind, key store.Key, req registry.Request) (resource.Object, error) {
	if kind == resource.GameServer {
		return r.Stored.Delete(ctx, kind, key, req)
	}
	live, err := r.find(ctx, kind, key, req)
	if err == nil || apierrors.IsNotFound(err) {
		if record, err := r.deletedBefore(ctx, kind, live, req); err != nil {
			return nil, err
		} else if record != nil {
			return record, unavailable(r.Specs.Pull(ctx, kind, key))
		}
	}
	if err != nil {
		return nil, err
	}
	record, err := r.Stored.Get(ctx, kind, key)
	if apierrors.IsNotFound(err) {
		record, err = asRecord(live), nil
	}
	if err != nil {
		return nil, err
	}
	record = record.DeepCopyObject().(resource.Object)
	record.SetDeletionTimestamp(new(metav1.Now()))
	if err := r.noteIntent(ctx, live, record, req); err != nil {
		return nil, err
	}
	// If it has just gone, a twin of this command may be why.
	if err := r.writer(req).Delete(ctx, live, client.Preconditions{UID: new(live.GetUID())}); client.IgnoreNotFound(err) != nil {
		return nil, unavailable(err)
	}
	if req.DryRun {
		return record, nil
	}
	return record, unavailable(r.Specs.Pull(ctx, kind, key))
}

// A command's receipt cannot be stored together with a write to the API server. So before a deletion, its intent is: a
// repeat that comes in between would otherwise fail with NotFound, or delete a new object of the same name.
func intentKey(req registry.Request) string { return "intent " + req.Receipt.Key }

func (r *Registry) noteIntent(ctx context.Context, live, reply resource.Object, req registry.Request) error {
	if req.Receipt == nil || req.DryRun {
		return nil
	}
	result, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	err = r.Store.PutReceipt(ctx, &store.Receipt{Key: intentKey(req), Fingerprint: string(live.GetUID()), Result: result})
	if _, repeat := errors.AsType[*store.RepeatError](err); repeat {
		return nil
	}
	return err
}

// deletedBefore returns the reply of an earlier copy of the command, if that meant another object than live, which may be nil.
func (r *Registry) deletedBefore(ctx context.Context, kind *resource.Kind, live resource.Object, req registry.Request) (resource.Object, error) {
	if req.Receipt == nil {
		return nil, nil
	}
	intent, err := r.Store.Receipt(ctx, intentKey(req))
	if intent == nil || live != nil && intent.Fingerprint == string(live.GetUID()) {
		return nil, err
	}
	reply := kind.New()
	return reply, json.Unmarshal(intent.Result, reply)
}
