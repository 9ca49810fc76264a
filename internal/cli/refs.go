package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetbus/fleetbus/internal/resource"
	"github.com/fleetbus/fleetbus/pkg/events"
)

// ref names an object or, with no name, all of a kind.
type ref struct {
	kind            *resource.Kind
	namespace, name string
}

func refOf(object resource.Object) ref {
	return ref{resource.Of(object), object.GetNamespace(), object.GetName()}
}

func (r ref) String() string { return r.kind.Ref(r.name) }

func (r ref) command(verb events.Verb) events.Command {
	return events.Command{Kind: events.Kind(r.kind.Name), Namespace: r.namespace, Name: r.name, Verb: verb}
}

func (r ref) filter() events.Filter {
	return events.Filter{Kind: events.Kind(r.kind.Name), Namespace: r.namespace, Name: r.name}
}

func storedPlurals() []string {
	var plurals []string
	for _, kind := range resource.Stored() {
		plurals = append(plurals, kind.Plural)
	}
	return plurals
}

func storedKind(name string) (*resource.Kind, error) {
	switch kind, ok := resource.Lookup(name); {
	case kind == resource.Allocation:
		return nil, errors.New("allocations are answered, not stored; see 'fleetbus allocate' and 'fleetbus events --type allocated'")
	case ok:
		return kind, nil
	}
	return nil, fmt.Errorf("unknown resource type %q; the types are %s", name, strings.Join(storedPlurals(), ", "))
}

// parseRefs reads kubectl's forms: TYPE[,TYPE] [NAME...], TYPE/NAME..., and "all".
func parseRefs(args []string, namespace string) ([]ref, error) {
	if len(args) == 0 {
		return nil, fmt.Errorf("name a resource type: %s", strings.Join(storedPlurals(), ", "))
	}
	var refs []ref
	if slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "/") }) {
		for _, arg := range args {
			kindName, name, _ := strings.Cut(arg, "/")
			if name == "" {
				return nil, fmt.Errorf("%q is not TYPE/NAME; use that form for every argument, or for none", arg)
			}
			kind, err := storedKind(kindName)
			if err != nil {
				return nil, err
			}
			refs = append(refs, ref{kind, namespace, name})
		}
		return refs, nil
	}

	kindNames, names := strings.Split(args[0], ","), args[1:]
	if args[0] == "all" {
		kindNames = storedPlurals()
	}
	// An unset shell variable must not come to mean every object.
	if slices.Contains(names, "") {
		return nil, errors.New("a name is empty")
	}
	if len(names) == 0 {
		names = []string{""}
	}
	for _, kindName := range kindNames {
		kind, err := storedKind(kindName)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			refs = append(refs, ref{kind, namespace, name})
		}
	}
	return refs, nil
}

// selection holds the flags that pick objects.
type selection struct {
	selector      string
	allNamespaces bool
}

func (s *selection) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&s.selector, "selector", "l", "", "labels to match, such as agones.dev/fleet=arena or 'mode in (a,b)'")
	cmd.Flags().BoolVarP(&s.allNamespaces, "all-namespaces", "A", false, "look in every namespace")
}

func (s selection) refs(a *app, args []string) ([]ref, error) {
	refs, err := parseRefs(args, a.scope(s.allNamespaces))
	if err == nil && refs[0].name != "" && (s.selector != "" || s.allNamespaces) {
		err = errors.New("a name cannot be combined with --selector or --all-namespaces")
	}
	return refs, err
}

// fetch returns the objects that it could read, along with an error for the others.
func (a *app) fetch(ctx context.Context, refs []ref, selector string) ([]resource.Object, error) {
	if err := a.connect(); err != nil {
		return nil, err
	}
	var objects []resource.Object
	var errs []error
	for _, r := range refs {
		if r.name == "" {
			listed, err := a.list(ctx, r.kind, r.namespace, selector)
			if err != nil {
				return nil, err
			}
			objects = append(objects, listed...)
		} else if object, err := a.get(ctx, r); err == nil {
			objects = append(objects, object)
		} else if errs = append(errs, err); errors.Is(err, events.ErrNoAnswer) {
			break
		}
	}
	return objects, errors.Join(errs...)
}

// completeRefs completes the arguments that parseRefs reads.
func (a *app) completeRefs(cmd *cobra.Command, args []string, partial string) ([]string, cobra.ShellCompDirective) {
	kindName, _, slashed := strings.Cut(partial, "/")
	prefix := kindName + "/"
	if !slashed {
		if len(args) == 0 {
			return storedPlurals(), cobra.ShellCompDirectiveNoFileComp
		}
		kindName, prefix = args[0], ""
	}
	kind, err := storedKind(kindName)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeNames(kind, prefix)(cmd, args, partial)
}

func (a *app) completeNames(kind *resource.Kind, prefix string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, partial string) ([]string, cobra.ShellCompDirective) {
		if !cmd.Flags().Changed("request-timeout") {
			a.timeout = 2 * time.Second
		}
		objects, _ := a.list(cmd.Context(), kind, a.namespace(), "") // A shell has no place to show the error.
		var names []string
		for _, object := range objects {
			if name := prefix + object.GetName(); strings.HasPrefix(name, partial) && !slices.Contains(args, name) {
				names = append(names, name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // It fails only for a flag that does not exist.
}

func oneOf(choices ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
}
