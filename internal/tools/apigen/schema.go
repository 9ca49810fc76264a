package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetbus/fleetbus/internal/tools"
)

const module = "github.com/fleetbus/fleetbus/"

// schema is the part of JSON Schema that draft 7 (AsyncAPI 3) and 2020-12 (OpenAPI 3.1) share.
type schema struct {
	Ref         string             `json:"$ref,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        string             `json:"type,omitempty"`
	Format      string             `json:"format,omitempty"`
	Const       string             `json:"const,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Values      *schema            `json:"additionalProperties,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	AllOf       []*schema          `json:"allOf,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
}

func object(properties map[string]*schema, required ...string) *schema {
	return &schema{Type: "object", Properties: properties, Required: required}
}

func orNull(s *schema) *schema { return &schema{AnyOf: []*schema{s, {Type: "null"}}} }

// described adds a description. A reference is wrapped first, since draft 7 ignores whatever stands beside $ref.
func described(s *schema, description string) *schema {
	if s.Ref != "" && description != "" {
		s = &schema{AllOf: []*schema{s}}
	}
	s.Description = cmp.Or(description, s.Description)
	return s
}

// schemas turns Go types into schemas. A struct becomes a named schema, which others refer to.
type schemas struct {
	named map[string]*schema
	types map[string]reflect.Type
	// comments holds the doc comments of each package, by "Type." or "Type.Field".
	comments map[string]map[string]string
}

func newSchemas() *schemas {
	return &schemas{named: map[string]*schema{}, types: map[string]reflect.Type{}, comments: map[string]map[string]string{}}
}

func (g *schemas) define(name string, s *schema) *schema {
	g.named[name] = s
	return &schema{Ref: "#/components/schemas/" + name}
}

func schemaFor[T any](g *schemas) *schema { return g.of(reflect.TypeFor[T]()) }

func (g *schemas) of(t reflect.Type) *schema {
	switch t {
	case reflect.TypeFor[time.Time](), reflect.TypeFor[metav1.Time](), reflect.TypeFor[metav1.MicroTime]():
		return &schema{Type: "string", Format: "date-time"}
	case reflect.TypeFor[intstr.IntOrString]():
		return &schema{AnyOf: []*schema{{Type: "integer"}, {Type: "string"}}}
	case reflect.TypeFor[[]byte]():
		return &schema{Type: "string", Format: "byte"}
	case reflect.TypeFor[corev1.PodTemplateSpec]():
		return g.define("PodTemplateSpec", &schema{Type: "object", Description: "A Kubernetes Pod template."})
	case reflect.TypeFor[metav1.FieldsV1](), reflect.TypeFor[anyObject]():
		return &schema{Type: "object"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return g.of(t.Elem())
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Int, reflect.Int32, reflect.Int64, reflect.Uint32, reflect.Uint64:
		return &schema{Type: "integer"}
	case reflect.Float64:
		return &schema{Type: "number"}
	case reflect.String:
		_, enum := g.comment(t, "")
		return &schema{Type: "string", Enum: enum}
	case reflect.Slice:
		return &schema{Type: "array", Items: g.of(t.Elem())}
	case reflect.Map:
		if t.Elem().Kind() == reflect.Pointer {
			return &schema{Type: "object", Values: orNull(g.of(t.Elem()))}
		}
		return &schema{Type: "object", Values: g.of(t.Elem())}
	case reflect.Struct:
		if other := g.types[t.Name()]; other == nil {
			g.types[t.Name()] = t
			g.named[t.Name()] = g.fields(t)
		} else if other != t {
			log.Fatalf("%s and %s need different names", t, other)
		}
		return g.define(t.Name(), g.named[t.Name()])
	}
	log.Fatalf("there is no schema for %s", t)
	return nil
}

// fields returns the schema of a struct. No field is required, since a sender may leave out what has a default.
func (g *schemas) fields(t reflect.Type) *schema {
	s := object(map[string]*schema{})
	s.Description, _ = g.comment(t, "")
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "-" || !field.IsExported() {
			continue
		}
		if field.Anonymous && name == "" {
			maps.Copy(s.Properties, g.fields(field.Type).Properties)
			continue
		}
		property := g.of(field.Type)
		canBeNil := slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, field.Type.Kind())
		if canBeNil && !strings.Contains(options, "omit") || field.Type == reflect.TypeFor[metav1.Time]() && !strings.Contains(options, "omitzero") {
			property = orNull(property)
		}
		description, _ := g.comment(t, field.Name)
		s.Properties[cmp.Or(name, field.Name)] = described(property, description)
	}
	return s
}

// comment returns the prose of one of fleetbus's types or of its field, and the values of its enum marker.
func (g *schemas) comment(t reflect.Type, field string) (prose string, enum []string) {
	dir, ours := strings.CutPrefix(t.PkgPath(), module)
	if !ours {
		return "", nil
	}
	if g.comments[dir] == nil {
		g.comments[dir] = g.readComments(dir)
	}
	var lines []string
	for line := range strings.Lines(g.comments[dir][t.Name()+"."+field]) {
		if values, ok := strings.CutPrefix(line, "+kubebuilder:validation:Enum="); ok {
			enum = strings.Split(strings.TrimSpace(values), ";")
		} else if !strings.HasPrefix(line, "+") {
			lines = append(lines, strings.Fields(line)...)
		}
	}
	return strings.Join(lines, " "), enum
}

func (g *schemas) readComments(dir string) map[string]string {
	comments := map[string]string{}
	files, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	if len(files) == 0 {
		log.Fatalf("%s is not here; run apigen in the repository's root", dir)
	}
	for _, name := range files {
		file := tools.Must(parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments))
		var group *ast.GenDecl
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.GenDecl:
				group = node
			case *ast.TypeSpec:
				comments[node.Name.Name+"."] = cmp.Or(node.Doc, group.Doc).Text()
				if fields, ok := node.Type.(*ast.StructType); ok {
					for _, field := range fields.Fields.List {
						for _, name := range field.Names {
							comments[node.Name.Name+"."+name.Name] = field.Doc.Text()
						}
					}
				}
			}
		}
	}
	return comments
}
