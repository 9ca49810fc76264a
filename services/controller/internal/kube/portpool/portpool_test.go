package portpool

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"pgregory.net/rapid"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

func TestAWrongRangeIsRefusedWithItsFault(t *testing.T) {
	for further, wantErr := range map[string]string{
		``:                      "",
		`null`:                  "",
		`{"voice":[9000,9000]}`: "",
		`{"voice":[9000]}`:      "two numbers",
		`{"voice":[9001,9000]}`: "must ascend",
		`{"voice":[1,70000]}`:   "must ascend",
		`{"default":[1,2]}`:     "minimum and maximum",
		`voice=1-2`:             "must look like",
	} {
		_, err := ParseRanges(Range{7000, 8000}, further)
		if (err == nil) != (wantErr == "") || (err != nil && !strings.Contains(err.Error(), wantErr)) {
			t.Errorf("ParseRanges(%s) = %v, want %q", further, err, wantErr)
		}
	}
}

func TestValidateNamesThePortThatCannotBeServed(t *testing.T) {
	ranges := Ranges{"default": {7000, 8000}, "tiny": {1, 1}}
	errs := ranges.Validate([]agonesv1.GameServerPort{
		{}, {Range: "voice"}, {Range: "voice", PortPolicy: agonesv1.Static}, {Range: "tiny"}, {Range: "tiny"},
	}, field.NewPath("ports"))
	if len(errs) != 2 || errs[0].Field != "ports[1].range" || errs[1].Field != "ports[4].range" {
		t.Fatalf("got %v", errs)
	}
}

func TestPickRefusesWhatItCannotServe(t *testing.T) {
	pool := New(Ranges{"default": {7000, 7000}})
	if _, err := pool.Pick("a", "voice"); err == nil || !strings.Contains(err.Error(), `"voice"`) {
		t.Errorf("unknown range: %v", err)
	}
	pool.Hold("a", []agonesv1.GameServerPort{{PortPolicy: agonesv1.Static, HostPort: 7000}})
	if port, err := pool.Pick("a", ""); err == nil {
		t.Errorf("one server got %d twice", port)
	}
}

func TestAFreedNumberIsNotReusedAtOnce(t *testing.T) {
	pool := New(Ranges{"default": {7000, 7002}})
	first, _ := pool.Pick("a", "")
	pool.Release("a")
	if second, _ := pool.Pick("b", ""); second == first {
		t.Errorf("%d was handed out again at once", first)
	}
}

func TestEveryPickIsALeastUsedNumberAcrossRestarts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ranges := Ranges{"default": {7000, 7004}, "overlap": {7003, 7008}}
		pool := New(ranges)
		model := map[string][]agonesv1.GameServerPort{}
		users := func(number int32) (n int) {
			for _, ports := range model {
				if slices.ContainsFunc(ports, func(p agonesv1.GameServerPort) bool { return p.HostPort == number }) {
					n++
				}
			}
			return n
		}
		owner := rapid.Custom(func(t *rapid.T) string { return fmt.Sprint(rapid.IntRange(0, 20).Draw(t, "n")) })
		t.Repeat(map[string]func(*rapid.T){
			"start": func(t *rapid.T) {
				who, name := owner.Draw(t, "owner"), rapid.SampledFrom(ranges.names()).Draw(t, "range")
				delete(model, who)
				pool.Release(who)
				got, err := pool.Pick(who, name)
				if r := ranges[name]; err != nil || got < r.Min || got > r.Max {
					t.Fatalf("Pick = %d, %v", got, err)
				}
				for other := ranges[name].Min; other <= ranges[name].Max; other++ {
					if users(other) < users(got) {
						t.Fatalf("picked %d with %d users over %d with %d", got, users(got), other, users(other))
					}
				}
				model[who] = []agonesv1.GameServerPort{{HostPort: got}, {HostPort: got}} // A TCPUDP port lists its number twice.
			},
			"end": func(t *rapid.T) {
				who := owner.Draw(t, "owner")
				delete(model, who)
				pool.Release(who)
			},
			"restart": func(*rapid.T) {
				pool = New(ranges)
				for who, ports := range model {
					pool.Hold(who, ports)
				}
			},
		})
	})
}
