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

// posting is the set of servers with a term. Most terms belong to one server, which then needs no map.
type posting struct {
	one  *entry
	many map[*entry]struct{}
	peak int
}

func (p posting) len() int {
	if p.one != nil {
		return 1
	}
	return len(p.many)
}

type postings map[term]posting

func (ps postings) add(t term, e *entry) {
	p := ps[t]
	switch {
	case p.many != nil:
		p.many[e] = struct{}{}
	case p.one == nil || p.one == e:
		p.one = e
	default:
		p = posting{many: map[*entry]struct{}{p.one: {}, e: {}}}
	}
	p.peak = max(p.peak, p.len())
	ps[t] = p
}

func (ps postings) remove(t term, e *entry) {
	p := ps[t]
	delete(p.many, e)
	switch {
	case p.one == e || p.len() == 0:
		delete(ps, t)
	case p.peak > 4*p.len()+smallScan:
		// A Go map never shrinks, and walking one costs its peak size.
		ps[t] = posting{many: maps.Collect(maps.All(p.many)), peak: p.len()}
	}
}

// update moves e from the terms of before to those of after. Either may be nil.
func (ps postings) update(e *entry, before, after *server) {
	var blank server
	var ns string
	switch {
	case before == nil:
		before, ns = &blank, after.Namespace
		ps.add(namespaceTerm(ns), e)
	case after == nil:
		after, ns = &blank, before.Namespace
		ps.remove(namespaceTerm(ns), e)
	default:
		ns = after.Namespace
	}
	for key, was := range before.Labels {
		if now, ok := after.Labels[key]; !ok || now != was {
			ps.remove(labelTerm(ns, key, was), e)
		}
	}
	for key, now := range after.Labels {
		if was, ok := before.Labels[key]; !ok || now != was {
			ps.add(labelTerm(ns, key, now), e)
		}
	}
	for key, was := range before.Status.Lists {
		if !hasPrefix(after.Status.Lists[key].Values, was.Values) {
			for _, value := range was.Values {
				ps.remove(listTerm(ns, key, value), e)
			}
		}
	}
	for key, now := range after.Status.Lists {
		added := now.Values
		if was := before.Status.Lists[key].Values; hasPrefix(added, was) {
			added = added[len(was):]
		}
		for _, value := range added {
			ps.add(listTerm(ns, key, value), e)
		}
	}
}

func hasPrefix(values, prefix []string) bool {
	return len(values) >= len(prefix) && slices.Equal(values[:len(prefix)], prefix)
}

// narrowest returns the terms that cover every match of sel with the fewest servers, and how many those are.
func (ps postings) narrowest(ns string, sel *selector) (terms []term, size int) {
	terms = []term{namespaceTerm(ns)}
	size = ps[terms[0]].len()
	consider := func(anyOf ...term) {
		n := 0
		for _, t := range anyOf {
			n += ps[t].len()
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

// rarestLabel returns the one term, a label or else the namespace, that every match of sel has and the fewest others do.
func (ps postings) rarestLabel(ns string, sel *selector) term {
	rarest := namespaceTerm(ns)
	for key, value := range sel.MatchLabels {
		if t := labelTerm(ns, key, value); ps[t].len() <= ps[rarest].len() {
			rarest = t
		}
	}
	return rarest
}

// each calls visit for the servers among those with any of the terms that match sel.
func (ps postings) each(terms []term, ns string, sel *selector, visit func(*entry)) {
	check := func(e *entry) {
		if matches(sel, e.gs) && e.gs.Namespace == ns {
			visit(e)
		}
	}
	for _, t := range terms {
		p := ps[t]
		if p.one != nil {
			check(p.one)
		}
		for e := range p.many {
			check(e)
		}
	}
}
