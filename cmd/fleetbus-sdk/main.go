// Command fleetbus-sdk is the SDK server that runs beside a game: as its Pod's sidecar, or alone with --local.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/pflag"
)

func main() {
	// There is one of these for each game, and it is nearly idle: prefer memory to speed.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)

	opts, err := parse(os.Args[1:], os.Stdout)
	if err == nil {
		err = run(opts, signals, os.Stderr)
	}
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "fleetbus-sdk:", err)
		os.Exit(1)
	}
}
