package frontend

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

const (
	// firstRequestPatience is how long an HTTP/2 client has to show what it is. Only gRPC clients connect ahead of need.
	firstRequestPatience = 3 * time.Second
	maxSniffBytes        = 64 << 10
	frameHeaderBytes     = 9
	headerTableBytes     = 4096
)

// routedConn is a connection whose first bytes may already have been read into in.
type routedConn struct {
	net.Conn
	in   io.Reader
	port Port
}

func (c *routedConn) Read(p []byte) (int, error) { return c.in.Read(p) }

// sniff reads up to a connection's first request, to learn whether it will carry only gRPC.
// It returns all that the client sends, from the start.
func sniff(conn net.Conn) (in io.Reader, onlyGRPC bool, err error) {
	var seen bytes.Buffer
	tee := io.TeeReader(io.LimitReader(conn, maxSniffBytes), &seen)
	in = io.MultiReader(&seen, conn)

	// Pools of HTTP/1 clients open connections well before they use them.
	_ = conn.SetDeadline(time.Now().Add(idleTimeout))
	for buf := make([]byte, len(http2.ClientPreface)); seen.Len() < len(buf); {
		if _, err := tee.Read(buf[seen.Len():]); err != nil {
			return nil, false, err
		}
		if seen.String() != http2.ClientPreface[:seen.Len()] {
			return in, false, nil
		}
	}

	// gRPC clients send no request until they have the server's settings. The real ones follow these empty ones.
	_ = conn.SetDeadline(time.Now().Add(firstRequestPatience))
	framer := http2.NewFramer(conn, tee)
	framer.SetMaxReadFrameSize(maxSniffBytes)
	framer.ReadMetaHeaders = hpack.NewDecoder(headerTableBytes, nil)
	if err := framer.WriteSettings(); err != nil {
		return nil, false, err
	}
	in = &ackDropper{in: in, remaining: len(http2.ClientPreface)}
	for {
		frame, err := framer.ReadFrame()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return in, true, nil
		} else if err != nil {
			return nil, false, err
		}
		if headers, ok := frame.(*http2.MetaHeadersFrame); ok {
			return in, isDirectGRPC(headers.Fields), nil
		}
	}
}

// isDirectGRPC is false for a call through a proxy, which may send REST down the same connection next.
func isDirectGRPC(fields []hpack.HeaderField) bool {
	grpc := false
	for _, field := range fields {
		switch field.Name {
		case "content-type":
			grpc = isGRPC(field.Value)
		case "via", "forwarded", "x-forwarded-for", "x-forwarded-proto":
			return false
		}
	}
	return grpc
}

// ackDropper hides the client's acknowledgement of the settings that sniff sent. net/http would take it for a protocol error.
type ackDropper struct {
	in        io.Reader
	header    []byte // Of the present frame, as far as it is not yet passed on.
	remaining int    // Bytes before the next frame's header.
	done      bool
}

func (d *ackDropper) Read(p []byte) (int, error) {
	if !d.done && len(d.header) == 0 && d.remaining == 0 {
		raw := make([]byte, frameHeaderBytes)
		if _, err := io.ReadFull(d.in, raw); err != nil {
			return 0, err
		}
		frame, _ := http2.ReadFrameHeader(bytes.NewReader(raw)) // It has all its bytes.
		d.done = frame.Type == http2.FrameSettings && frame.Flags.Has(http2.FlagSettingsAck)
		d.header, d.remaining = raw, int(frame.Length)
	}
	if d.done {
		return d.in.Read(p)
	}
	if len(d.header) > 0 {
		n := copy(p, d.header)
		d.header = d.header[n:]
		return n, nil
	}
	n, err := d.in.Read(p[:min(len(p), d.remaining)])
	d.remaining -= n
	return n, err
}
