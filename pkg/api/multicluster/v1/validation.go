package v1

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetbus/fleetbus/pkg/api/internal/check"
)

// Default does nothing, as a policy has no defaults. It lets every kind be handled alike.
func (*GameServerAllocationPolicy) Default() {}

// Validate returns all that is wrong with the policy.
func (p *GameServerAllocationPolicy) Validate() field.ErrorList {
	path := field.NewPath("spec")
	return slices.Concat(
		check.ObjectMeta(&p.ObjectMeta, check.AnyName),
		check.AtLeast(path.Child("priority"), p.Spec.Priority, 0),
		check.AtLeast(path.Child("weight"), p.Spec.Weight, 0),
		p.Spec.ConnectionInfo.validate(path.Child("connectionInfo")),
	)
}

func (c *ClusterConnectionInfo) validate(path *field.Path) field.ErrorList {
	errs := check.Namespace(path.Child("namespace"), c.Namespace)
	given := c.ClusterName != "" || c.SecretName != "" || c.AllocationEndpoints != nil || c.ServerCA != nil
	if given && c.Namespace == "" {
		errs = append(errs, field.Required(path.Child("namespace"), "must name the namespace to allocate in"))
	}
	if c.SecretName != "" {
		errs = append(errs, check.Invalid(path.Child("secretName"), c.SecretName, validation.IsDNS1123Subdomain(c.SecretName))...)
	}
	endpoints := path.Child("allocationEndpoints")
	if c.AllocationEndpoints != nil && len(c.AllocationEndpoints) == 0 {
		errs = append(errs, field.Required(endpoints, "must have an entry; leave the field out to mean this cluster"))
	}
	for i, endpoint := range c.AllocationEndpoints {
		if endpoint == "" || strings.ContainsAny(endpoint, "/ \t\r\n") {
			errs = append(errs, field.Invalid(endpoints.Index(i), endpoint, "must be host or host:port"))
		}
	}
	return errs
}
