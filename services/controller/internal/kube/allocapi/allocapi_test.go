package allocapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/service/pki"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
)

func clientCertificate(t *testing.T, name string) (pem string, leaf *x509.Certificate) {
	t.Helper()
	pair, err := pki.NewClient(name)
	fleettest.Check(t, err)
	parsed, err := tls.X509KeyPair(pair.Cert, pair.Key)
	fleettest.Check(t, err)
	return string(pair.Cert), parsed.Leaf
}

const path = versionPath + "/namespaces/games/gameserverallocations"

// apiServer trusts the certificates in firstCA, and those in nextCA instead once rotated is closed.
// It lets the group "matchmakers" allocate, and fails to review the group "unlucky".
type apiServer struct {
	firstCA, nextCA string
	rotated         chan struct{}
}

func (a apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.Method == http.MethodPost {
		var review authorizationv1.SubjectAccessReview
		if json.NewDecoder(r.Body).Decode(&review) != nil || slices.Contains(review.Spec.Groups, "unlucky") {
			w.WriteHeader(http.StatusInternalServerError)
		}
		review.Status.Allowed = slices.Contains(review.Spec.Groups, "matchmakers") && review.Spec.ResourceAttributes.Namespace == "games" &&
			slices.Contains(review.Spec.Extra["example.com/team"], "red")
		_ = json.NewEncoder(w).Encode(review)
		return
	}
	send := func(event, ca string) {
		_ = json.NewEncoder(w).Encode(metav1.WatchEvent{Type: event, Object: runtime.RawExtension{Object: &corev1.ConfigMap{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
			ObjectMeta: metav1.ObjectMeta{Namespace: "kube-system", Name: authConfigMap, Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"}},
			Data: map[string]string{
				"requestheader-client-ca-file": ca, "requestheader-allowed-names": `["front-proxy"]`,
				"requestheader-username-headers": `["X-Remote-User"]`, "requestheader-group-headers": `["X-Remote-Group"]`,
				"requestheader-extra-headers-prefix": `["X-Remote-Extra-"]`,
			},
		}}})
		_ = http.NewResponseController(w).Flush()
	}
	send("ADDED", a.firstCA)
	send("BOOKMARK", "")
	select {
	case <-a.rotated:
		send("MODIFIED", a.nextCA)
	case <-r.Context().Done():
	}
	<-r.Context().Done()
}

// serve returns the API of a cluster. An allocation that it carries out gets the server "granted".
func serve(t *testing.T, cluster http.Handler) http.Handler {
	server := httptest.NewServer(cluster)
	t.Cleanup(server.Close)
	config := &rest.Config{Host: server.URL, ContentConfig: rest.ContentConfig{ContentType: "application/json"}}
	guard, err := StartGuard(t.Context(), kubernetes.NewForConfigOrDie(config))
	fleettest.Check(t, err)
	api := &API{Guard: guard, Allocate: func(_ context.Context, gsa *allocationv1.GameServerAllocation) (*allocationv1.GameServerAllocation, error) {
		gsa.Status.GameServerName = "granted"
		return gsa, nil
	}}
	mux := http.NewServeMux()
	fleettest.Check(t, api.Register(mux))
	return mux
}

// request is by default a valid allocation by a matchmaker, but without a certificate.
type request struct {
	method, path, contentType, body, group string
	certificate                            *x509.Certificate
}

func (q request) send(ctx context.Context, to http.Handler) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(ctx, cmp.Or(q.method, "POST"), cmp.Or(q.path, path), strings.NewReader(cmp.Or(q.body, "{}")))
	r.Header.Set("Content-Type", cmp.Or(q.contentType, "application/json"))
	r.Header.Set("X-Remote-User", "ann")
	r.Header.Set("X-Remote-Group", cmp.Or(q.group, "matchmakers"))
	r.Header.Set("X-Remote-Extra-Example.com%2Fteam", "red")
	if q.certificate != nil {
		r.TLS = &tls.ConnectionState{PeerCertificates: []*x509.Certificate{q.certificate}}
	}
	w := httptest.NewRecorder()
	to.ServeHTTP(w, r)
	return w
}

func TestOnlyAValidAndPermittedRequestAllocates(t *testing.T) {
	proxyPEM, proxy := clientCertificate(t, "front-proxy")
	otherPEM, otherName := clientCertificate(t, "other")
	_, untrusted := clientCertificate(t, "front-proxy")
	api := serve(t, apiServer{firstCA: proxyPEM + otherPEM})

	for name, tc := range map[string]struct {
		request
		code      int
		says      string
		allocates bool
	}{
		"JSON, in the URL's namespace":    {request: request{certificate: proxy, body: `{"metadata":{"namespace":"other"}}`}, code: 201, says: `"namespace":"games"`, allocates: true},
		"YAML":                            {request: request{certificate: proxy, contentType: "application/yaml", body: "spec:\n  scheduling: Distributed"}, code: 201, says: "Distributed", allocates: true},
		"a dry run":                       {request: request{certificate: proxy, path: path + "?dryRun=All"}, code: 201, says: "Packed"},
		"an unknown field":                {request: request{certificate: proxy, body: `{"spec":{"selector":{}}}`}, code: 201, allocates: true},
		"an unknown field, strictly":      {request: request{certificate: proxy, path: path + "?fieldValidation=Strict", body: `{"spec":{"selector":{}}}`}, code: 400, says: "spec.selector"},
		"an invalid request":              {request: request{certificate: proxy, body: `{"spec":{"scheduling":"Random"}}`}, code: 422, says: "spec.scheduling"},
		"a wait beyond the API server's":  {request: request{certificate: proxy, body: `{"spec":{"waitSeconds":120}}`}, code: 422, says: "spec.waitSeconds"},
		"another kind":                    {request: request{certificate: proxy, body: `{"kind":"Fleet"}`}, code: 400, says: "Fleet"},
		"not JSON":                        {request: request{certificate: proxy, body: `{`}, code: 400},
		"no certificate":                  {code: 401},
		"an untrusted certificate":        {request: request{certificate: untrusted}, code: 401},
		"a trusted one with another name": {request: request{certificate: otherName}, code: 401, says: "other"},
		"a user without the right":        {request: request{certificate: proxy, group: "guests"}, code: 403, says: "ann"},
		"a failed review":                 {request: request{certificate: proxy, group: "unlucky"}, code: 503},
		"listing":                         {request: request{certificate: proxy, method: "GET"}, code: 405},
		"discovery":                       {request: request{method: "GET", path: versionPath}, code: 200, says: `"verbs":["create"]`},
		"OpenAPI 2":                       {request: request{method: "GET", path: "/openapi/v2"}, code: 200, says: "idempotencyKey"},
		"OpenAPI 3":                       {request: request{method: "GET", path: "/openapi/v3" + versionPath}, code: 200, says: "WaitSeconds is how long"},
	} {
		t.Run(name, func(t *testing.T) {
			w := tc.send(t.Context(), api)
			if body := w.Body.String(); w.Code != tc.code || !strings.Contains(body, tc.says) || strings.Contains(body, `"granted"`) != tc.allocates {
				t.Errorf("got %d: %.500s", w.Code, body)
			}
		})
	}
}

func TestARotationOfTheAPIServersCAIsFollowed(t *testing.T) {
	firstPEM, first := clientCertificate(t, "front-proxy")
	nextPEM, next := clientCertificate(t, "front-proxy")
	rotated := make(chan struct{})
	api := serve(t, apiServer{firstPEM, nextPEM, rotated})
	codes := func() [2]int {
		return [2]int{request{certificate: first}.send(t.Context(), api).Code, request{certificate: next}.send(t.Context(), api).Code}
	}
	fleettest.Await(t, "only the first certificate is trusted", codes, [2]int{201, 401})
	close(rotated)
	fleettest.Await(t, "only the next certificate is trusted", codes, [2]int{401, 201})
}

func TestTheAPIIsUnavailableUntilTheCAIsKnown(t *testing.T) {
	_, proxy := clientCertificate(t, "front-proxy")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if w := (request{certificate: proxy}).send(ctx, serve(t, http.NotFoundHandler())); w.Code != 503 || !strings.Contains(w.Body.String(), authConfigMap) {
		t.Errorf("got %d: %s", w.Code, w.Body)
	}
}
