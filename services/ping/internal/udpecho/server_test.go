package udpecho

import (
	"bytes"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/fleetbus/fleetbus/internal/fleettest"
)

func listen(t testing.TB, network, address string) *net.UDPConn {
	t.Helper()
	conn, err := net.ListenPacket(network, address)
	fleettest.Check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn.(*net.UDPConn)
}

func serve(t testing.TB, conn *net.UDPConn, limits Limits) *Server {
	t.Helper()
	s, err := New(conn, limits)
	fleettest.Check(t, err)
	done := make(chan error, 1)
	go func() { done <- s.Serve() }()
	t.Cleanup(func() {
		_ = conn.Close()
		if err := <-done; err != nil {
			t.Errorf("Serve: %v", err)
		}
	})
	return s
}

// dial connects, so the client takes replies only from the address that it sent to.
func dial(t testing.TB, host string, server *net.UDPConn) *net.UDPConn {
	t.Helper()
	conn, err := net.DialUDP("udp", nil, &net.UDPAddr{IP: net.ParseIP(host), Port: server.LocalAddr().(*net.UDPAddr).Port})
	fleettest.Check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func wantEcho(t *testing.T, client *net.UDPConn, send, want []byte) {
	t.Helper()
	_, err := client.Write(send)
	fleettest.Check(t, err)
	wantReply(t, client, want)
}

func wantReply(t *testing.T, client *net.UDPConn, want []byte) {
	t.Helper()
	_ = client.SetReadDeadline(time.Now().Add(20 * time.Second))
	got := make([]byte, 1<<16)
	n, err := client.Read(got)
	if err != nil || !bytes.Equal(got[:n], want) {
		t.Fatalf("got %d bytes, %.20q (%v), want %d, %.20q", n, got[:n], err, len(want), want)
	}
}

func TestEchoesExactBytes(t *testing.T) {
	for _, c := range []struct{ listen, dial string }{
		{"127.0.0.1:0", "127.0.0.1"}, {"[::1]:0", "::1"}, {":0", "127.0.0.1"}, {":0", "::1"},
	} {
		t.Run(c.listen+" from "+c.dial, func(t *testing.T) {
			conn := listen(t, "udp", c.listen)
			serve(t, conn, Limits{PerSender: 100})
			client := dial(t, c.dial, conn)
			long := bytes.Repeat([]byte("0123456789"), 400)
			for _, payload := range [][]byte{long[:1400], []byte("hi"), {1, 0, 0}, {0}, {}, []byte("hi"), []byte("hi")} {
				wantEcho(t, client, payload, payload)
			}
			wantEcho(t, client, long, long[:maxPacket])
		})
	}
}

func TestBatchKeepsEachReplyWithItsSender(t *testing.T) {
	conn := listen(t, "udp", "127.0.0.1:0")
	// All packets wait in the socket before the first read; each second one is over the limit.
	var clients []*net.UDPConn
	for i := range 40 {
		client := dial(t, "127.0.0.1", conn)
		_, _ = fmt.Fprint(client, "client ", i)
		_, _ = fmt.Fprint(client, "one too many")
		clients = append(clients, client)
	}
	s := serve(t, conn, Limits{PerSender: 0.001})
	for i, client := range clients {
		wantReply(t, client, fmt.Append(nil, "client ", i))
	}
	fleettest.Eventually(t, "every packet is counted", func() bool { return s.Count(Answered) == 40 && s.Count(SenderLimited) == 40 })
}

func TestLoopBetweenTwoServersEnds(t *testing.T) {
	a, b := listen(t, "udp", "127.0.0.1:0"), listen(t, "udp", "127.0.0.1:0")
	servers := []*Server{serve(t, a, Limits{PerSender: 20}), serve(t, b, Limits{PerSender: 20})}
	if _, err := a.WriteTo([]byte("round and round"), b.LocalAddr()); err != nil {
		t.Fatal(err)
	}
	// There is one packet, so one drop is the end.
	fleettest.Eventually(t, "the loop ends", func() bool {
		var dropped uint64
		for _, s := range servers {
			dropped += s.Count(SenderLimited) + s.Count(LoopBroken)
		}
		return dropped == 1
	})
}

// BenchmarkReplies compares the server, limits and all, with a loop that only reads and
// writes. The two take turns, so that they meet the same noise.
func BenchmarkReplies(b *testing.B) {
	ours, bare := listen(b, "udp", ":0"), listen(b, "udp", ":0")
	serve(b, ours, Limits{PerSender: 1e8, PerIP: 1e8})
	go func() {
		buffer := make([]byte, maxPacket)
		for {
			n, sender, err := bare.ReadFromUDPAddrPort(buffer)
			if err != nil {
				return
			}
			_, _ = bare.WriteToUDPAddrPort(buffer[:n], sender)
		}
	}()
	oursLoad, bareLoad := &load{conn: dial(b, "127.0.0.1", ours)}, &load{conn: dial(b, "127.0.0.1", bare)}
	for b.Loop() {
		oursLoad.run(b, 5000)
		bareLoad.run(b, 5000)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(oursLoad.perSecond(), "replies/s")
	b.ReportMetric(bareLoad.perSecond(), "bare-replies/s")
	b.ReportMetric(oursLoad.perSecond()/bareLoad.perSecond(), "ratio")
}

type load struct {
	conn          *net.UDPConn
	sent, replies int
	took          time.Duration
}

// run keeps 64 packets in flight until it has had its replies.
func (l *load) run(b *testing.B, packets int) {
	start, payload, reply := time.Now(), make([]byte, 0, 32), make([]byte, 64)
	_ = l.conn.SetReadDeadline(start.Add(10 * time.Second))
	for goal := l.sent + packets; l.replies < goal; l.replies++ {
		for ; l.sent < min(l.replies+64, goal); l.sent++ {
			if _, err := l.conn.Write(fmt.Appendf(payload, "%032d", l.sent)); err != nil {
				b.Fatal(err)
			}
		}
		if _, err := l.conn.Read(reply); err != nil {
			b.Fatal(err)
		}
	}
	l.took += time.Since(start)
}

func (l *load) perSecond() float64 { return float64(l.replies) / l.took.Seconds() }
