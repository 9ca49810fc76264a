package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetbus/fleetbus/internal/model/resource"
	"github.com/fleetbus/fleetbus/pkg/events"
)

// watcher prints objects as they change.
type watcher struct {
	*getOptions
	app *app
	// printed is the revision last printed of each object, so that an event older than the list is left out.
	printed map[types.UID]uint64
	widths  []int
}

func (o *getOptions) follow(ctx context.Context, a *app, r ref) error {
	selector, err := labels.Parse(o.selector)
	if err != nil {
		return fmt.Errorf("--selector: %w", err)
	}
	w := &watcher{getOptions: o, app: a, printed: map[types.UID]uint64{}}
	sub, err := a.subscribe(ctx, r.filter(), events.OnGap(func(gap events.Gap) error {
		if gap.Cause == events.GapRevision || gap.Cause == events.GapUnreadable {
			return nil
		}
		a.warn("%s; listing again", gap)
		if gap.Cause == events.GapRebuilt {
			clear(w.printed)
		}
		objects, err := a.fetch(ctx, []ref{r}, o.selector)
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
		return w.print(objects...)
	}))
	if err != nil {
		return err
	}
	defer sub.Close()

	objects, err := a.fetch(ctx, []ref{r}, o.selector)
	if err != nil {
		return err
	}
	if !o.output.structured() && o.output.format != "name" {
		rows := o.layout.table(r.kind, objects)
		w.widen(rows...)
		if !o.layout.noHeaders {
			w.writeRow(rows[0])
		}
	}
	if err := w.print(objects...); err != nil {
		return err
	}
	return sub.Run(ctx, func(_ context.Context, d events.Delivery) error {
		object := r.kind.New()
		if err := json.Unmarshal(d.Data, object); err != nil {
			a.warn("an event of %s could not be read: %v", d.Name, err)
			return nil
		}
		if d.Type == events.Deleted {
			defer delete(w.printed, object.GetUID())
		}
		if !selector.Matches(labels.Set(object.GetLabels())) {
			return nil
		}
		return w.print(object)
	})
}

func (w *watcher) print(objects ...resource.Object) error {
	for _, object := range objects {
		revision, _ := strconv.ParseUint(object.GetResourceVersion(), 10, 64)
		if revision <= w.printed[object.GetUID()] {
			continue
		}
		w.printed[object.GetUID()] = revision
		switch {
		case w.output.structured():
			if err := w.output.writeNext(w.app.out, object); err != nil {
				return err
			}
		case w.output.format == "name":
			fmt.Fprintln(w.app.out, refOf(object))
		default:
			w.writeRow(w.layout.row(object))
		}
	}
	return nil
}

// widen makes room for rows. Columns never narrow again, so they soon stay put.
func (w *watcher) widen(rows ...[]string) {
	for _, row := range rows {
		if w.widths == nil {
			w.widths = slices.Repeat([]int{len(none)}, len(row))
		}
		for i, value := range row {
			w.widths[i] = max(w.widths[i], len(value))
		}
	}
}

func (w *watcher) writeRow(row []string) {
	w.widen(row)
	var line strings.Builder
	for i, value := range row {
		fmt.Fprintf(&line, "%-*s", w.widths[i]+3, printable(value))
	}
	fmt.Fprintln(w.app.out, strings.TrimRight(line.String(), " "))
}
