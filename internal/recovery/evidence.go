package recovery

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetbus/fleetbus/internal/store"
)

// ErrOlderCopy means that the store lacked a write, and that a new epoch has begun.
var ErrOlderCopy = errors.New("the store was an older copy, and is rebuilt in a new epoch")

// Evidence is what somebody outside the store has seen of a server. It exposes an older copy of the store when no
// service that saw the original is left.
type Evidence struct {
	// From is "resource" or "sidecar", for the log.
	From string
	Key  store.Key
	// UID and Revision are those of the record.
	UID      types.UID
	Revision uint64
	// Epoch is empty if it is not known.
	Epoch string
	// ExistedAt is a time at which the record existed, if it should still exist.
	ExistedAt time.Time
}

// Missing reports whether the view lacks a write that was seen. The view may merely be behind.
func (e Evidence) Missing(ctx context.Context, st *store.Store) bool {
	if epoch := st.Epoch(); e.Epoch != "" && e.Epoch != epoch {
		return e.Epoch > epoch
	}
	if record := st.GameServers.Get(e.Key); record != nil {
		return record.Object.UID == e.UID && record.Revision < e.Revision
	}
	// A server of an earlier epoch only waits to be restored.
	if !e.ExistedAt.After(st.EpochStart()) {
		return false
	}
	deleted, err := st.GameServers.WasDeleted(ctx, e.Key, e.UID)
	return err == nil && !deleted
}

// Check starts a new epoch, and returns ErrOlderCopy, if the store itself lacks a write that was seen.
func (e Evidence) Check(ctx context.Context, st *store.Store) error {
	missing := func() bool { return e.Missing(ctx, st) }
	if !missing() {
		return nil
	}
	ended, err := st.EndEpochIf(ctx, "the "+e.From+" of "+e.Key.String(), missing)
	if ended {
		return ErrOlderCopy
	}
	return err
}

// SurelyDeleted reports whether a server that has no record is known to be gone. An older copy also lacks the servers
// that were made after it.
func (e Evidence) SurelyDeleted(ctx context.Context, st *store.Store) bool {
	if !st.Inherited() {
		return true
	}
	deleted, _ := st.GameServers.WasDeleted(ctx, e.Key, e.UID) // After a failure, the caller is asked again.
	return deleted
}
