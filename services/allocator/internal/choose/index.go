package choose

import (
	"math/rand/v2"
	"slices"

	"github.com/tidwall/btree"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

const (
	// smallScan is the number of servers up to which looking at each is cheaper than a shortlist.
	smallScan = 32
	// scansBeforeShortlist keeps searches that never come again from displacing those that do.
	scansBeforeShortlist = 2

	// The least recently used shortlists make way beyond these limits.
	maxShortlists        = 4096
	maxShortlistsPerTerm = 64 // Bounds the work for one change to a server.
	maxMembersPerServer  = 16 // Bounds memory.
)

// Index finds the best server for a query without looking at every server. It is not safe for concurrent use.
//
// A search that names something rare, such as a session's label or a player in a list, looks only at the servers
// that have it. Any other search that keeps coming gets a shortlist.
type Index struct {
	servers  map[serverKey]*entry
	nodes    map[string]*node
	postings postings

	shortlists map[string]*shortlist
	anchored   map[term][]*shortlist
	scans      map[string]int

	clock   uint64
	random  *rand.Rand
	scratch signature
	// examined counts the servers that searches have looked at one by one.
	examined int
}

type serverKey struct{ namespace, name string }

type entry struct {
	gs   *server
	node *node // Nil when the server's node is unknown.
}

type node struct {
	load
	// watchers are the groups that were sorted by the present load.
	watchers []*group
}

func (n *node) currentLoad() load {
	if n == nil {
		return unknownNode
	}
	return n.load
}

// NewIndex returns an empty index that draws from random for Distributed scheduling.
func NewIndex(random *rand.Rand) *Index {
	return &Index{
		servers: map[serverKey]*entry{}, nodes: map[string]*node{}, postings: postings{},
		shortlists: map[string]*shortlist{}, anchored: map[term][]*shortlist{}, scans: map[string]int{},
		random: random,
	}
}

// Set records a server's state. Nil means that it no longer exists. The index keeps gs, which must not change.
func (x *Index) Set(namespace, name string, gs *server) {
	if gs != nil && !candidate(gs) {
		gs = nil
	}
	key := serverKey{namespace, name}
	e := x.servers[key]
	if e == nil {
		if gs == nil {
			return
		}
		e = &entry{}
		x.servers[key] = e
	}
	before, beforeNode := e.gs, e.node
	if before == gs {
		return
	}
	if before != nil {
		x.eachShortlist(e, (*shortlist).remove)
	}
	x.postings.update(e, before, gs)
	if gs == nil {
		delete(x.servers, key)
		x.count(beforeNode, before, -1)
		return
	}
	e.gs = gs
	if before == nil || before.Status.State != gs.Status.State || before.Status.NodeName != gs.Status.NodeName {
		e.node = x.node(gs.Status.NodeName)
		x.count(e.node, gs, +1)
		x.count(beforeNode, before, -1)
	}
	x.eachShortlist(e, (*shortlist).add)
}

// Holds reports whether a namespace has any Ready or Allocated server.
func (x *Index) Holds(namespace string) bool { return x.postings[namespaceTerm(namespace)].len() > 0 }

// Pick returns the server that q should get, or nil. It is a fallback if q's first selector did not match it.
func (x *Index) Pick(q *Query) (gs *server, fallback bool) {
	for i := range q.selectors {
		if gs := x.search(q.namespace, &q.selectors[i], q.order); gs != nil {
			return gs, i > 0
		}
	}
	return nil, false
}

func (x *Index) search(ns string, sel *selector, o order) *server {
	x.clock++
	x.scratch = x.scratch[:0].search(ns, sel, o)
	l := x.shortlists[string(x.scratch)]
	if l == nil {
		terms, size := x.postings.narrowest(ns, sel)
		x.examined += size
		if size <= smallScan || !x.keepsComing(string(x.scratch)) {
			return x.scan(terms, ns, sel, o)
		}
		l = x.newShortlist(string(x.scratch), terms, ns, sel, o)
	}
	l.lastUsed = x.clock
	return l.first(x.random)
}

func (x *Index) scan(terms []term, ns string, sel *selector, o order) *server {
	var best ranked
	var bestLoad load
	seen := 0
	x.postings.each(terms, ns, sel, func(e *entry) {
		if seen++; o.random() {
			if x.random.IntN(seen) == 0 {
				best.gs = e.gs
			}
			return
		}
		var l load
		if o.packed {
			l = e.node.currentLoad()
		}
		byLoad := compareLoad(l, bestLoad)
		if seen > 1 && byLoad > 0 {
			return
		}
		if r := o.rank(e.gs); seen == 1 || byLoad < 0 || compareRanked(r, best) < 0 {
			best, bestLoad = r, l
		}
	})
	return best.gs
}

func (x *Index) keepsComing(signature string) bool {
	if x.scans[signature] >= scansBeforeShortlist {
		delete(x.scans, signature)
		return true
	}
	if len(x.scans) >= maxShortlists {
		clear(x.scans)
	}
	x.scans[signature]++
	return false
}

func (x *Index) newShortlist(signature string, terms []term, ns string, sel *selector, o order) *shortlist {
	o.priorities = slices.Clone(o.priorities)
	l := &shortlist{
		signature: signature, namespace: ns, selector: sel.DeepCopy(), order: o,
		anchor: x.postings.rarestLabel(ns, sel),
		groups: map[*node]*group{}, sorted: btree.NewBTreeGOptions(lessGroup, treeOptions),
	}
	x.postings.each(terms, ns, sel, l.add)
	x.makeRoom(l)
	x.shortlists[signature] = l
	x.anchored[l.anchor] = append(x.anchored[l.anchor], l)
	return l
}

func (x *Index) makeRoom(incoming *shortlist) {
	oldestFirst := func(a, b *shortlist) int { return int(int64(a.lastUsed - b.lastUsed)) }
	if rivals := x.anchored[incoming.anchor]; len(rivals) >= maxShortlistsPerTerm {
		x.drop(slices.MinFunc(rivals, oldestFirst))
	}
	members := incoming.size
	all := make([]*shortlist, 0, len(x.shortlists))
	for _, l := range x.shortlists {
		members += l.size
		all = append(all, l)
	}
	slices.SortFunc(all, oldestFirst)
	for _, l := range all {
		if len(x.shortlists) < maxShortlists && members <= maxMembersPerServer*len(x.servers) {
			return
		}
		members -= l.size
		x.drop(l)
	}
}

func (x *Index) drop(l *shortlist) {
	for _, g := range l.groups {
		g.stopWatching()
	}
	delete(x.shortlists, l.signature)
	x.anchored[l.anchor] = slices.DeleteFunc(x.anchored[l.anchor], func(other *shortlist) bool { return other == l })
	if len(x.anchored[l.anchor]) == 0 {
		delete(x.anchored, l.anchor)
	}
}

// eachShortlist calls visit for the shortlists that e belongs in.
func (x *Index) eachShortlist(e *entry, visit func(*shortlist, *entry)) {
	if len(x.anchored) == 0 {
		return
	}
	visitAnchored := func(t term) {
		for _, l := range x.anchored[t] {
			if l.wants(e) {
				visit(l, e)
			}
		}
	}
	visitAnchored(namespaceTerm(e.gs.Namespace))
	for key, value := range e.gs.Labels {
		visitAnchored(labelTerm(e.gs.Namespace, key, value))
	}
}

func (x *Index) node(name string) *node {
	if name != "" && x.nodes[name] == nil {
		x.nodes[name] = &node{}
	}
	return x.nodes[name]
}

// count adds gs to its node's load, or takes it away.
func (x *Index) count(n *node, gs *server, by int) {
	if n == nil {
		return
	}
	if gs.Status.State == agonesv1.GameServerStateAllocated {
		n.allocated += by
	} else {
		n.ready += by
	}
	for _, g := range n.watchers {
		g.isWatching = false
		g.markStale()
	}
	clear(n.watchers)
	n.watchers = n.watchers[:0]
	if n.load == (load{}) {
		delete(x.nodes, gs.Status.NodeName)
	}
}
