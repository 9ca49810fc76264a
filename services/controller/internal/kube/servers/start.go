package servers

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/model/ports"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/podspec"
)

// refusal is a reason why a server cannot start that a retry will not cure.
type refusal struct {
	reason string
	error
}

func refusedAs(reason string, err error) error {
	if cluster.Refused(err) {
		return refusal{reason, err}
	}
	return err
}

// start gives a server its ports, its resource if that is nil, and its Pod. Any step may be repeated.
func (r *Runtime) start(ctx context.Context, m *memory, record *store.GameServer, resource *server) error {
	err := r.build(ctx, m, record, resource)
	var refused refusal
	if err != nil && !errors.As(err, &refused) {
		return err
	}
	_, err = r.Store.GameServers.Update(ctx, record.Key(), func(gs *server) error {
		_, elsewhere := gs.DevAddress()
		switch {
		case gs.UID != record.Object.UID:
			return cluster.ErrBehind
		case refused.error != nil:
			return lifecycle.Fail(gs, refused.reason, refused.Error(), time.Now())
		case elsewhere:
			return claimAndRegister(gs, time.Now())
		}
		return lifecycle.Start(gs, time.Now())
	})
	if errors.Is(err, lifecycle.ErrEnded) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

func (r *Runtime) build(ctx context.Context, m *memory, record *store.GameServer, resource *server) error {
	var set *agonesv1.GameServerSet
	template, err := r.Store.Template(record)
	if err == nil && resource == nil {
		set, err = r.setOf(ctx, record.Object)
	}
	_, elsewhere := record.Object.DevAddress()
	if err == nil && !elsewhere {
		record, err = r.claim(ctx, record)
	}
	if err != nil {
		return err
	}
	if resource == nil {
		resource, err = r.createResource(ctx, record, template, set)
		resource = m.newest(resource)
	} else if len(ports.Unassigned(resource.Spec.Ports)) > 0 {
		// The resource is where the numbers survive a loss of the bus's data.
		err = r.show(ctx, m, resource)
	}
	if err != nil || elsewhere {
		return err
	}
	return r.createPod(ctx, podspec.Server{Record: record.Object, Template: template, ResourceUID: resource.UID})
}

// setOf returns the resource of a server's set. Under one that is going, nothing more is made.
func (r *Runtime) setOf(ctx context.Context, gs *server) (*agonesv1.GameServerSet, error) {
	owner := mirror.Owner(gs)
	set, err := cluster.Find[agonesv1.GameServerSet](ctx, r.cache, store.Key{Namespace: gs.Namespace, Name: owner.Name})
	if err == nil && (set == nil || set.DeletionTimestamp != nil || mirror.UIDOf(set) != owner.UID && !r.isSetRecord(set, owner)) {
		return nil, cluster.ErrBehind
	}
	return set, err
}

func (r *Runtime) isSetRecord(set *agonesv1.GameServerSet, owner *metav1.OwnerReference) bool {
	record := r.Store.GameServerSets.Get(store.KeyOf(set))
	return record != nil && record.Object.UID == owner.UID && mirror.Linked(set, record.Object)
}

// claim numbers the ports and adds the finalizer, in one write.
func (r *Runtime) claim(ctx context.Context, record *store.GameServer) (*store.GameServer, error) {
	gs, owner := record.Copy(), record.Key().String()
	r.ports.Hold(owner, gs.Spec.Ports)
	numbered, err := ports.Assign(gs.Spec.Ports, func(port agonesv1.GameServerPort) (int32, error) { return r.ports.Pick(owner, port.Range) })
	if err != nil {
		r.ports.Release(owner)
		return nil, refusal{"NoPort", err}
	}
	gs.Spec.Ports = numbered
	if !lifecycle.Claimed(gs) {
		gs.Finalizers = append(gs.Finalizers, agonesv1.FinalizerName)
	}
	if gs.Status.State == agonesv1.GameServerStatePortAllocation {
		gs.Status.State, gs.Status.StateSince = agonesv1.GameServerStateCreating, new(metav1.NewMicroTime(time.Now().Truncate(time.Microsecond)))
	}
	return r.Store.GameServers.Swap(ctx, record, gs)
}

func (r *Runtime) createResource(ctx context.Context, record *store.GameServer, template *corev1.PodTemplateSpec, set *agonesv1.GameServerSet) (*server, error) {
	bare := &server{ObjectMeta: mirror.ResourceMeta(record.Object), Spec: record.Copy().Spec}
	bare.Spec.Template = template
	bare.OwnerReferences = mirror.OwnedBy("GameServerSet", set.Name, set.UID)
	bare.Finalizers = []string{agonesv1.FinalizerName}
	// The Pod follows within milliseconds, and showing that now saves a write.
	starting := record.Copy()
	if starting.Status.State == agonesv1.GameServerStateCreating {
		starting.Status.State = agonesv1.GameServerStateStarting
	}
	resource, _ := mirror.Render(bare, starting, record.Revision)
	if err := r.API.Create(ctx, resource); err != nil {
		return nil, refusedAs("ResourceRefused", err)
	}
	return resource, nil
}

func (r *Runtime) createPod(ctx context.Context, s podspec.Server) (err error) {
	key := store.KeyOf(s.Record)
	if s.Credentials, s.BusCA, err = r.Credentials(key); err != nil {
		return err
	}
	pod, err := r.Pods.Build(s)
	if err != nil {
		return refusal{"PodInvalid", err}
	}
	create := func() error {
		if err := r.Namespaces.Ensure(ctx, key.Namespace); err != nil {
			return err
		}
		return r.API.Create(ctx, pod)
	}
	if err = create(); apierrors.IsForbidden(err) && strings.Contains(err.Error(), fmt.Sprintf("serviceaccount %q not found", r.Pods.ServiceAccount)) {
		r.Namespaces.Forget(key.Namespace)
		err = create()
	}
	if err == nil {
		return nil
	}
	// An earlier try may have landed. A full quota then answers before the name's being taken does.
	other, findErr := cluster.Find[corev1.Pod](ctx, r.API, key)
	if other == nil {
		return errors.Join(refusedAs("PodRefused", err), findErr)
	}
	switch owner := metav1.GetControllerOf(other); {
	case owner != nil && owner.UID == s.ResourceUID:
		return nil
	case other.DeletionTimestamp != nil, owner != nil && owner.Kind == "GameServer":
		return cluster.ErrBehind // The Pod of an earlier server of this name is on its way out.
	}
	return refusal{"PodRefused", fmt.Errorf("another Pod is named %q", key.Name)}
}

// register gives a server that runs elsewhere its address. It is claimed too, so that its record outlasts its resource.
func (r *Runtime) register(ctx context.Context, gs *server) error {
	if address, _ := gs.DevAddress(); lifecycle.Claimed(gs) && !lifecycle.BeforeReady(gs) && gs.Status.Address == address {
		return nil
	}
	return r.change(ctx, gs, claimAndRegister)
}

func claimAndRegister(gs *server, now time.Time) error {
	if err := lifecycle.Start(gs, now); err != nil {
		return err
	}
	return lifecycle.Register(gs, now)
}
