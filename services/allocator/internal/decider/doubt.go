package decider

import (
	"slices"
)

// doubt is a request's wait for the writes that could change its "none available".
type doubt struct {
	open      int
	voided    bool
	allStored chan bool
}

// inDoubt finds the reservations that hide a server from r, and returns nil if there are none. It needs the lock.
func (d *Decider) inDoubt(r *request) *doubt {
	var pending *doubt
	for key, l := range d.lanes {
		if key.Namespace != r.namespace {
			continue
		}
		inView := d.store.GameServers.Get(key)
		if inView != nil && r.query.Matches(inView.Object) || slices.ContainsFunc(l.queue, func(ahead *request) bool { return r.query.Matches(ahead.next) }) {
			if pending == nil {
				pending = &doubt{allStored: make(chan bool, 1)}
			}
			// The last is stored only if all before it are.
			last := l.queue[len(l.queue)-1]
			last.doubts = append(last.doubts, pending)
			pending.open++
		}
	}
	return pending
}

// settle tells those in doubt what became of r's reservation.
func (r *request) settle(stored bool) {
	for _, pending := range r.doubts {
		pending.voided = pending.voided || !stored
		if pending.open--; pending.open == 0 {
			pending.allStored <- !pending.voided
		}
	}
	r.doubts = nil
}
