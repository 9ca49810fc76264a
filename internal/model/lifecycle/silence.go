package lifecycle

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// monitoredAnnotation marks a server that runs elsewhere and has sent a health command. It is the only trace that
// those commands leave in the store.
const monitoredAnnotation = "fleetbus.dev/health-monitored"

// Heard takes a health command. It starts the watch for silence, and offers again a server that silence took away.
func Heard(gs *agonesv1.GameServer, now time.Time) error {
	if gs.Status.State == agonesv1.GameServerStateUnhealthy && gs.Status.Reason == ReasonHealthSilence && !gs.IsBeingDeleted() {
		enter(gs, agonesv1.GameServerStateReady, "", "", now)
	}
	if Ended(gs) {
		return ErrEnded
	}
	if _, elsewhere := gs.DevAddress(); elsewhere && !gs.Spec.Health.Disabled {
		metav1.SetMetaDataAnnotation(&gs.ObjectMeta, monitoredAnnotation, "true")
	}
	return nil
}

// SilenceLimit is how long the server may go without a health command. Only a Ready server has one: silence never
// ends a match.
func SilenceLimit(gs *agonesv1.GameServer) (time.Duration, bool) {
	health := gs.Spec.Health
	if gs.Status.State != agonesv1.GameServerStateReady || gs.IsBeingDeleted() || health.Disabled || gs.Annotations[monitoredAnnotation] == "" {
		return 0, false
	}
	seconds := int64(max(health.PeriodSeconds, 1)) * int64(max(health.FailureThreshold, 1))
	return time.Duration(min(seconds, maxReserveSeconds)) * time.Second, true
}

// Silence takes a server out of the pool until it is Heard again.
func Silence(gs *agonesv1.GameServer, limit time.Duration, now time.Time) error {
	return Unhealthy(gs, ReasonHealthSilence, fmt.Sprintf("no health command for %s; the next one makes it Ready again", limit), now)
}
