// Package mirror copies a GameServer's record to its resource, so that kubectl and Kubernetes clients can read it.
package mirror

import (
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/edits"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/link"
)

// Render returns a resource as it must be to mirror a record, and whether that is a change.
// It overwrites a user's edits, so store those first.
func Render(resource, record *agonesv1.GameServer, revision uint64) (*agonesv1.GameServer, bool) {
	want, from := resource.DeepCopy(), record.DeepCopy()
	want.Labels = from.Labels
	want.Annotations = map[string]string{}
	maps.Copy(want.Annotations, link.Annotations(from, resource.Annotations))
	if record.UID != resource.UID {
		want.Annotations[link.RecordUID] = string(record.UID)
	}
	want.Spec.Ports = from.Spec.Ports
	want.Status = from.Status
	want.Status.ImmutableReplicas = 1
	if resource.Status.State == agonesv1.GameServerStateStarting && want.Status.State == resource.Status.State {
		want.Status.StateSince = resource.Status.StateSince.DeepCopy() // Created as Starting a moment early: not worth a write.
	}
	if base, _ := edits.LastWritten(resource); base.Matches(want) && equality.Semantic.DeepEqual(want, resource) {
		return resource, false
	}
	want.Annotations[link.Written] = edits.BaseOf(want).Encode(revision, resource.Generation)
	return want, true
}
