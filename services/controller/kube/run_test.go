package kube

import (
	"strings"
	"testing"

	"github.com/fleetbus/fleetbus/internal/service"
)

func TestEveryWrongSettingIsNamed(t *testing.T) {
	t.Setenv("FLEETBUS_CONTROLLER_MAX_PORT", "1")
	t.Setenv("FLEETBUS_CONTROLLER_SIDECAR_PULL_POLICY", "Sometimes")
	t.Setenv("FLEETBUS_CONTROLLER_SIDECAR_NATS_CA_FILE", "absent.crt")
	t.Setenv("FLEETBUS_CONTROLLER_API_SERVER_QPS", "0")
	cfg, err := service.Load[Config]("controller")
	if err != nil {
		t.Fatal(err)
	}
	_, err = cfg.serverOptions()
	for _, want := range []string{"7000-1", "absent.crt", "SIDECAR_IMAGE", "SIDECAR_NATS_URL", "SIDECAR_PULL_POLICY", "API_SERVER_QPS"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s is not named in: %v", want, err)
		}
	}
}
