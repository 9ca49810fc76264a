package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"time"

	"gomodules.xyz/jsonpatch/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// TrustConfig names the objects that tell the API server how to call the controller.
type TrustConfig struct {
	CAFile            string `split_words:"true" required:"true" desc:"The authority that issued the controller's certificate"`
	MutatingWebhook   string `split_words:"true" desc:"Name of the MutatingWebhookConfiguration, if any"`
	ValidatingWebhook string `split_words:"true" desc:"Name of the ValidatingWebhookConfiguration, if any"`
	APIService        string `split_words:"true" desc:"Name of the APIService, if any"`
}

// Trust sets each object's caBundle. It waits for objects that are still to be applied.
func Trust(ctx context.Context, c *Cluster, cfg TrustConfig) error {
	ca, err := os.ReadFile(cfg.CAFile)
	if err != nil {
		return err
	}
	for kind, name := range map[schema.GroupVersionResource]string{
		mutatingWebhooks:   cfg.MutatingWebhook,
		validatingWebhooks: cfg.ValidatingWebhook,
		resource("apiregistration.k8s.io", "apiservices"): cfg.APIService,
	} {
		if name == "" {
			continue
		}
		if err := retry(ctx, 2*time.Minute, func() error { return c.setCABundle(ctx, kind, name, ca) }); err != nil {
			return err
		}
		slog.Info("set caBundle", "resource", kind.Resource, "name", name)
	}
	return nil
}

func (c *Cluster) setCABundle(ctx context.Context, kind schema.GroupVersionResource, name string, ca []byte) error {
	object, err := c.dynamic.Resource(kind).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	operations := []jsonpatch.Operation{jsonpatch.NewOperation("add", "/spec/caBundle", ca)}
	if webhooks, found, _ := unstructured.NestedSlice(object.Object, "webhooks"); found {
		operations = nil
		for i := range webhooks {
			operations = append(operations, jsonpatch.NewOperation("add", fmt.Sprintf("/webhooks/%d/clientConfig/caBundle", i), ca))
		}
	}
	patch, err := json.Marshal(operations)
	if err != nil {
		return err
	}
	_, err = c.dynamic.Resource(kind).Patch(ctx, name, types.JSONPatchType, patch, metav1.PatchOptions{})
	return err
}
