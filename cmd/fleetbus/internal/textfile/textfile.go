// Package textfile turns the bytes of a file that a person saved into text.
package textfile

import (
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader reads UTF-8, or UTF-16 that has a byte-order mark, as UTF-8 without one.
// Bytes that are neither end the text with encoding.ErrInvalidUTF8.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator))
}
