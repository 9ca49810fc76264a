package sdkserver_test

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/fleetbus/fleetbus/internal/sdk/sdklocal"
	"github.com/fleetbus/fleetbus/internal/sdk/sdkserver"
	"github.com/fleetbus/fleetbus/internal/sdk/sdkserver/sdktest"
)

func local(t *testing.T) *sdktest.Game {
	backend := sdklocal.New(sdklocal.Default(time.Unix(1767225600, 0)), slog.New(slog.DiscardHandler))
	return sdktest.Start(t, sdkserver.Config{IgnoreHealth: true}, backend)
}

// The Unity SDK throws unless each number has just this JSON type, and each key is there.
func TestGameServerJSON(t *testing.T) {
	want := `{"object_meta":{"name":"local","namespace":"default","uid":"1234","resource_version":"v1","generation":"1",` +
		`"creation_timestamp":"1767225600","deletion_timestamp":"0","annotations":{"annotation":"true"},"labels":{"islocal":"true"}},` +
		`"spec":{"health":{"disabled":false,"period_seconds":3,"failure_threshold":5,"initial_delay_seconds":10}},` +
		`"status":{"state":"Ready","address":"127.0.0.1","addresses":[{"type":"InternalIP","address":"127.0.0.1"}],` +
		`"ports":[{"name":"default","port":7777}],"players":null,"counters":{"rooms":{"count":"1","capacity":"10"}},` +
		`"lists":{"players":{"capacity":"100","values":["test0","test1","test2"]}}}}`
	if got := local(t).Must("GET", "/gameserver", "{}"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// The calls run in order on one server. A want that ends in … is a prefix.
func TestRESTCalls(t *testing.T) {
	game := local(t)
	for _, tc := range []struct {
		call, body string
		code       int
		want       string
	}{
		{"POST /ready", "", 200, `{}`},
		{"POST /allocate", `{"unknown":1}`, 200, `{}`},
		{"POST /reserve", `{"seconds":"10"}`, 200, `{}`},
		{"POST /reserve", "{\"seconds\":10}\x00", 200, `{}`},
		{"POST /reserve", `{"seconds":`, 400, `{"code":3,…`},
		{"POST /health", `{}`, 200, `{}`},
		{"POST /health", "{}\n{}", 200, `{}`},
		{"POST /health", ``, 400, `{"code":3,…`},
		{"GET /ready", "", 501, `{"code":12,"message":"Method Not Allowed","details":[]}`},
		{"GET /nope", "", 404, `{"code":5,"message":"Not Found","details":[]}`},
		{"GET /v1beta1/counters/", "", 404, `{"code":5,…`},
		{"PUT /metadata/label", `{"key":"k","value":"v"}`, 200, `{}`},
		{"PUT /metadata/label", `{"key":"k","value":"a b"}`, 400, `{"code":3,"message":"invalid label value…`},
		{"PUT /metadata/annotation", `{"key":"k","value":"` + strings.Repeat("v", 2<<20) + `"}`, 400, `{"code":3,…`},

		{"GET /v1beta1/counters/rooms", "{}", 200, `{"name":"rooms","count":"1","capacity":"10"}`},
		{"PATCH /v1beta1/counters/rooms", `{"countDiff":-1}`, 200, `{"name":"rooms","count":"0","capacity":"10"}`},
		{"PATCH /v1beta1/counters/rooms", `{"name":"other","capacity":"9223372036854775807","count":9007199254740993}`, 200,
			`{"name":"rooms","count":"9007199254740993","capacity":"9223372036854775807"}`},
		{"PATCH /v1beta1/counters/rooms", `{"count":0}`, 200, `{"name":"rooms","count":"0",…`},
		{"PATCH /v1beta1/counters/rooms", `{"countDiff":0}`, 500, `{"code":2,"message":"invalid argument…`},
		{"GET /v1beta1/counters/a%2Fb", "", 500, `{"code":2,"message":"counter not found: a/b","details":[]}`},

		{"POST /v1beta1/lists/players:addValue", `{"value":"p"}`, 200, `{"name":"players","capacity":"100","values":["test0","test1","test2","p"]}`},
		{"POST /v1beta1/lists/players%3AremoveValue", `{"value":"test0"}`, 200, `{"name":"players","capacity":"100","values":["test1","test2","p"]}`},
		{"PATCH /v1beta1/lists/players", `{}`, 200, `{"name":"players","capacity":"100","values":["test1","test2","p"]}`},
		{"PATCH /v1beta1/lists/players", `{"capacity":2}`, 200, `{"name":"players","capacity":"2","values":["test1","test2"]}`},
		{"PATCH /v1beta1/lists/players?update_mask=values", `{"capacity":9,"values":["x"]}`, 200, `{"name":"players","capacity":"2","values":["x"]}`},
		{"PATCH /v1beta1/lists/players?update_mask=size", `{}`, 500, `{"code":2,"message":"invalid argument…`},
		{"PATCH /v1beta1/lists/players", `{"name":"players","capacity":5,"values":[]}`, 200, `{"name":"players","capacity":"5","values":[]}`},
		{"GET /v1beta1/lists/players", "", 200, `{"name":"players","capacity":"5","values":[]}`},
		{"POST /v1beta1/lists/players", "", 501, `{"code":12,…`},

		{"POST /alpha/player/connect", `{"playerID":"a b"}`, 500, `{"code":2,"message":"players are already at capacity","details":[]}`},
		{"PUT /alpha/player/capacity", `{"count":2}`, 200, `{}`},
		{"POST /alpha/player/connect", `{"playerID":"a b"}`, 200, `{"bool":true}`},
		{"POST /alpha/player/connect", `{"playerID":"a b"}`, 200, `{"bool":false}`},
		{"GET /alpha/player/connected/a%20b", "", 200, `{"bool":true}`},
		{"GET /alpha/player/connected", "", 200, `{"list":["a b"]}`},
		{"GET /alpha/player/count", "", 200, `{"count":"1"}`},
		{"GET /alpha/player/capacity", "", 200, `{"count":"2"}`},
		{"POST /alpha/player/disconnect", `{"playerID":"a b"}`, 200, `{"bool":true}`},
		{"POST /shutdown", "{}", 200, `{}`},
	} {
		method, path, _ := strings.Cut(tc.call, " ")
		code, got := game.REST(method, path, tc.body)
		prefix, open := strings.CutSuffix(tc.want, "…")
		if code != tc.code || !strings.HasPrefix(got, prefix) || !open && got != tc.want {
			t.Errorf("%s %.60s\n got %d %s\nwant %d %s", tc.call, tc.body, code, got, tc.code, tc.want)
		}
	}
}

func TestEveryDocumentedRouteIsServed(t *testing.T) {
	content, err := os.ReadFile("../../../docs/api/sdk.swagger.json")
	var document struct {
		Paths map[string]map[string]json.RawMessage
	}
	if err != nil || json.Unmarshal(content, &document) != nil {
		t.Fatalf("the OpenAPI document cannot be read: %v", err)
	}
	delete(document.Paths, "/watch/gameserver") // It never ends, and has its own tests.
	game, routes := local(t), 0
	for path, methods := range document.Paths {
		for method := range methods {
			routes++
			code, body := game.REST(strings.ToUpper(method), regexp.MustCompile(`\{.*\}`).ReplaceAllString(path, "x"), "{}")
			if code == http.StatusNotFound || code == http.StatusNotImplemented {
				t.Errorf("%s %s: %s", method, path, body)
			}
		}
	}
	if routes != 21 {
		t.Errorf("the document has %d routes beside the watch, want 21", routes)
	}
}
