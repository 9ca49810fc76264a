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
	// firstRequestTimeout is how long an HTTP/2 client may be silent before it is taken for gRPC, since only gRPC
	// clients connect ahead of need.
	firstRequestTimeout = 3 * time.Second
	maxFrameBytes       = 64 << 10
	maxPeekBytes        = 4 * maxFrameBytes // A client may send 64 KiB of bodies, and their headers, before it acknowledges.
	settingsAckBytes    = 9
	headerTableBytes    = 4096
)

// replayConn is a connection whose first bytes are read from memory.
type replayConn struct {
	net.Conn
	in io.Reader
}

func (c replayConn) Read(p []byte) (int, error) { return c.in.Read(p) }

// peek reads up to a connection's first request, to learn whether it will carry only gRPC.
// It returns a connection that reads from the start again.
//
// Two libraries do this job worse. With grpc.Server.ServeHTTP for every call, an allocation takes about a fifth more
// processor time. cmux breaks REST over HTTP/2, because it passes on the acknowledgement of its own settings.
func peek(conn net.Conn) (_ net.Conn, onlyGRPC bool, err error) {
	var seen bytes.Buffer
	in, replay := io.TeeReader(io.LimitReader(conn, maxPeekBytes), &seen), replayConn{conn, io.MultiReader(&seen, conn)}

	// Pools of HTTP/1 clients open connections well before they use them.
	_ = conn.SetDeadline(time.Now().Add(idleTimeout))
	for buf := make([]byte, len(http2.ClientPreface)); seen.Len() < len(buf); {
		if _, err := in.Read(buf[seen.Len():]); err != nil {
			return nil, false, err
		}
		if seen.String() != http2.ClientPreface[:seen.Len()] {
			return replay, false, nil
		}
	}

	// gRPC clients send no request until they have the server's settings. The real ones follow these empty ones.
	_ = conn.SetDeadline(time.Now().Add(firstRequestTimeout))
	framer := http2.NewFramer(conn, in)
	framer.SetMaxReadFrameSize(maxFrameBytes)
	framer.ReadMetaHeaders = hpack.NewDecoder(headerTableBytes, nil)
	if err := framer.WriteSettings(); err != nil {
		return nil, false, err
	}
	for requested, acknowledged := false, false; !requested || !acknowledged; {
		frame, err := framer.ReadFrame()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return replay, !requested, nil
		} else if err != nil {
			return nil, false, err
		}
		switch frame := frame.(type) {
		case *http2.MetaHeadersFrame:
			if !requested && isDirectGRPC(frame.Fields) {
				return replay, true, nil
			}
			requested = true
		case *http2.SettingsFrame:
			if frame.IsAck() { // net/http hangs up on an acknowledgement of settings that it did not send.
				seen.Truncate(seen.Len() - settingsAckBytes)
				acknowledged = true
			}
		}
	}
	return replay, false, nil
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
