// Package scale holds benchmarks of a large store: how long a service takes to start on it, and what purging costs.
package scale
