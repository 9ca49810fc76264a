package quorum

import (
	"encoding/json"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
)

func TestOnlyALeaderWithAMajorityIsBelieved(t *testing.T) {
	for name, c := range map[string]struct {
		info string
		want bool
	}{
		"no cluster":              {`null`, true},
		"one copy in a cluster":   {`{"leader":"a"}`, true},
		"one follower is down":    {`{"leader":"a","replicas":[{"name":"b","active":900000000},{"name":"c","active":60000000000}]}`, true},
		"copies are being added":  {`{"leader":"a","replicas":[{"name":"b","pending":true},{"name":"c","pending":true}]}`, true},
		"no leader":               {`{"replicas":[{"name":"a","active":1},{"name":"b","active":1}]}`, false},
		"cut off for three s":     {`{"leader":"a","replicas":[{"name":"b","active":3000000000},{"name":"c","active":3000000000}]}`, false},
		"followers never heard":   {`{"leader":"a","replicas":[{"name":"b","active":0},{"name":"c","active":0}]}`, false},
		"a follower has answered": {`{"leader":"a","replicas":[{"name":"a","active":1},{"name":"c","active":1}]}`, false},
		"two of five":             {`{"leader":"a","replicas":[{"name":"b","active":1},{"name":"c"},{"name":"d"},{"name":"e"}]}`, false},
	} {
		var info *jetstream.ClusterInfo
		if err := json.Unmarshal([]byte(c.info), &info); err != nil || (Check(info) == nil) != c.want {
			t.Errorf("%s: want %t (%v)", name, c.want, err)
		}
	}
}
