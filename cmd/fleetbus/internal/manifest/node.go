package manifest

import (
	"iter"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// entries yields the keys and values of a mapping, and nothing for any other node.
func entries(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

// find returns nils if a mapping lacks the key.
func find(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for key, value := range entries(mapping) {
		if key.Value == name {
			return key, value
		}
	}
	return nil, nil
}

func textOf(mapping *yaml.Node, name string) string {
	if _, value := find(mapping, name); value != nil && !isNull(value) {
		return value.Value
	}
	return ""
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
