package allocapi

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/fleetbus/fleetbus/internal/model/resource"
)

const (
	proxyRefresh = time.Minute
	// The API server has authorised each request already, so a remembered yes lets no revoked user through.
	grantLifetime = 10 * time.Second
	maxGrants     = 4096
)

// Guard admits the requests that the API server passes on for a user who may allocate.
type Guard struct {
	// Settings returns the data of the ConfigMap kube-system/extension-apiserver-authentication.
	Settings func(ctx context.Context) (map[string]string, error)
	// Review sends a SubjectAccessReview, and fills in its status.
	Review func(ctx context.Context, review *authorizationv1.SubjectAccessReview) error

	mu     sync.Mutex
	proxy  *frontProxy
	readAt time.Time
	grants *cache.LRUExpireCache
}

// frontProxy says how to recognise the API server, and where it names the user.
type frontProxy struct {
	roots                                     *x509.CertPool
	names, users, uids, groups, extraPrefixes []string
}

func (g *Guard) check(r *http.Request, namespace string) error {
	if r.TLS == nil || len(r.TLS.PeerCertificates) == 0 {
		return apierrors.NewUnauthorized("this API is served only through the Kubernetes API server")
	}
	proxy, err := g.frontProxy(r.Context())
	if err != nil {
		return apierrors.NewServiceUnavailable("the API server's client certificate cannot be checked: " + err.Error())
	}
	spec, err := proxy.user(r)
	if err != nil {
		return apierrors.NewUnauthorized(err.Error())
	}
	kind := resource.Allocation
	spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
		Namespace: namespace, Verb: "create", Group: kind.GVK.Group, Version: kind.GVK.Version, Resource: kind.Plural,
	}
	key := spec.String()
	if _, granted := g.grants.Get(key); granted {
		return nil
	}
	review := &authorizationv1.SubjectAccessReview{Spec: spec}
	if err := g.Review(r.Context(), review); err != nil {
		return apierrors.NewServiceUnavailable("the user's rights cannot be checked: " + err.Error())
	}
	if !review.Status.Allowed {
		return apierrors.NewForbidden(kind.GroupResource(), "", fmt.Errorf("user %q may not create them in namespace %q", spec.User, namespace))
	}
	g.grants.Add(key, true, grantLifetime)
	return nil
}

// frontProxy follows a rotation of the API server's authority, and keeps the last good settings through an outage.
func (g *Guard) frontProxy(ctx context.Context) (*frontProxy, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.grants == nil {
		g.grants = cache.NewLRUExpireCache(maxGrants)
	}
	if g.proxy != nil && time.Since(g.readAt) < proxyRefresh {
		return g.proxy, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	data, err := g.Settings(ctx)
	var proxy *frontProxy
	if err == nil {
		proxy, err = parseFrontProxy(data)
	}
	if g.readAt = time.Now(); err == nil {
		g.proxy = proxy
	} else if g.proxy == nil {
		return nil, err
	}
	return g.proxy, nil
}

func parseFrontProxy(data map[string]string) (*frontProxy, error) {
	p := &frontProxy{roots: x509.NewCertPool()}
	if !p.roots.AppendCertsFromPEM([]byte(data["requestheader-client-ca-file"])) {
		return nil, errors.New("the cluster has no requestheader-client-ca-file, which aggregated APIs need")
	}
	for key, into := range map[string]*[]string{
		"allowed-names": &p.names, "username-headers": &p.users, "uid-headers": &p.uids,
		"group-headers": &p.groups, "extra-headers-prefix": &p.extraPrefixes,
	} {
		if text := data["requestheader-"+key]; text != "" {
			if err := json.Unmarshal([]byte(text), into); err != nil {
				return nil, fmt.Errorf("requestheader-%s: %w", key, err)
			}
		}
	}
	return p, nil
}

// user returns who a request is from. Its headers count only behind the API server's own certificate.
func (p *frontProxy) user(r *http.Request) (authorizationv1.SubjectAccessReviewSpec, error) {
	var user authorizationv1.SubjectAccessReviewSpec
	leaf, intermediates := r.TLS.PeerCertificates[0], x509.NewCertPool()
	for _, certificate := range r.TLS.PeerCertificates[1:] {
		intermediates.AddCert(certificate)
	}
	options := x509.VerifyOptions{Roots: p.roots, Intermediates: intermediates, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	if _, err := leaf.Verify(options); err != nil {
		return user, fmt.Errorf("the client certificate is not the API server's: %w", err)
	}
	if len(p.names) > 0 && !slices.Contains(p.names, leaf.Subject.CommonName) {
		return user, fmt.Errorf("the client certificate's name, %q, is not the API server's", leaf.Subject.CommonName)
	}
	if user.User = firstHeader(r, p.users); user.User == "" {
		return user, errors.New("the request names no user")
	}
	user.UID = firstHeader(r, p.uids)
	for _, name := range p.groups {
		user.Groups = append(user.Groups, r.Header.Values(name)...)
	}
	user.Extra = map[string]authorizationv1.ExtraValue{}
	for name, values := range r.Header {
		for _, prefix := range p.extraPrefixes {
			if key, ok := strings.CutPrefix(strings.ToLower(name), strings.ToLower(prefix)); ok {
				if unescaped, err := url.PathUnescape(key); err == nil {
					key = unescaped
				}
				user.Extra[key] = append(user.Extra[key], values...)
			}
		}
	}
	return user, nil
}

func firstHeader(r *http.Request, names []string) string {
	for _, name := range names {
		if value := r.Header.Get(name); value != "" {
			return value
		}
	}
	return ""
}
