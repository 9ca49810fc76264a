package remotepolicy

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
)

func buildPlugin(t *testing.T) []byte {
	path := filepath.Join(t.TempDir(), "plugin.wasm")
	build := exec.Command("go", "build", "-buildmode=c-shared", "-buildvcs=false", "-o", path, "./testdata/plugin")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOFLAGS=", "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build the plug-in: %v\n%s", err, output)
	}
	code, err := os.ReadFile(path)
	fleettest.Check(t, err)
	return code
}

func wasmAt(url, hash, function string, config map[string]string) autoscalingv1.FleetAutoscalerPolicy {
	return autoscalingv1.FleetAutoscalerPolicy{Type: autoscalingv1.WasmPolicyType, Wasm: &autoscalingv1.WasmPolicy{
		From: autoscalingv1.WasmFrom{URL: &autoscalingv1.URLConfiguration{URL: &url}}, Hash: hash, Function: function, Config: config,
	}}
}

// The cases share one client, so the module is compiled once.
func TestAWasmModuleAnswersWithinItsLimits(t *testing.T) {
	code := buildPlugin(t)
	hash := fmt.Sprintf("%X", sha256.Sum256(code))
	var downloads atomic.Int32
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		downloads.Add(1)
		_, _ = w.Write(code)
	})
	limits := DefaultLimits()
	limits.WasmTimeout, limits.WasmMemoryMiB, limits.WasmRefresh = time.Minute, 32, 0
	client := newClient(t, limits)
	wantReplicas := func(t *testing.T, policy autoscalingv1.FleetAutoscalerPolicy, want int32) {
		t.Helper()
		if got, err := client.Ask(t.Context(), policy, question()); err != nil || !got.Scale || got.Replicas != want {
			t.Errorf("got %+v (%v), want %d", got, err, want)
		}
	}

	t.Run("reads the request and its own config, from one download", func(t *testing.T) {
		wantReplicas(t, wasmAt(url, hash, "", map[string]string{"buffer_size": "5"}), 12)
		wantReplicas(t, wasmAt(url, hash, "scale", map[string]string{"buffer_size": "20"}), 27)
		if n := downloads.Load(); n != 1 {
			t.Errorf("%d downloads", n)
		}
	})
	t.Run("keeps no state between calls", func(t *testing.T) {
		wantReplicas(t, wasmAt(url, hash, "count", nil), 1)
		wantReplicas(t, wasmAt(url, hash, "count", nil), 1)
	})
	t.Run("failures name their cause", func(t *testing.T) {
		for want, policy := range map[string]autoscalingv1.FleetAutoscalerPolicy{
			"hash mismatch":            wasmAt(url, strings.Repeat("0", 64), "", nil),
			"unknown function: absent": wasmAt(url, hash, "absent", nil),
			"no forecast today":        wasmAt(url, hash, "complain", nil),
			"unreachable":              wasmAt(url, hash, "crash", nil),
			"not the expected JSON":    wasmAt(url, hash, "mute", nil),
			"does not compile":         wasmAt(serve(t, replies("<html>")), "", "", nil),
			"status 404":               wasmAt(serve(t, http.NotFound), "", "", nil),
		} {
			_, err := client.Ask(t.Context(), policy, question())
			fleettest.WantError(t, err, want)
		}
	})
	t.Run("memory is limited", func(t *testing.T) {
		wantReplicas(t, wasmAt(url, hash, "hoard", map[string]string{"mib": "4"}), 1)
		_, err := client.Ask(t.Context(), wasmAt(url, hash, "hoard", map[string]string{"mib": "64"}), question())
		fleettest.WantError(t, err, "wasm error")
	})
	t.Run("time is limited", func(t *testing.T) {
		client.limits.WasmTimeout = 200 * time.Millisecond
		_, err := client.Ask(t.Context(), wasmAt(url, hash, "spin", nil), question())
		fleettest.WantError(t, err, "no result within 200ms")
		client.limits.WasmTimeout = limits.WasmTimeout
		wantReplicas(t, wasmAt(url, hash, "count", nil), 1)
	})
	t.Run("a module without a hash is fetched again, and outlives its server", func(t *testing.T) {
		var fetches atomic.Int32
		policy := wasmAt(serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch fetches.Add(1) {
			case 1:
				_, _ = w.Write(code)
			case 2:
				http.NotFound(w, r)
			default:
				replies("another module")(w, r)
			}
		}), "", "count", nil)
		wantReplicas(t, policy, 1)
		wantReplicas(t, policy, 1)
		_, err := client.Ask(t.Context(), policy, question())
		fleettest.WantError(t, err, "does not compile")
	})
}
