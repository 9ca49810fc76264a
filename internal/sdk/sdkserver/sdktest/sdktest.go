// Package sdktest gives tests an SDK server, and clients for each of its transports.
package sdktest

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/fleetbus/fleetbus/internal/sdk/sdkserver"
	"github.com/fleetbus/fleetbus/pkg/api/sdkpb"
)

const patience = time.Minute

// Game is the client side of one SDK server. Its connections close when the test ends.
type Game struct {
	sdkpb.SDKClient
	Conn *grpc.ClientConn
	// URL is the root of the REST interface.
	URL string
	// Server is nil after Dial.
	Server *sdkserver.Server

	t    testing.TB
	http *http.Client
}

// Start serves backend until the test ends.
func Start(t testing.TB, cfg sdkserver.Config, backend sdkserver.Backend) *Game {
	t.Helper()
	server, err := sdkserver.Start(cfg, backend)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close(t.Context()) })
	game := Dial(t, server.GRPCPort(), server.HTTPPort())
	game.Server = server
	return game
}

// Dial connects to an SDK server on loopback. gRPC calls wait for it to come up.
func Dial(t testing.TB, grpcPort, httpPort int) *Game {
	t.Helper()
	conn, err := grpc.NewClient(fmt.Sprint("passthrough:///127.0.0.1:", grpcPort),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.WaitForReady(true)))
	if err != nil {
		t.Fatal(err)
	}
	game := &Game{SDKClient: sdkpb.NewSDKClient(conn), Conn: conn, URL: fmt.Sprint("http://127.0.0.1:", httpPort), t: t}
	game.http = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: patience}
	t.Cleanup(func() { _ = conn.Close() })
	return game
}

// REST makes a call, and returns the status and body of its reply.
func (g *Game) REST(method, path, body string) (int, string) {
	g.t.Helper()
	reply := g.open(method, path, body)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	g.must(err)
	if kind := reply.Header.Get("Content-Type"); kind != "application/json" {
		g.t.Errorf("%s %s: the content type is %q", method, path, kind)
	}
	return reply.StatusCode, string(text)
}

// Must makes a REST call that has to succeed, and returns the body of its reply.
func (g *Game) Must(method, path, body string) string {
	g.t.Helper()
	code, reply := g.REST(method, path, body)
	if code != http.StatusOK {
		g.t.Fatalf("%s %s: %d %s", method, path, code, reply)
	}
	return reply
}

func (g *Game) open(method, path, body string) *http.Response {
	g.t.Helper()
	req, err := http.NewRequestWithContext(g.t.Context(), method, g.URL+path, strings.NewReader(body))
	g.must(err)
	reply, err := g.http.Do(req)
	g.must(err)
	return reply
}

// Transports are the ways to watch.
var Transports = []string{"gRPC", "HTTP", "WebSocket"}

// Watch opens a watch, and returns a function that waits for its next message.
func (g *Game) Watch(transport string) (next func() *sdkpb.GameServer) {
	g.t.Helper()
	ctx, cancel := context.WithTimeout(g.t.Context(), patience)
	g.t.Cleanup(cancel)
	switch transport {
	case "gRPC":
		stream, err := g.WatchGameServer(ctx, &sdkpb.Empty{})
		g.must(err)
		return func() *sdkpb.GameServer {
			gs, err := stream.Recv()
			g.must(err)
			return gs
		}
	case "HTTP":
		reply := g.open(http.MethodGet, "/watch/gameserver", "{}")
		g.t.Cleanup(func() { _ = reply.Body.Close() })
		lines := bufio.NewReader(reply.Body)
		return func() *sdkpb.GameServer {
			line, err := lines.ReadBytes('\n')
			g.must(err)
			return g.result(line)
		}
	}
	//nolint:bodyclose // the library closes it
	conn, _, err := websocket.Dial(ctx, g.URL+"/watch/gameserver", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {"unreal"}}})
	g.must(err)
	conn.SetReadLimit(-1)
	g.t.Cleanup(func() { _ = conn.CloseNow() })
	return func() *sdkpb.GameServer {
		kind, message, err := conn.Read(ctx)
		g.must(err)
		if kind != websocket.MessageText || message[len(message)-1] != '}' {
			g.t.Errorf("got the %s %q; want text with no newline", kind, message)
		}
		return g.result(message)
	}
}

func (g *Game) result(message []byte) *sdkpb.GameServer {
	var envelope map[string]json.RawMessage
	g.must(json.Unmarshal(message, &envelope))
	gs := &sdkpb.GameServer{}
	if err := protojson.Unmarshal(envelope["result"], gs); err != nil {
		g.t.Fatalf("%v in %s", err, message)
	}
	return gs
}

func (g *Game) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}
