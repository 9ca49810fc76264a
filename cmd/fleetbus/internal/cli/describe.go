package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fleetbus/fleetbus/internal/model/resource"
	"github.com/fleetbus/fleetbus/pkg/events"
)

// describedEvents is the most events shown of one object. The earliest and the latest are kept.
const describedEvents = 30

func newDescribeCommand(a *app) *cobra.Command {
	var s selection
	cmd := &cobra.Command{
		Use:   "describe (TYPE [NAME...] | TYPE/NAME...)",
		Short: "Show a resource in detail, with its life so far",
		Long: `Show a resource in detail, with the events of its life, their times and their reasons.
It also works for one that has been deleted, for as long as history keeps its events.`,
		Example: `  fleetbus describe fleet demo
  fleetbus describe gs/demo-x7k2p-9qfzl
  fleetbus describe gs -l agones.dev/fleet=demo`,
		ValidArgsFunction: a.completeRefs,
		RunE: func(cmd *cobra.Command, args []string) error {
			refs, err := s.refs(a, args)
			if err != nil {
				return err
			}
			return a.describeAll(cmd.Context(), refs, s)
		},
	}
	s.addFlags(cmd)
	return cmd
}

func (a *app) describeAll(ctx context.Context, refs []ref, s selection) error {
	if refs[0].name == "" {
		objects, err := a.fetch(ctx, refs, s.selector)
		if err != nil {
			return err
		}
		refs = nil
		for _, object := range objects {
			refs = append(refs, refOf(object))
		}
		if len(refs) == 0 {
			a.nothingFound(s.allNamespaces)
		}
	}
	var errs []error
	for i, r := range refs {
		if i > 0 {
			fmt.Fprint(a.out, "\n\n")
		}
		err := a.describe(ctx, r)
		if errs = append(errs, err); err != nil && !apierrors.IsNotFound(err) {
			break
		}
	}
	return errors.Join(errs...)
}

func (a *app) describe(ctx context.Context, r ref) error {
	object, missing := a.get(ctx, r)
	if missing != nil && !apierrors.IsNotFound(missing) {
		return missing
	}
	life, err := a.readLife(ctx, r, object)
	if err != nil {
		a.warn("its history could not be read: %v", err)
	}
	if object == nil {
		if life.last.UID == "" {
			return missing
		}
		object = r.kind.New()
		if err := json.Unmarshal(life.last.Data, object); err != nil {
			return err
		}
	}

	d := &description{}
	d.metadata(object)
	if missing != nil {
		d.deleted(life.last)
	}
	d.details(object)
	if r.kind == resource.Fleet && missing == nil {
		sets, _ := a.list(ctx, resource.GameServerSet, r.namespace, fleetSelector(r.name)) // The fleet is worth showing without them.
		d.section("GameServerSets", layout{}.table(resource.GameServerSet, sets))
		d.section("Autoscalers", layout{}.table(resource.FleetAutoscaler, a.autoscalersOf(ctx, r)))
	}
	d.life(life)
	return d.write(a.out)
}

// life is what history keeps of one object.
type life struct {
	events []events.Event
	// omitted counts the events left out after the first keptFirst.
	omitted int
	last    events.Event
	// partial says that history lacks some events.
	partial bool
}

const keptFirst = 5

// readLife returns the life of the object or, if that is nil, of the last one that had the name.
func (a *app) readLife(ctx context.Context, r ref, object resource.Object) (life, error) {
	var l life
	sub, err := a.subscribe(ctx, r.filter(), events.UntilCaughtUp(), events.OnGap(func(events.Gap) error {
		l.partial = true
		return nil
	}))
	if err != nil {
		return l, err
	}
	defer sub.Close()
	err = a.request(ctx, 0, func(ctx context.Context) error {
		return errors.Join(sub.Run(ctx, func(_ context.Context, d events.Delivery) error {
			if object == nil || d.UID == string(object.GetUID()) {
				l.add(d.Event)
			}
			return nil
		}), ctx.Err())
	})
	if object != nil {
		revision, _ := strconv.ParseUint(object.GetResourceVersion(), 10, 64)
		l.partial = l.partial || l.last.Revision == 0 && revision > 0
	}
	return l, err
}

func (l *life) add(e events.Event) {
	if e.UID != l.last.UID {
		*l = life{partial: e.Revision > 1}
	}
	l.last = e
	// A server's status events tell of counters and stalls. Those of other kinds, without a reason, only update counts.
	if e.Type == events.Status && e.Kind != events.KindGameServer && e.Reason == "" {
		return
	}
	if l.events = append(l.events, e); len(l.events) > describedEvents {
		l.events, l.omitted = slices.Delete(l.events, keptFirst, keptFirst+1), l.omitted+1
	}
}
