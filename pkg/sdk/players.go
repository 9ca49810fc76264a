package sdk

import (
	"context"

	"github.com/fleetbus/fleetbus/pkg/api/sdkpb/alphapb"
)

// Players is a handle on player tracking. A List does the same job and more; prefer it in a new game.
type Players struct{ client alphapb.SDKClient }

// Players returns a handle on player tracking.
func (c *Client) Players() Players { return Players{c.alpha} }

// Connect adds a player, and reports whether the player is new. It returns ErrOutOfRange if the server is full.
func (p Players) Connect(ctx context.Context, id string) (added bool, err error) {
	out, err := p.client.PlayerConnect(ctx, &alphapb.PlayerID{PlayerID: id})
	return out.GetBool(), wrap("connect player", err)
}

// Disconnect removes a player, and reports whether the player was there.
func (p Players) Disconnect(ctx context.Context, id string) (removed bool, err error) {
	out, err := p.client.PlayerDisconnect(ctx, &alphapb.PlayerID{PlayerID: id})
	return out.GetBool(), wrap("disconnect player", err)
}

// IsConnected reports whether a player is on the server.
func (p Players) IsConnected(ctx context.Context, id string) (bool, error) {
	out, err := p.client.IsPlayerConnected(ctx, &alphapb.PlayerID{PlayerID: id})
	return out.GetBool(), wrap("look up player", err)
}

// Connected lists the players on the server.
func (p Players) Connected(ctx context.Context) ([]string, error) {
	out, err := p.client.GetConnectedPlayers(ctx, &alphapb.Empty{})
	return out.GetList(), wrap("list players", err)
}

// Capacity reads how many players fit.
func (p Players) Capacity(ctx context.Context) (int64, error) {
	out, err := p.client.GetPlayerCapacity(ctx, &alphapb.Empty{})
	return out.GetCount(), wrap("get player capacity", err)
}

// SetCapacity sets how many players fit. It removes nobody.
func (p Players) SetCapacity(ctx context.Context, capacity int64) error {
	_, err := p.client.SetPlayerCapacity(ctx, &alphapb.Count{Count: capacity})
	return wrap("set player capacity", err)
}
