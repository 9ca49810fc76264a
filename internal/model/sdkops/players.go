package sdkops

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/fleetbus/fleetbus/internal/model/counters"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// Players returns the state of player tracking. A server whose spec lacks it has room for nobody.
func Players(gs *agonesv1.GameServer) agonesv1.PlayerStatus {
	return ptr.Deref(gs.Status.Players, agonesv1.PlayerStatus{})
}

func changePlayers(gs *agonesv1.GameServer, op Op) (bool, error) {
	players := Players(gs)
	players.IDs = append([]string{}, players.IDs...)
	switch connected := slices.Contains(players.IDs, op.Value); {
	case op.Kind == SetPlayerCapacity && players.Capacity != *op.Capacity:
		players.Capacity = *op.Capacity
	case op.Kind == PlayerConnect && !connected:
		if int64(len(players.IDs)) >= players.Capacity {
			return false, Refuse("players are already at capacity")
		}
		players.IDs = append(players.IDs, op.Value)
	case op.Kind == PlayerDisconnect && connected:
		players.IDs = counters.Remove(players.IDs, op.Value)
	default:
		return false, nil
	}
	players.Count = int64(len(players.IDs))
	gs.Status.Players = &players
	return true, nil
}
