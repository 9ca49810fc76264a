// Package faults plays matches on real processes while it breaks them, and checks what the clients saw. It needs Linux
// and the build tag faults. docs/reliability.md describes it.
package faults
