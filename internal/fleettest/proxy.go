package fleettest

import (
	"bytes"
	"net"
	"sync"
	"testing"
)

// Mode is what a Proxy does with its traffic.
type Mode int

// The modes.
const (
	Open Mode = iota
	// Stalled holds all traffic and closes nothing, as a dead switch does. What was held arrives late.
	Stalled
	// Cut closes every connection and refuses new ones.
	Cut
	// Deaf lets the client's bytes through and discards the server's.
	Deaf
)

// Proxy is a TCP proxy on loopback that a test can break.
type Proxy struct {
	// Address is the host:port to dial.
	Address string

	target  string
	rewrite *Rewrite

	mu      sync.Mutex
	changed *sync.Cond
	mode    Mode
	conns   map[net.Conn]bool
}

// Rewrite replaces bytes that a client sends with as many others.
type Rewrite struct{ From, To string }

// NewProxy returns an Open proxy to the host:port target. The rewrite may be nil.
func NewProxy(t testing.TB, target string, rewrite *Rewrite) *Proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	p := &Proxy{Address: listener.Addr().String(), target: target, rewrite: rewrite, conns: map[net.Conn]bool{}}
	p.changed = sync.NewCond(&p.mu)
	t.Cleanup(func() {
		_ = listener.Close()
		p.Set(Cut)
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.join(client)
		}
	}()
	return p
}

// Set changes the mode. Leaving Deaf closes the connections, since TCP cannot go on after a hole.
func (p *Proxy) Set(mode Mode) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if mode == Cut || p.mode == Deaf {
		for conn := range p.conns {
			_ = conn.Close()
		}
	}
	p.mode = mode
	p.changed.Broadcast()
}

// passable waits out a stall.
func (p *Proxy) passable() Mode {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.mode == Stalled {
		p.changed.Wait()
	}
	return p.mode
}

func (p *Proxy) join(client net.Conn) {
	defer client.Close()
	if p.passable() == Cut {
		return
	}
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	p.mu.Lock()
	p.conns[client], p.conns[server] = true, true
	p.mu.Unlock()
	go p.copy(server, client, false)
	p.copy(client, server, true)
}

func (p *Proxy) copy(to, from net.Conn, replies bool) {
	defer func() {
		_ = to.Close()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.conns, to)
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		mode, chunk := p.passable(), buffer[:n]
		if err != nil || mode == Cut {
			return
		}
		if p.rewrite != nil && !replies {
			chunk = bytes.ReplaceAll(chunk, []byte(p.rewrite.From), []byte(p.rewrite.To))
		}
		if !replies || mode != Deaf {
			_, _ = to.Write(chunk) // A failure shows in the other direction's read.
		}
	}
}

// Proxies are broken and mended together, such as all that lead from one program.
type Proxies []*Proxy

// Set changes the mode of each.
func (proxies Proxies) Set(mode Mode) {
	for _, proxy := range proxies {
		proxy.Set(mode)
	}
}
