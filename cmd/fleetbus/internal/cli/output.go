package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/yaml"

	"github.com/fleetbus/fleetbus/internal/model/resource"
)

// output is the flag -o. Its format is empty for the command's own form.
type output struct {
	format   string
	allowed  []string
	template string
}

// addFlag allows json, yaml and jsonpath, and the given formats, which the command prints itself.
func (o *output) addFlag(cmd *cobra.Command, more ...string) {
	o.allowed = slices.Concat([]string{"json", "yaml"}, more, []string{"jsonpath=TEMPLATE"})
	cmd.Flags().VarP(o, "output", "o", "output format: "+strings.Join(o.allowed, ", "))
	completeFlag(cmd, "output", oneOf(o.allowed[:len(o.allowed)-1]...))
}

func (o *output) String() string { return o.format }
func (o *output) Type() string   { return "format" }

func (o *output) Set(format string) error {
	if template, ok := strings.CutPrefix(format, "jsonpath="); ok {
		o.format, o.template = "jsonpath", template
		_, err := o.path()
		return err
	}
	if !slices.Contains(o.allowed, format) {
		return fmt.Errorf("the formats are %s", strings.Join(o.allowed, ", "))
	}
	o.format = format
	return nil
}

// path parses the template anew for each value, since running a range uses up its parse tree.
func (o *output) path() (*jsonpath.JSONPath, error) {
	path := jsonpath.New("-o").AllowMissingKeys(true)
	return path, path.Parse(o.template)
}

// structured reports whether the format is one that write prints.
func (o *output) structured() bool {
	return o.format == "json" || o.format == "yaml" || o.format == "jsonpath"
}

// write prints any JSON value.
func (o *output) write(w io.Writer, value any) error {
	if o.format == "json" {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if o.format == "jsonpath" {
		var tree any
		path, err := o.path()
		if err := errors.Join(err, utiljson.Unmarshal(data, &tree)); err != nil {
			return err
		}
		return path.Execute(w, tree)
	}
	if data, err = yaml.JSONToYAML(data); err == nil {
		_, err = w.Write(data)
	}
	return err
}

// writeNext prints one value of a stream. JSON takes one line, so that it can be read line by line.
func (o *output) writeNext(w io.Writer, value any) error {
	switch o.format {
	case "json":
		return json.NewEncoder(w).Encode(value)
	case "yaml":
		fmt.Fprintln(w, "---")
	}
	return o.write(w, value)
}

// writeItems prints what is not a resource: as items in a structured format, or else as the rows of a table.
func writeItems[T any](w io.Writer, o *output, items []T, rows [][]string) error {
	if !o.structured() {
		return writeTable(w, rows)
	}
	return o.write(w, map[string][]T{"items": items})
}

// writeObjects prints a List, or the object alone if one was asked for.
func (o *output) writeObjects(w io.Writer, objects []resource.Object, single bool) error {
	if single && len(objects) == 1 {
		return o.write(w, objects[0])
	}
	return o.write(w, struct {
		APIVersion string            `json:"apiVersion"`
		Kind       string            `json:"kind"`
		Items      []resource.Object `json:"items"`
	}{"v1", "List", append([]resource.Object{}, objects...)})
}
