package store_test

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"sigs.k8s.io/yaml"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/model/lifecycle"
	"github.com/fleetbus/fleetbus/internal/store"
	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
	multiclusterv1 "github.com/fleetbus/fleetbus/pkg/api/multicluster/v1"
)

var freezeAs = flag.String("freeze", "", "add testdata/frozen-<this>.zip, in the present format; an archive is never replaced")

var everyState = []agonesv1.GameServerState{
	"PortAllocation", "Creating", "Starting", "Scheduled", "RequestReady", "Ready", "Reserved", "Allocated", "Unhealthy", "Error", "Shutdown",
}

const frozenSpec = `
container: game
ports: [{name: default, portPolicy: Dynamic, containerPort: 7654, hostPort: 7001, protocol: UDP}]
health: {periodSeconds: 7, failureThreshold: 2, initialDelaySeconds: 3}
players: {initialCapacity: 8}
counters: {rooms: {count: 1, capacity: 4}}
lists: {players: {capacity: 8, values: [ada]}}
template: {spec: {containers: [{name: game, image: "game:1", env: [{name: MAP, value: harbour}], resources: {limits: {cpu: 500m}}}]}}
`

func parse[T any](text string) *T {
	var value T
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		panic(err)
	}
	return &value
}

func fillForFreezing(t *testing.T, st *store.Store) {
	ctx, now := fleettest.Context(t), time.Now()
	fleet := fleettest.Create(t, st.Fleets, fleettest.Fleet("arena.eu", 3, func(fleet *agonesv1.Fleet) {
		fleet.Spec.Template.Spec = *parse[agonesv1.GameServerSpec](frozenSpec)
		fleet.Spec.AllocationOverflow = parse[agonesv1.AllocationOverflow](`labels: {old: "true"}`)
		fleet.Status = *parse[agonesv1.FleetStatus](`{replicas: 3, readyReplicas: 1, reservedReplicas: 1, allocatedReplicas: 1, updatedReplicas: 3}`)
	}))
	set := parse[agonesv1.GameServerSet](fmt.Sprintf(`
metadata:
  {name: arena-x, namespace: default, labels: {agones.dev/fleet: arena.eu},
   ownerReferences: [{apiVersion: agones.dev/v1, kind: Fleet, name: arena.eu, uid: %q, controller: true}]}
spec: {replicas: 3, scheduling: Packed}
status: {replicas: 3, readyReplicas: 1}`, fleet.Object.UID))
	set.Spec.Template = fleet.Object.Spec.Template
	fleettest.Create(t, st.GameServerSets, set)
	fleettest.Create(t, st.FleetAutoscalers, parse[autoscalingv1.FleetAutoscaler](`
metadata: {name: arena, namespace: default}
spec: {fleetName: arena.eu, scaleDownDelaySeconds: 30, policy: {type: Buffer, buffer: {bufferSize: 20%, minReplicas: 2, maxReplicas: 10}}}
status: {currentReplicas: 3, desiredReplicas: 3, ableToScale: true}`))
	fleettest.Create(t, st.Policies, parse[multiclusterv1.GameServerAllocationPolicy](`
metadata: {name: west, namespace: default}
spec: {priority: 1, weight: 100, connectionInfo: {clusterName: west, allocationEndpoints: [west.example], secretName: west, namespace: default}}`))

	server := func(name string) {
		fleettest.Create(t, st.GameServers, fleettest.GameServer(name, fleettest.InFleet("arena.eu"), func(gs *agonesv1.GameServer) {
			gs.Spec = *parse[agonesv1.GameServerSpec](frozenSpec)
		}))
	}
	steps := map[agonesv1.GameServerState]func(*agonesv1.GameServer) error{
		"Ready":     func(gs *agonesv1.GameServer) error { return lifecycle.Ready(gs, now) },
		"Reserved":  func(gs *agonesv1.GameServer) error { return lifecycle.Reserve(gs, 60, now) },
		"Allocated": allocate,
		"Unhealthy": func(gs *agonesv1.GameServer) error { return lifecycle.Unhealthy(gs, "ProcessFailed", "code 1", now) },
		"Error":     func(gs *agonesv1.GameServer) error { return lifecycle.Fail(gs, "StartFailed", "no image", now) },
		"Shutdown":  func(gs *agonesv1.GameServer) error { return lifecycle.Shutdown(gs, "MatchOver", "", now) },
	}
	for _, state := range everyState {
		name := strings.ToLower(string(state))
		server(name)
		step := steps[state]
		if step == nil {
			step = func(gs *agonesv1.GameServer) error { gs.Status.State = state; return nil }
		} else {
			fleettest.Update(t, st.GameServers, name, func(gs *agonesv1.GameServer) error {
				return errors.Join(lifecycle.Start(gs, now), lifecycle.Schedule(gs, lifecycle.Placement{NodeName: "node", Address: "192.0.2.1"}, now))
			})
		}
		fleettest.Update(t, st.GameServers, name, step)
	}
	receipt := &store.Receipt{Key: frozenReceipt, Fingerprint: "print", Result: json.RawMessage(`"first"`)}
	must(st.GameServers.Update(ctx, fleettest.Key("allocated"), bump, store.WithReceipts(receipt), store.WithCall("session", 7)))
	server("gone")
	must(st.GameServers.Remove(ctx, fleettest.Key("gone"), nil))
	if err := st.Notes.Put(ctx, frozenNote, json.RawMessage(`{"servers":12}`), time.Minute); err != nil {
		t.Fatal(err)
	}
}

// keepForever replaces the message that expires on a subject with one that does not.
func keepForever(t *testing.T, b *fleettest.Bus, filter string) {
	ctx, state := fleettest.Context(t), stream(t, b, wire.StateStream)
	old := must(state.GetLastMsgForSubject(ctx, filter))
	fields := *parse[map[string]json.RawMessage](string(old.Data))
	if fields["expires"] != nil {
		fields["expires"] = json.RawMessage(`"9999-01-01T00:00:00Z"`)
	}
	maps.DeleteFunc(old.Header, func(name string, _ []string) bool { return strings.HasPrefix(name, "Nats-") })
	if old.Header == nil {
		old.Header = nats.Header{}
	}
	old.Header.Set(jetstream.MsgTTLHeader, "never")
	must(must(jetstream.New(b.Connect())).PublishMsg(ctx, &nats.Msg{Subject: old.Subject, Header: old.Header, Data: must(json.Marshal(fields))}))
	if err := state.DeleteMsg(ctx, old.Sequence); err != nil {
		t.Fatal(err)
	}
}

// freeze archives a NATS data directory, and beside it what this version reads from it.
func freeze(t *testing.T, archive string) {
	b := fleettest.NewBus(t)
	st := b.NewEnv(func(o *store.Options) { o.HistoryMaxAge = 0 }).Store
	stop := fleettest.Go(t, st.Run)
	fillForFreezing(t, st)
	keepForever(t, b, wire.ReceiptPrefix+">")
	keepForever(t, b, wire.NotePrefix+">")
	fleettest.Eventually(t, "history has the last event", func() bool {
		_, err := stream(t, b, wire.HistoryStream).GetLastMsgForSubject(fleettest.Context(t), wire.EventPrefix+"*.*.*.*.deleted")
		return err == nil
	})
	expected := must(json.MarshalIndent(contentsOf(t, b, st), "", " "))
	stop()
	b.Stop(0)

	file := must(os.OpenFile(archive, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644))
	packed := zip.NewWriter(file)
	if err := errors.Join(os.WriteFile(filepath.Join(b.Dir(0), expectedFile), expected, 0o644), packed.AddFS(os.DirFS(b.Dir(0))), packed.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
}
