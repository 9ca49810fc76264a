package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fleetbus/fleetbus/internal/bus/hostlogs"
	"github.com/fleetbus/fleetbus/internal/model/resource"
)

func newLogsCommand(a *app) *cobra.Command {
	var options hostlogs.Options
	cmd := &cobra.Command{
		Use:   "logs NAME",
		Short: "Print a game server's output",
		Long: `Print the output of a game server that runs on one machine. It stays readable for a while after
the server has gone. In Kubernetes, use kubectl logs.`,
		Example: `  fleetbus logs demo-x7k2p-9qfzl
  fleetbus logs gs/demo-x7k2p-9qfzl --tail 20 --follow`,
		ValidArgsFunction: a.completeNames(resource.GameServer, ""),
		RunE:              func(cmd *cobra.Command, args []string) error { return a.logs(cmd.Context(), args, options) },
	}
	cmd.Flags().BoolVarP(&options.Follow, "follow", "f", false, "go on until the game ends")
	cmd.Flags().IntVar(&options.Tail, "tail", -1, "start with this many lines; -1 is all that are kept")
	return cmd
}

func (a *app) logs(ctx context.Context, args []string, options hostlogs.Options) error {
	if len(args) == 1 && !strings.Contains(args[0], "/") {
		args = []string{resource.GameServer.Name, args[0]}
	}
	refs, err := parseRefs(args, a.namespace())
	if err != nil || len(refs) != 1 || refs[0].kind != resource.GameServer {
		return errors.New("name one game server; 'fleetbus get gs' lists them")
	}
	if err := a.connect(); err != nil {
		return err
	}
	r := refs[0]
	if strings.ContainsAny(r.name, "_*> \t") {
		return apierrors.NewNotFound(r.kind.GroupResource(), r.name)
	}
	err = hostlogs.Copy(ctx, a.conn, a.out, r.namespace, r.name, options)
	if options.Follow && ctx.Err() != nil {
		return nil //nolint:nilerr // Ctrl-C is how following ends.
	}
	if errors.Is(err, hostlogs.ErrNoLogs) {
		if _, missing := a.get(ctx, r); apierrors.IsNotFound(missing) {
			return missing
		}
	}
	return err
}
