package admission

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetbus/fleetbus/services/controller/internal/kube/cluster"
)

// patch returns the JSON patch that repeats on the sent document what changed between before and after.
// Comparing sent with after would also repeat what decoding did: drop unknown fields, add empty ones, respell quantities.
func patch(sent, before, after []byte) ([]byte, error) {
	var trees [3]any
	for i, document := range [][]byte{sent, before, after} {
		decoder := json.NewDecoder(bytes.NewReader(document))
		decoder.UseNumber() // A float would round large capacities.
		if err := decoder.Decode(&trees[i]); err != nil {
			return nil, err
		}
	}
	operations := changes("", trees[0], trees[1], trees[2])
	if len(operations) == 0 {
		return nil, nil
	}
	return json.Marshal(operations)
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func changes(path string, sent, before, after any) cluster.JSONPatch {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	var operations cluster.JSONPatch
	switch sent := sent.(type) {
	case nil:
		if after == nil {
			return nil
		}
		return cluster.JSONPatch{{Op: "add", Path: path, Value: after}}
	case map[string]any:
		before, _ := before.(map[string]any)
		if after, ok := after.(map[string]any); ok {
			keys := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))))
			for _, key := range slices.Compact(keys) {
				operations = append(operations, changes(path+"/"+pointerEscapes.Replace(key), sent[key], before[key], after[key])...)
			}
			return operations
		}
	case []any:
		before, _ := before.([]any)
		if after, _ := after.([]any); len(before) == len(sent) && len(after) == len(sent) {
			for i := range sent {
				operations = append(operations, changes(path+"/"+strconv.Itoa(i), sent[i], before[i], after[i])...)
			}
			return operations
		}
	}
	if after == nil {
		return cluster.JSONPatch{{Op: "remove", Path: path}}
	}
	return cluster.JSONPatch{{Op: "replace", Path: path, Value: after}}
}
