package allocapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/fleetbus/fleetbus/internal/service/pki"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
)

func clientCertificate(t *testing.T, name string) (pem string, leaf *x509.Certificate) {
	t.Helper()
	pair, err := pki.NewClient(name)
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := tls.X509KeyPair(pair.Cert, pair.Key)
	if err != nil {
		t.Fatal(err)
	}
	return string(pair.Cert), parsed.Leaf
}

func TestAPI(t *testing.T) {
	proxyPEM, proxy := clientCertificate(t, "front-proxy")
	otherPEM, otherName := clientCertificate(t, "other")
	_, untrusted := clientCertificate(t, "front-proxy")
	const path = "/apis/allocation.agones.dev/v1/namespaces/games/gameserverallocations"

	for name, tc := range map[string]struct {
		method, path, contentType, body, group string
		certificate                            *x509.Certificate
		code                                   int
		says                                   string
		allocates                              bool
	}{
		"JSON, in the URL's namespace":    {certificate: proxy, body: `{"metadata":{"namespace":"other"}}`, code: 201, says: `"namespace":"games"`, allocates: true},
		"YAML":                            {certificate: proxy, contentType: "application/yaml", body: "spec:\n  scheduling: Distributed", code: 201, says: "Distributed", allocates: true},
		"a dry run":                       {certificate: proxy, path: path + "?dryRun=All", code: 201, says: "Packed"},
		"an unknown field":                {certificate: proxy, body: `{"spec":{"selector":{}}}`, code: 201, allocates: true},
		"an unknown field, strictly":      {certificate: proxy, path: path + "?fieldValidation=Strict", body: `{"spec":{"selector":{}}}`, code: 400, says: "spec.selector"},
		"an invalid request":              {certificate: proxy, body: `{"spec":{"scheduling":"Random"}}`, code: 422, says: "spec.scheduling"},
		"a wait beyond the API server's":  {certificate: proxy, body: `{"spec":{"waitSeconds":120}}`, code: 422, says: "spec.waitSeconds"},
		"another kind":                    {certificate: proxy, body: `{"kind":"Fleet"}`, code: 400, says: "Fleet"},
		"not JSON":                        {certificate: proxy, body: `{`, code: 400},
		"no certificate":                  {code: 401},
		"an untrusted certificate":        {certificate: untrusted, code: 401},
		"a trusted one with another name": {certificate: otherName, code: 401, says: "other"},
		"a user without the right":        {certificate: proxy, group: "guests", code: 403, says: "ann"},
		"listing":                         {certificate: proxy, method: "GET", code: 405},
		"discovery":                       {method: "GET", path: versionPath, code: 200, says: `"verbs":["create"]`},
		"OpenAPI 2":                       {method: "GET", path: "/openapi/v2", code: 200, says: "idempotencyKey"},
		"OpenAPI 3":                       {method: "GET", path: "/openapi/v3" + versionPath, code: 200, says: "WaitSeconds is how long"},
	} {
		t.Run(name, func(t *testing.T) {
			allocated := false
			api := &API{
				Allocate: func(_ context.Context, gsa *allocationv1.GameServerAllocation) (*allocationv1.GameServerAllocation, error) {
					allocated = true
					return gsa, nil
				},
				Guard: &Guard{
					Settings: func(context.Context) (map[string]string, error) {
						return map[string]string{
							"requestheader-client-ca-file": proxyPEM + otherPEM, "requestheader-allowed-names": `["front-proxy"]`,
							"requestheader-username-headers": `["X-Remote-User"]`, "requestheader-group-headers": `["X-Remote-Group"]`,
							"requestheader-extra-headers-prefix": `["X-Remote-Extra-"]`,
						}, nil
					},
					Review: func(_ context.Context, r *authorizationv1.SubjectAccessReview) error {
						r.Status.Allowed = slices.Contains(r.Spec.Groups, "matchmakers") && r.Spec.ResourceAttributes.Namespace == "games" &&
							slices.Contains(r.Spec.Extra["example.com/team"], "red")
						return nil
					},
				},
			}
			mux := http.NewServeMux()
			if err := api.Register(mux); err != nil {
				t.Fatal(err)
			}
			r := httptest.NewRequestWithContext(t.Context(), cmp.Or(tc.method, "POST"), cmp.Or(tc.path, path), strings.NewReader(cmp.Or(tc.body, "{}")))
			r.Header.Set("Content-Type", cmp.Or(tc.contentType, "application/json"))
			r.Header.Set("X-Remote-User", "ann")
			r.Header.Set("X-Remote-Group", cmp.Or(tc.group, "matchmakers"))
			r.Header.Set("X-Remote-Extra-Example.com%2Fteam", "red")
			if tc.certificate != nil {
				r.TLS = &tls.ConnectionState{PeerCertificates: []*x509.Certificate{tc.certificate}}
			}
			w := httptest.NewRecorder()
			mux.ServeHTTP(w, r)
			if w.Code != tc.code || !strings.Contains(w.Body.String(), tc.says) || allocated != tc.allocates {
				t.Errorf("got %d, allocated %t: %.500s", w.Code, allocated, w.Body)
			}
		})
	}
}
