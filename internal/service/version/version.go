// Package version names this build.
package version

import (
	"regexp"
	"runtime/debug"
	"strings"
)

// release follows versions.env.
const release = "0.1.0-dev"

// Version is set at link time for a release, and otherwise from what the go command recorded.
var Version string

func init() {
	if Version != "" {
		return
	}
	Version = release
	if info, ok := debug.ReadBuildInfo(); ok {
		Version = fromModule(info.Main.Version)
	}
}

var pseudoVersion = regexp.MustCompile(`[-.]\d{14}-([0-9a-f]{12})$`)

// fromModule prefers a tag. Between tags it names the commit, since a pseudo-version may say 0.0.0.
func fromModule(module string) string {
	module, dirty := strings.CutSuffix(module, "+dirty")
	name, isVersion := strings.CutPrefix(module, "v")
	if !isVersion {
		return release
	}
	separator := "+"
	if commit := pseudoVersion.FindStringSubmatch(name); commit != nil {
		name, separator = release+"+"+commit[1], "."
	}
	if dirty {
		name += separator + "dirty"
	}
	return name
}
