package manifest

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetbus/fleetbus/internal/model/resource"
)

// requiredNumbers are the required fields whose absence a typed object cannot tell from 0.
var requiredNumbers = map[*resource.Kind][]string{
	resource.GameServerSet: {"spec.replicas"},
	resource.Policy:        {"spec.priority", "spec.weight"},
}

// Validate checks the resource as if it were created now, and returns an *Error for each violation, joined.
func (d Document) Validate(now time.Time) error {
	object := d.Object.DeepCopyObject().(resource.Object)
	object.Default()
	violations := resource.Validate(object, nil, now)
	lines := fieldLines{}
	lines.add("", d.root, d.Line)
	for _, path := range requiredNumbers[d.Kind] {
		if lines["."+path] == 0 {
			violations = append(violations, &field.Error{Type: field.ErrorTypeRequired, Field: path})
		}
	}
	var errs []error
	for _, violation := range violations {
		errs = append(errs, &Error{File: d.File, Line: lines.of(violation), Cause: d.Ref() + ": " + violation.Error()})
	}
	return errors.Join(errs...)
}

// fieldLines holds the line of each field by its path (".spec.ports.0.name"), and of each value in a mapping
// by the mapping's path and that value (".metadata.labels=ranked").
type fieldLines map[string]int

// maxPath keeps a huge key from being copied into the path of everything below it.
const maxPath = 1024

func (l fieldLines) add(path string, node *yaml.Node, line int) {
	if isNull(node) || len(path) > maxPath {
		return
	}
	l[path] = line
	for key, value := range entries(node) {
		l[path+"="+value.Value] = key.Line
		l.add(path+"."+key.Value, value, key.Line)
	}
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			l.add(path+"."+strconv.Itoa(i), item, item.Line)
		}
	}
}

var withoutBrackets = strings.NewReplacer("[", ".", "]", "")

// of returns the line of the violation's field or, if that is absent, of the nearest field around it.
func (l fieldLines) of(violation *field.Error) int {
	path := "." + withoutBrackets.Replace(violation.Field)
	// A bad label is reported on the whole map, with its key or value.
	if text, _ := violation.BadValue.(string); text != "" {
		if line := cmp.Or(l[path+"."+text], l[path+"="+text]); line != 0 {
			return line
		}
	}
	for l[path] == 0 {
		path = path[:strings.LastIndex(path, ".")]
	}
	return l[path]
}
