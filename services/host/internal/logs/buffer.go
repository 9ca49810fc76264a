// Package logs keeps the recent output of game processes, and serves it on the bus.
package logs

import (
	"bytes"
	"context"
	"strings"
	"sync"

	"github.com/fleetbus/fleetbus/internal/bus/hostlogs"
)

const (
	// maxChunk keeps a reply well under the bus's message limit.
	maxChunk = 128 << 10
	// maxLine bounds the line that is quoted in a GameServer's status.
	maxLine = 300
)

// Buffer holds the newest output of one process. Writes never block on a reader.
type Buffer struct {
	uid   string
	limit int

	mu      sync.Mutex
	data    []byte
	start   int64 // The offset of data[0].
	closed  bool
	changed sync.Cond // On mu.
}

// Write appends output, dropping the oldest lines beyond the limit.
func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.data = append(b.data, p...)
	if excess := len(b.data) - b.limit; excess > 0 {
		// Cut at the start of a line, unless that would drop most of what is left.
		if i := bytes.IndexByte(b.data[excess-1:], '\n'); i >= 0 && i < b.limit/2 {
			excess += i
		}
		b.data, b.start = b.data[excess:], b.start+int64(excess)
	}
	b.changed.Broadcast()
	return len(p), nil
}

// LastLine returns the last line that is not blank, shortened and made printable.
func (b *Buffer) LastLine() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	text := bytes.TrimSpace(b.data)
	line := bytes.TrimSpace(text[bytes.LastIndexAny(text, "\r\n")+1:])
	return strings.Map(func(r rune) rune {
		if r < ' ' || r == 0x7f {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(string(line[:min(len(line), maxLine)]), ""))
}

// End tells followers that there will be no more output.
func (b *Buffer) End() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.changed.Broadcast()
}

func (b *Buffer) read(ctx context.Context, req hostlogs.Request) hostlogs.Reply {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer context.AfterFunc(ctx, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.changed.Broadcast()
	})()
	for req.Wait && req.UID == b.uid && !b.closed && req.Offset >= b.start+int64(len(b.data)) && ctx.Err() == nil {
		b.changed.Wait()
	}
	from := int(min(max(req.Offset, b.start)-b.start, int64(len(b.data))))
	if req.Tail != nil {
		from = tailStart(b.data, *req.Tail)
	}
	return hostlogs.Reply{
		UID:    b.uid,
		Data:   bytes.Clone(b.data[from:min(from+maxChunk, len(b.data))]),
		Offset: b.start + int64(from),
		End:    b.start + int64(len(b.data)),
		Closed: b.closed,
	}
}

// tailStart returns the index at which the last n lines begin.
func tailStart(data []byte, n int) int {
	at := len(data)
	for ; n > 0 && at > 0; n-- {
		at = bytes.LastIndexByte(data[:at-1], '\n') + 1
	}
	return at
}
