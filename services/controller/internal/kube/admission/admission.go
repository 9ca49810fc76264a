// Package admission answers the API server's webhooks with the defaults and validation that the bus uses.
package admission

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"

	"github.com/fleetbus/fleetbus/internal/bus"
	"github.com/fleetbus/fleetbus/internal/model/resource"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/mirror"
	"github.com/fleetbus/fleetbus/services/controller/internal/kube/portpool"
)

// A review holds an object twice, and the API server takes objects of up to 3 MiB.
const maxReviewBytes = 7 << 20

// Webhooks reviews users' requests. The webhook configuration keeps the controller's own
// writes of GameServers and sets away from it.
type Webhooks struct {
	Ranges portpool.Ranges
	// HidesMatch reports whether a resource shows as free a server that the bus has allocated.
	HidesMatch func(ctx context.Context, resource *agonesv1.GameServer) bool
}

// Register adds /mutate and /validate to a mux.
func (w *Webhooks) Register(mux *http.ServeMux) {
	mux.Handle("POST /mutate", review(mutate))
	mux.Handle("POST /validate", review(func(ctx context.Context, r request) ([]byte, error) { return nil, w.validate(ctx, r) }))
}

// request is a decoded review. The object is nil for a deletion, and old is nil for a creation.
type request struct {
	sent        []byte
	object, old resource.Object
}

// review decides on a request, and may patch its object.
type review func(ctx context.Context, r request) (patch []byte, err error)

func (decide review) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var in admissionv1.AdmissionReview
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxReviewBytes)).Decode(&in); err != nil || in.Request == nil {
		http.Error(w, "the body is not an AdmissionReview with a request", http.StatusBadRequest)
		return
	}
	out := &admissionv1.AdmissionResponse{UID: in.Request.UID}
	req, err := decode(in.Request)
	if err == nil {
		out.Patch, err = decide(r.Context(), req)
	}
	if out.Allowed = err == nil; !out.Allowed {
		out.Result = new(bus.StatusOf(err))
	} else if out.Patch != nil {
		out.PatchType = new(admissionv1.PatchTypeJSONPatch)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: in.TypeMeta, Response: out})
}

func decode(in *admissionv1.AdmissionRequest) (request, error) {
	kind, ok := resource.Lookup(in.Kind.Kind + "." + in.Kind.Group)
	if !ok {
		return request{}, bus.BadRequest("fleetbus does not review %s", in.Kind)
	}
	read := func(raw []byte) (resource.Object, error) {
		if len(raw) == 0 {
			return nil, nil
		}
		object := kind.New()
		if err := kjson.UnmarshalCaseSensitivePreserveInts(raw, object); err != nil {
			return nil, bus.BadRequest("the %s cannot be read: %v", kind.GVK.Kind, err)
		}
		return object, nil
	}
	object, err := read(in.Object.Raw)
	if err != nil {
		return request{}, err
	}
	// A stored object that cannot be read must stay open to repair and deletion.
	old, _ := read(in.OldObject.Raw)
	return request{sent: in.Object.Raw, object: object, old: old}, nil
}

func mutate(_ context.Context, r request) ([]byte, error) {
	if r.object == nil {
		return nil, nil
	}
	before, err := json.Marshal(r.object)
	if err != nil {
		return nil, err
	}
	keepLinks(r.object, r.old)
	switch object := r.object.(type) {
	case *agonesv1.GameServer:
		if r.old == nil {
			object.Default()
			if !slices.Contains(object.Finalizers, agonesv1.FinalizerName) {
				object.Finalizers = append(object.Finalizers, agonesv1.FinalizerName)
			}
		}
	case *agonesv1.GameServerSet:
	case *agonesv1.Fleet:
		object.Default()
		// A manifest that leaves the size to an autoscaler must not empty the Fleet, and /scale needs a number.
		if old, _ := r.old.(*agonesv1.Fleet); object.Spec.Replicas == nil {
			object.Spec.Replicas = new(old.DesiredReplicas())
		}
	default:
		object.Default()
	}
	after, err := json.Marshal(r.object)
	if err != nil {
		return nil, err
	}
	return patch(r.sent, before, after)
}

// keepLinks keeps the mirror's annotations out of users' hands: a copy of a resource does not inherit them,
// and a replacement does not lose them.
func keepLinks(object, old resource.Object) {
	annotations := object.GetAnnotations()
	for _, key := range []string{mirror.RecordUID, mirror.Written} {
		delete(annotations, key)
		if old == nil || old.GetAnnotations()[key] == "" {
			continue
		}
		if annotations == nil {
			annotations = map[string]string{}
		}
		annotations[key] = old.GetAnnotations()[key]
	}
	object.SetAnnotations(annotations)
}

func (w *Webhooks) validate(ctx context.Context, r request) error {
	if old, ok := r.old.(*agonesv1.GameServer); ok {
		gs, _ := r.object.(*agonesv1.GameServer)
		endsMatch := gs == nil || gs.Status.State != old.Status.State && gs.Status.State != agonesv1.GameServerStateAllocated
		if endsMatch && old.DeletionTimestamp == nil && w.HidesMatch(ctx, old) {
			return apierrors.NewConflict(resource.GameServer.GroupResource(), old.Name,
				errors.New("the server has just been allocated, and is in a match; read it again before you change its state or delete it"))
		}
	}
	if r.object == nil || r.old != nil && onlyHousekeeping(r.object, r.old) {
		return nil
	}
	return Validate(r.object, r.old, w.Ranges)
}

// Validate checks a defaulted object as the bus would, and its ports against this cluster's ranges.
func Validate(object, old resource.Object, ranges portpool.Ranges) error {
	errs := resource.Validate(object, old, time.Now())
	switch object := object.(type) {
	case *agonesv1.GameServer:
		if old == nil {
			errs = append(errs, ranges.Validate(object.Spec.Ports, field.NewPath("spec", "ports"))...)
		}
	case *agonesv1.GameServerSet:
		errs = append(errs, ranges.Validate(object.Spec.Template.Spec.Ports, templatePorts)...)
	case *agonesv1.Fleet:
		errs = append(errs, ranges.Validate(object.Spec.Template.Spec.Ports, templatePorts)...)
	}
	return resource.Invalid(object, errs)
}

var templatePorts = field.NewPath("spec", "template", "spec", "ports")

// onlyHousekeeping reports whether an update changes no more than metadata and size, which the API server checks.
// An object that time or a new configuration made invalid can then still be scaled and deleted.
func onlyHousekeeping(object, old resource.Object) bool {
	bare := func(object resource.Object) resource.Object {
		object = object.DeepCopyObject().(resource.Object)
		object.Default()
		reflect.ValueOf(object).Elem().FieldByName("ObjectMeta").Set(reflect.ValueOf(metav1.ObjectMeta{}))
		switch object := object.(type) {
		case *agonesv1.Fleet:
			object.Spec.Replicas = nil
		case *agonesv1.GameServerSet:
			object.Spec.Replicas = 0
		}
		return object
	}
	return equality.Semantic.DeepEqual(bare(object), bare(old))
}
