//go:build linux

package rig

import (
	"bytes"
	"net"
	"sync"
	"testing"
)

// Mode is what a Link does with its traffic.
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

// Link is a TCP proxy on loopback that a test can break.
type Link struct {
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

func newLink(t testing.TB, target string, rewrite *Rewrite) *Link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	l := &Link{Address: listener.Addr().String(), target: target, rewrite: rewrite, conns: map[net.Conn]bool{}}
	l.changed = sync.NewCond(&l.mu)
	t.Cleanup(func() {
		_ = listener.Close()
		l.Set(Cut)
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go l.join(client)
		}
	}()
	return l
}

// Set changes the mode. Leaving Deaf closes the connections, since TCP cannot go on after a hole.
func (l *Link) Set(mode Mode) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if mode == Cut || l.mode == Deaf {
		for conn := range l.conns {
			_ = conn.Close()
		}
	}
	l.mode = mode
	l.changed.Broadcast()
}

// passable waits out a stall.
func (l *Link) passable() Mode {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.mode == Stalled {
		l.changed.Wait()
	}
	return l.mode
}

func (l *Link) join(client net.Conn) {
	defer client.Close()
	if l.passable() == Cut {
		return
	}
	server, err := net.Dial("tcp", l.target)
	if err != nil {
		return
	}
	l.mu.Lock()
	l.conns[client], l.conns[server] = true, true
	l.mu.Unlock()
	go l.copy(server, client, false)
	l.copy(client, server, true)
}

func (l *Link) copy(to, from net.Conn, replies bool) {
	defer func() {
		_ = to.Close()
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.conns, to)
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		mode, chunk := l.passable(), buffer[:n]
		if err != nil || mode == Cut {
			return
		}
		if l.rewrite != nil && !replies {
			chunk = bytes.ReplaceAll(chunk, []byte(l.rewrite.From), []byte(l.rewrite.To))
		}
		if !replies || mode != Deaf {
			_, _ = to.Write(chunk) // A failure shows in the other direction's read.
		}
	}
}

// Links are all the ways between one program and others.
type Links []*Link

// Set changes the mode of each.
func (links Links) Set(mode Mode) {
	for _, link := range links {
		link.Set(mode)
	}
}
