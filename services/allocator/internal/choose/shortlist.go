package choose

import (
	"math/rand/v2"
	"slices"

	"github.com/tidwall/btree"
)

// shortlist keeps the matches of one search in order as servers change, so that the best is always at hand.
//
// Matches are grouped by node, because an allocation changes the rank of all of a node's servers at once.
// Groups are put back in order only when the shortlist is next read.
type shortlist struct {
	signature string
	namespace string
	selector  *selector
	order     order
	anchor    term // Every match has this term, so only changes to servers with it are looked at.
	lastUsed  uint64

	size   int
	groups map[*node]*group
	sorted *btree.BTreeG[*group]
	stale  []*group
}

// group holds a shortlist's matches on one node, or all of them when nodes do not matter.
type group struct {
	list    *shortlist
	node    *node
	members *btree.BTreeG[ranked]

	// The group's place in list.sorted. It stays as it is while the group is in there.
	load load
	best ranked

	isSorted, isStale, isWatching bool
}

var treeOptions = btree.Options{NoLocks: true}

func lessRanked(a, b ranked) bool { return compareRanked(a, b) < 0 }

func lessGroup(a, b *group) bool {
	if c := compareLoad(a.load, b.load); c != 0 {
		return c < 0
	}
	return lessRanked(a.best, b.best)
}

func (l *shortlist) nodeOf(e *entry) *node {
	if l.order.packed {
		return e.node
	}
	return nil
}

func (l *shortlist) wants(e *entry) bool {
	return matches(l.selector, e.gs) && e.gs.Namespace == l.namespace
}

func (l *shortlist) add(e *entry) {
	n := l.nodeOf(e)
	g := l.groups[n]
	if g == nil {
		g = &group{list: l, node: n, members: btree.NewBTreeGOptions(lessRanked, treeOptions)}
		l.groups[n] = g
	}
	g.members.Set(l.order.rank(e.gs))
	g.markStale()
	l.size++
}

func (l *shortlist) remove(e *entry) {
	g := l.groups[l.nodeOf(e)]
	if first, _ := g.members.Min(); first.gs == e.gs {
		g.members.PopMin() // The usual case, which needs no comparisons.
	} else {
		g.members.Delete(l.order.rank(e.gs))
	}
	g.markStale()
	l.size--
	// An unread shortlist must not hold on to the groups of nodes that have gone.
	if len(l.stale) > 2*l.size+smallScan {
		l.refresh()
	}
}

func (g *group) markStale() {
	if !g.isStale {
		g.isStale = true
		g.list.stale = append(g.list.stale, g)
	}
}

func (g *group) stopWatching() {
	if g.isWatching {
		g.isWatching = false
		g.node.watchers = slices.DeleteFunc(g.node.watchers, func(other *group) bool { return other == g })
	}
}

// refresh puts the groups that changed back in order.
func (l *shortlist) refresh() {
	for _, g := range l.stale {
		if g.isSorted {
			l.sorted.Delete(g)
		}
	}
	for _, g := range l.stale {
		g.isStale = false
		if g.best, g.isSorted = g.members.Min(); !g.isSorted {
			g.stopWatching()
			delete(l.groups, g.node)
			continue
		}
		g.load = g.node.currentLoad()
		l.sorted.Set(g)
		if g.node != nil && !g.isWatching {
			g.isWatching = true
			g.node.watchers = append(g.node.watchers, g)
		}
	}
	clear(l.stale)
	l.stale = l.stale[:0]
}

func (l *shortlist) first(random *rand.Rand) *server {
	if l.size == 0 {
		return nil
	}
	if l.order.random() {
		pick, _ := l.groups[nil].members.GetAt(random.IntN(l.size))
		return pick.gs
	}
	l.refresh()
	g, _ := l.sorted.Min()
	return g.best.gs
}
