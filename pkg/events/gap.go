package events

import "fmt"

// GapCause says why events may have been missed.
type GapCause string

// The causes of gaps.
const (
	// GapRevision means that an object's revision rose by more than one.
	GapRevision GapCause = "revision"
	// GapExpired means that history dropped events, by age or size, before the subscription read them.
	// They need not have matched its filter.
	GapExpired GapCause = "expired"
	// GapRebuilt means that the bus lost data, or that a durable group was deleted while in use.
	GapRebuilt GapCause = "rebuilt"
	// GapDropped means that a live subscription was disconnected, or read too slowly.
	GapDropped GapCause = "dropped"
	// GapUnreadable means that a message was not a valid event, and was skipped.
	GapUnreadable GapCause = "unreadable"
)

// Gap marks a place where events may have been missed. Each event holds its whole object, so a reader that keeps
// the latest state need do nothing about [GapRevision], and should list again after the other causes.
type Gap struct {
	Cause GapCause
	// Kind, Namespace and Name are set if the gap concerns one object.
	Kind      Kind
	Namespace string
	Name      string
	// Missed is the number of that object's events that were missed.
	Missed uint64
}

// String explains the gap to a person.
func (g Gap) String() string {
	switch g.Cause {
	case GapRevision:
		return fmt.Sprintf("missed %d of the events of %s %s/%s", g.Missed, g.Kind, g.Namespace, g.Name)
	case GapExpired:
		return "older events have expired from history"
	case GapRebuilt:
		return "the store was rebuilt, and events may be lost"
	case GapDropped:
		return "events may have been dropped during a disconnect, or because they were read too slowly"
	}
	return "an unreadable message was skipped"
}

// maxTracked bounds the memory of a reader that misses deletions.
const maxTracked = 1 << 18

// revisions finds gaps by remembering each object's last revision.
type revisions struct {
	epoch string
	last  map[string]uint64 // by UID
}

func (r *revisions) observe(e Event, inOrder bool) (gap Gap, found bool) {
	if e.Epoch > r.epoch {
		gap, found = Gap{Cause: GapRebuilt}, r.epoch != ""
		r.epoch, r.last = e.Epoch, nil
	}
	if !inOrder || len(r.last) >= maxTracked {
		r.last = nil
	}
	// A notice has no revision, and an event out of order says nothing about the next.
	if e.UID == "" || e.Epoch != r.epoch || !inOrder {
		return gap, found
	}
	if last, known := r.last[e.UID]; known && e.Revision > last+1 {
		gap, found = Gap{Cause: GapRevision, Kind: e.Kind, Namespace: e.Namespace, Name: e.Name, Missed: e.Revision - last - 1}, true
	}
	if r.last == nil {
		r.last = map[string]uint64{}
	}
	r.last[e.UID] = max(e.Revision, r.last[e.UID])
	if e.Type == Deleted {
		delete(r.last, e.UID)
	}
	return gap, found
}
