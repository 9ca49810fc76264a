// Package udpecho sends each UDP packet back to its sender, within limits that
// keep the service from being used against a third party.
package udpecho

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync/atomic"
	"time"
)

// maxPacket is the most that is echoed of one packet. It is above any common MTU.
const maxPacket = 2048

// Outcome is what became of a packet.
type Outcome int

// The outcomes of a packet.
const (
	Answered Outcome = iota
	SenderLimited
	IPLimited
	LoopBroken
	Refused
	SendFailed
	Outcomes // How many there are.
)

func (o Outcome) String() string {
	return [Outcomes]string{"answered", "sender_limited", "ip_limited", "loop_broken", "refused", "send_failed"}[o]
}

// Limits are packets a second. Each allows a burst of one second's worth.
type Limits struct {
	// PerSender applies to an address and port. At 0 nothing is answered.
	PerSender float64
	// PerIP applies to an IPv4 address or an IPv6 /64. At 0 it is off.
	PerIP float64
}

// Server echoes the packets of one socket.
type Server struct {
	conn    *net.UDPConn
	socket  *socket
	guard   *guard
	started time.Time
	counts  [Outcomes]atomic.Uint64
}

// packet is one datagram of a batch. Its bytes are valid until the next read.
type packet struct {
	from netip.AddrPort
	data []byte
	// broadcast is set when the packet was not addressed to this host alone.
	broadcast bool
}

// New prepares conn for serving. The caller closes conn, which ends Serve.
func New(conn *net.UDPConn, limits Limits) (*Server, error) {
	sock, err := newSocket(conn)
	if err != nil {
		return nil, fmt.Errorf("prepare UDP socket %s: %w", conn.LocalAddr(), err)
	}
	// A larger buffer only rides out bursts; the system may grant less.
	_ = conn.SetReadBuffer(1 << 20)
	return &Server{conn: conn, socket: sock, guard: newGuard(limits), started: time.Now()}, nil
}

// Count is how many packets have had this outcome.
func (s *Server) Count(o Outcome) uint64 { return s.counts[o].Load() }

// Serve answers packets until the socket is closed.
func (s *Server) Serve() error {
	const maxFailuresInARow = 1000
	var answer []int
	for failures := 0; ; {
		packets, err := s.socket.read()
		if errors.Is(err, net.ErrClosed) {
			return nil
		}
		if err != nil {
			// Some systems report one peer's trouble as a failed read.
			if failures++; failures == maxFailuresInARow {
				return fmt.Errorf("read UDP socket %s: %w", s.conn.LocalAddr(), err)
			}
			continue
		}
		failures = 0

		now := time.Since(s.started)
		answer = answer[:0]
		for i := range packets {
			if outcome := s.guard.check(&packets[i], now); outcome == Answered {
				answer = append(answer, i)
			} else {
				s.counts[outcome].Add(1)
			}
		}
		sent := s.socket.echo(answer)
		s.counts[Answered].Add(uint64(sent))
		if sent < len(answer) {
			s.counts[SendFailed].Add(uint64(len(answer) - sent))
		}
	}
}
