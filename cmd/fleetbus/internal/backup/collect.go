package backup

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/model/resource"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

const (
	maxReadings  = 10
	parallelGets = 16
)

// kinds lists what a backup holds, in the order in which it is restored: an autoscaler acts at once, so it is last.
func kinds() []*resource.Kind {
	return []*resource.Kind{resource.Fleet, resource.GameServerSet, resource.GameServer, resource.Policy, resource.FleetAutoscaler}
}

// Source reads an installation.
type Source struct {
	List func(context.Context, *resource.Kind) ([]resource.Object, error)
	// Get returns a listed GameServer with its pod template.
	Get func(context.Context, resource.Object) (resource.Object, error)
}

// Collect returns what users have declared, as it was at one moment: it reads until two lists in a row agree.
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
				objects[i] = asDeclared(object)
			}
			return objects, nil
		}
		objects, before, err = again, after, listErr
	}
	return nil, errors.New("resources kept being created, changed or deleted while they were read; try again")
}

// list returns the objects that have no owner, and a digest of those parts of them that only users change.
func list(ctx context.Context, source Source) (objects []resource.Object, digest [sha256.Size]byte, err error) {
	sum := sha256.New()
	for _, kind := range kinds() {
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
			userPart := asDeclared(object)
			userPart.SetUID(object.GetUID())
			switch userPart := userPart.(type) {
			case *agonesv1.Fleet:
				userPart.Spec.Replicas = nil
			case *agonesv1.GameServer:
				userPart.Labels, userPart.Annotations, userPart.Status = nil, nil, agonesv1.GameServerStatus{}
			}
			if err := json.NewEncoder(sum).Encode(userPart); err != nil {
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
