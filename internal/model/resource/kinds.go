// Package resource knows the six kinds by their names, and admits objects of any of them.
package resource

import (
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
	multiclusterv1 "github.com/fleetbus/fleetbus/pkg/api/multicluster/v1"
)

// Object is a pointer to a resource of one of the kinds.
type Object interface {
	metav1.Object
	runtime.Object
	Default()
	Validate() field.ErrorList
}

// Kind describes one kind of resource. Kinds are compared as pointers.
type Kind struct {
	// Name is the kind in subjects, such as "gameserver".
	Name       string
	Plural     string
	ShortNames []string
	GVK        schema.GroupVersionKind

	goType reflect.Type
}

// The kinds.
var (
	GameServer      = newKind[agonesv1.GameServer](agonesv1.GroupVersion, "gameserver", "gameservers", "gs")
	GameServerSet   = newKind[agonesv1.GameServerSet](agonesv1.GroupVersion, "gameserverset", "gameserversets", "gss", "gsset")
	Fleet           = newKind[agonesv1.Fleet](agonesv1.GroupVersion, "fleet", "fleets", "flt")
	FleetAutoscaler = newKind[autoscalingv1.FleetAutoscaler](autoscalingv1.GroupVersion, "fleetautoscaler", "fleetautoscalers", "fas")
	Policy          = newKind[multiclusterv1.GameServerAllocationPolicy](multiclusterv1.GroupVersion, "gameserverallocationpolicy", "gameserverallocationpolicies", "gsap")
	Allocation      = newKind[allocationv1.GameServerAllocation](allocationv1.GroupVersion, "allocation", "gameserverallocations", "gsa")
)

func newKind[T any](version schema.GroupVersion, name, plural string, short ...string) *Kind {
	goType := reflect.TypeFor[T]()
	return &Kind{Name: name, Plural: plural, ShortNames: short, GVK: version.WithKind(goType.Name()), goType: goType}
}

// Stored returns the kinds that are kept, which is all but Allocation, with owners before what they own.
func Stored() []*Kind { return []*Kind{Fleet, FleetAutoscaler, GameServerSet, GameServer, Policy} }

// All returns every kind.
func All() []*Kind { return append(Stored(), Allocation) }

// Lookup finds a kind by any name that kubectl takes, in any letter case: "gs", "GameServer", "gameservers.agones.dev".
func Lookup(name string) (*Kind, bool) {
	name, group, qualified := strings.Cut(strings.ToLower(name), ".")
	for _, kind := range All() {
		if qualified && group != kind.GVK.Group && group != kind.GVK.Version+"."+kind.GVK.Group {
			continue
		}
		if name == kind.Name || name == kind.Plural || name == strings.ToLower(kind.GVK.Kind) || slices.Contains(kind.ShortNames, name) {
			return kind, true
		}
	}
	return nil, false
}

// Of returns the kind of an object by its Go type, or nil for a type that is none of them.
func Of(object runtime.Object) *Kind {
	for _, kind := range All() {
		if reflect.TypeOf(object) == reflect.PointerTo(kind.goType) {
			return kind
		}
	}
	return nil
}

// New returns an empty object with its apiVersion and kind set.
func (k *Kind) New() Object {
	object := reflect.New(k.goType).Interface().(Object)
	object.GetObjectKind().SetGroupVersionKind(k.GVK)
	return object
}

// GroupResource names the kind in errors such as NotFound.
func (k *Kind) GroupResource() schema.GroupResource {
	return schema.GroupResource{Group: k.GVK.Group, Resource: k.Plural}
}

// Ref names an object as kubectl does: "fleet.agones.dev/arena".
func (k *Kind) Ref(name string) string {
	return strings.ToLower(k.GVK.Kind) + "." + k.GVK.Group + "/" + name
}
