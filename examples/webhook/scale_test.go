package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestTheWebhookSizesAFleetByItsUse(t *testing.T) {
	routes := policy{sparePercent: 25, minSpare: 2, maxReplicas: 100}.routes()
	for body, want := range map[string]string{
		`{"request":{"uid":"u","status":{}},"response":null}`:                  `{"response":{"uid":"u","scale":true,"replicas":2}}`,
		`{"request":{"status":{"allocatedReplicas":20,"reservedReplicas":1}}}`: `"replicas":27}`,
		`{"request":{"status":{"allocatedReplicas":8},"demand":12}}`:           `"replicas":25}`,
		`{"request":{"status":{"allocatedReplicas":95}}}`:                      `"replicas":100}`,
		`{}`: `must be JSON with a "request"`,
	} {
		reply := httptest.NewRecorder()
		routes.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/scale", strings.NewReader(body)))
		if !strings.Contains(reply.Body.String(), want) {
			t.Errorf("%s: got %d %s, want %s", body, reply.Code, reply.Body, want)
		}
	}
}
