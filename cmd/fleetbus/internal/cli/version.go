package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/fleetbus/fleetbus/internal/service/version"
)

func newVersionCommand(a *app) *cobra.Command {
	var out output
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print this program's version",
		Example: "  fleetbus version -o json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			build := struct {
				Version  string `json:"version"`
				Go       string `json:"go"`
				Platform string `json:"platform"`
			}{version.Version, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			if out.structured() {
				return out.write(a.out, build)
			}
			_, err := fmt.Fprintf(a.out, "fleetbus %s (%s, %s)\n", build.Version, build.Go, build.Platform)
			return err
		},
	}
	out.addFlag(cmd)
	return cmd
}
