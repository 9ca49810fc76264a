// Command usage reports how many matches each fleet has finished, and how long they lasted. Each run takes up history
// where the last one stopped, so run it more often than history expires.
//
//	go run ./examples/usage -state usage.json
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"

	"github.com/nats-io/nats.go"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
	"github.com/fleetbus/fleetbus/pkg/events"
)

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("usage: ", err)
	}
}

func run() error {
	url := flag.String("nats-url", nats.DefaultURL, "the bus")
	creds := flag.String("nats-creds-file", "", "NATS credentials; an observer's are enough")
	ca := flag.String("nats-ca-file", "", "certificates that sign the bus's")
	file := flag.String("state", "usage.json", "where the sums and the place in history are kept")
	flag.Parse()
	var options []nats.Option
	if *creds != "" {
		options = append(options, nats.UserCredentials(*creds))
	}
	if *ca != "" {
		options = append(options, nats.RootCAs(*ca))
	}

	book, err := loadLedger(*file)
	if err != nil {
		return err
	}
	conn, err := nats.Connect(*url, options...)
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	sub, err := events.NewClient(conn).Subscribe(ctx, events.Filter{Kind: events.KindGameServer},
		events.After(book.Cursor), events.UntilCaughtUp(),
		events.OnGap(func(gap events.Gap) error {
			log.Print("usage: the sums may be short: ", gap)
			book.Gaps++
			return nil
		}))
	if err != nil {
		return err
	}
	defer sub.Close()
	if err := sub.Run(ctx, events.Typed(func(_ context.Context, d events.Delivery, gs *agonesv1.GameServer) error {
		book.record(d, gs)
		return nil
	})); err != nil {
		return err
	}
	if err := book.save(*file); err != nil {
		return err
	}
	return book.print(os.Stdout)
}
