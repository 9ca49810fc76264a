package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/model/resource"
	"github.com/fleetbus/fleetbus/pkg/events"
)

// request makes one call to the bus. It ends after --request-timeout plus extra, or when NATS denies permission.
func (a *app) request(ctx context.Context, extra time.Duration, call func(context.Context) error) error {
	if err := a.connect(); err != nil {
		return err
	}
	limited, stop := context.WithTimeout(ctx, a.timeout+extra)
	defer stop()
	limited, cancel := context.WithCancelCause(limited)
	defer cancel(nil)
	go func() {
		select {
		case err := <-a.denied:
			cancel(err)
		case <-limited.Done():
		}
	}()
	err := call(limited)
	switch cause := context.Cause(limited); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(cause, nats.ErrPermissionViolation):
		return cause
	case errors.Is(err, events.ErrNoAnswer):
		return fmt.Errorf("%w; 'fleetbus check' may say why", err)
	}
	return err
}

// do sends a command with a body of any JSON value, or nil, and decodes the reply into a pointer, or nil.
func (a *app) do(ctx context.Context, cmd events.Command, body, reply any) error {
	return a.doWaiting(ctx, 0, cmd, body, reply)
}

// doWaiting is do for a command that the service may hold for a time.
func (a *app) doWaiting(ctx context.Context, wait time.Duration, cmd events.Command, body, reply any) (err error) {
	if body != nil {
		if cmd.Body, err = json.Marshal(body); err != nil {
			return err
		}
	}
	if cmd.ID == "" && !cmd.DryRun && cmd.Verb != events.VerbGet && cmd.Verb != events.VerbList {
		cmd.ID = nuid.Next() // It lets the client send the command again.
	}
	return a.request(ctx, wait, func(ctx context.Context) error {
		data, err := a.client.Do(ctx, cmd)
		if err != nil || reply == nil {
			return err
		}
		return json.Unmarshal(data, reply)
	})
}

func (a *app) get(ctx context.Context, r ref) (resource.Object, error) {
	object := r.kind.New()
	if err := a.do(ctx, r.command(events.VerbGet), nil, object); err != nil {
		return nil, err
	}
	return object, nil
}

// list returns every page, of one namespace or, for "", of all.
func (a *app) list(ctx context.Context, kind *resource.Kind, namespace, selector string) ([]resource.Object, error) {
	var objects []resource.Object
	for request := (events.ListRequest{LabelSelector: selector}); ; {
		var page struct {
			Metadata metav1.ListMeta   `json:"metadata"`
			Items    []json.RawMessage `json:"items"`
		}
		if err := a.do(ctx, ref{kind: kind, namespace: namespace}.command(events.VerbList), request, &page); err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			object := kind.New()
			if err := json.Unmarshal(item, object); err != nil {
				return nil, err
			}
			objects = append(objects, object)
		}
		if request.Continue = page.Metadata.Continue; request.Continue == "" {
			return objects, nil
		}
	}
}

func (a *app) subscribe(ctx context.Context, filter events.Filter, options ...events.SubscribeOption) (sub *events.Subscription, err error) {
	err = a.request(ctx, 0, func(ctx context.Context) error {
		sub, err = a.client.Subscribe(ctx, filter, options...)
		return err
	})
	return sub, err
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
