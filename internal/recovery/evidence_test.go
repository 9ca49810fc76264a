package recovery

import (
	"testing"
	"time"

	"github.com/fleetbus/fleetbus/internal/fleettest"
)

func TestWhichEvidenceExposesAnOlderCopy(t *testing.T) {
	ctx, st := fleettest.Context(t), fleettest.NewBus(t).Env().Store
	stored := fleettest.Create(t, st.GameServers, fleettest.ReadyServer("stored"))
	deleted := fleettest.Create(t, st.GameServers, fleettest.ReadyServer("deleted"))
	_, err := st.GameServers.Remove(ctx, deleted.Key(), nil)
	fleettest.Check(t, err)
	key, uid, lost := stored.Key(), stored.Object.UID, fleettest.Key("lost")
	before, during := st.EpochStart().Add(-time.Second), st.EpochStart().Add(time.Second)
	for name, test := range map[string]struct {
		seen Evidence
		want bool
	}{
		"the record as it is":              {Evidence{Key: key, UID: uid, Revision: 1, ExistedAt: during}, false},
		"a later revision":                 {Evidence{Key: key, UID: uid, Revision: 2}, true},
		"a later revision, an epoch ago":   {Evidence{Key: key, UID: uid, Revision: 2, Epoch: "0"}, false},
		"a later epoch":                    {Evidence{Key: key, UID: uid, Revision: 1, Epoch: "z"}, true},
		"another server of that name":      {Evidence{Key: key, UID: "another", Revision: 2, ExistedAt: during}, false},
		"a server that the store lacks":    {Evidence{Key: lost, UID: "lost", ExistedAt: during}, true},
		"one that is yet to be restored":   {Evidence{Key: lost, UID: "lost", ExistedAt: before}, false},
		"one that a user has just created": {Evidence{Key: lost, UID: "lost"}, false},
		"one that was deleted":             {Evidence{Key: deleted.Key(), UID: deleted.Object.UID, ExistedAt: during}, false},
	} {
		if got := test.seen.Missing(ctx, st); got != test.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}
