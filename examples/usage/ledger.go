package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

// ledger keeps the cursor in one file with the sums. So whenever the program dies, each event still counts once.
type ledger struct {
	Cursor events.Cursor `json:"cursor"`
	Gaps   int           `json:"gaps"`
	// Started holds when each running match began, by its server's UID.
	Started map[string]time.Time `json:"started"`
	Fleets  map[string]sums      `json:"fleets"`
}

type sums struct {
	Running  int           `json:"running"`
	Finished int           `json:"finished"`
	Failed   int           `json:"failed"`
	Played   time.Duration `json:"playedNanoseconds"`
}

// record takes a match to be the time that a server is Allocated. A second allocation joins the same match.
func (l *ledger) record(d events.Delivery, gs *agonesv1.GameServer) {
	l.Cursor = d.Cursor
	started, was := l.Started[d.UID]
	is := gs.Status.State == agonesv1.GameServerStateAllocated && gs.DeletionTimestamp == nil && d.Type != events.Deleted
	if is == was {
		return
	}
	fleet := d.Namespace + "/" + cmp.Or(d.Fleet, "(none)")
	sum := l.Fleets[fleet]
	if is {
		l.Started[d.UID] = d.Time
		sum.Running++
	} else {
		delete(l.Started, d.UID)
		sum.Running, sum.Finished, sum.Played = sum.Running-1, sum.Finished+1, sum.Played+d.Time.Sub(started)
		if d.Type == events.Unhealthy {
			sum.Failed++
		}
	}
	l.Fleets[fleet] = sum
}

func (l *ledger) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "FLEET\tRUNNING\tFINISHED\tFAILED\tPLAYED")
	for _, fleet := range slices.Sorted(maps.Keys(l.Fleets)) {
		sum := l.Fleets[fleet]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%s\n", fleet, sum.Running, sum.Finished, sum.Failed, sum.Played.Round(time.Second))
	}
	if l.Gaps > 0 {
		fmt.Fprintln(table, "\nGaps in history:", l.Gaps)
	}
	return table.Flush()
}

func loadLedger(file string) (*ledger, error) {
	l := &ledger{Started: map[string]time.Time{}, Fleets: map[string]sums{}}
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, l); err != nil {
		return nil, fmt.Errorf("%s is not a usage file: %w", file, err)
	}
	return l, nil
}

// save replaces the file in one step.
func (l *ledger) save(file string) error {
	next, err := os.Create(file + ".next")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(next).Encode(l), next.Sync(), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), file)
}
