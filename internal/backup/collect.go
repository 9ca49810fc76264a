package backup

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/ports"
	"github.com/fleetbus/fleetbus/internal/resource"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

const (
	maxReadings  = 10
	parallelGets = 16
)

// Kinds lists what a backup holds, in the order in which it is restored: an autoscaler acts at once, so it is last.
func Kinds() []*resource.Kind {
	return []*resource.Kind{resource.Fleet, resource.GameServerSet, resource.GameServer, resource.Policy, resource.FleetAutoscaler}
}

// Source reads an installation.
type Source struct {
	List func(context.Context, *resource.Kind) ([]resource.Object, error)
	// Get returns a listed GameServer with its pod template.
	Get func(context.Context, resource.Object) (resource.Object, error)
}

// Collect returns what users have declared, as it was at one moment: it reads until two readings agree.
func Collect(ctx context.Context, source Source) ([]resource.Object, error) {
	objects, before, err := list(ctx, source)
	for range maxReadings {
		if err != nil {
			return nil, err
		}
		getErr := addTemplates(ctx, source, objects)
		if getErr != nil && !apierrors.IsNotFound(getErr) {
			return nil, getErr
		}
		again, after, listErr := list(ctx, source)
		if getErr == nil && listErr == nil && after == before {
			for i, object := range objects {
				objects[i] = Declared(object)
			}
			return objects, nil
		}
		objects, before, err = again, after, listErr
	}
	return nil, errors.New("resources kept being created, changed or deleted while they were read; try again")
}

// list returns the objects that no other made, and a digest of all in them that only users change.
func list(ctx context.Context, source Source) (objects []resource.Object, digest [sha256.Size]byte, err error) {
	sum := sha256.New()
	for _, kind := range Kinds() {
		listed, err := source.List(ctx, kind)
		if err != nil {
			return nil, digest, err
		}
		for _, object := range listed {
			gs, _ := object.(*agonesv1.GameServer)
			if metav1.GetControllerOf(object) != nil || object.GetDeletionTimestamp() != nil || gs != nil && gs.IsBeingDeleted() {
				continue
			}
			objects = append(objects, object)
			steady := Declared(object)
			steady.SetUID(object.GetUID())
			switch steady := steady.(type) {
			case *agonesv1.Fleet:
				steady.Spec.Replicas = nil
			case *agonesv1.GameServer:
				steady.Labels, steady.Annotations, steady.Status = nil, nil, agonesv1.GameServerStatus{}
			}
			if err := json.NewEncoder(sum).Encode(steady); err != nil {
				return nil, digest, err
			}
		}
	}
	return objects, [sha256.Size]byte(sum.Sum(nil)), nil
}

func addTemplates(ctx context.Context, source Source, objects []resource.Object) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelGets)
	for i, object := range objects {
		if resource.Of(object) == resource.GameServer {
			group.Go(func() (err error) {
				objects[i], err = source.Get(ctx, object)
				return err
			})
		}
	}
	return group.Wait()
}

// Declared returns a copy of an object without what the system added.
func Declared(object resource.Object) resource.Object {
	object = object.DeepCopyObject().(resource.Object)
	object.GetObjectKind().SetGroupVersionKind(resource.Of(object).GVK)
	object.SetUID("")
	object.SetResourceVersion("")
	object.SetGeneration(0)
	object.SetCreationTimestamp(metav1.Time{})
	object.SetFinalizers(nil)
	object.SetOwnerReferences(nil)
	switch object := object.(type) {
	case *agonesv1.Fleet:
		object.Status = agonesv1.FleetStatus{}
	case *agonesv1.GameServerSet:
		object.Status = agonesv1.GameServerSetStatus{}
	case *autoscalingv1.FleetAutoscaler:
		object.Status = autoscalingv1.FleetAutoscalerStatus{}
	case *agonesv1.GameServer:
		declareServer(object)
	}
	return object
}

func declareServer(gs *agonesv1.GameServer) {
	status := gs.Status
	gs.Status = agonesv1.GameServerStatus{}
	if _, elsewhere := gs.DevAddress(); elsewhere {
		// The same game runs on, so what it stored still counts.
		gs.Status.Counters, gs.Status.Lists, gs.Status.Players = status.Counters, status.Lists, status.Players
		return
	}
	ofTheGame := func(key, _ string) bool {
		return strings.HasPrefix(key, agonesv1.SDKMetadataPrefix) && key != agonesv1.VersionAnnotation ||
			key == agonesv1.LastAllocatedAnnotation || key == agonesv1.GameServerErroredAtAnnotation
	}
	maps.DeleteFunc(gs.Labels, ofTheGame)
	maps.DeleteFunc(gs.Annotations, ofTheGame)
	gs.Spec.Ports = unnumber(gs.Spec.Ports)
}

// unnumber undoes ports.Assign. The halves of a TCPUDP port are joined, so that they get one number again.
func unnumber(numbered []agonesv1.GameServerPort) []agonesv1.GameServerPort {
	numbered = slices.Clone(numbered)
	for i := 0; i < len(numbered); i++ {
		whole := numbered[i]
		if name, ok := strings.CutSuffix(whole.Name, "-tcp"); ok && whole.HostPort != 0 {
			whole.Name, whole.Protocol = name, agonesv1.ProtocolTCPUDP
			halves := ports.Expand([]agonesv1.GameServerPort{whole})
			twin := slices.IndexFunc(numbered, func(port agonesv1.GameServerPort) bool { return equality.Semantic.DeepEqual(port, halves[1]) })
			if twin > i && numbered[i].Protocol == halves[0].Protocol {
				numbered[i] = whole
				numbered = slices.Delete(numbered, twin, twin+1)
			}
		}
		switch port := &numbered[i]; port.PortPolicy {
		case agonesv1.Dynamic:
			port.HostPort = 0
		case agonesv1.Passthrough:
			port.HostPort, port.ContainerPort = 0, 0
		}
	}
	return numbered
}
