package dashboard

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultCards = 6
	maxCards     = 240
	maxWords     = 8
)

// query is what a browser has on its screen. Objects are written namespace/name.
type query struct {
	window    time.Duration
	cards     int
	fleetText string

	fleet       string
	group       string
	words       []string
	newestFirst bool
	page        int
	// server is the one whose details are open.
	server string
}

func parseQuery(values url.Values) (query, error) {
	var faults []error
	number := func(name string, fallback, least, most int) int {
		if values.Get(name) == "" {
			return fallback
		}
		n, err := strconv.Atoi(values.Get(name))
		if err != nil || n < least || n > most {
			faults = append(faults, fmt.Errorf("%s is %q; it must be a number from %d to %d", name, values.Get(name), least, most))
		}
		return n
	}
	q := query{
		window:    time.Duration(number("minutes", int(defaultWindow.Minutes()), 1, int(longestWindow.Minutes()))) * time.Minute,
		cards:     number("cards", defaultCards, 1, maxCards),
		page:      number("page", 0, 0, math.MaxInt32),
		fleetText: strings.ToLower(strings.TrimSpace(values.Get("fleets"))),
		fleet:     values.Get("fleet"), group: values.Get("state"), server: values.Get("server"),
		words: strings.Fields(strings.ToLower(values.Get("search"))),
	}
	// Deleted servers are kept for being recent, so that is their order.
	q.newestFirst = values.Get("sort") == "newest" || q.group == stateDeleted
	if q.group != "" && !slices.Contains(groups, q.group) {
		faults = append(faults, fmt.Errorf("state is %q; it must be one of %s", q.group, strings.Join(groups, ", ")))
	}
	if len(q.words) > maxWords {
		faults = append(faults, fmt.Errorf("a search is limited to %d words", maxWords))
	}
	return q, errors.Join(faults...)
}
