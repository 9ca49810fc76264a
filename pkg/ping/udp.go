package ping

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"
)

type udpReply struct {
	probe int
	at    time.Time
	err   error
}

// probeUDP sends at a steady pace whatever comes back, so a lost probe delays no other.
func probeUDP(ctx context.Context, target *url.URL, opts Options) (sent int, trips []time.Duration, lastErr error) {
	conn, err := new(net.Dialer).DialContext(ctx, "udp", target.Host)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = conn.Close() }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// Probes are text, because Agones drops trailing zero bytes.
	prefix := rand.Text() + " "
	replies := make(chan udpReply, 64)
	go readReplies(ctx, conn, prefix, replies)

	var sentAt []time.Time
	answered := map[int]time.Duration{}
	next := time.NewTimer(0)
	defer next.Stop()
	for waiting := true; waiting && len(answered) < opts.Count; {
		select {
		case <-ctx.Done():
			waiting = false
		case <-next.C:
			if waiting = len(sentAt) < opts.Count; !waiting {
				break
			}
			probe := []byte(prefix + strconv.Itoa(len(sentAt)))
			sentAt = append(sentAt, time.Now())
			if _, err := conn.Write(probe); err != nil {
				lastErr = err
			}
			if len(sentAt) < opts.Count {
				next.Reset(opts.Interval)
			} else {
				next.Reset(opts.Timeout)
			}
		case reply := <-replies:
			if reply.err != nil {
				lastErr = reply.err
			} else if _, repeat := answered[reply.probe]; !repeat && reply.probe < len(sentAt) {
				if trip := reply.at.Sub(sentAt[reply.probe]); trip <= opts.Timeout {
					answered[reply.probe] = trip
				}
			}
		}
	}

	for probe, at := range sentAt {
		trip, ok := answered[probe]
		if ok {
			trips = append(trips, trip)
		}
		// A probe that was cut off in flight is not known to be lost.
		if ok || ctx.Err() == nil || time.Since(at) > opts.Timeout {
			sent++
		}
	}
	return sent, trips, lastErr
}

func readReplies(ctx context.Context, conn net.Conn, prefix string, replies chan<- udpReply) {
	buffer := make([]byte, 128)
	for {
		n, err := conn.Read(buffer)
		reply := udpReply{at: time.Now(), err: err}
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			number, ours := strings.CutPrefix(string(buffer[:n]), prefix)
			if reply.probe, err = strconv.Atoi(number); !ours || err != nil || reply.probe < 0 {
				continue
			}
		}
		select {
		case replies <- reply:
		case <-ctx.Done():
			return
		}
	}
}
