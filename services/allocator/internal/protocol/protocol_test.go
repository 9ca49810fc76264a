package protocol

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
	pb "github.com/fleetbus/fleetbus/pkg/api/allocationpb"
)

func overTheWire[M proto.Message](t *testing.T, in, out M) M {
	data, err := proto.Marshal(in)
	if err != nil || proto.Unmarshal(data, out) != nil {
		t.Fatalf("%v does not survive the wire: %v", in, err)
	}
	return out
}

func TestARequestSurvivesForwarding(t *testing.T) {
	var want allocationv1.GameServerAllocationSpec
	if err := json.Unmarshal([]byte(`{
		"selectors": [{
			"matchLabels": {"a": "b"}, "matchExpressions": [{"key": "c", "operator": "NotIn", "values": ["d"]}], "gameServerState": "Allocated",
			"players": {"minAvailable": 1, "maxAvailable": 9223372036854775807},
			"counters": {"e": {"minCount": 1, "maxCount": 9223372036854775806, "minAvailable": 3, "maxAvailable": 4}},
			"lists": {"f": {"containsValue": "g", "minAvailable": 5, "maxAvailable": 6}}
		}, {"matchLabels": {"h": "i"}}],
		"priorities": [{"type": "List", "key": "f", "order": "Descending"}, {"type": "Counter", "key": "e", "order": "Ascending"}],
		"scheduling": "Distributed", "metadata": {"labels": {"j": "k"}, "annotations": {"l": "m"}},
		"counters": {"e": {"action": "Decrement", "amount": 0, "capacity": 9223372036854775805}, "n": {"capacity": 0}},
		"lists": {"f": {"addValues": ["o"], "capacity": 7, "deleteValues": ["p"]}},
		"idempotencyKey": "q", "waitSeconds": 8, "claimSeconds": 9}`), &want); err != nil {
		t.Fatal(err)
	}
	got := FromRequest(overTheWire(t, ToRequest("games", &want), &pb.AllocationRequest{}))
	want.Preferred, want.Required = want.Selectors[:1], want.Selectors[1]
	if diff := cmp.Diff(want, got.Spec); diff != "" || got.Namespace != "games" {
		t.Errorf("in %q (-want +got):\n%s", got.Namespace, diff)
	}
}

func TestAResultSurvivesForwarding(t *testing.T) {
	var want allocationv1.GameServerAllocationStatus
	if err := json.Unmarshal([]byte(`{"state": "Allocated", "gameServerName": "a", "ports": [{"name": "b", "port": 1}], "address": "c",
		"addresses": [{"type": "PodIP", "address": "d"}], "nodeName": "e", "source": "f:443", "metadata": {"labels": {"g": "h"}, "annotations": {"i": "j"}},
		"counters": {"k": {"count": 9223372036854775805, "capacity": 9223372036854775806}}, "lists": {"l": {"capacity": 2, "values": ["m"]}}}`), &want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(&want, FromResponse(overTheWire(t, ToResponse(&want), &pb.AllocationResponse{}), "f:443")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func FuzzDecodeJSON(f *testing.F) {
	for _, body := range []string{
		`{"scheduling": "packed", "x": 1}`, `{"scheduling": ""}`, `{"priorities": [null, {"order": "DESCENDING"}]}`, `{"priorities": null, "x": 1}`,
		`{"gameServerSelectors": 1}`, `{"requiredGameServerSelector": {"gameServerState": null}, "x": 1}`, `null`, `[]`,
	} {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		req, err := DecodeJSON(body)
		if (req == nil) == (err == nil) {
			t.Fatalf("got %v and %v", req, err)
		}
		if err == nil {
			FromRequest(req).Validate()
		}
	})
}
