package history

import "slices"

func (h History) checkEvents() (found []Violation) {
	type version struct {
		uid      string
		revision uint64
	}
	digests, last := map[version]string{}, map[string]Event{}
	for _, e := range h.Replayed {
		before, v := last[e.UID], version{e.UID, e.Revision}
		switch {
		case digests[v] != "":
			continue // Delivery is at least once. The content is compared below.
		case before.Deleted:
			found = append(found, violation(InOrder, "%s has revision %d after its deletion", e.Object, e.Revision))
		case e.Revision != before.Revision+1+e.Missed:
			found = append(found, violation(InOrder, "%s went from revision %d to %d, with %d reported missing", e.Object, before.Revision, e.Revision, e.Missed))
		}
		digests[v], last[e.UID] = e.Digest, e
	}
	// A live subscriber may miss events, but never sees one that lost its race.
	for _, e := range slices.Concat(h.Replayed, h.Live) {
		if stored := digests[version{e.UID, e.Revision}]; stored != "" && stored != e.Digest {
			found = append(found, violation(InOrder, "%s has two different revisions %d", e.Object, e.Revision))
		}
	}
	for _, e := range h.Live {
		if e.Revision > last[e.UID].Revision {
			found = append(found, violation(InOrder, "revision %d of %s was seen live, and history ends at %d", e.Revision, e.Object, last[e.UID].Revision))
		}
	}
	for _, e := range h.Final {
		if got := last[e.UID].Revision; got != e.Revision {
			found = append(found, violation(InOrder, "%s is at revision %d, and its events end at %d", e.Object, e.Revision, got))
		}
		delete(last, e.UID)
	}
	for _, e := range last {
		if !e.Deleted {
			found = append(found, violation(InOrder, "%s is gone, and its events end at revision %d with no deletion", e.Object, e.Revision))
		}
	}
	return found
}
