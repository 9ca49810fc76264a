package cli

import (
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
