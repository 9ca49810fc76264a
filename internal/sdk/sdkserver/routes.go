package sdkserver

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/pkg/api/sdkpb/alphapb"
	"github.com/fleetbus/fleetbus/pkg/api/sdkpb/betapb"
)

// route is one REST call. A * in its path stands for a name, which the handler gets as the path value "name".
// net/http's patterns cannot say "{name}:addValue", and answer a wrong method in another way than Agones does.
type route struct {
	method, path string
	handle       http.HandlerFunc
}

type router []route

func newRouter(s *Server) router {
	v1, b, a := stable{s: s}, beta{s: s}, alpha{s: s}
	return router{
		{"POST", "/ready", unary(v1.Ready, nil)},
		{"POST", "/allocate", unary(v1.Allocate, nil)},
		{"POST", "/shutdown", unary(v1.Shutdown, nil)},
		{"POST", "/reserve", unary(v1.Reserve, nil)},
		{"POST", "/health", s.serveHealth},
		{"GET", "/gameserver", unary(v1.GetGameServer, nil)},
		{"GET", "/watch/gameserver", s.serveWatch},
		{"PUT", "/metadata/label", unary(v1.SetLabel, nil)},
		{"PUT", "/metadata/annotation", unary(v1.SetAnnotation, nil)},

		{"GET", "/v1beta1/counters/*", unary(b.GetCounter, func(in *betapb.GetCounterRequest, name string) { in.Name = name })},
		{"PATCH", "/v1beta1/counters/*", unary(b.patchCounter, func(in *betapb.CounterUpdateRequest, name string) { in.Name = name })},
		{"GET", "/v1beta1/lists/*", unary(b.GetList, func(in *betapb.GetListRequest, name string) { in.Name = name })},
		{"PATCH", "/v1beta1/lists/*", b.patchList},
		{"POST", "/v1beta1/lists/*:addValue", unary(b.AddListValue, func(in *betapb.AddListValueRequest, name string) { in.Name = name })},
		{"POST", "/v1beta1/lists/*:removeValue", unary(b.RemoveListValue, func(in *betapb.RemoveListValueRequest, name string) { in.Name = name })},

		{"POST", "/alpha/player/connect", unary(a.PlayerConnect, nil)},
		{"POST", "/alpha/player/disconnect", unary(a.PlayerDisconnect, nil)},
		{"PUT", "/alpha/player/capacity", unary(a.SetPlayerCapacity, nil)},
		{"GET", "/alpha/player/capacity", unary(a.GetPlayerCapacity, nil)},
		{"GET", "/alpha/player/count", unary(a.GetPlayerCount, nil)},
		{"GET", "/alpha/player/connected", unary(a.GetConnectedPlayers, nil)},
		{"GET", "/alpha/player/connected/*", unary(a.IsPlayerConnected, func(in *alphapb.PlayerID, id string) { in.PlayerID = id })},
	}
}

func (routes router) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	failure := status.Error(codes.NotFound, "Not Found")
	for _, route := range routes {
		name, ok := route.match(r.URL.EscapedPath())
		if !ok {
			continue
		}
		if route.method == r.Method {
			r.SetPathValue("name", name)
			route.handle(w, r.WithContext(wire.WithTraceParent(r.Context(), r.Header.Get(wire.TraceHeader))))
			return
		}
		failure = status.Error(codes.Unimplemented, "Method Not Allowed")
	}
	respond(w, nil, failure)
}

func (r route) match(path string) (name string, ok bool) {
	prefix, suffix, named := strings.Cut(r.path, "*")
	if !named {
		return "", path == r.path
	}
	escaped, hasPrefix := strings.CutPrefix(path, prefix)
	if at := len(escaped) - len(suffix); suffix != "" && at >= 2 && strings.EqualFold(escaped[at-2:at+1], "%3A") {
		escaped = escaped[:at-2] + ":" + escaped[at+1:] // Some HTTP clients escape the colon.
	}
	escaped, hasSuffix := strings.CutSuffix(escaped, suffix)
	name, err := url.PathUnescape(escaped)
	return name, hasPrefix && hasSuffix && err == nil && name != "" && !strings.Contains(escaped, "/")
}

// unary serves a gRPC method over REST. setName, if given, copies the name in the path to the request.
func unary[In any, InPtr interface {
	*In
	proto.Message
}, Out proto.Message](call func(context.Context, InPtr) (Out, error), setName func(InPtr, string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		in := InPtr(new(In))
		if _, err := readBody(w, r, in); err != nil {
			respond(w, nil, err)
			return
		}
		if setName != nil {
			setName(in, r.PathValue("name"))
		}
		out, err := call(r.Context(), in)
		respond(w, out, err)
	}
}

func (v beta) patchCounter(ctx context.Context, in *betapb.CounterUpdateRequest) (*betapb.Counter, error) {
	return v.UpdateCounter(ctx, &betapb.UpdateCounterRequest{CounterUpdateRequest: in})
}

// patchList changes the fields that the query's mask names, or else those that the body has.
func (v beta) patchList(w http.ResponseWriter, r *http.Request) {
	list := &betapb.List{}
	body, err := readBody(w, r, list)
	if err != nil {
		respond(w, nil, err)
		return
	}
	list.Name = r.PathValue("name")
	var paths []string
	for _, mask := range append(r.URL.Query()["update_mask"], r.URL.Query()["updateMask"]...) {
		paths = append(paths, strings.Split(mask, ",")...)
	}
	if paths == nil {
		var given map[string]json.RawMessage
		_ = json.Unmarshal(body, &given) // protojson cannot tell an absent field from an empty one.
		paths = []string{"name"}
		for _, field := range []string{"capacity", "values"} {
			if _, ok := given[field]; ok {
				paths = append(paths, field)
			}
		}
	}
	out, err := v.UpdateList(r.Context(), &betapb.UpdateListRequest{List: list, UpdateMask: &fieldmaskpb.FieldMask{Paths: paths}})
	respond(w, out, err)
}
