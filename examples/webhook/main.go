// Command webhook is an autoscaling webhook to start your own from. It keeps a share of the
// fleet free, and makes room for the demand that matchmakers have announced.
//
//	go run ./examples/webhook -address 127.0.0.1:8000
package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"flag"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	var p policy
	address := flag.String("address", ":8000", "address to listen on")
	certFile := flag.String("tls-cert-file", "", "certificate file; serves HTTPS")
	keyFile := flag.String("tls-key-file", "", "key file of the certificate")
	flag.IntVar(&p.sparePercent, "spare-percent", 25, "free servers, as a percentage of those in use")
	flag.IntVar(&p.minSpare, "min-spare", 2, "fewest free servers")
	flag.IntVar(&p.maxReplicas, "max-replicas", 100, "largest fleet")
	flag.Parse()

	if err := serve(*address, *certFile, *keyFile, p); err != nil {
		slog.Error("the webhook stopped", "error", err)
		os.Exit(1)
	}
}

func serve(address, certFile, keyFile string, p policy) error {
	if p.sparePercent < 0 || p.minSpare < 0 || p.maxReplicas < 1 {
		return errors.New("-spare-percent and -min-spare must be at least 0, and -max-replicas at least 1")
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	if cmp.Or(certFile, keyFile) != "" {
		// Read for each connection, so that a renewed certificate needs no restart.
		load := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
			return &certificate, err
		}
		if _, err := load(nil); err != nil {
			return err
		}
		listener = tls.NewListener(listener, &tls.Config{GetCertificate: load, MinVersion: tls.VersionTLS12})
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server := &http.Server{Handler: p.routes(), ReadTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	slog.Info("listening", "address", listener.Addr().String(), "tls", certFile != "")
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.Background())
	}
}
