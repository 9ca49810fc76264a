package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetbus/fleetbus/internal/fleettest"
)

func TestSimulateGivesTheTableInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/autoscaling.md")
	fleettest.Check(t, err)
	_, block, _ := strings.Cut(strings.ReplaceAll(string(page), "\r", ""), "$ fleetbus simulate ")
	block, _, _ = strings.Cut(block, "```")
	args, want, _ := strings.Cut(block, "\n")
	chart := filepath.Join(t.TempDir(), "chart.svg")
	if got := (shell{t: t}).ok("simulate "+args, "--svg", chart); got != want {
		t.Errorf("got\n%s\nbut the docs show\n%s", got, want)
	}
	if svg, err := os.ReadFile(chart); err != nil || !bytes.Contains(svg, []byte("buffer 60, poll 30s")) {
		t.Errorf("the chart lacks a panel (%v)", err)
	}
}

func TestSimulateReadsAManifestAndNamesMistakes(t *testing.T) {
	autoscaler := func(policy string) string {
		return "apiVersion: autoscaling.agones.dev/v1\nkind: FleetAutoscaler\nmetadata: {name: mine}\nspec: {fleetName: arena, policy: " + policy + "}\n"
	}
	s := shell{t: t}
	matches(t, s.pipe(autoscaler("{type: Buffer, buffer: {bufferSize: 5, maxReplicas: 20}}"), "simulate -f - -o json"), `"peakServers": 20`)
	s.fails(autoscaler("{type: Buffer, buffer: {bufferSize: 5}}"), "simulate -f -", "spec.policy.buffer.maxReplicas")
	s.fails(autoscaler("{type: Counter, counter: {key: rooms, bufferSize: 5, maxCapacity: 20}}"), "simulate -f -", `has the counter "rooms"`)
	s.fails(autoscaler("{type: Webhook, webhook: {url: 'http://127.0.0.1:1'}}"), "simulate -f -", "add --call-webhooks")
	s.fails("", "simulate --buffer 100%", `bufferSize "100%"`)
	s.fails("", "simulate --load wave", "use steady, daily or spike")
	s.fails("", "simulate --start noon", `--start "noon"`)
	s.fails("NAME STATE\n", "simulate --history -", "line 1 is not an event")
}
