package ping

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const ms = time.Millisecond

var patient = Options{Count: 4, Interval: ms, Timeout: 20 * time.Second}

// udpPeer answers the nth packet with whatever replies returns.
func udpPeer(t *testing.T, replies func(n int, packet []byte) [][]byte) string {
	t.Helper()
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		buffer := make([]byte, 1024)
		for i := 0; ; i++ {
			n, from, err := conn.ReadFrom(buffer)
			if err != nil {
				return
			}
			for _, reply := range replies(i, buffer[:n]) {
				_, _ = conn.WriteTo(reply, from)
			}
		}
	}()
	return conn.LocalAddr().String()
}

func httpPeer(t *testing.T, status int, body string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestSamplesAreSummedUp(t *testing.T) {
	got := summarize(5, []time.Duration{10 * ms, 40 * ms, 20 * ms, 30 * ms})
	want := Result{Sent: 5, Received: 4, Latency: 25 * ms, Min: 10 * ms, Max: 40 * ms, Jitter: 20 * ms}
	if got != want || got.Loss() != 0.2 {
		t.Errorf("got %+v with loss %v, want %+v with 0.2", got, got.Loss(), want)
	}
}

func TestOrderWeighsJitterAndLoss(t *testing.T) {
	results := []Result{
		{Endpoint: "dead", Sent: 10},
		{Endpoint: "lossy", Sent: 10, Received: 8, Latency: 10 * ms},
		{Endpoint: "jittery", Sent: 10, Received: 10, Latency: 20 * ms, Jitter: 15 * ms},
		{Endpoint: "steady", Sent: 10, Received: 10, Latency: 35 * ms},
	}
	sortBestFirst(results)
	var got []string
	for _, r := range results {
		got = append(got, r.Endpoint)
	}
	if diff := cmp.Diff([]string{"steady", "jittery", "lossy", "dead"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRankMixesProtocolsAndPutsFailuresLast(t *testing.T) {
	likeAgones := udpPeer(t, func(_ int, p []byte) [][]byte { return [][]byte{bytes.TrimRight(p, "\x00")} })
	results := Rank(t.Context(), []string{
		"no-port", httpPeer(t, 503, ""), likeAgones, "udp://" + likeAgones, httpPeer(t, 200, "ok"), "ftp://host:21",
	}, patient)
	for _, r := range results[:3] {
		if r.Err != nil || r.Sent != 4 || r.Received != 4 {
			t.Errorf("want four replies: %+v", r)
		}
	}
	for i, want := range []string{"is not host:port", "503", "is not host:port"} {
		if r := results[3+i]; r.Err == nil || !strings.Contains(r.Err.Error(), want) || r.Loss() != 1 {
			t.Errorf("want an error with %q: %+v", want, r)
		}
	}
}

func TestUDPCountsLossAndIgnoresRepeatsAndStrays(t *testing.T) {
	peer := udpPeer(t, func(n int, p []byte) [][]byte {
		if n%2 == 1 {
			return [][]byte{[]byte("1"), append(bytes.Clone(p), "99"...)}
		}
		return [][]byte{p, p}
	})
	r := Measure(t.Context(), peer, Options{Count: 4, Interval: ms, Timeout: 3 * time.Second})
	if r.Err != nil || r.Sent != 4 || r.Received != 2 {
		t.Errorf("want 2 of 4: %+v", r)
	}
}

func TestSilenceAndCancellation(t *testing.T) {
	silent := udpPeer(t, func(int, []byte) [][]byte { return nil })
	if r := Measure(t.Context(), silent, Options{Count: 2, Interval: ms, Timeout: ms}); !errors.Is(r.Err, ErrNoReply) || r.Sent != 2 {
		t.Errorf("silent peer: %+v", r)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cancels := udpPeer(t, func(int, []byte) [][]byte { cancel(); return nil })
	if r := Measure(ctx, cancels, Options{Interval: time.Hour, Timeout: time.Hour}); !errors.Is(r.Err, context.Canceled) || r.Sent != 0 {
		t.Errorf("cancelled: %+v", r)
	}
}

func TestAvailabilityIsReadFromTheService(t *testing.T) {
	url := httpPeer(t, 200, `{"region":"eu","fleets":[{"namespace":"default","name":"arena","available":true}]}`)
	for _, endpoint := range []string{url, strings.TrimPrefix(url, "http://")} {
		got, err := GetAvailability(t.Context(), endpoint, patient)
		if err != nil || got.Region != "eu" || !got.Available("default", "arena") || got.Available("default", "other") {
			t.Errorf("%s: %+v, %v", endpoint, got, err)
		}
	}
	if _, err := GetAvailability(t.Context(), httpPeer(t, 200, "ok"), patient); !errors.Is(err, ErrNoAvailability) {
		t.Errorf("a service that answers every path with its text: %v", err)
	}
}
