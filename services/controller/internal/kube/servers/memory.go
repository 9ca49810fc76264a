package servers

import (
	"context"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/store"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/verdict"
)

// memory is what the leader knows of one server beyond the caches. Losing it costs a repeated request or wait.
type memory struct {
	// The lock keeps a server's Pod pass and mirror pass apart.
	sync.Mutex
	recollection
}

type recollection struct {
	// resource is the newest version seen, which the cache may not have yet.
	resource *server
	// absorbed is the resource's fields when its edits were last stored. It is the base of the next diff
	// for as long as the resource has the same mirror annotation, absorbedUnder.
	absorbed      mirror.Base
	absorbedUnder string

	drift    verdict.Drift
	stalled  bool
	deferred bool
	// The steps of an ending that need no repeat.
	resourceDeleted, podDeleted, released bool
}

func (r *Runtime) lock(key store.Key) *memory {
	found, _ := r.memories.LoadOrStore(key, &memory{})
	m := found.(*memory)
	m.Lock()
	return m
}

// newest remembers a version of the resource, and returns the newest one known. It passes nil through.
func (m *memory) newest(resource *server) *server {
	if resource == nil {
		return nil
	}
	if m.resource == nil || m.resource.UID != resource.UID {
		m.recollection = recollection{}
	} else if order, err := resourceversion.CompareResourceVersion(m.resource.ResourceVersion, resource.ResourceVersion); err == nil && order >= 0 {
		return m.resource
	}
	trimmed := *resource
	trimmed.Spec.Template, trimmed.ManagedFields = nil, nil
	m.resource = &trimmed
	return m.resource
}

// podOf returns the Pod that a resource owns. Only the API server itself can say that there is none.
func (r *Runtime) podOf(ctx context.Context, resource *server) (*corev1.Pod, error) {
	if pod, err := ownedPod(ctx, r.cache, resource); pod != nil || err != nil {
		return pod, err
	}
	return ownedPod(ctx, r.API, resource)
}

func ownedPod(ctx context.Context, from client.Reader, resource *server) (*corev1.Pod, error) {
	pod, err := cluster.Find[corev1.Pod](ctx, from, store.KeyOf(resource))
	if pod == nil || !metav1.IsControlledBy(pod, resource) {
		return nil, err
	}
	return pod, nil
}
