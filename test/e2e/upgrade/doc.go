// Package upgrade tests `helm upgrade` from an earlier build, as scripts/upgrade-test installs it.
package upgrade
