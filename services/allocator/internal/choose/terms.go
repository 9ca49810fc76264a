package choose

import (
	"hash/maphash"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// term stands for a fact about a server: its namespace, one of its labels, or a value in one of its lists.
// It is a hash, which is safe because every server found through a term is still checked against the selector.
type term uint64

type fact struct {
	namespace, key, value string
	inList                bool
}

var termSeed = maphash.MakeSeed()

func namespaceTerm(ns string) term { return labelTerm(ns, "", "") }

func labelTerm(ns, key, value string) term {
	return term(maphash.Comparable(termSeed, fact{ns, key, value, false}))
}

func listTerm(ns, key, value string) term {
	return term(maphash.Comparable(termSeed, fact{ns, key, value, true}))
}

// serverSet is the set of servers with a term. Most terms belong to one server, which then needs no map.
type serverSet struct {
	one  *entry
	many map[*entry]struct{}
	peak int
}

func (set serverSet) len() int {
	if set.one != nil {
		return 1
	}
	return len(set.many)
}

// termIndex is an inverted index: it finds the servers that have a term.
type termIndex map[term]serverSet

func (ix termIndex) add(t term, e *entry) {
	set := ix[t]
	switch {
	case set.many != nil:
		set.many[e] = struct{}{}
	case set.one == nil || set.one == e:
		set.one = e
	default:
		set = serverSet{many: map[*entry]struct{}{set.one: {}, e: {}}}
	}
	set.peak = max(set.peak, set.len())
	ix[t] = set
}

func (ix termIndex) remove(t term, e *entry) {
	set := ix[t]
	delete(set.many, e)
	switch {
	case set.one == e || set.len() == 0:
		delete(ix, t)
	case set.peak > 4*set.len()+smallScan:
		// A Go map never shrinks, and walking one costs its peak size.
		ix[t] = serverSet{many: maps.Collect(maps.All(set.many)), peak: set.len()}
	}
}

// update moves e from the terms of before to those of after. Either may be nil.
func (ix termIndex) update(e *entry, before, after *server) {
	var blank server
	var ns string
	switch {
	case before == nil:
		before, ns = &blank, after.Namespace
		ix.add(namespaceTerm(ns), e)
	case after == nil:
		after, ns = &blank, before.Namespace
		ix.remove(namespaceTerm(ns), e)
	default:
		ns = after.Namespace
	}
	for key, was := range before.Labels {
		if now, ok := after.Labels[key]; !ok || now != was {
			ix.remove(labelTerm(ns, key, was), e)
		}
	}
	for key, now := range after.Labels {
		if was, ok := before.Labels[key]; !ok || now != was {
			ix.add(labelTerm(ns, key, now), e)
		}
	}
	for key, was := range before.Status.Lists {
		if !hasPrefix(after.Status.Lists[key].Values, was.Values) {
			for _, value := range was.Values {
				ix.remove(listTerm(ns, key, value), e)
			}
		}
	}
	for key, now := range after.Status.Lists {
		added := now.Values
		if was := before.Status.Lists[key].Values; hasPrefix(added, was) {
			added = added[len(was):]
		}
		for _, value := range added {
			ix.add(listTerm(ns, key, value), e)
		}
	}
}

func hasPrefix(values, prefix []string) bool {
	return len(values) >= len(prefix) && slices.Equal(values[:len(prefix)], prefix)
}

// narrowest returns the terms that cover every match of sel with the fewest servers, and how many those are.
func (ix termIndex) narrowest(ns string, sel *selector) (terms []term, size int) {
	terms = []term{namespaceTerm(ns)}
	size = ix[terms[0]].len()
	consider := func(anyOf ...term) {
		n := 0
		for _, t := range anyOf {
			n += ix[t].len()
		}
		if n < size {
			terms, size = append(terms[:0], anyOf...), n
		}
	}
	for key, value := range sel.MatchLabels {
		consider(labelTerm(ns, key, value))
	}
	for key, list := range sel.Lists {
		if list.ContainsValue != "" {
			consider(listTerm(ns, key, list.ContainsValue))
		}
	}
	for _, expr := range sel.MatchExpressions {
		if expr.Operator == metav1.LabelSelectorOpIn {
			anyOf := make([]term, len(expr.Values))
			for i, value := range expr.Values {
				anyOf[i] = labelTerm(ns, expr.Key, value)
			}
			slices.Sort(anyOf)
			consider(slices.Compact(anyOf)...)
		}
	}
	return terms, size
}

// rarestLabel returns the one term, a label or else the namespace, that all of sel's matches have
// and the fewest other servers do.
func (ix termIndex) rarestLabel(ns string, sel *selector) term {
	rarest := namespaceTerm(ns)
	for key, value := range sel.MatchLabels {
		if t := labelTerm(ns, key, value); ix[t].len() <= ix[rarest].len() {
			rarest = t
		}
	}
	return rarest
}

// each calls visit for the servers among those with any of the terms that match sel.
func (ix termIndex) each(terms []term, ns string, sel *selector, visit func(*entry)) {
	check := func(e *entry) {
		if matches(sel, e.gs) && e.gs.Namespace == ns {
			visit(e)
		}
	}
	for _, t := range terms {
		set := ix[t]
		if set.one != nil {
			check(set.one)
		}
		for e := range set.many {
			check(e)
		}
	}
}
