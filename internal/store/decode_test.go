package store

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/randfill"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
	multiclusterv1 "github.com/fleetbus/fleetbus/pkg/api/multicluster/v1"
)

func TestEveryFieldOfEveryKindDecodesAsWithEncodingJSON(t *testing.T) {
	t.Run("GameServer", decodesAlike[*agonesv1.GameServer])
	t.Run("GameServerSet", decodesAlike[*agonesv1.GameServerSet])
	t.Run("Fleet", decodesAlike[*agonesv1.Fleet])
	t.Run("FleetAutoscaler", decodesAlike[*autoscalingv1.FleetAutoscaler])
	t.Run("Policy", decodesAlike[*multiclusterv1.GameServerAllocationPolicy])
}

func decodesAlike[T Object](t *testing.T) {
	for seed := range int64(20) {
		obj := reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T)
		randfill.NewWithSeed(seed).NilChance(float64(seed%4)/10).NumElements(int(min(seed%3, 1)), 1).MaxDepth(20).Funcs(
			func(q *resource.Quantity, c randfill.Continue) {
				*q = *resource.NewQuantity(c.Int63(), resource.DecimalSI)
			},
			func(v *intstr.IntOrString, c randfill.Continue) { *v = intstr.FromInt32(c.Int31()) },
			func(f *metav1.FieldsV1, _ randfill.Continue) { _ = f.UnmarshalJSON([]byte(`{"f:a":{},"f:a":{}}`)) },
		).Fill(obj)
		data, err := json.Marshal(wire.NewEnvelope(wire.Route{}, "test", time.Now(), obj))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		var want wire.Envelope[T]
		if err := json.Unmarshal(data, &want); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if got, err := decodeEvent[T](data); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: the decoders differ (error %v) on %s", seed, err, data)
		}
	}
}
