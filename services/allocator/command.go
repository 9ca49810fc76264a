package allocator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/bus"
	"github.com/fleetbus/fleetbus/internal/bus/wire"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
	"github.com/fleetbus/fleetbus/services/allocator/internal/choose"
)

const (
	commandSubject = wire.CommandPrefix + string(events.KindAllocation) + ".*.*." + string(events.VerbCreate)
	// commandTimeout is above the longest wait. Each step of a request has a limit of its own.
	commandTimeout = 15 * time.Minute
)

// command answers fleetbus.cmd.allocation.<namespace>._.create.
func (a *allocator) command(ctx context.Context, req *bus.Request) (json.RawMessage, error) {
	gsa, err := readCommand(req)
	if err != nil {
		return nil, err
	}
	ownKey := gsa.Spec.IdempotencyKey
	if ownKey == "" && req.ID != "" {
		sum := sha256.Sum256([]byte(req.ID))
		gsa.Spec.IdempotencyKey = "command-" + hex.EncodeToString(sum[:16])
	}
	var res *result
	if !req.DryRun {
		res, err = a.allocate(ctx, gsa)
	} else if err = admit(gsa); err == nil {
		if gsa.Spec.MultiClusterSetting.Enabled {
			return nil, bus.BadRequest("a multi-cluster allocation has no dry run")
		}
		res, err = a.decider.Preview(ctx, gsa.Namespace, &gsa.Spec)
	}
	if err != nil {
		return nil, err
	}
	gsa.Spec.IdempotencyKey, gsa.Status, gsa.CreationTimestamp = ownKey, *res, metav1.Now()
	if res.State == allocationv1.GameServerAllocationAllocated && res.Source == choose.SourceLocal {
		gsa.Name = res.GameServerName
	}
	return json.Marshal(gsa)
}

// readCommand takes a whole GameServerAllocation, or only its spec.
func readCommand(req *bus.Request) (*allocationv1.GameServerAllocation, error) {
	if req.Name != "" {
		return nil, bus.BadRequest("an allocation has no name: write _ in place of %q in the subject", req.Name)
	}
	if req.IfUID != "" || req.IfRevision != 0 {
		return nil, bus.BadRequest("an allocation names no object, so it takes neither ifUid nor ifRevision")
	}
	var head struct {
		Kind, APIVersion string
		Spec             json.RawMessage
	}
	_ = json.Unmarshal(req.Body, &head) // Decode reports what is wrong.
	gsa := &allocationv1.GameServerAllocation{}
	var err error
	switch {
	case head.Kind != "" && head.Kind != "GameServerAllocation":
		err = bus.BadRequest("the body is a %s, not a GameServerAllocation", head.Kind)
	case head.Kind != "" || head.APIVersion != "" || head.Spec != nil:
		err = req.Decode(gsa)
	default:
		err = req.Decode(&gsa.Spec)
	}
	if err != nil {
		return nil, err
	}
	if req.Namespace != "" && gsa.Namespace != "" && gsa.Namespace != req.Namespace {
		return nil, bus.BadRequest("the subject names the namespace %s but the body names %s", req.Namespace, gsa.Namespace)
	}
	// The subject alone decides, since NATS permissions see only that.
	if req.Namespace == "" && cmp.Or(gsa.Namespace, metav1.NamespaceDefault) != metav1.NamespaceDefault {
		return nil, bus.BadRequest("the body names the namespace %s, so the subject must too", gsa.Namespace)
	}
	gsa.Namespace = req.Namespace
	return gsa, nil
}
