// Command fleetbus-nats is nats-server, with the same flags and configuration
// file. It adds one thing: it reloads when a file named in FLEETBUS_NATS_WATCH
// changes, so that a renewed certificate needs no restart.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const usage = `Usage: fleetbus-nats --config FILE [nats-server flags]

Runs a NATS server.

  FLEETBUS_NATS_WATCH   Files, separated by commas, whose change reloads the configuration
`

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "fleetbus-nats:", err)
		os.Exit(1)
	}
}

func run() error {
	flags := flag.NewFlagSet("fleetbus-nats", flag.ExitOnError)
	flags.Usage = func() { fmt.Print(usage) }
	opts, err := server.ConfigureOptions(flags, os.Args[1:], server.PrintServerAndExit, flags.Usage, server.PrintTLSHelpAndDie)
	if err != nil || opts == nil || opts.CheckConfig {
		return err
	}
	files := strings.FieldsFunc(os.Getenv("FLEETBUS_NATS_WATCH"), func(r rune) bool { return r == ',' })
	loaded, err := contents(files)
	if err != nil {
		return fmt.Errorf("FLEETBUS_NATS_WATCH: %w", err)
	}
	srv, err := server.NewServer(opts)
	if err != nil {
		return err
	}
	srv.ConfigureLogger()
	srv.Start()
	go reloadOnChange(srv, files, loaded)
	srv.WaitForShutdown()
	return nil
}

// reloadOnChange polls, because the kubelet updates a volume by swapping a link.
func reloadOnChange(srv *server.Server, files []string, loaded []byte) {
	for range time.Tick(2 * time.Second) {
		now, err := contents(files)
		if err != nil || bytes.Equal(now, loaded) {
			continue
		}
		loaded = now
		if err := srv.Reload(); err != nil {
			srv.Errorf("Keeping the old configuration: %v", err)
		}
	}
}

func contents(files []string) ([]byte, error) {
	var all []byte
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		all = append(all, data...)
	}
	return all, nil
}
