package multicluster

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
)

// policies reads "name:priority:weight" entries.
func policies(t *testing.T, text string) (all []*policy) {
	for i, entry := range strings.Fields(text) {
		p := &policy{}
		p.Name = strconv.Itoa(i)
		if _, err := fmt.Sscan(strings.ReplaceAll(entry, ":", " "), &p.Spec.ConnectionInfo.ClusterName, &p.Spec.Priority, &p.Spec.Weight); err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}

func names(clusters []*cluster) string {
	var all []string
	for _, c := range clusters {
		all = append(all, c.ClusterName)
	}
	return strings.Join(all, " ")
}

func TestClustersAreTriedInOrder(t *testing.T) {
	type players = []map[string]float64
	for name, c := range map[string]struct {
		policies  string
		latencies players
		want      string
	}{
		"a lower priority goes first":        {"a:2:1000 b:0:1 c:1:1", nil, "b c a"},
		"a weight of 0 is never tried":       {"a:0:0 b:1:1", players{{"a": 1}}, "b"},
		"a name is tried once":               {"a:0:1 b:1:1 a:2:1", nil, "a b"},
		"weights are averaged, rounded down": {"a:0:1 a:0:0 b:1:1", nil, "b"},
		"the farthest player counts":         {"a:0:1 b:1:1", players{{"a": 10, "b": 50}, {"a": 80, "b": 60}}, "b a"},
		"then all players":                   {"a:0:1 b:1:1", players{{"a": 50, "b": 10}, {"a": 60, "b": 60}}, "b a"},
		"then priority":                      {"a:1:1 b:0:1", players{{"a": 50, "b": 50}}, "b a"},
		"an unmeasured cluster comes last":   {"a:0:1 b:1:1 c:2:1", players{{"b": 1, "c": 200}, {"c": 200, "x": 1}}, "c b a"},
	} {
		for seed := range uint64(20) {
			if got := names(order(policies(t, c.policies), c.latencies, seed)); got != c.want {
				t.Fatalf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestWeightsShareTheFirstTry(t *testing.T) {
	for text, want := range map[string]float64{"a:0:100 b:0:300": .25, "a:0:100 a:0:500 b:0:300": .5, "a:0:9223372036854775807 b:0:9223372036854775807": .5} {
		all, first := policies(t, text), 0.0
		for i := range 4000 {
			seed := hash(fmt.Sprint("match-", i))
			got := names(order(all, nil, seed))
			if got == "a b" {
				first++
			}
			if again := names(order(all, nil, seed)); again != got {
				t.Fatalf("one key gave %q and %q", got, again)
			}
		}
		if share := first / 4000; math.Abs(share-want) > .03 {
			t.Errorf("%s: a goes first in %.3f of the requests, want %.2f", text, share, want)
		}
	}
}

func TestAnEndpointWithoutAPortGetsTheDefault(t *testing.T) {
	for in, want := range map[string]string{
		"eu.example.com": "eu.example.com:443", "10.0.0.1:8443": "10.0.0.1:8443",
		"2001:db8::1": "[2001:db8::1]:443", "[2001:db8::1]": "[2001:db8::1]:443", "[2001:db8::1]:9": "[2001:db8::1]:9",
	} {
		if got := withPort(in); got != want {
			t.Errorf("%s became %s, want %s", in, got, want)
		}
	}
}
