package release

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/internal/store"
	"github.com/fleetbus/fleetbus/test/harness"
)

// releases name the folders of testdata. A failure calls for a fix or a migration, never for new files in one of them.
var releases = []string{"4bfb67d"}

// fixture is a folder of what one release wrote.
type fixture string

func forEachRelease(t *testing.T, test func(*testing.T, fixture)) {
	t.Parallel()
	for _, release := range releases {
		t.Run(release, func(t *testing.T) { test(t, fixture(filepath.Join("testdata", release))) })
	}
}

func (f fixture) path(name string) string { return filepath.Join(string(f), name) }

func (f fixture) read(t *testing.T, name string) []byte {
	content, err := os.ReadFile(f.path(name))
	fleettest.Check(t, err)
	return content
}

func (f fixture) bus(t *testing.T) *fleettest.Bus {
	archive, err := zip.OpenReader(f.path("store.zip"))
	fleettest.Check(t, err)
	defer archive.Close()
	bus := fleettest.NewBus(t)
	bus.Load(archive)
	return bus
}

func appendObjects[T store.Object](objects []store.Object, table *store.Table[T]) []store.Object {
	for _, record := range table.List("") {
		objects = append(objects, record.Object)
	}
	return objects
}

func TestAReleasedStoreOpensWhole(t *testing.T) {
	forEachRelease(t, func(t *testing.T, f fixture) {
		st := f.bus(t).Env().Store
		objects := appendObjects(nil, st.Fleets)
		objects = appendObjects(objects, st.GameServerSets)
		objects = appendObjects(objects, st.GameServers)
		objects = appendObjects(objects, st.FleetAutoscalers)
		objects = appendObjects(objects, st.Policies)
		text, err := json.Marshal(objects)
		fleettest.Check(t, err)

		// Both sides stay untyped: today's types would drop a field that they no longer know from both.
		var released, now struct{ Items []any }
		fleettest.Check(t, json.Unmarshal(f.read(t, "objects.json"), &released))
		fleettest.Check(t, json.Unmarshal(text, &now.Items))
		if diff := cmp.Diff(released, now); diff != "" {
			t.Errorf("the store reads differently (-released +now):\n%s", diff)
		}
	})
}

func TestAReleasedStoreStartsNoRollout(t *testing.T) {
	forEachRelease(t, func(t *testing.T, f fixture) {
		for name, command := range map[string][]string{
			"left alone":            {"get", "fleets"},
			"manifests are applied": {"apply", "-f", f.path("manifests.yaml")},
			"backup is restored":    {"restore", "--overwrite", f.path("all.backup")},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				bus := f.bus(t)
				st, user := bus.Env().Store, harness.Connect(t, bus.URL())
				before := membersOf(t, st)
				harness.StartService(t, "controller", bus.URL())
				user.Run(command...)
				checkNoRollout(t, st, user, before)
			})
		}
	})
}

func TestAReleasedBackupIsRestoredWholeAndMatchesItsManifests(t *testing.T) {
	forEachRelease(t, func(t *testing.T, f fixture) {
		bus := fleettest.NewBus(t)
		st, user := bus.Env().Store, harness.Connect(t, bus.URL())
		harness.StartService(t, "controller", bus.URL())
		user.Run("restore", f.path("all.backup"))

		// The first line has the time of the backup, and the last a checksum of that too.
		objectLines := func(backup string) []string {
			lines := strings.Split(strings.TrimSpace(backup), "\n")
			return lines[1 : len(lines)-1]
		}
		if diff := cmp.Diff(objectLines(string(f.read(t, "all.backup"))), objectLines(user.Run("backup", "-"))); diff != "" {
			t.Errorf("a backup of what was restored differs (-released +now):\n%s", diff)
		}

		awaitFullFleets(t, st)
		before := membersOf(t, st)
		user.Run("apply", "-f", f.path("manifests.yaml"))
		checkNoRollout(t, st, user, before)
	})
}

// members are the sets and servers of all fleets. Each is given as its name and UID, and a server's state too.
type members struct {
	sets    []string
	servers map[string]bool
}

func membersOf(t *testing.T, st *store.Store) members {
	fleettest.Check(t, st.Sync(fleettest.Context(t)))
	m := members{servers: map[string]bool{}}
	for _, set := range st.GameServerSets.List("") {
		if set.Fleet != "" {
			m.sets = append(m.sets, fmt.Sprint(set.Key(), " ", set.Object.UID))
		}
	}
	for _, server := range st.GameServers.List("") {
		if gs := server.Object; server.Fleet != "" && !gs.IsBeingDeleted() {
			m.servers[fmt.Sprint(server.Key(), " ", gs.UID, " ", gs.Status.State)] = true
		}
	}
	return m
}

func awaitFullFleets(t *testing.T, st *store.Store) {
	fleettest.Check(t, st.Sync(fleettest.Context(t)))
	for _, fleet := range st.Fleets.List("") {
		fleettest.Eventually(t, fleet.Object.Name+" has all its servers", func() bool {
			return st.Fleets.Get(fleet.Key()).Object.Status.Replicas >= fleet.Object.DesiredReplicas()
		})
	}
}

// checkNoRollout first grows each fleet by one server, which proves that the controller has looked at it.
func checkNoRollout(t *testing.T, st *store.Store, user *harness.Client, before members) {
	fleets := st.Fleets.List("")
	for _, record := range fleets {
		fleet := record.Object
		user.Run("scale", "fleet", fleet.Name, "-n", fleet.Namespace, "--replicas", fmt.Sprint(fleet.DesiredReplicas()+1))
	}
	awaitFullFleets(t, st)

	after := membersOf(t, st)
	if diff := cmp.Diff(before.sets, after.sets); diff != "" {
		t.Errorf("the sets changed (-before +after):\n%s", diff)
	}
	for server := range before.servers {
		if !after.servers[server] {
			t.Errorf("%s was ended or changed its state", server)
		}
	}
	if added := len(after.servers) - len(before.servers); added != len(fleets) || added == 0 {
		t.Errorf("%d servers were added to %d fleets", added, len(fleets))
	}
}
