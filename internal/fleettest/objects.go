package fleettest

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
)

// Namespace is where the builders put their objects.
const Namespace = "default"

// Key names an object in Namespace.
func Key(name string) store.Key { return store.Key{Namespace: Namespace, Name: name} }

// Spec is a game with one dynamic port.
func Spec(image string) agonesv1.GameServerSpec {
	return agonesv1.GameServerSpec{
		Ports:    []agonesv1.GameServerPort{{Name: "default", ContainerPort: 7654}},
		Template: &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "game", Image: image}}}},
	}
}

// GameServer is a new server that needs a runtime, with its defaults.
func GameServer(name string, adjust ...func(*agonesv1.GameServer)) *agonesv1.GameServer {
	gs := &agonesv1.GameServer{ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: name}, Spec: Spec("game:1")}
	for _, change := range adjust {
		change(gs)
	}
	gs.Default()
	return gs
}

// Elsewhere makes a server one that runs outside fleetbus, at 127.0.0.1:7654.
func Elsewhere(gs *agonesv1.GameServer) {
	metav1.SetMetaDataAnnotation(&gs.ObjectMeta, agonesv1.DevAddressAnnotation, "127.0.0.1")
	gs.Spec.Ports = []agonesv1.GameServerPort{{Name: "default", PortPolicy: agonesv1.Static, ContainerPort: 7654, HostPort: 7654}}
}

// InFleet gives a server a fleet's label, though no owner.
func InFleet(fleet string) func(*agonesv1.GameServer) {
	return func(gs *agonesv1.GameServer) { metav1.SetMetaDataLabel(&gs.ObjectMeta, agonesv1.FleetNameLabel, fleet) }
}

// ReadyServer is a server that runs Elsewhere and is Ready, so it needs no controller.
func ReadyServer(name string, adjust ...func(*agonesv1.GameServer)) *agonesv1.GameServer {
	gs := GameServer(name, append([]func(*agonesv1.GameServer){Elsewhere}, adjust...)...)
	_ = lifecycle.Register(gs, time.Now()) // refused only for a server that adjust has ended
	return gs
}

// Fleet is a fleet of the image game:1, with its defaults.
func Fleet(name string, replicas int32, adjust ...func(*agonesv1.Fleet)) *agonesv1.Fleet {
	fleet := &agonesv1.Fleet{
		ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: name},
		Spec:       agonesv1.FleetSpec{Replicas: &replicas, Template: agonesv1.GameServerTemplateSpec{Spec: Spec("game:1")}},
	}
	for _, change := range adjust {
		change(fleet)
	}
	fleet.Default()
	return fleet
}

// RunsElsewhere makes a fleet's servers run Elsewhere, so that the controller alone takes them to Ready.
func RunsElsewhere(fleet *agonesv1.Fleet) {
	gs := agonesv1.GameServer{ObjectMeta: fleet.Spec.Template.ObjectMeta, Spec: fleet.Spec.Template.Spec}
	Elsewhere(&gs)
	fleet.Spec.Template = agonesv1.GameServerTemplateSpec{ObjectMeta: gs.ObjectMeta, Spec: gs.Spec}
}

// FromFleet asks for one of a fleet's Ready servers.
func FromFleet(name string) allocationv1.GameServerAllocationSpec {
	selector := metav1.LabelSelector{MatchLabels: map[string]string{agonesv1.FleetNameLabel: name}}
	return allocationv1.GameServerAllocationSpec{Selectors: []allocationv1.GameServerSelector{{LabelSelector: selector}}}
}

// Create stores an object or fails the test.
func Create[T store.Object](t testing.TB, table *store.Table[T], obj T) *store.Record[T] {
	t.Helper()
	record, err := table.Create(Context(t), obj)
	if err != nil {
		t.Fatalf("create %s: %v", obj.GetName(), err)
	}
	return record
}

// Update changes an object in Namespace or fails the test.
func Update[T store.Object](t testing.TB, table *store.Table[T], name string, mutate func(T) error) *store.Record[T] {
	t.Helper()
	record, err := table.Update(Context(t), Key(name), mutate)
	if err != nil {
		t.Fatalf("update %s: %v", name, err)
	}
	return record
}
