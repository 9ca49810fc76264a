package fleettest

import (
	"fmt"
	"net"
	"sync"

	"github.com/fleetbus/fleetbus/internal/bus/natsembed"
)

// Link is the way from one client to a one-server Bus, which a test can break.
type Link struct {
	// Bus connects through the link.
	*Bus

	mu             sync.Mutex
	conns          []net.Conn
	down, dropping bool
}

// Link returns a working link.
func (b *Bus) Link() *Link {
	b.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.t.Fatal(err)
	}
	near := natsembed.Options{Port: listener.Addr().(*net.TCPAddr).Port}
	l := &Link{Bus: &Bus{t: b.t, options: []natsembed.Options{near}, servers: make([]*natsembed.Server, 1)}}
	b.t.Cleanup(func() {
		_ = listener.Close()
		l.Cut()
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			l.join(client, fmt.Sprint("127.0.0.1:", b.options[0].Port))
		}
	}()
	return l
}

func (l *Link) join(client net.Conn, address string) {
	server, err := net.Dial("tcp", address)
	if err != nil {
		_ = client.Close()
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conns = append(l.conns, client, server); l.down {
		l.closeAll()
		return
	}
	go l.copy(server, client, false)
	go l.copy(client, server, true)
}

func (l *Link) copy(to, from net.Conn, replies bool) {
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
		l.mu.Lock()
		drop := replies && l.dropping
		l.mu.Unlock()
		if !drop {
			_, _ = to.Write(buffer[:n])
		}
	}
}

func (l *Link) closeAll() {
	for _, conn := range l.conns {
		_ = conn.Close()
	}
	l.conns = nil
}

// Cut closes the link's connections and refuses new ones.
func (l *Link) Cut() { l.set(true) }

// Restore ends a fault. The client reconnects.
func (l *Link) Restore() { l.set(false) }

func (l *Link) set(down bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down, l.dropping = down, false
	l.closeAll()
}

// DropReplies lets the client's messages through and discards all that the server sends.
func (l *Link) DropReplies() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.dropping = true
}
