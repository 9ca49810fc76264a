package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type schema = apiextensions.JSONSchemaProps

func names(s schema) []string { return slices.Sorted(maps.Keys(s.Properties)) }

// element returns the schema of a list's items or a map's values, and how a path spells the step.
func element(s schema) (inner *schema, step string) {
	switch {
	case s.Items != nil:
		return s.Items.Schema, "[]"
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties.Schema, ".*"
	}
	return nil, ""
}

func typeOf(s schema) string {
	var choices []string
	for _, choice := range s.Enum {
		choices = append(choices, code(cmp.Or(strings.Trim(string(choice.Raw), `"`), `""`)))
	}
	for _, choice := range slices.Concat(s.AnyOf, s.OneOf) {
		if name := typeOf(choice); name != "" {
			choices = append(choices, name)
		}
	}
	inner, step := element(s)
	switch {
	case len(choices) > 0:
		return strings.Join(choices, " or ")
	case inner != nil && step == "[]":
		return "list of " + typeOf(*inner)
	case inner != nil:
		return "map of " + typeOf(*inner)
	case s.Type == "array":
		return "list"
	case s.Format == "date-time":
		return "time"
	}
	return s.Type
}
