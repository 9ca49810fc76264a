//go:build e2e

package chart

import (
	"fmt"
	"strings"
	"testing"
)

func TestAlertsCanBeLeftOutByName(t *testing.T) {
	const values = "agones: {metrics: {prometheusRule: {enabled: true, without: [%s]}}}"
	rule := fmt.Sprint(render(t, fmt.Sprintf(values, "FleetbusBusLag"))["PrometheusRule/fleetbus"])
	if strings.Contains(rule, "FleetbusBusLag") || !strings.Contains(rule, "FleetbusNoController") || !strings.Contains(rule, "{{ $labels.name }}") {
		t.Errorf("the rule is %s", rule)
	}
	if _, err := template(fmt.Sprintf(values, "Misspelt")); err == nil || !strings.Contains(err.Error(), "Misspelt, which is not one of") {
		t.Errorf("a misspelt alert gives %v", err)
	}
}
