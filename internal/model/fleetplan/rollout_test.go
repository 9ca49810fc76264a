package fleetplan

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

var recreate = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}

func TestOneStepOfARolloutSizesEachSet(t *testing.T) {
	ready := func(n int) Size { return Size{Spec: n, Live: n, Ready: n} }
	starting := func(n int) Size { return Size{Spec: n, Live: n} }
	for name, tc := range map[string]struct {
		rollout Rollout
		want    Sizes
	}{
		"a new fleet starts at full size":         {Rollout{Replicas: 10}, Sizes{10, []int{}}},
		"the first step surges 3 and retires 2":   {Rollout{Replicas: 10, Old: []Size{ready(10)}}, Sizes{3, []int{8}}},
		"a build that is never Ready grows to 5":  {Rollout{Replicas: 10, Current: starting(3), Old: []Size{ready(8)}}, Sizes{5, []int{8}}},
		"and stalls there":                        {Rollout{Replicas: 10, Current: starting(5), Old: []Size{ready(8)}}, Sizes{5, []int{8}}},
		"new Ready servers release old ones":      {Rollout{Replicas: 10, Current: ready(5), Old: []Size{ready(8)}}, Sizes{5, []int{3}}},
		"unavailability is a share of idle ones":  {Rollout{Replicas: 100, Old: []Size{{100, 100, 20, 80}}}, Sizes{20, []int{95}}},
		"old matches count toward the total":      {Rollout{Replicas: 10, Current: ready(7), Old: []Size{{0, 3, 0, 3}}}, Sizes{7, []int{0}}},
		"fewer replicas than old matches is zero": {Rollout{Replicas: 3, Current: ready(4), Old: []Size{{0, 6, 0, 6}}}, Sizes{0, []int{0}}},
		"a broken build between two good ones goes first": {
			Rollout{Replicas: 10, Old: []Size{starting(5), ready(8)}}, Sizes{0, []int{0, 8}},
		},
		"recreate swaps at once": {Rollout{Replicas: 10, Strategy: recreate, Old: []Size{{10, 10, 7, 3}}}, Sizes{7, []int{0}}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, tc.rollout.Step()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// settle does what the set reconciler does during a rollout.
func (s *Size) settle() {
	s.Live = max(s.Spec, s.Busy)
	s.Ready = min(s.Ready, s.Live-s.Busy)
}

func (r *Rollout) sets() []*Size {
	sets := []*Size{&r.Current}
	for i := range r.Old {
		sets = append(sets, &r.Old[i])
	}
	return sets
}

func (r *Rollout) totals() (sum Size) {
	for _, s := range r.sets() {
		sum = Size{sum.Spec + s.Spec, sum.Live + s.Live, sum.Ready + s.Ready, sum.Busy + s.Busy}
	}
	return sum
}

// Whatever happens between steps, a rollout keeps its limits, and it ends once the new build works.
func TestRolloutsKeepTheirLimitsAndConverge(t *testing.T) {
	limit := rapid.Custom(func(t *rapid.T) intstr.IntOrString {
		if rapid.Bool().Draw(t, "percent") {
			return intstr.FromString(fmt.Sprint(rapid.IntRange(1, 99).Draw(t, "share"), "%"))
		}
		return intstr.FromInt(rapid.IntRange(1, 10).Draw(t, "count"))
	})
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(0, 60).Draw(t, "replicas")
		busy := rapid.IntRange(0, size).Draw(t, "busy")
		r := Rollout{Replicas: size, Strategy: recreate, Old: []Size{{size, size, size - busy, busy}}}
		rolling := rapid.IntRange(0, 4).Draw(t, "strategy") > 0
		if rolling {
			r.Strategy = appsv1.DeploymentStrategy{RollingUpdate: &appsv1.RollingUpdateDeployment{
				MaxSurge: new(limit.Draw(t, "surge")), MaxUnavailable: new(limit.Draw(t, "unavailable")),
			}}
		}
		step := func(t *rapid.T) {
			before, next := r.totals(), r.Step()
			for i, spec := range append([]int{next.Current}, next.Old...) {
				set := r.sets()[i]
				if spec < 0 || i > 0 && spec > set.Spec {
					t.Fatalf("set %d goes from %d to %d", i, set.Spec, spec)
				}
				set.Spec = spec
				set.settle()
			}
			after, idle := r.totals(), max(r.Replicas-before.Busy, 0)
			surge, unavailable := r.limits(idle)
			if after.Live > max(r.Replicas+surge, after.Busy) {
				t.Fatalf("%d servers for %d replicas with a surge of %d", after.Live, r.Replicas, surge)
			}
			if floor := min(before.Ready, idle-unavailable); rolling && after.Ready < floor {
				t.Fatalf("%d Ready servers are left, and %d must be", after.Ready, floor)
			}
		}
		pick := func(t *rapid.T) *Size { return rapid.SampledFrom(r.sets()).Draw(t, "set") }
		t.Repeat(map[string]func(*rapid.T){
			"step":  step,
			"scale": func(t *rapid.T) { r.Replicas = rapid.IntRange(0, 60).Draw(t, "replicas") },
			"new template": func(*rapid.T) {
				r.Old, r.Current = append([]Size{r.Current}, r.Old...), Size{}
			},
			"servers become Ready": func(t *rapid.T) {
				s := pick(t)
				s.Ready += rapid.IntRange(0, s.Live-s.Busy-s.Ready).Draw(t, "n")
			},
			"matches start": func(t *rapid.T) {
				s := pick(t)
				n := rapid.IntRange(0, s.Ready).Draw(t, "n")
				s.Ready, s.Busy = s.Ready-n, s.Busy+n
			},
			"matches end": func(t *rapid.T) {
				s := pick(t)
				s.Busy -= rapid.IntRange(0, s.Busy).Draw(t, "n")
				s.settle()
			},
		})

		for range 130 {
			step(t)
			r.Current.Ready = r.Current.Live - r.Current.Busy
		}
		total := r.totals()
		if total.Live != max(r.Replicas, total.Busy) || total.Spec != r.Current.Spec || total.Ready != r.Current.Ready {
			t.Fatalf("did not converge: %+v", r)
		}
	})
}

func TestTemplatesCompareByMeaning(t *testing.T) {
	template := func(cpu string, protocol corev1.Protocol) *agonesv1.GameServerTemplateSpec {
		limits := corev1.ResourceRequirements{Limits: corev1.ResourceList{"cpu": resource.MustParse(cpu)}}
		return &agonesv1.GameServerTemplateSpec{Spec: agonesv1.GameServerSpec{
			Ports:    []agonesv1.GameServerPort{{ContainerPort: 1, Protocol: protocol}},
			Template: &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "game", Resources: limits}}}},
		}}
	}
	base := template("1000m", "")
	if !SameTemplate(base, template("1", "UDP")) {
		t.Error("another spelling counts as a change")
	}
	if SameTemplate(base, template("1001m", "")) || SameTemplate(base, template("1", "TCP")) {
		t.Error("a change counts as another spelling")
	}
	if base.Spec.Ports[0].Protocol != "" {
		t.Error("the argument was defaulted")
	}
}
