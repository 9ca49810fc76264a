package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/fleetbus/fleetbus/pkg/api/allocationpb"
)

const (
	callTimeout = 30 * time.Second
	// A fixed window spares the pings that gRPC otherwise sends to size it.
	windowBytes = 1 << 20
)

// client makes one request at a time, on a connection of its own. Its errors are gRPC statuses.
type client func(context.Context, *pb.AllocationRequest) (*pb.AllocationResponse, error)

// connect returns clients that have each made one request already, so that no handshake is measured.
// Their connections close when ctx ends.
func connect(ctx context.Context, o Options, id string) (clients []client, err error) {
	dial := dialGRPC
	if o.REST {
		dial = dialREST
	}
	nothing := &pb.AllocationRequest{Namespace: o.Namespace, GameServerSelectors: []*pb.GameServerSelector{{MatchLabels: map[string]string{"bench-matches-nothing": id}}}}
	var group errgroup.Group
	for range o.Clients {
		c, err := dial(ctx, o)
		if err != nil {
			return nil, err
		}
		clients = append(clients, c)
		group.Go(func() error {
			if resp, err := c(ctx, nothing); classify(resp, err) != outcomeNone {
				return fmt.Errorf("no allocator answers at %s: %s", o.Endpoint, status.Convert(err).Message())
			}
			return nil
		})
	}
	return clients, group.Wait()
}

func dialGRPC(ctx context.Context, o Options) (client, error) {
	creds := insecure.NewCredentials()
	if o.TLS != nil {
		creds = credentials.NewTLS(o.TLS)
	}
	conn, err := grpc.NewClient("passthrough:///"+o.Endpoint, grpc.WithTransportCredentials(creds), grpc.WithDisableRetry(),
		grpc.WithStaticStreamWindowSize(windowBytes), grpc.WithStaticConnWindowSize(windowBytes))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	service := pb.NewAllocationServiceClient(conn)
	return func(ctx context.Context, req *pb.AllocationRequest) (*pb.AllocationResponse, error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		return service.Allocate(ctx, req)
	}, nil
}

func dialREST(ctx context.Context, o Options) (client, error) {
	url := "http://" + o.Endpoint + "/gameserverallocation"
	if o.TLS != nil {
		url = "https://" + o.Endpoint + "/gameserverallocation"
	}
	web := &http.Client{Transport: &http.Transport{TLSClientConfig: o.TLS}, Timeout: callTimeout}
	context.AfterFunc(ctx, web.CloseIdleConnections)
	return func(ctx context.Context, req *pb.AllocationRequest) (*pb.AllocationResponse, error) {
		body, err := protojson.Marshal(req)
		if err != nil {
			return nil, err
		}
		post, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		post.Header.Set("Content-Type", "application/json")
		reply, err := web.Do(post)
		if err != nil {
			return nil, status.Error(codes.Unavailable, err.Error())
		}
		defer reply.Body.Close()
		if body, err = io.ReadAll(reply.Body); err != nil {
			return nil, status.Error(codes.Unavailable, err.Error())
		}
		if reply.StatusCode == http.StatusOK {
			resp := &pb.AllocationResponse{}
			return resp, protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(body, resp)
		}
		var failure struct {
			Code    uint32
			Message string
		}
		if json.Unmarshal(body, &failure) != nil || failure.Code == 0 {
			return nil, status.Errorf(codes.Unknown, "%s: %.200s", reply.Status, bytes.TrimSpace(body))
		}
		return nil, status.Error(codes.Code(failure.Code), failure.Message)
	}, nil
}
