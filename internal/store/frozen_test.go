package store_test

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats.go/jetstream"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/store"
	"github.com/fleetbus/fleetbus/pkg/events"
)

const (
	expectedFile  = "expected.json"
	frozenReceipt = "allocation/default/match-1"
	frozenNote    = "demand.default.arena_eu.matchmaker"
)

// contents is all that can be read from a store, as JSON, so that a field that is renamed or dropped shows.
type contents map[string]json.RawMessage

func addRecords[T store.Object](c contents, kind events.Kind, table *store.Table[T]) {
	for _, r := range table.List("") {
		name := fmt.Sprint(kind, " ", r.Key())
		c[name] = must(json.Marshal(r.Object))
		c[name+" event"] = must(json.Marshal(fmt.Sprint(r.Fleet, " ", r.Event, " ", r.Reason, " ", r.Revision, " ", r.Time.UnixNano(), " ", r.HasCall("session", 7))))
	}
}

func replay(t *testing.T, b *fleettest.Bus) (all []events.Event) {
	ctx := fleettest.Context(t)
	sub := must(events.NewClient(b.Connect()).Subscribe(ctx, events.Filter{}, events.UntilCaughtUp(),
		events.OnGap(func(gap events.Gap) error { return errors.New(gap.String()) })))
	defer sub.Close()
	if err := sub.Run(ctx, func(_ context.Context, d events.Delivery) error { all = append(all, d.Event); return nil }); err != nil {
		t.Fatal(err)
	}
	return all
}

func contentsOf(t *testing.T, b *fleettest.Bus, st *store.Store) contents {
	ctx := fleettest.Context(t)
	if err := st.Sync(ctx); err != nil {
		t.Fatal(err)
	}
	c := contents{
		"epoch":   must(json.Marshal(st.Epoch())),
		"receipt": must(json.Marshal(must(st.Receipt(ctx, frozenReceipt)))),
		"notes":   must(json.Marshal(st.Notes.List(frozenNote))),
		"history": must(json.Marshal(replay(t, b))),
	}
	addRecords(c, events.KindGameServer, st.GameServers)
	addRecords(c, events.KindGameServerSet, st.GameServerSets)
	addRecords(c, events.KindFleet, st.Fleets)
	addRecords(c, events.KindFleetAutoscaler, st.FleetAutoscalers)
	addRecords(c, events.KindGameServerAllocationPolicy, st.Policies)
	for _, server := range st.GameServers.List("") {
		c["template of "+server.Object.Name] = must(json.Marshal(must(st.Template(server))))
	}
	return c
}

// Every version must open every archive whole, and go on writing to it. A failure here calls for a migration, and
// never for a new archive in the old one's place. An archive is named for its format and the commit that wrote it;
// test/release/testdata/freeze adds that of a release.
func TestFrozenDataDirectoriesOpenWhole(t *testing.T) {
	t.Parallel()
	if *freezeAs != "" {
		freeze(t, "testdata/frozen-"+*freezeAs+".zip")
	}
	if len(must(filepath.Glob(fmt.Sprintf("testdata/frozen-%d-*.zip", store.Format)))) == 0 {
		t.Errorf("add an archive of this format: go test ./internal/store -run Frozen -freeze %d-COMMIT", store.Format)
	}
	for _, archive := range must(filepath.Glob("testdata/frozen-*.zip")) {
		t.Run(filepath.Base(archive), func(t *testing.T) { thaw(t, archive) })
	}
}

func thaw(t *testing.T, archive string) {
	packed := must(zip.OpenReader(archive))
	defer packed.Close()
	ctx, b := fleettest.Context(t), fleettest.NewBus(t)
	b.Load(packed)
	checkNothingExpires(t, b)
	st := b.Env().Store

	var want, got map[string]any
	if err := errors.Join(json.Unmarshal(must(fs.ReadFile(packed, expectedFile)), &want), json.Unmarshal(must(json.Marshal(contentsOf(t, b, st))), &got)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("the store reads differently (-frozen +now):\n%s", diff)
	}
	if servers := st.GameServers.List(""); len(servers) != len(everyState) || got["receipt"] == nil || got["notes"] == nil {
		t.Fatalf("the archive has the servers %s, the receipt %v and the notes %v", names(servers), got["receipt"], got["notes"])
	}

	history := replay(t, b)
	if last := history[len(history)-1]; !must(st.GameServers.WasDeleted(ctx, fleettest.Key("gone"), types.UID(last.UID))) {
		t.Error("the tombstone is not there")
	}
	_, err := st.GameServers.Update(ctx, fleettest.Key("ready"), allocate, store.WithReceipts(&store.Receipt{Key: frozenReceipt}))
	if _, repeat := errors.AsType[*store.RepeatError](err); !repeat {
		t.Errorf("a repeated key gave %v", err)
	}
	fleettest.Update(t, st.GameServers, "ready", allocate)
	fleettest.Create(t, st.GameServers, fleettest.ReadyServer("gone"))
	fleettest.Await(t, "history goes on, with no gap and no repeat", func() int { return len(replay(t, b)) }, len(history)+2)
}

// checkNothingExpires keeps an archive from passing today and failing once its messages have aged.
func checkNothingExpires(t *testing.T, b *fleettest.Bus) {
	for _, name := range []string{wire.StateStream, wire.HistoryStream} {
		s := stream(t, b, name)
		info := s.CachedInfo()
		if info.Config.MaxAge != 0 {
			t.Errorf("%s keeps messages for only %s", name, info.Config.MaxAge)
		}
		for seq := info.State.FirstSeq; seq <= info.State.LastSeq; {
			msg := must(s.GetMsg(fleettest.Context(t), seq, jetstream.WithGetMsgSubject(">")))
			if ttl := msg.Header.Get(jetstream.MsgTTLHeader); ttl != "" && ttl != "never" {
				t.Errorf("%s expires after %s", msg.Subject, ttl)
			}
			seq = msg.Sequence + 1
		}
	}
}
