// Package peers brings each request to the one allocator replica that decides for its namespace.
//
// That is the holder of the namespace's lease. While there is none, it is the replica with the lowest id, which then
// asks for the lease. Replicas learn both from each other's heartbeats. Disagreement costs speed, never safety.
package peers

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nuid"

	"github.com/fleetbus/fleetbus/internal/bus/lease"
	allocationv1 "github.com/fleetbus/fleetbus/pkg/api/allocation/v1"
)

const (
	heartbeatSubject = "fleetbus.allocator.v1.heartbeat"
	replicaPrefix    = "fleetbus.allocator.v1.replica."

	beat = 250 * time.Millisecond
	// Silence is counted in beats of our own, so that a pause of this process does not look like the death of all others.
	silentBeats = 8
	idleBeats   = int(5 * time.Minute / beat)
	leaseTTL    = 2 * time.Second
	drainWait   = 2 * time.Second
)

type (
	spec   = allocationv1.GameServerAllocationSpec
	result = allocationv1.GameServerAllocationStatus
)

// Decider allocates in this process.
type Decider interface {
	// Allocate returns the context's error only if it allocated nothing.
	Allocate(ctx context.Context, namespace string, s *spec) (*result, error)
	// Holds reports whether a namespace has servers to decide over.
	Holds(namespace string) bool
}

type heartbeat struct {
	ID      string   `json:"id"`
	Leads   []string `json:"leads,omitempty"`
	Leaving bool     `json:"leaving,omitempty"`
}

// peer is another replica.
type peer struct {
	heartbeat
	silence     int
	unreachable bool // NATS has said that it does not listen, and it has not been heard since.
	// alive ends when the peer has been silent for too long.
	alive context.Context
	bury  context.CancelFunc
}

type campaign struct {
	leading bool
	idle    int
	stop    context.CancelFunc
}

// Group is this replica's membership among the allocators.
type Group struct {
	id      string
	conn    *nats.Conn
	log     *slog.Logger
	decider Decider

	subs    []*nats.Subscription
	running sync.WaitGroup // Campaigns and forwarded requests. Added to only under mu, before leaving.
	closed  chan struct{}

	mu        sync.Mutex
	peers     map[string]*peer
	campaigns map[string]*campaign
	serving   map[string]*served
	leaving   bool
}

// Join starts to take requests from other replicas. The caller must Close the group.
func Join(conn *nats.Conn, log *slog.Logger, decider Decider) (*Group, error) {
	g := &Group{
		id: nuid.Next(), conn: conn, log: log, decider: decider, closed: make(chan struct{}),
		peers: map[string]*peer{}, campaigns: map[string]*campaign{}, serving: map[string]*served{},
	}
	for subject, receive := range map[string]nats.MsgHandler{heartbeatSubject: g.hear, replicaPrefix + g.id: g.receive} {
		sub, err := conn.Subscribe(subject, receive)
		if err != nil {
			g.unsubscribe()
			return nil, fmt.Errorf("subscribe to %s: %w", subject, err)
		}
		g.subs = append(g.subs, sub)
	}
	g.announce()
	go g.keepTime()
	return g, nil
}

// Leave gives up the leases and hands waiting requests back to the replicas that they came from.
func (g *Group) Leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.leaving = true
	g.announceLocked()
	for _, c := range g.campaigns {
		c.stop()
	}
	for _, s := range g.serving {
		if s.waits {
			s.cancel()
		}
	}
}

// Close leaves, and returns once the requests taken from other replicas are answered.
func (g *Group) Close() {
	g.Leave()
	g.running.Wait()
	// Draining declines the requests that were on their way, so that their senders can go elsewhere.
	for _, sub := range g.subs {
		closed := sub.StatusChanged(nats.SubscriptionClosed)
		if g.conn.IsConnected() && sub.Drain() == nil {
			select {
			case <-closed:
			case <-time.After(drainWait):
			}
		}
	}
	close(g.closed)
	g.unsubscribe()
}

func (g *Group) unsubscribe() {
	for _, sub := range g.subs {
		_ = sub.Unsubscribe() // It may be closed already.
	}
}

// Leading returns how many namespaces this replica holds the lease of.
func (g *Group) Leading() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.leads())
}

func (g *Group) leads() (namespaces []string) {
	for ns, c := range g.campaigns {
		if c.leading && !g.leaving {
			namespaces = append(namespaces, ns)
		}
	}
	return namespaces
}

func (g *Group) announce() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.announceLocked()
}

func (g *Group) announceLocked() {
	if g.conn.IsConnected() { // Otherwise stale heartbeats would pile up.
		body, _ := json.Marshal(heartbeat{ID: g.id, Leads: g.leads(), Leaving: g.leaving})
		_ = g.conn.Publish(heartbeatSubject, body) // The next follows shortly.
	}
}

func (g *Group) hear(msg *nats.Msg) {
	var hb heartbeat
	if json.Unmarshal(msg.Data, &hb) != nil || hb.ID == g.id {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.peers[hb.ID] == nil {
		g.announceLocked() // A newcomer need not wait for our next beat.
	}
	p := g.peer(hb.ID)
	p.heartbeat, p.silence, p.unreachable = hb, 0, false
}

// peer returns a replica's record. One that is new gets no requests until its heartbeat is heard.
func (g *Group) peer(id string) *peer {
	p := g.peers[id]
	if p == nil {
		p = &peer{heartbeat: heartbeat{ID: id}, unreachable: true}
		p.alive, p.bury = context.WithCancel(context.Background())
		g.peers[id] = p
	}
	return p
}

func (g *Group) keepTime() {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for {
		select {
		case <-g.closed:
			return
		case <-ticker.C:
			g.tick()
		}
	}
}

func (g *Group) tick() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.announceLocked()
	for id, p := range g.peers {
		if p.silence++; p.silence > silentBeats {
			p.bury()
			delete(g.peers, id)
		}
	}
	for _, c := range g.campaigns {
		if c.idle++; c.idle > idleBeats {
			c.stop()
		}
	}
}

// route returns the replica that decides for a namespace, or nil for this one.
func (g *Group) route(namespace string) *peer {
	g.mu.Lock()
	defer g.mu.Unlock()
	if c := g.campaigns[namespace]; c != nil && c.leading && !g.leaving {
		return nil
	}
	var lowest *peer
	for _, p := range g.peers {
		switch {
		case p.Leaving || p.unreachable:
		case slices.Contains(p.Leads, namespace):
			return p
		case lowest == nil || p.ID < lowest.ID:
			lowest = p
		}
	}
	if lowest != nil && (g.leaving || lowest.ID < g.id) {
		return lowest
	}
	return nil
}

// decide allocates here, and asks for the namespace's lease so that its requests keep coming here.
func (g *Group) decide(ctx context.Context, namespace string, s *spec) (*result, error) {
	g.mu.Lock()
	if c := g.campaigns[namespace]; c != nil {
		c.idle = 0
	} else if !g.leaving && g.decider.Holds(namespace) {
		g.startCampaign(namespace)
	}
	g.mu.Unlock()
	return g.decider.Allocate(ctx, namespace, s)
}

func (g *Group) startCampaign(namespace string) {
	ctx, stop := context.WithCancel(context.Background())
	c := &campaign{stop: stop}
	g.campaigns[namespace] = c
	setLeading := func(leading bool) {
		g.mu.Lock()
		defer g.mu.Unlock()
		c.leading = leading
		g.announceLocked()
	}
	g.running.Go(func() {
		defer stop()
		election := lease.Election{Conn: g.conn, Log: g.log, Name: "allocator." + namespace, TTL: leaseTTL, Self: g.id}
		err := election.Run(ctx, func(ctx context.Context) error {
			setLeading(true)
			defer setLeading(false)
			<-ctx.Done()
			return nil
		})
		if err != nil {
			g.log.Warn("cannot ask for a namespace's lease", "namespace", namespace, "error", err)
		}
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.campaigns, namespace)
	})
}
