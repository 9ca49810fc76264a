package manifest

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fleetbus/fleetbus/internal/model/resource"
)

// Parse returns the resources in one file's content. If anything is wrong it returns none, and an *Error
// for each mistake, joined. name is only for messages.
func Parse(name string, data []byte) ([]Document, error) {
	roots, failure := parseSyntax(data)
	if failure != nil {
		failure.File = name
		return nil, failure
	}
	d := &decoder{file: name, budget: aliasAllowance + 4*len(data)}
	for _, root := range roots {
		d.document(root, nil, 0)
	}
	if len(d.errs) > 0 {
		return nil, errors.Join(d.errs...)
	}
	return d.docs, nil
}

// document reads a resource or a list of them. implied is the kind of the items of a FleetList and the like.
func (d *decoder) document(node *yaml.Node, implied *resource.Kind, depth int) {
	node, ok := d.enter(node)
	switch {
	case !ok || isNull(node):
		return
	case depth > maxDepth:
		d.fail(node, "", "lists are nested more than %d deep", maxDepth)
		return
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			d.document(item, implied, depth+1)
		}
		return
	case node.Kind != yaml.MappingNode:
		d.fail(node, "", "expected a resource with apiVersion and kind, found %s", describe(node))
		return
	}

	fields := d.entries(node, "", 0)
	kindName := textOf(fields, "kind")
	if itemKind, isList := strings.CutSuffix(kindName, "List"); isList || (kindName == "" && find(fields, "items") != nil) {
		implied, _ = resource.Lookup(itemKind)
		d.list(fields, implied, depth)
		return
	}
	kind := implied
	if kind == nil || kindName != "" {
		if kind = d.kindOf(node, fields); kind == nil {
			return
		}
	}
	doc := Document{Kind: kind, Object: kind.New(), File: d.file, Line: node.Line, lines: map[string]int{}}
	d.lines = doc.lines
	d.setFields(fields, reflect.ValueOf(doc.Object).Elem(), "")
	doc.Object.GetObjectKind().SetGroupVersionKind(kind.GVK)
	cleanExport(doc.Object)
	d.docs = append(d.docs, doc)
}

func (d *decoder) list(fields []entry, implied *resource.Kind, depth int) {
	known := []string{"apiVersion", "kind", "metadata", "items"}
	for _, field := range fields {
		switch name := field.key.Value; {
		case name == "items":
			d.document(field.value, implied, depth+1)
		case !slices.Contains(known, name):
			d.fail(field.key, "", "unknown field %q in a list%s", name, suggest(name, known))
		}
	}
}

// kindOf checks apiVersion and kind.
func (d *decoder) kindOf(node *yaml.Node, fields []entry) *resource.Kind {
	for _, name := range []string{"apiVersion", "kind"} {
		if textOf(fields, name) != "" {
			continue
		}
		for _, field := range fields {
			if hint := suggest(field.key.Value, []string{name}); hint != "" && field.key.Value != name {
				d.fail(field.key, "", "unknown field %q%s", field.key.Value, hint)
				return nil
			}
		}
		d.fail(node, "", "%s is missing", name)
		return nil
	}

	var names []string
	for _, kind := range resource.All() {
		if textOf(fields, "kind") != kind.GVK.Kind {
			names = append(names, kind.GVK.Kind)
			continue
		}
		if given, want := textOf(fields, "apiVersion"), kind.GVK.GroupVersion().String(); given != want {
			d.fail(find(fields, "apiVersion"), "", "the apiVersion of a %s is %q, not %q", kind.GVK.Kind, want, given)
			return nil
		}
		return kind
	}
	given := textOf(fields, "kind")
	hint := suggest(given, names)
	if hint == "" {
		hint = "; fleetbus reads " + strings.Join(names, ", ")
	}
	d.fail(find(fields, "kind"), "", "unknown kind %q%s", given, hint)
	return nil
}

func find(fields []entry, name string) *yaml.Node {
	for _, field := range fields {
		if field.key.Value == name {
			return resolve(field.value)
		}
	}
	return nil
}

func textOf(fields []entry, name string) string {
	if node := find(fields, name); node != nil && !isNull(node) {
		return node.Value
	}
	return ""
}
