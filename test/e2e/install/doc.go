// Package install tests removing fleetbus, and the other ways to install it.
// Its tests run in order, after the rest of the suite, and leave the cluster empty.
package install
