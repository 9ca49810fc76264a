package frontend

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// router hands each connection to gRPC's own transport, which is faster, or else to net/http.
type router struct {
	tls       *tls.Config
	log       *slog.Logger
	grpc, web *handoff
	warnings  rate.Sometimes
}

func (r *router) accept(ctx context.Context, port Port) {
	for {
		conn, err := port.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil { // Running out of file descriptors, say, is temporary.
			r.warnings.Do(func() { r.log.Warn("cannot accept a connection", "error", err) })
			time.Sleep(acceptPause)
			continue
		}
		go func() {
			abandon := context.AfterFunc(ctx, func() { _ = conn.Close() })
			routed, to, err := r.route(conn, port)
			if !abandon() || err != nil || !to.give(routed) {
				_ = conn.Close()
			}
		}()
	}
}

func (r *router) route(conn net.Conn, port Port) (net.Conn, *handoff, error) {
	_ = conn.SetDeadline(time.Now().Add(handshakeTimeout))
	if r.tls != nil {
		secure := tls.Server(conn, r.tls)
		if err := secure.Handshake(); err != nil {
			// A load balancer's probe connects and sends nothing, which is not worth a warning.
			if secure.ConnectionState().Version != 0 {
				r.warnings.Do(func() { r.log.Warn("refused a TLS client", "client", conn.RemoteAddr().String(), "error", err) })
			} else if header, ok := errors.AsType[tls.RecordHeaderError](err); ok && header.Conn != nil {
				_, _ = conn.Write([]byte("HTTP/1.0 400 Bad Request\r\n\r\nThis allocator expects HTTPS.\n"))
			}
			return nil, nil, err
		}
		conn = struct{ net.Conn }{secure} // Given a *tls.Conn, net/http would refuse HTTP/2 from a client without ALPN.
	}
	onlyGRPC := !port.REST
	if port.GRPC && port.REST {
		var err error
		if conn, onlyGRPC, err = peek(conn); err != nil {
			return nil, nil, err
		}
	}
	if onlyGRPC {
		return conn, r.grpc, conn.SetDeadline(time.Time{})
	}
	return conn, r.web, conn.SetDeadline(time.Time{})
}

// handoff is a listener whose connections are accepted elsewhere.
type handoff struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func newHandoff() *handoff { return &handoff{conns: make(chan net.Conn), closed: make(chan struct{})} }

func (h *handoff) give(conn net.Conn) bool {
	select {
	case h.conns <- conn:
		return true
	case <-h.closed:
		return false
	}
}

func (h *handoff) Accept() (net.Conn, error) {
	select {
	case conn := <-h.conns:
		return conn, nil
	case <-h.closed:
		return nil, net.ErrClosed
	}
}

func (h *handoff) Close() error {
	h.once.Do(func() { close(h.closed) })
	return nil
}

func (*handoff) Addr() net.Addr { return &net.TCPAddr{} }
