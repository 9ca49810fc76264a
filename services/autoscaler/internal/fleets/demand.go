package fleets

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"maps"
	"strings"
	"time"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/model/scaling"
	"github.com/fleetbus/fleetbus/internal/store"
)

// A demand is the note demand.<namespace>.<fleet>.<source in hex>.
const notePrefix = "demand"

// PutDemand stores a demand in place of its source's last one.
func PutDemand(ctx context.Context, st *store.Store, fleet store.Key, demand scaling.Demand, ttl time.Duration) error {
	value, err := json.Marshal(demand)
	if err != nil {
		return err
	}
	key := strings.Join([]string{notePrefix, wire.Token(fleet.Namespace), wire.Token(fleet.Name), hex.EncodeToString([]byte(demand.Source))}, ".")
	return st.Notes.Put(ctx, key, value, ttl)
}

// DemandOf returns the fleet that a note is demand for, if it is that.
func DemandOf(note store.Note) (fleet store.Key, ok bool) {
	tokens := strings.Split(note.Key, ".")
	if len(tokens) != 4 || tokens[0] != notePrefix {
		return store.Key{}, false
	}
	return store.Key{Namespace: wire.Name(tokens[1]), Name: wire.Name(tokens[2])}, true
}

func (x *Index) noteChanged(note store.Note) {
	var demand scaling.Demand
	fleet, ok := DemandOf(note)
	if !ok || json.Unmarshal(note.Value, &demand) != nil {
		return
	}
	demand.Expires = note.Expires

	x.mu.Lock()
	defer x.mu.Unlock()
	if x.demand[fleet] == nil {
		x.demand[fleet] = map[string]scaling.Demand{}
	}
	x.demand[fleet][demand.Source] = demand
	if now := time.Now(); now.Sub(x.swept) > time.Minute {
		x.swept = now
		maps.DeleteFunc(x.demand, func(_ store.Key, sources map[string]scaling.Demand) bool {
			maps.DeleteFunc(sources, func(_ string, d scaling.Demand) bool { return d.Expires.Before(now) })
			return len(sources) == 0
		})
	}
}
