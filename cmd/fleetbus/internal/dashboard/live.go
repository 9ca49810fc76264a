package dashboard

import (
	"sync"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	autoscalingv1 "github.com/fleetbus/fleetbus/pkg/api/autoscaling/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

const (
	keptDeleted = 500
	keptFeed    = 2000
)

// liveBook holds what is followed only while somebody looks: servers, autoscalers and the feed.
type liveBook struct {
	mu          sync.Mutex
	servers     map[string]*serverRow
	autoscalers map[string]*autoscalerBrief
	// deleted and feed are oldest first.
	deleted []*serverRow
	feed    []feedLine
	// replayed holds the ids of feed lines from history, which the live subscription may bring again.
	replayed map[string]bool
	loaded   bool
	fault    error
}

func newLiveBook() *liveBook {
	return &liveBook{servers: map[string]*serverRow{}, autoscalers: map[string]*autoscalerBrief{}}
}

func (b *liveBook) fail(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.fault = err
}

func (b *liveBook) load(servers []agonesv1.GameServer, autoscalers []autoscalingv1.FleetAutoscaler) {
	rows, briefs := make(map[string]*serverRow, len(servers)), map[string]*autoscalerBrief{}
	for i := range servers {
		row := rowOf(&servers[i])
		rows[row.key] = row
	}
	for i, fas := range autoscalers {
		briefs[keyOf(fas.Namespace, fas.Name)] = briefOf(&autoscalers[i])
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.servers, b.autoscalers, b.loaded, b.fault = rows, briefs, true, nil
}

// adoptPast starts the feed, and the deleted servers, with those of a book that was filled from history.
func (b *liveBook) adoptPast(past *liveBook) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.feed, b.deleted, b.replayed = past.feed, past.deleted, map[string]bool{}
	for _, line := range past.feed {
		b.replayed[line.ID] = true
	}
}

func (b *liveBook) apply(e events.Event) {
	var row *serverRow
	var brief *autoscalerBrief
	switch e.Kind {
	case events.KindGameServer:
		if gs := decode[agonesv1.GameServer](e); gs != nil {
			row = rowOf(gs)
		}
	case events.KindFleetAutoscaler:
		if fas := decode[autoscalingv1.FleetAutoscaler](e); fas != nil {
			brief = briefOf(fas)
		}
	}
	line, shown := lineOf(e, row)
	key, deleted := keyOf(e.Namespace, e.Name), e.Type == events.Deleted

	b.mu.Lock()
	defer b.mu.Unlock()
	isNew := !b.replayed[e.ID]
	if shown && isNew {
		b.feed = keepLast(append(b.feed, line), keptFeed)
	}
	switch old := b.servers[key]; {
	case brief != nil && deleted:
		delete(b.autoscalers, key)
	case brief != nil:
		b.autoscalers[key] = brief
	case row != nil && deleted:
		if old != nil && old.version.uid == row.version.uid {
			delete(b.servers, key)
		}
		if row.State, row.Since = stateDeleted, e.Time; isNew {
			b.deleted = keepLast(append(b.deleted, row), keptDeleted)
		}
	case row != nil && (old == nil || !old.version.covers(row.version)):
		b.servers[key] = row
	}
}

func keepLast[T any](items []T, n int) []T { return items[max(len(items)-n, 0):] }
