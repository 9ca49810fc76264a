package v1

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetbus/fleetbus/pkg/api/internal/check"
)

// validatePodTemplate catches the common mistakes early. Kubernetes judges the rest when the Pod is created.
func validatePodTemplate(path *field.Path, template *corev1.PodTemplateSpec) field.ErrorList {
	errs := check.Metadata(path.Child("metadata"), template.Labels, template.Annotations)
	seen := map[string]bool{}
	validate := func(list *field.Path, containers []corev1.Container) {
		for i := range containers {
			name, path := containers[i].Name, list.Index(i)
			switch {
			case name == "":
				errs = append(errs, field.Required(path.Child("name"), ""))
			case seen[name]:
				errs = append(errs, field.Duplicate(path.Child("name"), name))
			default:
				errs = append(errs, check.Invalid(path.Child("name"), name, validation.IsDNS1123Label(name))...)
			}
			seen[name] = true
			errs = append(errs, validateResources(path.Child("resources"), containers[i].Resources)...)
		}
	}
	validate(path.Child("spec", "containers"), template.Spec.Containers)
	validate(path.Child("spec", "initContainers"), template.Spec.InitContainers)
	return errs
}

func validateResources(path *field.Path, resources corev1.ResourceRequirements) field.ErrorList {
	notNegative := func(path *field.Path, quantity resource.Quantity) field.ErrorList {
		if quantity.Sign() < 0 {
			return field.ErrorList{field.Invalid(path, quantity.String(), "must be greater than or equal to 0")}
		}
		return nil
	}
	errs := append(check.Each(path.Child("requests"), resources.Requests, notNegative),
		check.Each(path.Child("limits"), resources.Limits, notNegative)...)
	for _, name := range slices.Sorted(maps.Keys(resources.Requests)) {
		request := resources.Requests[name]
		if limit, limited := resources.Limits[name]; limited && request.Cmp(limit) > 0 {
			errs = append(errs, field.Invalid(path.Child("requests"), request.String(),
				fmt.Sprintf("must be less than or equal to %s limit of %s", name, limit.String())))
		}
	}
	return errs
}
