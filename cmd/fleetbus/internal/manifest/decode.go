package manifest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// aliasAllowance is how many bytes aliases may add to a file. A few nested ones could otherwise fill the memory.
	aliasAllowance = 8 << 20
	// maxDepth bounds lists in lists and merges of merges, either of which an alias can make endless.
	maxDepth = 16
	// maxErrors is the most mistakes reported for one file.
	maxErrors = 30
)

// decoder fills Go values from YAML nodes. It follows the Go type, not the YAML type, so that `value: 1.10` stays
// the text it was written as and an int64 never passes through a float. It knows the line of everything it refuses.
type decoder struct {
	file   string
	budget int
	docs   []Document
	errs   []error
	lines  map[string]int // of the document being read
}

// entry is a key and its value in a mapping.
type entry struct{ key, value *yaml.Node }

func (d *decoder) fail(node *yaml.Node, path, format string, args ...any) {
	cause := fmt.Sprintf(format, args...)
	if path != "" {
		cause = path + ": " + cause
	}
	if len(d.errs) == maxErrors {
		cause = "there are more mistakes from here on"
	}
	if len(d.errs) <= maxErrors {
		d.errs = append(d.errs, &Error{File: d.file, Line: node.Line, Cause: cause})
	}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// enter follows an alias and charges the node to the budget. It reports whether to go on.
func (d *decoder) enter(node *yaml.Node) (*yaml.Node, bool) {
	if d.budget < 0 || len(d.errs) > maxErrors {
		return nil, false
	}
	target := resolve(node)
	if d.budget -= 1 + len(target.Value) + len(target.Content); d.budget < 0 {
		d.fail(node, "", "aliases expand the file by more than the limit of %d MiB", aliasAllowance>>20)
		return nil, false
	}
	if target.Tag != "" && !strings.HasPrefix(target.Tag, "!!") || target.Tag == "!!binary" {
		d.fail(target, "", "the YAML tag %s is not supported; quote a value that starts with \"!\"", target.Tag)
		return nil, false
	}
	return target, true
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

func describe(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.MappingNode:
		return "a mapping"
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case len(node.Value) > 60:
		return strconv.Quote(node.Value[:60]) + "..."
	}
	return strconv.Quote(node.Value)
}

// entries returns a mapping's own entries, followed by those that it merges in with "<<" and does not override.
func (d *decoder) entries(node *yaml.Node, path string, depth int) []entry {
	var own, merged []entry
	seen := map[string]int{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, ok := d.enter(node.Content[i])
		value := node.Content[i+1]
		if !ok {
			continue
		}
		switch first, repeated := seen[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			d.fail(key, path, "a key must be text, found %s; is this a template's {{ placeholder }}?", describe(key))
		case key.Tag == "!!merge":
			merged = append(merged, d.merge(value, path, depth+1)...)
		case repeated:
			d.fail(key, path, "duplicate key %q, first given on line %d%s", key.Value, first, missingSeparator(path, key.Value))
		default:
			seen[key.Value] = key.Line
			own = append(own, entry{key, value})
		}
	}
	for _, candidate := range merged {
		if _, overridden := seen[candidate.key.Value]; !overridden {
			seen[candidate.key.Value] = candidate.key.Line
			own = append(own, candidate)
		}
	}
	return own
}

func missingSeparator(path, key string) string {
	if path == "" && key == "apiVersion" {
		return "; put a line with --- between resources"
	}
	return ""
}

func (d *decoder) merge(node *yaml.Node, path string, depth int) []entry {
	source, ok := d.enter(node)
	switch {
	case !ok:
	case depth > maxDepth:
		d.fail(node, path, "merges are nested more than %d deep, or refer to themselves", maxDepth)
	case source.Kind == yaml.MappingNode:
		return d.entries(source, path, depth)
	case source.Kind == yaml.SequenceNode:
		var merged []entry
		for _, item := range source.Content {
			merged = append(merged, d.merge(item, path, depth+1)...)
		}
		return merged
	default:
		d.fail(node, path, "<< needs a mapping to merge, found %s", describe(source))
	}
	return nil
}

// set fills target from node. A null leaves it as it is.
func (d *decoder) set(node *yaml.Node, target reflect.Value, path string) {
	node, ok := d.enter(node)
	if !ok || isNull(node) {
		return
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	if target.Type() == reflect.TypeFor[metav1.FieldsV1]() {
		return // the API server's own bookkeeping, which has no schema
	}

	wantKind, want := yaml.MappingNode, "a mapping"
	if name, isScalar := scalarName(target); isScalar {
		wantKind, want = yaml.ScalarNode, name
	} else if target.Kind() == reflect.Slice {
		wantKind, want = yaml.SequenceNode, "a list"
	}
	switch {
	case node.Kind != wantKind:
		d.fail(node, path, "expected %s, found %s", want, describe(node))
	case wantKind == yaml.ScalarNode:
		if err := setScalar(target, node.Value, path); err != nil {
			d.fail(node, path, "expected %s, found %s%s", want, describe(node), detail(err))
		}
	case wantKind == yaml.SequenceNode:
		d.setItems(node, target, path)
	case target.Kind() == reflect.Map:
		d.setEntries(d.entries(node, path, 0), target, path)
	default:
		d.setFields(d.entries(node, path, 0), target, path)
	}
}

func (d *decoder) setItems(node *yaml.Node, target reflect.Value, path string) {
	target.Set(reflect.MakeSlice(target.Type(), 0, 0))
	for i, item := range node.Content {
		path := entryPath(path, strconv.Itoa(i))
		// Items can be large structs, so an alias that repeats them pays for their size.
		if d.budget -= int(target.Type().Elem().Size()) / 16; d.budget < 0 && len(d.errs) == 0 {
			d.fail(item, path, "the file expands to more than the limit of %d MiB", aliasAllowance>>20)
		}
		if d.budget < 0 {
			return
		}
		if isNull(resolve(item)) {
			d.fail(item, path, "this list item is empty")
		}
		d.lines[path] = item.Line
		target.Set(reflect.Append(target, reflect.Zero(target.Type().Elem())))
		d.set(item, target.Index(i), path)
	}
}

func (d *decoder) setEntries(entries []entry, target reflect.Value, path string) {
	target.Set(reflect.MakeMapWithSize(target.Type(), len(entries)))
	for _, e := range entries {
		key, value := e.key.Value, reflect.New(target.Type().Elem()).Elem()
		d.set(e.value, value, entryPath(path, key))
		target.SetMapIndex(reflect.ValueOf(key).Convert(target.Type().Key()), value)
		d.lines[entryPath(path, key)] = e.key.Line
		if value.Kind() == reflect.String {
			d.lines[path+"."+key], d.lines[valuePath(path, value.String())] = e.key.Line, e.key.Line
		}
	}
}

func (d *decoder) setFields(entries []entry, target reflect.Value, path string) {
	fields := fieldsOf(target.Type())
	for _, e := range entries {
		name := e.key.Value
		index, known := fields[name]
		if !known {
			d.fail(e.key, path, "unknown field %q%s", name, suggest(name, slices.Sorted(maps.Keys(fields))))
			continue
		}
		path := strings.TrimPrefix(path+"."+name, ".")
		if !isNull(resolve(e.value)) {
			d.lines[path] = e.key.Line
		}
		d.set(e.value, target.FieldByIndex(index), path)
	}
}

var fieldCache sync.Map // reflect.Type to map[string][]int

// fieldsOf returns the index of each field of a struct by its JSON name, those of inlined structs included.
func fieldsOf(structType reflect.Type) map[string][]int {
	if cached, ok := fieldCache.Load(structType); ok {
		return cached.(map[string][]int)
	}
	fields := map[string][]int{}
	for field := range structType.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			for name, index := range fieldsOf(field.Type) {
				fields[name] = slices.Concat(field.Index, index)
			}
		case name != "" && name != "-":
			fields[name] = field.Index
		}
	}
	fieldCache.Store(structType, fields)
	return fields
}
