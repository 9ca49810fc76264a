package leader

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fleetbus/fleetbus/internal/model/scaling"
	"github.com/fleetbus/fleetbus/internal/store"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

// countInterval spaces the writes that change only currentReplicas.
const countInterval = time.Second

var errReplaced = errors.New("the autoscaler was replaced")

// report writes the status of each of the fleet's autoscalers.
func (lp *loop) report(ctx context.Context, autoscalers []*autoscalingv1.FleetAutoscaler, result outcome, next *schedule) {
	oldest := autoscalers[0]
	for _, fas := range autoscalers[1:] {
		result.overrules = append(result.overrules, fas.Name)
	}
	for _, fas := range autoscalers {
		if fas != oldest {
			result = outcome{fleet: lp.fleet.Name, overruledBy: oldest.Name}
		}
		err := lp.writeStatus(ctx, fas, result, next)
		if err != nil && ctx.Err() == nil && !apierrors.IsNotFound(err) && !errors.Is(err, errReplaced) {
			lp.env.Log.WarnContext(ctx, "an autoscaler's status was not stored", "autoscaler", store.KeyOf(fas).String(), "error", err)
			next.notAfter(time.Now().Add(writeRetry))
		}
	}
}

func (lp *loop) writeStatus(ctx context.Context, fas *autoscalingv1.FleetAutoscaler, result outcome, next *schedule) error {
	table, key, now := lp.env.Store.FleetAutoscalers, store.KeyOf(fas), time.Now()
	stored := table.Get(key)
	if stored == nil {
		return nil
	}
	writes := statusWrites(stored.Object.Status, fas.Generation, result, now)
	if first := writes[0]; first.reason == "" {
		sameCount := first.status.CurrentReplicas == stored.Object.Status.CurrentReplicas
		first.status.CurrentReplicas = stored.Object.Status.CurrentReplicas
		if equality.Semantic.DeepEqual(first.status, stored.Object.Status) {
			if sameCount {
				return nil
			}
			// Delaying the write takes another pass, which would be an extra call for a webhook or module.
			if due := lp.memory.statusWritten.Add(countInterval); now.Before(due) && !scaling.AsksRemotely(fas.Spec.Policy) {
				next.notAfter(due)
				return nil
			}
		}
	}

	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	lp.memory.statusWritten = now
	if err := result.failure(); err != nil && writes[0].reason != "" {
		lp.env.Log.WarnContext(ctx, "a fleet cannot be autoscaled", "autoscaler", key.String(), "error", err)
	}
	for _, write := range writes {
		if _, err := table.Update(ctx, key, func(latest *autoscalingv1.FleetAutoscaler) error {
			if latest.UID != fas.UID {
				return errReplaced
			}
			latest.Status = write.status
			return nil
		}, store.WithReason(write.reason)); err != nil {
			return err
		}
	}
	return nil
}
