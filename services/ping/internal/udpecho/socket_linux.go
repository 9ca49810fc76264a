package udpecho

import (
	"net"
	"net/netip"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
	"golang.org/x/sys/unix"
)

const batchSize = 64

// batchConn is recvmmsg and sendmmsg. The ipv4 and ipv6 packages share one Message type.
type batchConn interface {
	ReadBatch([]ipv4.Message, int) (int, error)
	WriteBatch([]ipv4.Message, int) (int, error)
}

// socket reads packets and sends them back in batches.
type socket struct {
	conn    batchConn
	in, out []ipv4.Message
	packets []packet
}

func newSocket(conn *net.UDPConn) (*socket, error) {
	s := &socket{
		in:      make([]ipv4.Message, batchSize),
		out:     make([]ipv4.Message, batchSize),
		packets: make([]packet, batchSize),
	}
	// A socket on every address must learn which one each packet came to: a client,
	// or its NAT, discards a reply from any other.
	local := conn.LocalAddr().(*net.UDPAddr).IP
	wildcard := local.IsUnspecified()
	var err error
	if local.To4() != nil {
		c := ipv4.NewPacketConn(conn)
		s.conn, err = c, c.SetControlMessage(ipv4.FlagDst, wildcard)
	} else {
		c := ipv6.NewPacketConn(conn)
		s.conn, err = c, c.SetControlMessage(ipv6.FlagDst, wildcard)
	}
	for i := range s.in {
		s.in[i].Buffers = [][]byte{make([]byte, maxPacket)}
		s.out[i].Buffers = make([][]byte, 1)
		if wildcard {
			s.in[i].OOB = make([]byte, unix.CmsgSpace(unix.SizeofInet6Pktinfo))
		}
	}
	return s, err
}

func (s *socket) read() ([]packet, error) {
	n, err := s.conn.ReadBatch(s.in, 0)
	if err != nil {
		return nil, err
	}
	for i := range n {
		m := &s.in[i]
		from, _ := m.Addr.(*net.UDPAddr)
		s.packets[i] = packet{from: from.AddrPort(), data: m.Buffers[0][:m.N], broadcast: turnAround(m.OOB[:m.NN])}
	}
	return s.packets[:n], nil
}

// turnAround makes a received packet-info message fit for the reply. Its address becomes
// the source as it stands; its interface is cleared so that routing picks the way back.
func turnAround(control []byte) (broadcast bool) {
	if len(control) < unix.CmsgLen(0) {
		return false
	}
	switch info := control[unix.CmsgLen(0):]; {
	case len(info) >= unix.SizeofInet6Pktinfo: // address, interface
		clear(info[16:20])
		// The kernel itself refuses an IPv4 broadcast address as a source.
		return netip.AddrFrom16([16]byte(info)).IsMulticast()
	case len(info) >= unix.SizeofInet4Pktinfo: // interface, local address, header's address
		clear(info[:4])
		return [4]byte(info[4:]) != [4]byte(info[8:])
	}
	return false
}

// echo sends back the packets at these indexes of the last read.
func (s *socket) echo(indexes []int) (sent int) {
	out := s.out[:len(indexes)]
	for o, i := range indexes {
		m := &s.in[i]
		out[o].Buffers[0], out[o].OOB, out[o].Addr = s.packets[i].data, m.OOB[:m.NN], m.Addr
	}
	for len(out) > 0 {
		n, err := s.conn.WriteBatch(out, 0)
		if err != nil || n <= 0 {
			// One unreachable sender must not cost the rest of the batch their replies.
			out = out[1:]
			continue
		}
		sent, out = sent+n, out[n:]
	}
	return sent
}
