// Package e2e tests an installation on a real cluster. Run it with scripts/e2e.
//
// A test that disturbs the installation or a node runs alone; the others call t.Parallel.
package e2e
