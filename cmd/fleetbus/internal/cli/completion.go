package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetbus/fleetbus/internal/model/resource"
)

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
