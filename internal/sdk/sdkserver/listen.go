package sdkserver

import (
	"context"
	"net"
	"strconv"
	"sync"
)

// listen opens one listener, or two for localhost: clients dial both that name and 127.0.0.1.
func listen(address string, port int) ([]net.Listener, error) {
	host := address
	if address == "localhost" {
		host = "127.0.0.1"
	}
	first, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	listeners := []net.Listener{first}
	if address == "localhost" {
		// Many machines have no IPv6 loopback.
		if second, err := net.Listen("tcp", net.JoinHostPort("::1", strconv.Itoa(portOf(first)))); err == nil {
			listeners = append(listeners, second)
		}
	}
	return listeners, nil
}

func portOf(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

// clients counts open connections. While there is one, the game is still running.
type clients struct {
	mu   sync.Mutex
	open int
	gone chan struct{} // Closed when open falls to zero.
}

func (c *clients) track(listener net.Listener) net.Listener { return trackedListener{listener, c} }

func (c *clients) add(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open == 0 {
		c.gone = make(chan struct{})
	}
	if c.open += n; c.open == 0 {
		close(c.gone)
	}
}

func (c *clients) wait(ctx context.Context) {
	c.mu.Lock()
	gone := c.gone
	c.mu.Unlock()
	if gone != nil {
		select {
		case <-gone:
		case <-ctx.Done():
		}
	}
}

type trackedListener struct {
	net.Listener
	clients *clients
}

func (l trackedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.clients.add(1)
	return &trackedConn{Conn: conn, closed: sync.OnceFunc(func() { l.clients.add(-1) })}, nil
}

type trackedConn struct {
	net.Conn
	closed func()
}

func (c *trackedConn) Close() error {
	defer c.closed()
	return c.Conn.Close()
}
