package sdkops

import (
	"slices"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// Players returns the state of player tracking. A server whose spec lacks it has room for nobody.
func Players(gs *agonesv1.GameServer) agonesv1.PlayerStatus {
	if gs.Status.Players == nil {
		return agonesv1.PlayerStatus{}
	}
	return *gs.Status.Players
}

func changePlayers(gs *agonesv1.GameServer, op Op) (bool, error) {
	players := Players(gs)
	players.IDs = append([]string{}, players.IDs...)
	at := slices.Index(players.IDs, op.Value)
	switch op.Kind {
	case SetPlayerCapacity:
		if players.Capacity == *op.Capacity {
			return false, nil
		}
		players.Capacity = *op.Capacity
	case PlayerConnect:
		if at >= 0 {
			return false, nil
		}
		if int64(len(players.IDs)) >= players.Capacity {
			return false, Refuse("players are already at capacity")
		}
		players.IDs = append(players.IDs, op.Value)
	default:
		if at < 0 {
			return false, nil
		}
		players.IDs = slices.Delete(players.IDs, at, at+1)
	}
	players.Count = int64(len(players.IDs))
	gs.Status.Players = &players
	return true, nil
}
