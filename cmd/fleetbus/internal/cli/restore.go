package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fleetbus/fleetbus/cmd/fleetbus/internal/backup"
	"github.com/fleetbus/fleetbus/internal/model/resource"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

type restoreOptions struct {
	overwrite, dryRun bool
	// fleets holds those restored so far, which a dry run cannot read back.
	fleets map[ref]*agonesv1.Fleet
}

func newRestoreCommand(a *app) *cobra.Command {
	o := restoreOptions{fleets: map[ref]*agonesv1.Fleet{}}
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Create the resources of a backup that are missing",
		Long: `Create the resources of a backup that are missing, in every namespace or the one given with -n.

The whole file is checked first. A restore deletes nothing and changes no existing server, so it ends no
match, and it can be repeated. With -, the backup is read from standard input.`,
		Example: `  fleetbus restore fleetbus.backup --dry-run
  fleetbus restore fleetbus.backup`,
		Args: oneFile,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), a, args[0]) },
	}
	cmd.Flags().BoolVar(&o.overwrite, "overwrite", false, "also take existing fleets, autoscalers and policies back to the backup")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "say what would be done, and change nothing")
	return cmd
}

func (a *app) readBackup(path string) (*backup.Backup, error) {
	file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return backup.Read(file)
}

func (o *restoreOptions) run(ctx context.Context, a *app, path string) error {
	saved, err := a.readBackup(path)
	if err != nil {
		return fmt.Errorf("nothing was restored from %s: %w", path, err)
	}
	if err := a.connect(); err != nil {
		return err
	}
	var errs []error
	found := false
	for _, object := range saved.Objects {
		if a.namespaceFlag != "" && object.GetNamespace() != a.namespaceFlag {
			continue
		}
		found = true
		name := printable(fmt.Sprintf("%s in %s", refOf(object), object.GetNamespace()))
		outcome, err := o.restoreOne(ctx, a, object)
		if err == nil && o.dryRun {
			outcome += " (dry run)"
		}
		if err == nil {
			fmt.Fprintln(a.out, name, outcome)
			continue
		}
		// One that is refused does not hold up the others.
		errs = append(errs, fmt.Errorf("%s: %w", name, err))
		if refusal := apierrors.APIStatus(nil); !errors.As(err, &refusal) || apierrors.IsServiceUnavailable(err) {
			return errors.Join(append(errs, errors.New("the restore stopped there; run it again to finish"))...)
		}
	}
	if !found {
		a.warn("the backup has nothing to restore here")
	}
	return errors.Join(errs...)
}

func (o *restoreOptions) restoreOne(ctx context.Context, a *app, saved resource.Object) (outcome string, err error) {
	r := refOf(saved)
	live, err := a.get(ctx, r)
	if err != nil && !apierrors.IsNotFound(err) {
		return "", err
	}
	var fleet *agonesv1.Fleet
	if autoscaler, ok := saved.(*autoscalingv1.FleetAutoscaler); ok {
		if fleet, err = o.fleet(ctx, a, ref{kind: resource.Fleet, namespace: r.namespace, name: autoscaler.Spec.FleetName}); err != nil {
			return "", err
		}
	}
	step := backup.Plan(saved, live, fleet, o.overwrite)
	if step.Apply == nil {
		return step.Outcome, nil
	}
	if fleet, ok := step.Apply.(*agonesv1.Fleet); ok {
		o.fleets[r] = fleet
	}
	cmd := r.command(events.VerbApply)
	if cmd.DryRun = o.dryRun; live != nil {
		cmd.IfUID = string(live.GetUID())
	}
	return step.Outcome, a.do(ctx, cmd, step.Apply, nil)
}

// fleet returns nil if there is none.
func (o *restoreOptions) fleet(ctx context.Context, a *app, r ref) (*agonesv1.Fleet, error) {
	if fleet := o.fleets[r]; fleet != nil {
		return fleet, nil
	}
	live, err := a.get(ctx, r)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	fleet, _ := live.(*agonesv1.Fleet)
	return fleet, err
}
