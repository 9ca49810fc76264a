//go:build integration

package integration

import (
	"errors"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/test/e2e/cluster"
)

func TestKubectlAndTheBusRefuseAlike(t *testing.T) {
	c := install(t)
	for field, spoil := range map[string]func(*agonesv1.GameServerSpec){
		"ports[0].hostPort":      func(s *agonesv1.GameServerSpec) { s.Ports[0].HostPort = 7000 },
		"ports[0].containerPort": func(s *agonesv1.GameServerSpec) { s.Ports[0].ContainerPort = 0 },
		"ports[0].range":         func(s *agonesv1.GameServerSpec) { s.Ports[0].Range = "unknown" },
		"container": func(s *agonesv1.GameServerSpec) {
			s.Template.Spec.Containers = append(s.Template.Spec.Containers, corev1.Container{Name: "other", Image: "other"})
		},
	} {
		gs, fleet := cluster.GameServer("bad"), cluster.Fleet("bad", 1)
		gs.Namespace, fleet.Namespace = c.Namespace, c.Namespace
		spoil(&gs.Spec)
		spoil(&fleet.Spec.Template.Spec)
		for path, object := range map[string]client.Object{"spec." + field: gs, "spec.template.spec." + field: fleet} {
			for way, err := range map[string]error{"kubectl": c.Client.Create(t.Context(), object), "the bus": c.Bus().Apply(t.Context(), object)} {
				var refusal *apierrors.StatusError
				if !errors.As(err, &refusal) || !apierrors.IsInvalid(err) ||
					!slices.ContainsFunc(refusal.ErrStatus.Details.Causes, func(cause metav1.StatusCause) bool { return cause.Field == path }) {
					t.Errorf("%s, by %s: %v", path, way, err)
				}
			}
		}
	}
	c.AwaitNothing()
}

func TestAdmissionFillsInDefaults(t *testing.T) {
	c := install(t)
	gs := cluster.GameServer("plain")
	gs.Namespace = c.Namespace
	c.Check(c.Client.Create(t.Context(), gs, client.DryRunAll))
	if port := gs.Spec.Ports[0]; port.PortPolicy != agonesv1.Dynamic || port.Protocol != corev1.ProtocolUDP || gs.Spec.Container != "game" ||
		gs.Status.State != "PortAllocation" || !slices.Contains(gs.Finalizers, agonesv1.FinalizerName) {
		t.Errorf("got %+v", gs)
	}
	c.AwaitNothing()
}
