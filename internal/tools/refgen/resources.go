package main

import (
	"fmt"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/fleetbus/fleetbus/internal/tools"
)

func resources(p *page) {
	p.line("# Resource reference\n")
	p.line("Every kind is namespaced, and has the usual `metadata`. `[]` is an item of a list, and `*` a key of a map.")
	p.line("`kubectl explain` shows the same text. [resources.md](../resources.md) says how they behave.")
	for _, name := range []string{
		"gameservers.agones.dev", "fleets.agones.dev", "gameserversets.agones.dev",
		"fleetautoscalers.autoscaling.agones.dev", "gameserverallocationpolicies.multicluster.agones.dev",
	} {
		crd := tools.ReadYAML[apiextensions.CustomResourceDefinitionSpec](chart + "files/crds/" + name + ".yaml")
		for _, version := range crd.Versions {
			kind(p, crd.Names, crd.Group+"/"+version.Name, *version.Schema.OpenAPIV3Schema)
		}
	}
	allocation := tools.ReadYAML[schema]("services/controller/internal/kube/allocapi/schema.yaml")
	kind(p, apiextensions.CustomResourceDefinitionNames{Kind: "GameServerAllocation"}, "allocation.agones.dev/v1", allocation)
}

func kind(p *page, named apiextensions.CustomResourceDefinitionNames, apiVersion string, root schema) {
	p.line("\n## " + named.Kind + "\n")
	p.line(prose(root.Description) + "\n")
	p.line(code("apiVersion: " + apiVersion))
	if len(named.ShortNames) > 0 {
		p.line("(short name " + code(strings.Join(named.ShortNames, ", ")) + ")")
	}
	for _, part := range []string{"spec", "status"} {
		if s, ok := root.Properties[part]; ok {
			p.table("Field", "Type", "Default", "Meaning")
			fields(p, part, s)
		}
	}
}

// fields lists what lies inside a schema. A schema that is repeated elsewhere gets a pointer, not its fields again.
func fields(p *page, path string, s schema) {
	if inner, step := element(s); inner != nil {
		fields(p, path+step, *inner)
	}
	for _, name := range names(s) {
		field, at := s.Properties[name], path+"."+name
		var initial string
		switch {
		case field.Default != nil:
			initial = code(string(field.Default.Raw))
		case slices.Contains(s.Required, name):
			initial = "required"
		}
		pointer := seeElsewhere(at, field)
		p.row(code(at), typeOf(field)+bounds(field), initial, prose(field.Description)+pointer)
		if pointer == "" {
			fields(p, at, field)
		}
	}
}

func seeElsewhere(path string, s schema) string {
	switch {
	case path == "spec.template.spec":
		return " Its fields are those of a [GameServer](#gameserver)'s `spec`."
	case path == "spec.required" || path == "spec.preferred":
		return " Its fields are those of `spec.selectors[]`."
	case len(s.Properties) > 0 && (strings.HasPrefix(path, "spec.policy.chain[].") || strings.HasPrefix(path, "spec.policy.schedule.policy.")):
		return " Its fields are those of `spec.policy" + path[strings.LastIndex(path, "."):] + "`."
	}
	return ""
}

func bounds(s schema) string {
	switch {
	case s.Minimum != nil && s.Maximum != nil:
		return fmt.Sprintf(", %.0f to %.0f", *s.Minimum, *s.Maximum)
	case s.Minimum != nil:
		return fmt.Sprintf(", from %.0f", *s.Minimum)
	case s.Maximum != nil:
		return fmt.Sprintf(", up to %.0f", *s.Maximum)
	}
	return ""
}
