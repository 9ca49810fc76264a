// Package secrets reads the client certificates that allocation policies name.
package secrets

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	serviceAccountDir = "/var/run/secrets/kubernetes.io/serviceaccount"
	freshFor          = 5 * time.Second
	readTimeout       = 3 * time.Second
	stalePatience     = 250 * time.Millisecond // How long a request waits for a newer copy than the one at hand.
	maxSecretBytes    = 2 << 20
)

// Secret is a client's PEM certificate and key, and optionally the CA of the servers that it calls.
type Secret struct{ Cert, Key, CA string }

var errGone = errors.New("not found")

// Source reads a secret of a namespace.
type Source func(ctx context.Context, namespace, name string) (Secret, error)

// New returns a caching source: the folder dir if one is given, and otherwise the cluster that this process runs in.
func New(dir string) Source {
	host, port := os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT")
	switch {
	case dir != "":
		return cached(files(dir), freshFor)
	case host != "":
		return cached(kubernetes("https://"+net.JoinHostPort(host, port), serviceAccountDir), freshFor)
	}
	return func(context.Context, string, string) (Secret, error) {
		return Secret{}, errors.New("outside Kubernetes, FLEETBUS_ALLOCATOR_SECRETS_DIR must name a folder of secrets")
	}
}

func files(dir string) Source {
	return func(_ context.Context, namespace, name string) (Secret, error) {
		var s Secret
		for file, into := range map[string]*string{"tls.crt": &s.Cert, "tls.key": &s.Key, "ca.crt": &s.CA} {
			path := filepath.Join(dir, namespace, name, file)
			content, err := os.ReadFile(path)
			if missing := errors.Is(err, os.ErrNotExist); missing && into != &s.CA {
				return Secret{}, fmt.Errorf("%s: %w", path, errGone)
			} else if err != nil && !missing {
				return Secret{}, err
			}
			*into = string(content)
		}
		return s, nil
	}
}

// kubernetes makes one plain request, which keeps client-go out of every program that holds an allocator.
func kubernetes(server, accountDir string) Source {
	return func(ctx context.Context, namespace, name string) (Secret, error) {
		// The kubelet replaces both files from time to time.
		token, tokenErr := os.ReadFile(filepath.Join(accountDir, "token"))
		ca, caErr := os.ReadFile(filepath.Join(accountDir, "ca.crt"))
		if err := errors.Join(tokenErr, caErr); err != nil {
			return Secret{}, fmt.Errorf("the allocator's service account: %w", err)
		}
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(ca)
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, server+"/api/v1/namespaces/"+namespace+"/secrets/"+name, nil)
		if err != nil {
			return Secret{}, err
		}
		req.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
		transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, DisableKeepAlives: true}
		resp, err := transport.RoundTrip(req)
		if err != nil {
			return Secret{}, err
		}
		defer resp.Body.Close()
		var body struct {
			Data    map[string][]byte `json:"data"`
			Message string            `json:"message"`
		}
		err = json.NewDecoder(io.LimitReader(resp.Body, maxSecretBytes)).Decode(&body)
		switch {
		case resp.StatusCode == http.StatusNotFound:
			return Secret{}, errGone
		case resp.StatusCode != http.StatusOK:
			return Secret{}, fmt.Errorf("the API server answered %s: %s", resp.Status, body.Message)
		}
		return Secret{Cert: string(body.Data["tls.crt"]), Key: string(body.Data["tls.key"]), CA: string(body.Data["ca.crt"])}, err
	}
}

// cached rereads a secret once it is older than ttl. While it cannot be read, the last copy serves, unless it is known
// to be gone: allocation must outlive the API server. A secret that has never been read is asked for each time.
func cached(read Source, ttl time.Duration) Source {
	type copyOf struct {
		Secret
		at time.Time
	}
	var (
		mu      sync.Mutex
		copies  = map[string]copyOf{}
		reading singleflight.Group
	)
	return func(ctx context.Context, namespace, name string) (Secret, error) {
		// Both become parts of a path.
		if len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(name)) > 0 {
			return Secret{}, fmt.Errorf("%q is not the name of a secret", namespace+"/"+name)
		}
		key := namespace + "/" + name
		mu.Lock()
		last, known := copies[key]
		mu.Unlock()
		if known && time.Since(last.at) < ttl {
			return last.Secret, nil
		}
		done := reading.DoChan(key, func() (any, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
			defer cancel()
			s, err := read(ctx, namespace, name)
			mu.Lock()
			defer mu.Unlock()
			if err != nil && (!known || errors.Is(err, errGone)) {
				delete(copies, key)
				return s, err
			} else if err != nil {
				s = last.Secret
			}
			copies[key] = copyOf{s, time.Now()}
			return s, nil
		})
		var patience <-chan time.Time
		if known {
			patience = time.After(stalePatience)
		}
		select {
		case r := <-done:
			if r.Err != nil {
				return Secret{}, fmt.Errorf("secret %s: %w", key, r.Err)
			}
			return r.Val.(Secret), nil
		case <-patience:
			return last.Secret, nil
		case <-ctx.Done():
			return Secret{}, ctx.Err()
		}
	}
}
