// Package hostlogs reads the output of the host's game processes over the bus. The protocol is private.
package hostlogs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
)

// ErrNoLogs means that no host has output for the server.
var ErrNoLogs = errors.New("no host has logs for this game server: it has not started, ended a while ago, or runs in Kubernetes (use kubectl logs)")

// MaxWait is the longest that a host holds a request while it waits for more output.
const MaxWait = 5 * time.Second

// Subject is where a server's host answers.
func Subject(namespace, name string) string {
	return "fleetbus.host.v1.logs." + wire.Token(namespace) + "." + wire.Token(name)
}

// Request asks for the next piece of output.
type Request struct {
	// UID ties a reader to one process, since a name can be used again.
	UID string `json:"uid,omitempty"`
	// Offset counts bytes since the process started.
	Offset int64 `json:"offset"`
	// Tail, if set, starts that many lines before the end instead.
	Tail *int `json:"tail,omitempty"`
	// Wait holds the reply, for at most MaxWait, until there is something to say.
	Wait bool `json:"wait,omitempty"`
}

// Reply is a piece of output.
type Reply struct {
	UID  string `json:"uid"`
	Data []byte `json:"data,omitempty"`
	// Offset is where Data starts. It is past the requested offset if output was dropped in between.
	Offset int64 `json:"offset"`
	// End is the offset of the end of all output so far.
	End int64 `json:"end"`
	// Closed means that the process has ended, so End is final.
	Closed bool `json:"closed,omitempty"`
}

// Options says which output to read.
type Options struct {
	// Tail is the number of lines to start with. A negative number means all that are kept.
	Tail int
	// Follow goes on until the process ends.
	Follow bool
}

// Copy writes a server's output to w.
func Copy(ctx context.Context, conn *nats.Conn, w io.Writer, namespace, name string, opts Options) error {
	var req Request
	if opts.Tail >= 0 {
		req.Tail = &opts.Tail
	}
	var end int64
	for first := true; ; first = false {
		reply, err := ask(ctx, conn, Subject(namespace, name), req)
		if err != nil {
			return err
		}
		if !first && reply.UID != req.UID {
			return nil // Another server has taken the name.
		}
		if first || opts.Follow {
			end = reply.End
		}
		if !first && reply.Offset > req.Offset {
			fmt.Fprintf(w, "\nfleetbus: %d bytes were dropped here\n", reply.Offset-req.Offset)
		}
		if _, err := w.Write(reply.Data); err != nil {
			return err
		}
		req = Request{UID: reply.UID, Offset: reply.Offset + int64(len(reply.Data)), Wait: opts.Follow}
		if req.Offset >= end && (reply.Closed || !opts.Follow) {
			return nil
		}
	}
}

func ask(ctx context.Context, conn *nats.Conn, subject string, req Request) (Reply, error) {
	var reply Reply
	body, err := json.Marshal(req)
	if err != nil {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(ctx, MaxWait+20*time.Second)
	defer cancel()
	msg, err := conn.RequestWithContext(ctx, subject, body)
	if errors.Is(err, nats.ErrNoResponders) {
		return reply, ErrNoLogs
	}
	if err == nil {
		err = json.Unmarshal(msg.Data, &reply)
	}
	if err != nil {
		return reply, fmt.Errorf("read logs: %w", err)
	}
	return reply, nil
}
