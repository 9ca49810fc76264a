package scaling

import (
	"cmp"
	"slices"
	"time"
)

// Demand is one source's notice that it is about to need servers.
type Demand struct {
	Source  string `json:"source"`
	Servers int32  `json:"servers"`
	// Allocated is how many servers were Allocated when the demand came. Growth past that
	// number counts as serving the demand, so a served demand does not size the fleet twice.
	Allocated int32     `json:"allocated"`
	Expires   time.Time `json:"-"`
}

func (s Snapshot) liveDemand() []Demand {
	return slices.DeleteFunc(slices.Clone(s.Demand), func(d Demand) bool {
		return d.Servers <= 0 || !s.Now.Before(d.Expires)
	})
}

// unmet is how many servers are asked for beyond the Allocated ones.
func (s Snapshot) unmet() int64 {
	live := s.liveDemand()
	slices.SortFunc(live, func(a, b Demand) int { return cmp.Compare(a.Allocated, b.Allocated) })
	allocated, level := int64(s.Status.AllocatedReplicas), int64(0)
	for _, d := range live {
		level = max(level, min(int64(d.Allocated), allocated)) + int64(d.Servers)
	}
	return max(level-allocated, 0)
}
