package multicluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/fleetbus/fleetbus/internal/bus/retry"
	"github.com/fleetbus/fleetbus/services/allocator/internal/secrets"
)

const (
	probeEvery    = time.Second
	probeTimeout  = 5 * time.Second
	maxProbeDelay = 30 * time.Second
	// forgetAfter is longer than any one call, so that no connection is closed in use.
	forgetAfter = 30 * time.Minute
)

// endpointKey holds the credentials themselves, so that new ones get a new connection.
type endpointKey struct {
	address  string
	secret   secrets.Secret
	serverCA string
}

// health is the state of an endpoint's circuit breaker.
type health int

const (
	up      health = iota
	suspect        // It still gets calls while one health check runs.
	down           // It gets no calls until a probe succeeds.
)

// endpoint is another cluster's allocator.
type endpoint struct {
	address string
	log     *slog.Logger
	dial    func() (*grpc.ClientConn, error)
	used    time.Time // Guarded by the pool.
	// open ends the endpoint's probes and closes its connections when it is cancelled by close.
	open  context.Context
	close context.CancelFunc

	mu         sync.Mutex
	conn       *grpc.ClientConn
	health     health
	cause      error        // Why it is down, or nil.
	probeDelay wait.Backoff // Starts again when a call is answered.
}

// pool keeps one connection for each endpoint.
type pool struct {
	log       *slog.Logger
	mu        sync.Mutex
	endpoints map[endpointKey]*endpoint
}

func (p *pool) get(key endpointKey) (*endpoint, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	e := p.endpoints[key]
	if e == nil {
		var err error
		if e, err = newEndpoint(key, p.log); err != nil {
			return nil, err
		}
		p.endpoints[key] = e
	}
	e.used = time.Now()
	return e, nil
}

// closeUnusedSince ends the connections and probes of endpoints that no policy leads to any more.
func (p *pool) closeUnusedSince(t time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, e := range p.endpoints {
		if !e.used.After(t) {
			e.close()
			delete(p.endpoints, key)
		}
	}
}

func newEndpoint(key endpointKey, log *slog.Logger) (*endpoint, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if key.secret != (secrets.Secret{}) {
		pair, err := tls.X509KeyPair([]byte(key.secret.Cert), []byte(key.secret.Key))
		if err != nil {
			return nil, fmt.Errorf("the secret's tls.crt and tls.key: %w", err)
		}
		// Always offered: a server may trust this very certificate and not its issuer.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	if key.serverCA != "" || key.secret.CA != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(key.serverCA + "\n" + key.secret.CA)) {
			return nil, errors.New("neither serverCa nor the secret's ca.crt holds a PEM certificate")
		}
	}
	e := &endpoint{address: key.address, log: log, probeDelay: retry.Backoff(probeEvery, maxProbeDelay), dial: func() (*grpc.ClientConn, error) {
		redial := backoff.DefaultConfig
		redial.MaxDelay = 2 * probeEvery
		// The scheme is fixed, so that a policy can name only a host and port. It is resolved at each connection.
		return grpc.NewClient("passthrough:///"+key.address, grpc.WithTransportCredentials(credentials.NewTLS(config)),
			grpc.WithConnectParams(grpc.ConnectParams{Backoff: redial, MinConnectTimeout: probeTimeout}))
	}}
	var err error
	if e.conn, err = e.dial(); err != nil {
		return nil, err
	}
	e.open, e.close = context.WithCancel(context.Background())
	context.AfterFunc(e.open, func() {
		conn, _ := e.connection()
		_ = conn.Close()
	})
	return e, nil
}

// withPort adds port 443 to an endpoint that has none.
func withPort(address string) string {
	if _, _, err := net.SplitHostPort(address); err == nil {
		return address
	}
	return net.JoinHostPort(strings.Trim(address, "[]"), "443")
}

// connection returns the connection, or why the endpoint is down.
func (e *endpoint) connection() (*grpc.ClientConn, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.conn, e.cause
}

func (e *endpoint) answered() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.probeDelay = retry.Backoff(probeEvery, maxProbeDelay)
}

// fail marks the endpoint as down. One that passes probes but fails calls stays down for longer each time.
func (e *endpoint) fail(cause error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.health == down {
		return
	}
	e.log.Warn("a cluster's allocator is down, and is passed over until it answers", "endpoint", e.address, "error", cause)
	e.health, e.cause = down, cause
	go e.probe(e.probeDelay.Step())
}

// probe dials anew each time: a connection whose far end has vanished can take TCP many minutes to give up.
func (e *endpoint) probe(delay time.Duration) {
	for ; ; delay = probeEvery {
		select {
		case <-e.open.Done():
			return
		case <-time.After(delay):
		}
		conn, err := e.dial()
		if err != nil {
			continue
		}
		if !isServing(e.open, conn) {
			_ = conn.Close()
			continue
		}
		e.mu.Lock()
		old := e.conn
		e.conn, e.health, e.cause = conn, up, nil
		e.mu.Unlock()
		e.log.Info("a cluster's allocator is back", "endpoint", e.address)
		// Calls that wait for a server may still be using the old one.
		retire, cancel := context.WithTimeout(e.open, forgetAfter/2)
		context.AfterFunc(retire, func() { cancel(); _ = old.Close() })
		if e.open.Err() != nil {
			_ = conn.Close()
		}
		return
	}
}

func isServing(ctx context.Context, conn *grpc.ClientConn) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	reply, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
	// An older Agones has no health service, and a newer one may not know the empty name.
	code := status.Code(err)
	return reply.GetStatus() == grpc_health_v1.HealthCheckResponse_SERVING || code == codes.Unimplemented || code == codes.NotFound
}

// check marks the endpoint as down unless it passes a health check.
func (e *endpoint) check() {
	if !e.move(up, suspect) {
		return
	}
	if conn, _ := e.connection(); isServing(e.open, conn) {
		e.move(suspect, up)
	} else {
		e.fail(errors.New("it does not answer a health check"))
	}
}

func (e *endpoint) move(from, to health) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.health != from {
		return false
	}
	e.health = to
	return true
}
