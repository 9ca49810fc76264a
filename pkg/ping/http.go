package ping

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"
)

const (
	maxBody = 4 << 20
	// A name lookup, TCP and TLS each take their own round trips before a first request.
	tripsToConnect = 4
)

// probeHTTP asks one request at a time. It gives up early on an endpoint that never answers.
func probeHTTP(ctx context.Context, target *url.URL, opts Options) (sent int, trips []time.Duration, lastErr error) {
	ticker := time.NewTicker(opts.Interval)
	defer ticker.Stop()
	for {
		_, trip, err := get(ctx, target, opts)
		switch {
		case ctx.Err() != nil:
			return sent, trips, lastErr
		case errors.Is(err, context.DeadlineExceeded):
		case err != nil:
			lastErr = err
		case trip <= opts.Timeout:
			trips = append(trips, trip)
		}
		sent++
		if sent == opts.Count || (sent == 2 && len(trips) == 0) || !pause(ctx, ticker) {
			return sent, trips, lastErr
		}
	}
}

// get times a request from when its connection is ready, so that the figure is one round
// trip, comparable with UDP's.
func get(ctx context.Context, target *url.URL, opts Options) (body []byte, trip time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, (tripsToConnect+1)*opts.Timeout)
	defer cancel()
	start := time.Now()
	var connecting atomic.Int64
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connecting.Store(int64(time.Since(start))) },
	})
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, 0, err
	}
	response, err := opts.HTTPClient.Do(request)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = response.Body.Close() }()
	trip = time.Since(start) - time.Duration(connecting.Load())
	body, err = io.ReadAll(io.LimitReader(response.Body, maxBody))
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s", target.Redacted(), response.Status)
	}
	return body, trip, err
}
