package sdkserver

import (
	"context"
	"errors"
	"io"

	"github.com/fleetbus/fleetbus/internal/model/sdkops"
	"github.com/fleetbus/fleetbus/pkg/api/sdkpb"
)

type stable struct {
	sdkpb.UnimplementedSDKServer
	s *Server
}

func (v stable) do(ctx context.Context, call string, op sdkops.Op) (*sdkpb.Empty, error) {
	_, _, err := v.s.do(ctx, call, op)
	return &sdkpb.Empty{}, err
}

func (v stable) Ready(ctx context.Context, _ *sdkpb.Empty) (*sdkpb.Empty, error) {
	return v.do(ctx, "ready", sdkops.Op{Kind: sdkops.Ready})
}

func (v stable) Allocate(ctx context.Context, _ *sdkpb.Empty) (*sdkpb.Empty, error) {
	return v.do(ctx, "allocate", sdkops.Op{Kind: sdkops.Allocate})
}

func (v stable) Shutdown(ctx context.Context, _ *sdkpb.Empty) (*sdkpb.Empty, error) {
	return v.do(ctx, "shutdown", sdkops.Op{Kind: sdkops.Shutdown})
}

func (v stable) Reserve(ctx context.Context, in *sdkpb.Duration) (*sdkpb.Empty, error) {
	return v.do(ctx, "reserve", sdkops.Op{Kind: sdkops.Reserve, Seconds: in.GetSeconds()})
}

func (v stable) SetLabel(ctx context.Context, in *sdkpb.KeyValue) (*sdkpb.Empty, error) {
	return v.do(ctx, "setlabel", sdkops.Op{Kind: sdkops.SetLabel, Key: in.GetKey(), Value: in.GetValue()})
}

func (v stable) SetAnnotation(ctx context.Context, in *sdkpb.KeyValue) (*sdkpb.Empty, error) {
	return v.do(ctx, "setannotation", sdkops.Op{Kind: sdkops.SetAnnotation, Key: in.GetKey(), Value: in.GetValue()})
}

func (v stable) GetGameServer(ctx context.Context, _ *sdkpb.Empty) (*sdkpb.GameServer, error) {
	gs, err := v.s.get(ctx, "gameserver")
	if err != nil {
		return nil, err
	}
	return v.s.toProto(gs), nil
}

func (v stable) WatchGameServer(_ *sdkpb.Empty, stream sdkpb.SDK_WatchGameServerServer) error {
	return v.s.watch(stream.Context(), stream.Send)
}

func (v stable) Health(stream sdkpb.SDK_HealthServer) error {
	// Clients hold this stream for life. Recv cannot be interrupted, but returning ends it.
	ended := make(chan error, 1)
	go func() {
		for {
			if _, err := stream.Recv(); err != nil {
				ended <- err
				return
			}
			v.s.ping(stream.Context())
		}
	}()
	select {
	case err := <-ended:
		if !errors.Is(err, io.EOF) {
			return err
		}
	case <-v.s.streams.Done():
	}
	return stream.SendAndClose(&sdkpb.Empty{})
}
