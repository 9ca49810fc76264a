package sdkserver

import (
	"context"
	"slices"

	"github.com/fleetbus/fleetbus/internal/model/sdkops"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/api/sdkpb/alphapb"
)

type alpha struct {
	alphapb.UnimplementedSDKServer
	s *Server
}

func (v alpha) PlayerConnect(ctx context.Context, in *alphapb.PlayerID) (*alphapb.Bool, error) {
	_, added, err := v.s.do(ctx, "playerconnect", sdkops.Op{Kind: sdkops.PlayerConnect, Value: in.GetPlayerID()})
	return &alphapb.Bool{Bool: added}, err
}

func (v alpha) PlayerDisconnect(ctx context.Context, in *alphapb.PlayerID) (*alphapb.Bool, error) {
	_, removed, err := v.s.do(ctx, "playerdisconnect", sdkops.Op{Kind: sdkops.PlayerDisconnect, Value: in.GetPlayerID()})
	return &alphapb.Bool{Bool: removed}, err
}

func (v alpha) SetPlayerCapacity(ctx context.Context, in *alphapb.Count) (*alphapb.Empty, error) {
	_, _, err := v.s.do(ctx, "setplayercapacity", sdkops.Op{Kind: sdkops.SetPlayerCapacity, Capacity: new(in.GetCount())})
	return &alphapb.Empty{}, err
}

func (v alpha) GetPlayerCapacity(ctx context.Context, _ *alphapb.Empty) (*alphapb.Count, error) {
	players, err := v.players(ctx, "getplayercapacity")
	return &alphapb.Count{Count: players.Capacity}, err
}

func (v alpha) GetPlayerCount(ctx context.Context, _ *alphapb.Empty) (*alphapb.Count, error) {
	players, err := v.players(ctx, "getplayercount")
	return &alphapb.Count{Count: players.Count}, err
}

func (v alpha) IsPlayerConnected(ctx context.Context, in *alphapb.PlayerID) (*alphapb.Bool, error) {
	players, err := v.players(ctx, "isplayerconnected")
	return &alphapb.Bool{Bool: slices.Contains(players.IDs, in.GetPlayerID())}, err
}

func (v alpha) GetConnectedPlayers(ctx context.Context, _ *alphapb.Empty) (*alphapb.PlayerIDList, error) {
	players, err := v.players(ctx, "getconnectedplayers")
	return &alphapb.PlayerIDList{List: players.IDs}, err
}

func (v alpha) players(ctx context.Context, call string) (agonesv1.PlayerStatus, error) {
	gs, err := v.s.get(ctx, call)
	if err != nil {
		return agonesv1.PlayerStatus{}, err
	}
	return sdkops.Players(gs), nil
}
