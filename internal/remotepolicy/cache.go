package remotepolicy

import (
	"sync"
	"time"
)

// cache holds values that are costly to make and must be freed, but never while in use.
type cache[K comparable, V any] struct {
	free    func(V)
	mu      sync.Mutex
	entries map[K]*entry[V]
}

type entry[V any] struct {
	value    V
	users    int
	lastUsed time.Time
}

func newCache[K comparable, V any](free func(V)) *cache[K, V] {
	return &cache[K, V]{free: free, entries: map[K]*entry[V]{}}
}

// use returns the key's value, which stays until done is called. create must be quick.
func (c *cache[K, V]) use(key K, create func() V) (value V, done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key]
	if e == nil {
		e = &entry[V]{value: create()}
		c.entries[key] = e
	}
	e.users++
	return e.value, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		e.users, e.lastUsed = e.users-1, time.Now()
	}
}

func (c *cache[K, V]) forget(unusedFor time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, e := range c.entries {
		if e.users == 0 && time.Since(e.lastUsed) >= unusedFor {
			delete(c.entries, key)
			c.free(e.value)
		}
	}
}
