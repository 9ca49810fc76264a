package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fleetbus/fleetbus/internal/model/resource"
)

type getOptions struct {
	selection
	output output
	layout layout
	watch  bool
}

func newGetCommand(a *app) *cobra.Command {
	var o getOptions
	cmd := &cobra.Command{
		Use:   "get (TYPE[,TYPE] [NAME...] | TYPE/NAME... | all)",
		Short: "List resources, or show some by name",
		Long: `List resources, or show some by name.

The types are fleets (flt), fleetautoscalers (fas), gameserversets (gss), gameservers (gs) and
gameserverallocationpolicies (gsap). A game server's Pod template is shown only when you get it by name.`,
		Example: `  fleetbus get fleets
  fleetbus get gs -l agones.dev/fleet=demo -o wide --watch
  fleetbus get fleet/demo -o yaml
  fleetbus get gs -A -o jsonpath='{.items[*].status.state}'`,
		ValidArgsFunction: a.completeRefs,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), a, args) },
	}
	o.addFlags(cmd)
	o.output.addFlag(cmd, "name", "wide")
	cmd.Flags().BoolVarP(&o.watch, "watch", "w", false, "after listing, print each change")
	cmd.Flags().BoolVar(&o.layout.noHeaders, "no-headers", false, "leave out the table's header")
	cmd.Flags().BoolVar(&o.layout.labels, "show-labels", false, "add a column of labels")
	return cmd
}

func (o *getOptions) run(ctx context.Context, a *app, args []string) error {
	refs, err := o.refs(a, args)
	if err != nil {
		return err
	}
	o.layout.wide, o.layout.namespaces = o.output.format == "wide", o.allNamespaces
	o.layout.qualified = slices.ContainsFunc(refs, func(r ref) bool { return r.kind != refs[0].kind })
	if o.watch {
		if len(refs) > 1 {
			return errors.New("--watch takes one type, or one object; 'fleetbus events' follows everything")
		}
		return o.follow(ctx, a, refs[0])
	}

	objects, err := a.fetch(ctx, refs, o.selector)
	switch {
	case err != nil && len(objects) == 0:
		return err
	case o.output.structured():
		return errors.Join(err, o.output.writeObjects(a.out, objects, len(refs) == 1 && refs[0].name != ""))
	case o.output.format == "name":
		for _, object := range objects {
			fmt.Fprintln(a.out, refOf(object))
		}
		return err
	case len(objects) == 0:
		a.nothingFound(o.allNamespaces)
	}
	return errors.Join(err, o.writeTables(a, objects))
}

func (o *getOptions) writeTables(a *app, objects []resource.Object) error {
	separator := ""
	for _, kind := range resource.Stored() {
		ofKind := slices.DeleteFunc(slices.Clone(objects), func(object resource.Object) bool { return resource.Of(object) != kind })
		if len(ofKind) == 0 {
			continue
		}
		fmt.Fprint(a.out, separator)
		if err := writeTable(a.out, o.layout.table(kind, ofKind)); err != nil {
			return err
		}
		separator = "\n"
	}
	return nil
}

func (a *app) nothingFound(allNamespaces bool) {
	if allNamespaces {
		fmt.Fprintln(a.errOut, "No resources found.")
	} else {
		fmt.Fprintf(a.errOut, "No resources found in %s namespace.\n", a.namespace())
	}
}
