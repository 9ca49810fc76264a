package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetbus/fleetbus/internal/model/resource"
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
