// Package cluster reads and writes the Kubernetes API server.
package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetbus/fleetbus/internal/model/resource"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
	multiclusterv1 "github.com/fleetbus/fleetbus/pkg/api/multicluster/v1"
)

// Client talks to the API server itself, never to a cache.
type Client struct {
	client.Client
	config *rest.Config
}

// Connect returns a client. It needs no discovery, and so succeeds with the API server down.
func Connect(config *rest.Config) (*Client, error) {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, policyv1.AddToScheme,
		agonesv1.AddToScheme, autoscalingv1.AddToScheme, multiclusterv1.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return nil, err
	}
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, kind := range resource.Stored() {
		mapper.Add(kind.GVK, meta.RESTScopeNamespace)
	}
	for _, kind := range []string{"Pod", "Secret", "ServiceAccount"} {
		mapper.Add(corev1.SchemeGroupVersion.WithKind(kind), meta.RESTScopeNamespace)
	}
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Node"), meta.RESTScopeRoot)
	mapper.Add(policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"), meta.RESTScopeNamespace)

	c, err := client.New(config, client.Options{Scheme: scheme, Mapper: mapper})
	if err != nil {
		return nil, err
	}
	return &Client{Client: client.WithFieldOwner(c, "fleetbus"), config: config}, nil
}

// Clientset returns client-go's own kind of client, for the libraries that need one.
func (c *Client) Clientset() (kubernetes.Interface, error) { return kubernetes.NewForConfig(c.config) }

// Pointer is a pointer to a Kubernetes object of type T.
type Pointer[T any] interface {
	*T
	client.Object
}

// Find returns an object, or nil if there is none.
func Find[T any, P Pointer[T]](ctx context.Context, from client.Reader, key client.ObjectKey) (P, error) {
	object := P(new(T))
	if err := from.Get(ctx, key, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

// Remove deletes an object, but never another that has taken its name. One that is gone already is no error.
func (c *Client) Remove(ctx context.Context, object client.Object) error {
	return client.IgnoreNotFound(c.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}))
}

// Change writes what differs between two versions of an object, provided that it is still as before.
// Afterwards, after holds the object as stored.
func (c *Client) Change(ctx context.Context, before, after client.Object) error {
	return c.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// Refused reports whether the API server has judged a write and turned it down, so that an early retry is pointless.
func Refused(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsRequestEntityTooLargeError(err)
}
