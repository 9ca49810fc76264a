package cli

import (
	"context"
	"io"
	"os"
)

// open returns a file or, for "-", standard input.
func (a *app) open(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(a.in), nil
	}
	return os.Open(path)
}

// interruptible gives up a read when ctx ends. Main catches Ctrl-C, so a read of standard input would otherwise hang.
type interruptible struct {
	ctx    context.Context
	source io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	// An abandoned read must not write to p later.
	buffer, done := make([]byte, min(len(p), 64<<10)), make(chan error, 1)
	go func() {
		n, err := r.source.Read(buffer)
		buffer = buffer[:n]
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, buffer), err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
