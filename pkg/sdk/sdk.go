// Package sdk lets a game server written in Go manage its own GameServer.
//
// It speaks the Agones SDK protocol, so a game built with it also runs on Agones. On fleetbus a write returns
// once it is stored, and waits through an outage. If its context ends first, it may still take effect.
package sdk

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/fleetbus/fleetbus/pkg/api/sdkpb"
	"github.com/fleetbus/fleetbus/pkg/api/sdkpb/alphapb"
	"github.com/fleetbus/fleetbus/pkg/api/sdkpb/betapb"
)

const connectTimeout = 30 * time.Second

// Client is a connection to the game's SDK server. It is safe for concurrent use, and reconnects by itself.
type Client struct {
	conn   *grpc.ClientConn
	stable sdkpb.SDKClient
	beta   betapb.SDKClient
	alpha  alphapb.SDKClient
}

// Connect dials the SDK server named by AGONES_SDK_GRPC_HOST and AGONES_SDK_GRPC_PORT, by default
// 127.0.0.1:9357. It waits up to 30 seconds for the server to come up.
func Connect(ctx context.Context) (*Client, error) {
	host := cmp.Or(os.Getenv("AGONES_SDK_GRPC_HOST"), "127.0.0.1")
	port := cmp.Or(os.Getenv("AGONES_SDK_GRPC_PORT"), "9357")
	return ConnectTo(ctx, net.JoinHostPort(host, port))
}

// ConnectTo is Connect for an SDK server at the given host:port.
func ConnectTo(ctx context.Context, address string) (*Client, error) {
	conn, err := grpc.NewClient("passthrough:///"+address,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithNoProxy(),
		grpc.WithDefaultCallOptions(grpc.WaitForReady(true)),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: 10 * time.Second,
		}))
	if err != nil {
		return nil, fmt.Errorf("sdk: connect to %s: %w", address, err)
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn.Connect()
	for state := conn.GetState(); state != connectivity.Ready; state = conn.GetState() {
		if !conn.WaitForStateChange(ctx, state) {
			conn.Close()
			return nil, fmt.Errorf("sdk: no SDK server at %s (run the game under fleetbus, or start fleetbus-sdk --local): %w", address, ctx.Err())
		}
	}
	return &Client{conn: conn, stable: sdkpb.NewSDKClient(conn), beta: betapb.NewSDKClient(conn), alpha: alphapb.NewSDKClient(conn)}, nil
}

// Close ends the connection and every watch. It does not change the GameServer.
func (c *Client) Close() error { return c.conn.Close() }

// Ready offers the server to matchmakers. Call it again after a match to reuse the server.
func (c *Client) Ready(ctx context.Context) error {
	_, err := c.stable.Ready(ctx, &sdkpb.Empty{})
	return wrap("ready", err)
}

// Allocate marks the server Allocated, for a game that finds its players by itself.
func (c *Client) Allocate(ctx context.Context) error {
	_, err := c.stable.Allocate(ctx, &sdkpb.Empty{})
	return wrap("allocate", err)
}

// Reserve keeps the server from allocation and scale-down for d, rounded up to a second. It is then Ready.
// Zero reserves it until the next Ready, Allocate or Shutdown.
func (c *Client) Reserve(ctx context.Context, d time.Duration) error {
	if d < 0 {
		return fmt.Errorf("sdk: reserve: %w: negative duration %s", ErrInvalid, d)
	}
	seconds := int64(d / time.Second)
	if d%time.Second != 0 {
		seconds++
	}
	_, err := c.stable.Reserve(ctx, &sdkpb.Duration{Seconds: seconds})
	return wrap("reserve", err)
}

// Shutdown ends the server's life. The process may exit at once, or wait for SIGTERM.
func (c *Client) Shutdown(ctx context.Context) error {
	_, err := c.stable.Shutdown(ctx, &sdkpb.Empty{})
	return wrap("shutdown", err)
}

// SetLabel sets the label agones.dev/sdk-<key>. It returns ErrInvalid if that is not a valid Kubernetes label.
func (c *Client) SetLabel(ctx context.Context, key, value string) error {
	_, err := c.stable.SetLabel(ctx, &sdkpb.KeyValue{Key: key, Value: value})
	return wrap("set label", err)
}

// SetAnnotation sets the annotation agones.dev/sdk-<key>. It returns ErrInvalid for a bad key or too much data.
func (c *Client) SetAnnotation(ctx context.Context, key, value string) error {
	_, err := c.stable.SetAnnotation(ctx, &sdkpb.KeyValue{Key: key, Value: value})
	return wrap("set annotation", err)
}

// Health sends one health ping. Call it from the game's main loop, at least once a health period, so that a
// game that hangs is replaced.
func (c *Client) Health(ctx context.Context) error {
	stream, err := c.stable.Health(ctx)
	if err != nil {
		return wrap("health", err)
	}
	_ = stream.Send(&sdkpb.Empty{}) // CloseAndRecv reports the cause of a failed send.
	_, err = stream.CloseAndRecv()
	return wrap("health", err)
}

// KeepHealthy pings twice a health period until ctx ends or the client is closed. Run it in a goroutine.
// It proves only that the process is alive; see Health.
func (c *Client) KeepHealthy(ctx context.Context) {
	interval, known := 500*time.Millisecond, false
	for c.conn.GetState() != connectivity.Shutdown {
		call, cancel := context.WithTimeout(ctx, interval)
		_ = c.Health(call) // The next ping is the retry.
		if !known {
			if gs, err := c.GameServer(call); err == nil {
				interval, known = max(gs.HealthPeriod/2, interval), true
			}
		}
		<-call.Done()
		cancel()
		if ctx.Err() != nil {
			return
		}
	}
}
