package allocapi

import (
	"context"
	"fmt"
	"net/http"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authentication/authenticator"
	"k8s.io/apiserver/pkg/authentication/request/headerrequest"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	"k8s.io/client-go/kubernetes"

	"github.com/fleetbus/fleetbus/internal/model/resource"
)

const (
	// In this ConfigMap, the API server publishes the CA of its client certificate and the headers that name the user.
	authConfigMap = "extension-apiserver-authentication"
	loadTimeout   = 5 * time.Second

	// The API server has authorised each request already, so a cached grant lets no revoked user through.
	grantLifetime = 10 * time.Second
	maxGrants     = 4096
)

// Guard admits a request only if the API server forwarded it, for a user who may allocate.
type Guard struct {
	client        kubernetes.Interface
	ca            *dynamiccertificates.ConfigMapCAController
	headers       *headerrequest.RequestHeaderAuthRequestController
	authenticator authenticator.Request
	grants        *cache.LRUExpireCache
}

// StartGuard returns a guard that follows the cluster's authentication settings until ctx ends.
// It does not wait for the API server, which may be down.
func StartGuard(ctx context.Context, client kubernetes.Interface) (*Guard, error) {
	ca, err := dynamiccertificates.NewDynamicCAFromConfigMapController("front-proxy", metav1.NamespaceSystem, authConfigMap, "requestheader-client-ca-file", client)
	if err != nil {
		return nil, err
	}
	headers := headerrequest.NewRequestHeaderAuthRequestController(authConfigMap, metav1.NamespaceSystem, client,
		"requestheader-username-headers", "requestheader-uid-headers", "requestheader-group-headers",
		"requestheader-extra-headers-prefix", "requestheader-allowed-names")
	go ca.Run(ctx, 1)
	go headers.Run(ctx, 1)

	type live = headerrequest.StringSliceProviderFunc
	return &Guard{
		client: client, ca: ca, headers: headers, grants: cache.NewLRUExpireCache(maxGrants),
		authenticator: headerrequest.NewDynamicVerifyOptionsSecure(ca.VerifyOptions, live(headers.AllowedClientNames),
			live(headers.UsernameHeaders), live(headers.UIDHeaders), live(headers.GroupHeaders), live(headers.ExtraHeaderPrefixes)),
	}, nil
}

func (g *Guard) authenticate(r *http.Request) (user.Info, error) {
	if r.TLS == nil || len(r.TLS.PeerCertificates) == 0 {
		return nil, apierrors.NewUnauthorized("this API is served only through the Kubernetes API server")
	}
	// Just after a start, the settings may still be on their way.
	if wait.PollUntilContextTimeout(r.Context(), 10*time.Millisecond, loadTimeout, true, g.loaded) != nil {
		return nil, apierrors.NewServiceUnavailable("the API server's client certificate cannot be checked: ConfigMap kube-system/" +
			authConfigMap + " cannot be read, or lacks the requestheader settings that aggregated APIs need")
	}
	response, ok, err := g.authenticator.AuthenticateRequest(r)
	if err != nil {
		return nil, apierrors.NewUnauthorized("the client certificate is not the API server's: " + err.Error())
	}
	if !ok {
		return nil, apierrors.NewUnauthorized("the request names no user")
	}
	return response.User, nil
}

func (g *Guard) loaded(context.Context) (bool, error) {
	return g.ca.CurrentCABundleContent() != nil && len(g.headers.UsernameHeaders()) > 0, nil
}

// authorize asks the API server whether a user may allocate in a namespace.
// The apiserver library's authoriser does the same, but would add CEL: about 100 packages and 160,000 lines to compile.
func (g *Guard) authorize(ctx context.Context, who user.Info, namespace string) error {
	kind := resource.Allocation
	spec := authorizationv1.SubjectAccessReviewSpec{
		User: who.GetName(), UID: who.GetUID(), Groups: who.GetGroups(), Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: "create", Group: kind.GVK.Group, Version: kind.GVK.Version, Resource: kind.Plural,
		},
	}
	for name, values := range who.GetExtra() {
		spec.Extra[name] = values
	}
	key := spec.String()
	if _, granted := g.grants.Get(key); granted {
		return nil
	}
	review, err := g.client.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{Spec: spec}, metav1.CreateOptions{})
	if err != nil {
		return apierrors.NewServiceUnavailable("the user's rights cannot be checked: " + err.Error())
	}
	if !review.Status.Allowed {
		return apierrors.NewForbidden(kind.GroupResource(), "", fmt.Errorf("user %q may not create them in namespace %q", spec.User, namespace))
	}
	g.grants.Add(key, true, grantLifetime)
	return nil
}
