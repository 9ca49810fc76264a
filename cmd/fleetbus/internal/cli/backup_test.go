package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const frozenBackup = "../backup/testdata/format-1.backup"

func TestABackupRestoresAnotherInstallation(t *testing.T) {
	s, file := newInstallation(t), filepath.Join(t.TempDir(), "saved")
	matches(t, s.ok("restore --dry-run", frozenBackup), `^(.* created.*\(dry run\)\n){6}$`)
	matches(t, s.ok("get fleets -o name"), `^$`)
	matches(t, s.ok("restore", frozenBackup), `^(.* created.*\n){6}$`)
	s.eventually("get gameservers -o name", `^(.*\n){6}$`)
	matches(t, s.ok("backup", file), `: 6\n$`)
	first := s.ok("backup -")

	t.Run("elsewhere", func(t *testing.T) {
		other := newInstallation(t)
		other.fails(first[:len(first)-30], "restore -", "cut short")
		other.fails(strings.Replace(first, "game:1", "game:2", 1), "restore -", "damaged")
		other.fails(arena, "restore -", "not a fleetbus backup")
		matches(t, other.ok("get fleets -o name"), `^$`)
		other.ok("restore", file)
		resources := func(file string) []string { lines := strings.Split(file, "\n"); return lines[1 : len(lines)-2] }
		if got, want := strings.Join(resources(other.ok("backup -")), "\n"), strings.Join(resources(first), "\n"); got != want {
			t.Errorf("restored\n%s\nfrom\n%s", got, want)
		}
	})
}

func TestARestoreEndsNoMatchAndOffersNoneAgain(t *testing.T) {
	s, file := newInstallation(t), filepath.Join(t.TempDir(), "saved")
	state := func() string { return s.ok("get gs metal -o jsonpath={.status.state}/{.status.counters.rooms.count}") }
	s.ok("restore", frozenBackup)
	s.ok("publish fleetbus.cmd.gameserver.default.metal.ready")
	s.ok("backup", file)
	s.ok("publish fleetbus.cmd.gameserver.default.metal.allocate")
	s.ok("scale fleet arena --replicas 1")

	matches(t, s.ok("restore", file), `fleet.agones.dev/arena in default kept, though it differs`)
	matches(t, s.ok("restore --overwrite", file), `fleet.agones.dev/arena in default configured`)
	matches(t, s.ok("get fleet arena -o jsonpath={.spec.replicas}")+state(), `^3\s*Allocated/2`)

	// Its record is lost while its match goes on.
	s.ok("delete gs metal")
	matches(t, s.ok("restore", file), `metal in default created as Reserved`)
	matches(t, state(), `^Reserved/2`)
	s.fails("", "allocate", "")
	s.ok("publish fleetbus.cmd.gameserver.default.metal.ready")
	matches(t, s.ok("allocate"), "metal")
}

func TestAFleetThatRunsElsewhereIsRestoredEmpty(t *testing.T) {
	s := newInstallation(t)
	s.startArena()
	s.pipe(`{"apiVersion":"autoscaling.agones.dev/v1","kind":"FleetAutoscaler","metadata":{"name":"arena"},
		"spec":{"fleetName":"arena","policy":{"type":"Buffer","buffer":{"bufferSize":2,"maxReplicas":9}}}}`, "apply -f -")
	saved := s.ok("backup -")
	s.ok("delete fleet/arena fas/arena")
	matches(t, s.pipe(saved, "restore -"), `created with no servers.*\n.*skipped`)
	matches(t, s.ok("get fleet arena -o jsonpath={.spec.replicas}"), `^0`)
	s.ok("scale fleet arena --replicas 2")
	matches(t, s.pipe(saved, "restore -"), `unchanged\n.*created\n`)

	notes := filepath.Join(t.TempDir(), "notes")
	if err := os.WriteFile(notes, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.fails("", "backup", "left alone", notes)
}
