//go:build !linux

package udpecho

import "net"

// socket handles a packet at a time, and leaves the reply's source address to the system.
type socket struct {
	conn *net.UDPConn
	// Windows fails a read that would cut a packet short, so there is room for the largest.
	buffer [1 << 16]byte
	last   [1]packet
}

func newSocket(conn *net.UDPConn) (*socket, error) { return &socket{conn: conn}, nil }

func (s *socket) read() ([]packet, error) {
	n, from, err := s.conn.ReadFromUDPAddrPort(s.buffer[:])
	if err != nil {
		return nil, err
	}
	s.last[0] = packet{from: from, data: s.buffer[:min(n, maxPacket)]}
	return s.last[:], nil
}

func (s *socket) echo(indexes []int) (sent int) {
	for _, i := range indexes {
		if _, err := s.conn.WriteToUDPAddrPort(s.last[i].data, s.last[i].from); err == nil {
			sent++
		}
	}
	return sent
}
