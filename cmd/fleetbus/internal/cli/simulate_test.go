package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func runSimulate(t *testing.T, stdin string, args ...string) (output string, code int) {
	var out bytes.Buffer
	code = run(t.Context(), append([]string{"simulate"}, args...), strings.NewReader(stdin), &out, &out)
	return out.String(), code
}

func TestSimulateGivesTheTableInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/autoscaling.md")
	if err != nil {
		t.Fatal(err)
	}
	_, block, _ := strings.Cut(strings.ReplaceAll(string(page), "\r", ""), "$ fleetbus simulate ")
	block, _, _ = strings.Cut(block, "```")
	args, want, _ := strings.Cut(block, "\n")
	chart := filepath.Join(t.TempDir(), "chart.svg")
	if got, _ := runSimulate(t, "", append(strings.Fields(args), "--svg", chart)...); got != want {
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
	for _, c := range []struct {
		stdin, args, want string
		code              int
	}{
		{autoscaler("{type: Buffer, buffer: {bufferSize: 5, maxReplicas: 20}}"), "-f - -o json", `"peakServers": 20`, 0},
		{autoscaler("{type: Buffer, buffer: {bufferSize: 5}}"), "-f -", "spec.policy.buffer.maxReplicas", 1},
		{autoscaler("{type: Counter, counter: {key: rooms, bufferSize: 5, maxCapacity: 20}}"), "-f -", `has the counter "rooms"`, 1},
		{autoscaler("{type: Webhook, webhook: {url: 'http://127.0.0.1:1'}}"), "-f -", "add --call-webhooks", 1},
		{"", "--buffer 100%", `bufferSize "100%"`, 1},
		{"", "--load wave", "use steady, daily or spike", 1},
		{"", "--start noon", `--start "noon"`, 1},
		{"NAME STATE\n", "--history -", "line 1 is not an event", 1},
	} {
		if got, code := runSimulate(t, c.stdin, strings.Fields(c.args)...); code != c.code || !strings.Contains(got, c.want) {
			t.Errorf("%s: exit %d with %q, want %d with %q", c.args, code, got, c.code, c.want)
		}
	}
}
