//go:build faults && linux

package churn

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
	"github.com/fleetbus/fleetbus/internal/fleettest"
	"github.com/fleetbus/fleetbus/test/faults/rig"
)

const mib = 1 << 20

type seriesID struct {
	of string
	measure
}

func (id seriesID) String() string { return id.of + " " + id.name }

// recording holds the samples taken after warm-up.
type recording map[seriesID][]float64

func record(ctx context.Context, t *testing.T, r *rig.Rig) recording {
	csv := io.Discard
	if *samples != "" {
		file, err := os.Create(*samples)
		fleettest.Check(t, err)
		defer file.Close()
		csv = file
	}
	all, started := recording{}, time.Now()
	note := func(of string, m measure, value float64) {
		id, elapsed := seriesID{of, m}, time.Since(started)
		fmt.Fprintf(csv, "%.0f,%s,%.1f\n", elapsed.Seconds(), id, value)
		if elapsed >= warmUp {
			all[id] = append(all[id], value)
		}
	}
	for tick := time.Tick(10 * time.Second); ctx.Err() == nil; <-tick {
		err := sampleStreams(ctx, r.JetStream, note)
		for _, p := range r.Services {
			err = errors.Join(err, sampleService(p, note))
		}
		for _, s := range r.NATS {
			err = errors.Join(err, sampleNATS(s, note))
		}
		if err != nil && ctx.Err() == nil {
			t.Errorf("sampling: %v", err)
		}
	}
	return all
}

type noter func(of string, m measure, value float64)

func sampleService(p *rig.Program, note noter) error {
	response, err := http.Get("http://" + p.Ops + "/metrics")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	values, lines := map[string]float64{}, bufio.NewScanner(response.Body)
	for lines.Scan() {
		if line := lines.Text(); !strings.HasPrefix(line, "#") {
			cut := strings.LastIndexByte(line, ' ')
			if values[line[:cut]], err = strconv.ParseFloat(line[cut+1:], 64); err != nil {
				return err
			}
		}
	}
	// A metric that was renamed would read as zero, and so as level.
	if values["go_memstats_next_gc_bytes"]*values["process_resident_memory_bytes"]*values["go_goroutines"]*values["process_open_fds"] == 0 {
		return fmt.Errorf("%s lacks a metric of its process", p.Name)
	}
	// The collector's goal follows the live heap, and not the garbage of the moment.
	note(p.Name, heap, values["go_memstats_next_gc_bytes"]/mib)
	note(p.Name, resident, values["process_resident_memory_bytes"]/mib)
	note(p.Name, goroutines, values["go_goroutines"])
	note(p.Name, files, values["process_open_fds"])
	note(p.Name, series, float64(len(values)))
	return lines.Err()
}

func sampleNATS(s *rig.Server, note noter) error {
	response, err := http.Get("http://" + s.Ops + "/varz")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var varz struct{ Mem, Subscriptions float64 }
	if err := json.NewDecoder(response.Body).Decode(&varz); err != nil {
		return err
	}
	note(s.Name, natsMemory, varz.Mem/mib)
	note(s.Name, subscriptions, varz.Subscriptions)
	note(s.Name, disk, float64(s.DiskUse())/mib)
	return nil
}

func sampleStreams(ctx context.Context, js jetstream.JetStream, note noter) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	for _, name := range []string{wire.StateStream, wire.HistoryStream, wire.LeaseStream} {
		stream, err := js.Stream(ctx, name)
		if err != nil {
			return err
		}
		state := stream.CachedInfo().State
		note(name, consumers, float64(state.Consumers))
		switch {
		case name == wire.HistoryStream && state.Msgs > 0:
			note(name, oldEvents, time.Since(state.FirstTime).Seconds())
		case name == wire.StateStream:
			if err := sampleState(ctx, stream, note); err != nil {
				return err
			}
		}
	}
	return nil
}

func sampleState(ctx context.Context, state jetstream.Stream, note noter) error {
	for m, filter := range map[measure]string{unpurged: wire.StatePrefix + "*.*.*.*.deleted", receipts: wire.ReceiptPrefix + ">"} {
		oldest, err := state.GetMsg(ctx, 1, jetstream.WithGetMsgSubject(filter))
		if err == nil {
			note(wire.StateStream, m, time.Since(oldest.Time).Seconds())
		} else if !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
	}
	info, err := state.Info(ctx, jetstream.WithSubjectFilter(">"))
	if err != nil {
		return err
	}
	deleted, counts := map[string]bool{}, map[measure]float64{objects: 0, templates: 0}
	for subject := range info.State.Subjects {
		if route, ok := wire.ParseRoute(wire.StatePrefix, subject); ok {
			object := route.Object(wire.StatePrefix)
			deleted[object] = deleted[object] || route.Event == "deleted"
		} else if strings.HasPrefix(subject, wire.TemplatePrefix) {
			counts[templates]++
		}
	}
	for _, gone := range deleted {
		if !gone {
			counts[objects]++
		}
	}
	for m, count := range counts {
		note(wire.StateStream, m, count)
	}
	return nil
}

func (all recording) check(t *testing.T) {
	t.Logf("%-42s %10s %10s %10s", "levels after warm-up, by third", "first", "middle", "last")
	for _, id := range slices.SortedFunc(maps.Keys(all), func(a, b seriesID) int { return strings.Compare(a.String(), b.String()) }) {
		first, middle, last := id.thirds(all[id])
		t.Logf("%-42s %10.1f %10.1f %10.1f", id, first, middle, last)
		if id.grew(all[id]) {
			t.Errorf("%s grew from %.1f to %.1f", id, first, last)
		}
	}
	if ages := all[seriesID{wire.StateStream, unpurged}]; len(ages) == 0 {
		t.Error("no tombstone was ever seen")
	} else if oldest := slices.Max(ages); oldest > 2*purgeGrace.Seconds() {
		t.Errorf("purging fell behind: a tombstone was %.0f s old, with a grace of %s", oldest, purgeGrace)
	}
}
