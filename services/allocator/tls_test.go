package allocator_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/service/pki"
	"github.com/fleetbus/fleetbus/services/allocator"
)

// identity is a folder with an allocator's certificates, laid out as the mounted Secrets are, and a client that it trusts.
type identity struct {
	t          testing.TB
	dir        string
	ca, client pki.Pair
}

func newIdentity(t testing.TB) *identity {
	id := &identity{t: t, dir: t.TempDir()}
	id.renewServer()
	id.renewClient()
	return id
}

func writeFile(t testing.TB, content []byte, path ...string) {
	t.Helper()
	name := filepath.Join(path...)
	fleettest.Check(t, os.MkdirAll(filepath.Dir(name), 0o700))
	fleettest.Check(t, os.WriteFile(name, content, 0o600))
}

func (id *identity) renewServer() {
	var err error
	id.ca, err = pki.NewCA("allocator")
	fleettest.Check(id.t, err)
	server, err := id.ca.Server("127.0.0.1")
	fleettest.Check(id.t, err)
	writeFile(id.t, server.Cert, id.dir, "tls.crt")
	writeFile(id.t, server.Key, id.dir, "tls.key")
}

func (id *identity) renewClient() {
	var err error
	id.client, err = pki.NewClient("matchmaker")
	fleettest.Check(id.t, err)
	writeFile(id.t, id.client.Cert, id.dir, "clients", "allocator-client.default.crt")
}

func (id *identity) config() allocator.Config {
	return allocator.Config{TLSCertFile: filepath.Join(id.dir, "tls.crt"), TLSKeyFile: filepath.Join(id.dir, "tls.key"), ClientCAPath: filepath.Join(id.dir, "clients")}
}

func (id *identity) clientTLS() *tls.Config {
	pair, err := tls.X509KeyPair(id.client.Cert, id.client.Key)
	fleettest.Check(id.t, err)
	config := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{pair}}
	config.RootCAs.AppendCertsFromPEM(id.ca.Cert)
	return config
}

// admitted reports whether a new connection gets as far as an answer.
func admitted(t testing.TB, address string, config *tls.Config, http2 bool) bool {
	web := &http.Client{Transport: &http.Transport{TLSClientConfig: config.Clone(), ForceAttemptHTTP2: http2}}
	defer web.CloseIdleConnections()
	code, body, _ := send(t, web, http.MethodPost, "https://"+address+"/gameserverallocation", `{}`)
	return code == http.StatusTooManyRequests && strings.Contains(body, noneAvailable)
}

func TestMutualTLSAdmitsOnlyTrustedClients(t *testing.T) {
	s, id := newSite(t), newIdentity(t)
	address := s.start(id.config()).address
	trusted, anonymous, stranger := id.clientTLS(), id.clientTLS(), id.clientTLS()
	anonymous.Certificates, stranger.Certificates = nil, newIdentity(t).clientTLS().Certificates
	for _, http2 := range []bool{false, true} {
		if !admitted(t, address, trusted, http2) || admitted(t, address, anonymous, http2) || admitted(t, address, stranger, http2) {
			t.Errorf("with HTTP/2 %t, REST does not admit exactly the trusted client", http2)
		}
	}
	if code, body := post(t, address, `{}`); code != http.StatusBadRequest || !strings.Contains(body, "HTTPS") {
		t.Errorf("cleartext got %d %s", code, body)
	}
	s.add("gs", 1)
	dial(t, address, anonymous).wantRefusal(`{}`, codes.Unavailable, "")
	dial(t, address, stranger).wantRefusal(`{}`, codes.Unavailable, "")
	s.wantAllocated(0)
	dial(t, address, trusted).allocate(`{}`)

	serverOnly := id.config()
	serverOnly.ClientCAPath = ""
	if !admitted(t, s.start(serverOnly).address, anonymous, true) {
		t.Error("without mutual TLS, a client needs no certificate")
	}
}

func TestCertificatesAreReloaded(t *testing.T) {
	s, id := newSite(t), newIdentity(t)
	address := s.start(id.config()).address
	first := id.clientTLS()
	open := dial(t, address, first)
	open.wantRefusal(`{}`, codes.ResourceExhausted, noneAvailable)

	// Once the new client is admitted, the broken key that was written before it has been seen too.
	writeFile(t, []byte("not a key"), id.dir, "tls.key")
	id.renewClient()
	fleettest.Eventually(t, "the new client is admitted by the old server pair", func() bool { return admitted(t, address, id.clientTLS(), false) })
	if admitted(t, address, first, false) {
		t.Error("a client that is no longer trusted was admitted")
	}
	id.renewServer()
	fleettest.Eventually(t, "the new server pair is served", func() bool { return admitted(t, address, id.clientTLS(), true) })
	open.wantRefusal(`{}`, codes.ResourceExhausted, noneAvailable)
}

// A client that connects ahead of need shows nothing by which to tell gRPC from REST.
func TestAGRPCClientConnectsLongBeforeItCalls(t *testing.T) {
	s, id := newSite(t), newIdentity(t)
	s.add("gs", 1)
	c := dial(t, s.start(id.config()).address, id.clientTLS())
	c.Connect()
	fleettest.Await(t, "the connection", c.GetState, connectivity.Ready)
	idle, cancel := context.WithTimeout(t.Context(), 3500*time.Millisecond)
	defer cancel()
	if c.WaitForStateChange(idle, connectivity.Ready) {
		t.Errorf("the idle connection became %s", c.GetState())
	}
	c.allocate(`{}`)
}

func TestBadSettingsAreNamed(t *testing.T) {
	s := newSite(t)
	for text, cfg := range map[string]allocator.Config{
		"TLS_KEY_FILE":  {TLSCertFile: "tls.crt"},
		"TLS_CERT_FILE": {ClientCAPath: "clients"},
		"missing.crt":   {TLSCertFile: "missing.crt", TLSKeyFile: "missing.key"},
		"queue limit":   {QueueLimit: -1},
	} {
		fleettest.WantError(t, allocator.Run(t.Context(), cfg, s.env), text)
	}
}
