package pki_test

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/fleetbus/fleetbus/internal/service/pki"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func pool(p pki.Pair) *x509.CertPool {
	certs := x509.NewCertPool()
	certs.AppendCertsFromPEM(p.Cert)
	return certs
}

func keyPair(p pki.Pair) []tls.Certificate {
	return []tls.Certificate{must(tls.X509KeyPair(p.Cert, p.Key))}
}

func TestMutualTLS(t *testing.T) {
	ca, client := must(pki.NewCA("ca")), must(pki.NewClient("matchmaker"))
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.TLS = &tls.Config{
		Certificates: keyPair(must(ca.Server("allocator.example", "127.0.0.1"))),
		ClientAuth:   tls.RequireAndVerifyClientCert,
		ClientCAs:    pool(client),
	}
	server.StartTLS()
	defer server.Close()

	for name, tc := range map[string]struct {
		client pki.Pair
		host   string
		wantOK bool
	}{
		"by address":         {client, "", true},
		"by name":            {client, "allocator.example", true},
		"by another name":    {client, "other.example", false},
		"an unlisted client": {must(pki.NewClient("matchmaker")), "", false},
	} {
		transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: pool(ca), ServerName: tc.host, Certificates: keyPair(tc.client)}}
		resp, err := (&http.Client{Transport: transport}).Get(server.URL)
		if err == nil {
			resp.Body.Close()
		}
		if (err == nil) != tc.wantOK {
			t.Errorf("%s: got %v, want success %t", name, err, tc.wantOK)
		}
	}
}

func TestACertificateFitsOnlyItsAuthorityAndHosts(t *testing.T) {
	ca := must(pki.NewCA("ca"))
	cert := must(ca.Peer("*.nats.example", "::1")).Cert
	if err := ca.Verify(cert, "*.nats.example", "one.nats.example", "::1"); err != nil {
		t.Error(err)
	}
	if err := ca.Verify(cert, "203.0.113.7"); err == nil || !strings.Contains(err.Error(), "203.0.113.7") {
		t.Errorf("an address that is not in the certificate: %v", err)
	}
	if must(pki.NewCA("ca")).Verify(cert) == nil {
		t.Error("another authority accepts the certificate")
	}
}

func TestBadInputIsNamed(t *testing.T) {
	if _, err := must(pki.NewCA("ca")).Server("allocator.example:443"); err == nil || !strings.Contains(err.Error(), "allocator.example:443") {
		t.Errorf("a host with a port: %v", err)
	}
	if _, err := must(pki.NewClient("leaf")).Server("a.example"); err == nil || !strings.Contains(err.Error(), "not a certificate authority") {
		t.Errorf("a leaf as issuer: %v", err)
	}
}
