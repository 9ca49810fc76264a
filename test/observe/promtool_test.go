//go:build promtool

package observe

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetbus/fleetbus/internal/fleettest"
)

func TestAlertsFireWhenTheyShould(t *testing.T) {
	mustRun(t, "promtool", "check", "rules", alertsFile)
	mustRun(t, "promtool", "test", "rules", "test/observe/testdata/alerts.yaml")
}

func TestGrafanaQueriesAreValid(t *testing.T) {
	rules := "groups:\n- name: grafana\n  rules:\n"
	for i, query := range grafanaQueries(t) {
		rules += fmt.Sprintf("  - {record: query%d, expr: %q}\n", i, strings.ReplaceAll(query, "$__rate_interval", "1m"))
	}
	file := filepath.Join(t.TempDir(), "rules.yaml")
	fleettest.Check(t, os.WriteFile(file, []byte(rules), 0o600))
	mustRun(t, "promtool", "check", "rules", file)
}
