package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// valuesPage joins the defaults and comments of values.yaml with the types of values.schema.json.
type valuesPage struct {
	*page
	definitions map[string]schema
}

func values(p *page) error {
	root, err := valuesSchema()
	if err != nil {
		return err
	}
	text, err := os.ReadFile(chart + "values.yaml")
	if err != nil {
		return err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return err
	}
	p.line("# Helm values\n")
	p.line("Keys that Agones has keep its names. A note may cover the keys below it too. [install.md](../install.md) has examples.")
	v := valuesPage{p, root.Definitions}
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		p.line("\n## " + pair[0].Value)
		p.table("Key", "Type", "Default", "Notes")
		if err := v.key("", pair[0], pair[1], root); err != nil {
			return err
		}
	}
	return nil
}

var (
	typeList   = regexp.MustCompile(`"type": *\[[^\]]*\]`)
	anyAllowed = regexp.MustCompile(`": *true\b`)
)

// valuesSchema respells the two forms that Kubernetes's schema type lacks: a list of types, and `true` for a schema.
func valuesSchema() (root schema, err error) {
	text, err := os.ReadFile(chart + "values.schema.json")
	if err != nil {
		return root, err
	}
	text = typeList.ReplaceAllFunc(text, func(list []byte) []byte {
		return []byte(strings.NewReplacer("[", "", "]", "", `", "`, " or ").Replace(string(list)))
	})
	err = json.Unmarshal(anyAllowed.ReplaceAll(text, []byte(`": {}`)), &root)
	return root, err
}

func (v valuesPage) key(prefix string, key, value *yaml.Node, parent schema) error {
	at, s := prefix+key.Value, v.resolve(parent.Properties[key.Value])
	notes := comment(key.HeadComment, key.LineComment, value.LineComment)
	if value.Kind != yaml.MappingNode || len(value.Content) == 0 {
		initial, err := yaml.Marshal(&yaml.Node{Kind: value.Kind, Style: value.Style, Tag: value.Tag, Value: value.Value, Content: value.Content})
		v.row(code(at), typeOf(s), code(strings.TrimSpace(string(initial))), notes)
		return err
	}
	unset := names(s)
	for pair := range slices.Chunk(value.Content, 2) {
		unset = slices.DeleteFunc(unset, func(name string) bool { return name == pair[0].Value })
	}
	if len(unset) > 0 {
		notes += " Also takes " + code(strings.Join(unset, "`, `")) + "."
	}
	if notes != "" {
		v.row("**"+code(at)+"**", "", "", notes)
	}
	for pair := range slices.Chunk(value.Content, 2) {
		if err := v.key(at+".", pair[0], pair[1], s); err != nil {
			return err
		}
	}
	return nil
}

// resolve follows $ref and merges allOf.
func (v valuesPage) resolve(s schema) schema {
	if s.Ref != nil {
		return v.resolve(v.definitions[path.Base(*s.Ref)])
	}
	properties := map[string]schema{}
	for _, part := range s.AllOf {
		part = v.resolve(part)
		s.Type = cmp.Or(s.Type, part.Type)
		maps.Copy(properties, part.Properties)
	}
	for name, own := range s.Properties {
		if _, merged := properties[name]; !merged || !reflect.ValueOf(own).IsZero() {
			properties[name] = own
		}
	}
	s.Properties = properties
	if inner, _ := element(s); inner != nil {
		*inner = v.resolve(*inner)
	}
	return s
}

func comment(comments ...string) string {
	var text []string
	for line := range strings.Lines(strings.Join(comments, "\n")) {
		text = append(text, strings.TrimPrefix(strings.TrimSpace(line), "#"))
	}
	return prose(strings.TrimSpace(strings.Join(text, " ")))
}
