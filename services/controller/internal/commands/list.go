package commands

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetbus/fleetbus/internal/store"
	"github.com/fleetbus/fleetbus/pkg/events"
)

const (
	defaultPage = 500
	maxPage     = 5000
)

type page struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ListMeta   `json:"metadata"`
	Items           []json.RawMessage `json:"items"`
}

func (h *handler) list(ctx context.Context, cmd *command) (json.RawMessage, error) {
	var body events.ListRequest
	if err := cmd.Decode(&body); err != nil {
		return nil, err
	}
	selector, err := labels.Parse(body.LabelSelector)
	if err != nil {
		return nil, cmd.invalid(field.Invalid(field.NewPath("labelSelector"), body.LabelSelector, err.Error()))
	}
	after, ok := decodeCursor(body.Continue)
	if !ok {
		return nil, cmd.invalid(field.Invalid(field.NewPath("continue"), body.Continue, "must be metadata.continue of the page before"))
	}
	if body.Limit < 0 {
		return nil, cmd.invalid(field.Invalid(field.NewPath("limit"), body.Limit, "must be 0 or more"))
	}
	limit := min(cmp.Or(body.Limit, defaultPage), maxPage)

	// One more than the limit tells whether another page follows.
	objects, err := h.reads.List(ctx, cmd.kind, cmd.Namespace, after, limit+1, func(obj metav1.Object) bool {
		return selector.Matches(labels.Set(obj.GetLabels()))
	})
	if err != nil {
		return nil, err
	}
	reply := page{TypeMeta: metav1.TypeMeta{APIVersion: cmd.kind.GVK.GroupVersion().String(), Kind: cmd.kind.GVK.Kind + "List"}, Items: []json.RawMessage{}}
	room := int(h.env.Conn.MaxPayload()) * 3 / 4
	for i, obj := range objects {
		item, err := json.Marshal(obj)
		if err != nil {
			return nil, err
		}
		if room -= len(item); i == limit || i > 0 && room < 0 {
			reply.Metadata.Continue = base64.RawURLEncoding.EncodeToString([]byte(store.KeyOf(objects[i-1]).String()))
			break
		}
		reply.Items = append(reply.Items, item)
	}
	return json.Marshal(reply)
}

func decodeCursor(cursor string) (store.Key, bool) {
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	namespace, name, ok := strings.Cut(string(text), "/")
	return store.Key{Namespace: namespace, Name: name}, cursor == "" || ok && err == nil
}
