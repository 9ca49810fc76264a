// Package version names this build.
package version

// Version is set at link time for a release.
var Version = "0.1.0-dev"
