// Package certs keeps a server's TLS settings in step with files that may be replaced at any time.
package certs

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Files names where the certificates are.
type Files struct {
	Cert, Key string
	// ClientCAs is a PEM file or a folder of .crt and .pem files. Empty means that clients are not checked.
	ClientCAs string
}

// Reloader holds the newest usable certificates.
type Reloader struct {
	files Files
	log   *slog.Logger

	pair    atomic.Pointer[tls.Certificate]
	clients atomic.Pointer[x509.CertPool]

	// What was last read, usable or not, so that each change is parsed and reported once.
	certPEM, keyPEM, clientPEM []byte
}

// Load reads the files, and fails unless all are usable.
func Load(files Files, log *slog.Logger) (*Reloader, error) {
	r := &Reloader{files: files, log: log}
	if err := errors.Join(r.loadPair(), r.loadClients()); err != nil {
		return nil, err
	}
	return r, nil
}

// Watch rereads the files until ctx ends. It polls: Kubernetes swaps a mounted Secret by moving a link,
// which file notifications report differently on each platform.
func (r *Reloader) Watch(ctx context.Context, every time.Duration) {
	wait.Until(func() {
		if err := errors.Join(r.loadPair(), r.loadClients()); err != nil {
			r.log.Warn("the new TLS files are not usable", "error", err)
		}
	}, every, ctx.Done())
}

// Config returns settings that use the newest certificates for each handshake.
func (r *Reloader) Config() *tls.Config {
	cfg := &tls.Config{
		MinVersion:     tls.VersionTLS12,
		NextProtos:     []string{"h2", "http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return r.pair.Load(), nil },
	}
	if r.files.ClientCAs != "" {
		// The check is ours because naming the CAs in the handshake makes Go clients hold back a
		// certificate that is trusted itself rather than through its issuer.
		cfg.ClientAuth, cfg.VerifyConnection = tls.RequireAnyClientCert, r.verifyClient
	}
	return cfg
}

func (r *Reloader) verifyClient(state tls.ConnectionState) error {
	if len(state.PeerCertificates) == 0 {
		return errors.New("the client sent no certificate")
	}
	opts := x509.VerifyOptions{
		Roots:         r.clients.Load(),
		Intermediates: x509.NewCertPool(),
		KeyUsages:     []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	for _, cert := range state.PeerCertificates[1:] {
		opts.Intermediates.AddCert(cert)
	}
	if _, err := state.PeerCertificates[0].Verify(opts); err != nil {
		return fmt.Errorf("the client's certificate is not trusted: %w", err)
	}
	return nil
}

func (r *Reloader) loadPair() error {
	certPEM, certErr := os.ReadFile(r.files.Cert)
	keyPEM, keyErr := os.ReadFile(r.files.Key)
	reloading := r.pair.Load() != nil
	if reloading && bytes.Equal(certPEM, r.certPEM) && bytes.Equal(keyPEM, r.keyPEM) {
		return nil
	}
	r.certPEM, r.keyPEM = certPEM, keyPEM
	if err := errors.Join(certErr, keyErr); err != nil {
		return fmt.Errorf("server certificate: %w", err)
	}
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		return fmt.Errorf("server certificate %s: %w", r.files.Cert, err)
	}
	r.pair.Store(&pair)
	if reloading {
		r.log.Info("loaded a new server certificate", "file", r.files.Cert)
	}
	return nil
}

// loadClients trusts exactly what the files hold now: removing the last CA must lock its clients out.
func (r *Reloader) loadClients() error {
	if r.files.ClientCAs == "" {
		return nil
	}
	bundle, err := readBundle(r.files.ClientCAs)
	if err != nil {
		return fmt.Errorf("client CAs: %w", err)
	}
	reloading := r.clients.Load() != nil
	if reloading && bytes.Equal(bundle, r.clientPEM) {
		return nil
	}
	pool := x509.NewCertPool()
	found := pool.AppendCertsFromPEM(bundle)
	r.clientPEM = bundle
	r.clients.Store(pool)
	if !found {
		r.log.Warn("found no client CA, so every client is refused", "path", r.files.ClientCAs)
	} else if reloading {
		r.log.Info("loaded new client CAs", "path", r.files.ClientCAs)
	}
	return nil
}

// readBundle returns a file's content, or that of a folder's .crt and .pem files.
func readBundle(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return os.ReadFile(path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var bundle []byte
	for _, entry := range entries {
		if entry.IsDir() || !slices.Contains([]string{".crt", ".pem"}, filepath.Ext(entry.Name())) {
			continue
		}
		pem, err := os.ReadFile(filepath.Join(path, entry.Name()))
		if errors.Is(err, os.ErrNotExist) {
			continue // The link of a key that has just left the Secret.
		} else if err != nil {
			return nil, err
		}
		bundle = append(append(bundle, pem...), '\n')
	}
	return bundle, nil
}
