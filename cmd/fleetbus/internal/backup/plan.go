package backup

import (
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/model/resource"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

// Step is what a restore does about one object.
type Step struct {
	// Apply is nil if nothing is written.
	Apply resource.Object
	// Outcome is printed after the object's name.
	Outcome string
}

// Plan decides a restore's step for a saved object. live is the existing object of that name, and fleet is a saved
// autoscaler's fleet; either may be nil. No step deletes anything, touches a server that exists, or offers one
// that may be in a match.
func Plan(saved, live resource.Object, fleet *agonesv1.Fleet, overwrite bool) Step {
	next, kind := asDeclared(saved), resource.Of(saved)
	outcome := "created"
	switch {
	case live == nil:
	case live.GetDeletionTimestamp() != nil:
		return Step{Outcome: "skipped: it is being deleted"}
	case kind == resource.GameServer, kind == resource.GameServerSet:
		return Step{Outcome: "kept"}
	case equality.Semantic.DeepEqual(next, asDeclared(live)):
		return Step{Outcome: "unchanged"}
	case !overwrite:
		return Step{Outcome: "kept, though it differs from the backup"}
	default:
		outcome = "configured"
	}

	// A new record of a server that runs elsewhere would be Ready at once, whatever the game at that address is doing.
	const unsized = " with no servers: they run elsewhere and may be in matches; scale it when they are free"
	switch next := next.(type) {
	case *agonesv1.GameServer:
		if _, elsewhere := next.DevAddress(); elsewhere {
			next.Status.State, next.Status.Reason = agonesv1.GameServerStateReserved, lifecycle.ReasonRecovering
			next.Status.Message = "restored from a backup; send ready or allocate to say whether a match is on"
			outcome += " as Reserved: it runs elsewhere and may be in a match; send ready or allocate"
		}
	case *agonesv1.GameServerSet:
		if runsElsewhere(&next.Spec.Template) {
			next.Spec.Replicas = 0
			outcome += unsized
		}
	case *agonesv1.Fleet:
		if runsElsewhere(&next.Spec.Template) {
			if live != nil {
				return Step{Outcome: "kept, though it differs from the backup: its servers run elsewhere"}
			}
			next.Spec.Replicas = new(int32(0))
			outcome += unsized
		}
	case *autoscalingv1.FleetAutoscaler:
		if fleet != nil && runsElsewhere(&fleet.Spec.Template) && fleet.DesiredReplicas() == 0 {
			return Step{Outcome: "skipped: its fleet runs elsewhere; scale that, and restore again"}
		}
	}
	return Step{Apply: next, Outcome: outcome}
}

func runsElsewhere(template *agonesv1.GameServerTemplateSpec) bool {
	_, elsewhere := template.Annotations[agonesv1.DevAddressAnnotation]
	return elsewhere
}
