package remotepolicy

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"k8s.io/utils/ptr"

	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

const (
	maxReplyBytes  = 1 << 20
	maxModuleBytes = 64 << 20
)

// fetch makes one request. Its errors end up in a status that many may read, so they name
// the host alone: the rest of a URL may hold a secret, and so may a reply.
func (c *Client) fetch(ctx context.Context, method string, at *autoscalingv1.URLConfiguration, body []byte, maxBytes int64) ([]byte, error) {
	target, err := locate(at)
	if err != nil {
		return nil, err
	}
	// Each CA bundle has its own client, so a changed bundle never reuses a connection that the old one trusted.
	client, done := c.clients.use(string(at.CABundle), func() httpClient { return newHTTPClient(at.CABundle) })
	defer done()
	if client.err != nil {
		return nil, client.err
	}

	ctx, cancel := context.WithTimeout(ctx, c.limits.HTTPTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	// A nil value sends no header, but lets net/http retry a POST whose idle connection had just been closed.
	request.Header["Idempotency-Key"] = nil
	propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(request.Header))

	reply, err := read(client.Client, request, maxBytes)
	if err == nil {
		return reply, nil
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, fmt.Errorf("%s: no reply within %s", target.Host, c.limits.HTTPTimeout)
	}
	// The innermost cause has no local port in it, so the same fault gives the same message.
	if network, ok := errors.AsType[*net.OpError](err); ok {
		err = network.Err
	} else if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return nil, fmt.Errorf("%s: %w", target.Host, err)
}

func read(client *http.Client, request *http.Request, maxBytes int64) ([]byte, error) {
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("status %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	case int64(len(reply)) > maxBytes:
		return nil, fmt.Errorf("the reply is larger than %d MiB", maxBytes>>20)
	}
	return reply, err
}

func locate(at *autoscalingv1.URLConfiguration) (*url.URL, error) {
	switch {
	case at == nil || (at.URL == nil) == (at.Service == nil):
		return nil, errors.New("exactly one of url and service is needed")
	case at.URL != nil:
		target, err := url.Parse(*at.URL)
		if err != nil || target.Host == "" || (target.Scheme != "http" && target.Scheme != "https") {
			return nil, errors.New("url is not an http or https address")
		}
		return target, nil
	}
	service := at.Service
	host := service.Name + "." + cmp.Or(service.Namespace, "default") + ".svc"
	target := &url.URL{
		Scheme: "http",
		Host:   net.JoinHostPort(host, strconv.Itoa(int(ptr.Deref(service.Port, 8000)))),
		Path:   "/" + strings.TrimPrefix(ptr.Deref(service.Path, ""), "/"),
	}
	if len(at.CABundle) > 0 {
		target.Scheme = "https"
	}
	return target, nil
}

// httpClient is the client for one CA bundle, or the reason why there can be none.
type httpClient struct {
	*http.Client
	err error
}

func newHTTPClient(caBundle []byte) httpClient {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     &tls.Config{MinVersion: tls.VersionTLS12},
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     90 * time.Second,
	}
	client := httpClient{Client: &http.Client{Transport: transport, CheckRedirect: checkRedirect}}
	if len(caBundle) > 0 {
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(caBundle) {
			client.err = errors.New("caBundle holds no PEM certificate")
		}
	}
	return client
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= 10 {
		return errors.New("too many redirects")
	}
	if via[0].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("refused a redirect from https to http")
	}
	return nil
}
