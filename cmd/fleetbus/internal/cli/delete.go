package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/fleetbus/fleetbus/internal/model/resource"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

type deleteOptions struct {
	selection
	files
	all, wait, ignoreNotFound bool
	timeout                   time.Duration
}

func newDeleteCommand(a *app) *cobra.Command {
	var o deleteOptions
	cmd := &cobra.Command{
		Use:   "delete (TYPE NAME... | TYPE/NAME... | TYPE -l SELECTOR | TYPE --all | -f FILE)",
		Short: "Delete resources, and wait until they are gone",
		Long: `Delete resources, and wait until they and their game servers are gone.

Deleting a fleet also ends its matches. To let them finish, scale it to 0 first.`,
		Example: `  fleetbus delete fleet demo
  fleetbus delete gs -l build=old --wait=false
  fleetbus delete -f fleet.yaml`,
		ValidArgsFunction: a.completeRefs,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), a, args) },
	}
	o.selection.addFlags(cmd)
	o.files.addFlags(cmd)
	cmd.Flags().BoolVar(&o.all, "all", false, "delete every resource of the type")
	cmd.Flags().BoolVar(&o.wait, "wait", true, "return only when they are gone")
	cmd.Flags().BoolVar(&o.ignoreNotFound, "ignore-not-found", false, "count a missing resource as deleted")
	cmd.Flags().DurationVar(&o.timeout, "timeout", 5*time.Minute, "how long to wait; 0 is no limit")
	return cmd
}

func (o *deleteOptions) run(ctx context.Context, a *app, args []string) error {
	refs, err := o.targets(a, args)
	if err != nil {
		return err
	}
	if err := a.connect(); err != nil {
		return err
	}
	var deleted []resource.Object
	var errs []error
	for _, r := range refs {
		objects, err := a.fetch(ctx, []ref{r}, o.selector)
		if !o.ignoreNotFound || !apierrors.IsNotFound(err) {
			errs = append(errs, err)
		}
		for _, object := range objects {
			// The UID keeps a newer object of the same name safe. One that has gone meanwhile is as good as deleted.
			cmd := refOf(object).command(events.VerbDelete)
			cmd.IfUID = string(object.GetUID())
			if err = a.do(ctx, cmd, nil, nil); err == nil || apierrors.IsNotFound(err) {
				deleted = append(deleted, object)
				fmt.Fprintln(a.out, refOf(object), "deleted")
			} else if errs = append(errs, err); ctx.Err() != nil || errors.Is(err, events.ErrNoAnswer) {
				return errors.Join(errs...)
			}
		}
	}
	if err := errors.Join(errs...); err == nil && len(deleted) == 0 && refs[0].name == "" {
		a.nothingFound(o.allNamespaces)
	}
	if o.wait {
		errs = append(errs, o.await(ctx, a, deleted))
	}
	return errors.Join(errs...)
}

func (o *deleteOptions) targets(a *app, args []string) ([]ref, error) {
	if len(o.paths) == 0 {
		refs, err := o.refs(a, args)
		switch {
		case err != nil:
			return nil, err
		case refs[0].name == "" && strings.TrimSpace(o.selector) == "" && !o.all:
			return nil, errors.New("say which to delete: give names, --selector or --all")
		case refs[0].name != "" && o.all:
			return nil, errors.New("a name cannot be combined with --all")
		}
		return refs, nil
	}
	if len(args) > 0 || o.selector != "" || o.all || o.allNamespaces {
		return nil, errors.New("-f cannot be combined with arguments, --selector, --all or --all-namespaces")
	}
	docs, err := o.read(a)
	var refs []ref
	for _, doc := range docs {
		if doc.Object.GetName() == "" || doc.Kind == resource.Allocation {
			err = errors.Join(err, at(doc, errors.New("it names nothing that can be deleted")))
		}
		refs = append(refs, refOf(doc.Object))
	}
	return refs, err
}

func (o *deleteOptions) await(ctx context.Context, a *app, objects []resource.Object) error {
	limited := ctx
	if o.timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, o.timeout)
		defer cancel()
	}
	for _, object := range objects {
		err := wait.PollUntilContextCancel(limited, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) { return a.gone(ctx, object) })
		if err != nil && ctx.Err() == nil && limited.Err() != nil {
			return fmt.Errorf("%s is still being deleted after %s", refOf(object), o.timeout)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// gone reports whether an object, and every server that it owned, no longer exists.
func (a *app) gone(ctx context.Context, object resource.Object) (bool, error) {
	r := refOf(object)
	now, err := a.get(ctx, r)
	if !apierrors.IsNotFound(err) {
		return err == nil && now.GetUID() != object.GetUID(), err
	}
	label := map[*resource.Kind]string{resource.Fleet: agonesv1.FleetNameLabel, resource.GameServerSet: agonesv1.GameServerSetGameServerLabel}[r.kind]
	if label == "" {
		return true, nil
	}
	servers, err := a.list(ctx, resource.GameServer, r.namespace, label+"="+r.name)
	owned := func(server resource.Object) bool { return metav1.GetControllerOf(server) != nil }
	return err == nil && !slices.ContainsFunc(servers, owned), err
}
