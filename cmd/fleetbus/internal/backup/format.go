// Package backup reads and writes backup files, and decides what goes into one and what comes back from it.
//
// A file is JSON Lines: a header, one resource a line, and a trailer with the SHA-256 of every byte before it.
package backup

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetbus/fleetbus/internal/model/resource"
)

const (
	formatName = "fleetbus-backup"
	// formatVersion is the newest format that is read, and the one that is written. Every older one must stay readable.
	formatVersion = 1

	maxHeaderBytes = 4 << 10
	maxLineBytes   = 16 << 20
)

// The reasons for which a file is refused.
var (
	errForeign   = errors.New("it is not a fleetbus backup")
	errNewer     = errors.New("a newer fleetbus made it")
	errTruncated = errors.New("it is cut short")
	errDamaged   = errors.New("it is damaged")
)

// Backup is a file's content.
type Backup struct {
	Created time.Time
	// Program is the version of fleetbus that made it.
	Program string
	Objects []resource.Object
}

type header struct {
	Format  string    `json:"format"`
	Version int       `json:"version"`
	Created time.Time `json:"created"`
	Program string    `json:"fleetbus"`
}

type trailer struct {
	Objects int    `json:"objects"`
	SHA256  string `json:"sha256"`
}

var trailerStart = []byte(`{"objects":`)

// Write encodes a backup.
func Write(w io.Writer, b *Backup) error {
	buffered, sum := bufio.NewWriter(w), sha256.New()
	lines := json.NewEncoder(io.MultiWriter(buffered, sum))
	if err := lines.Encode(header{formatName, formatVersion, b.Created.UTC().Truncate(time.Second), b.Program}); err != nil {
		return err
	}
	for _, object := range b.Objects {
		if err := lines.Encode(object); err != nil {
			return err
		}
	}
	if _, err := buffered.Write(trailerLine(len(b.Objects), sum.Sum(nil))); err != nil {
		return err
	}
	return buffered.Flush()
}

func trailerLine(objects int, sum []byte) []byte {
	line, _ := json.Marshal(trailer{objects, fmt.Sprintf("%x", sum)}) // It holds a number and a string.
	return append(line, '\n')
}

// Read returns a backup only if the whole of it is intact.
func Read(r io.Reader) (*Backup, error) {
	in, sum := bufio.NewReaderSize(r, maxHeaderBytes), sha256.New()
	head, line, err := readHeader(in)
	if err != nil {
		return nil, err
	}
	sum.Write(line)
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, maxLineBytes)
	scanner.Split(wholeLines)
	var lines [][]byte
	for scanner.Scan() && !bytes.HasPrefix(scanner.Bytes(), trailerStart) {
		sum.Write(scanner.Bytes())
		lines = append(lines, slices.Clone(scanner.Bytes()))
	}
	switch last, err := scanner.Bytes(), scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("%w: line %d is longer than %d bytes", errDamaged, len(lines)+2, maxLineBytes)
	case err != nil:
		return nil, err
	case !bytes.HasPrefix(last, trailerStart) || !bytes.HasSuffix(last, []byte("\n")):
		return nil, fmt.Errorf("%w: its last line is not a whole checksum", errTruncated)
	case bytes.HasSuffix(last, []byte("\r\n")):
		return nil, fmt.Errorf("%w: its line endings were changed to CRLF", errDamaged)
	case !bytes.Equal(last, trailerLine(len(lines), sum.Sum(nil))):
		return nil, fmt.Errorf("%w: its content does not match its checksum", errDamaged)
	case scanner.Scan() || scanner.Err() != nil:
		return nil, fmt.Errorf("%w: something follows its checksum", errDamaged)
	}

	b := &Backup{Created: head.Created, Program: head.Program}
	for i, line := range lines {
		object, err := decode(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+2, err)
		}
		b.Objects = append(b.Objects, object)
	}
	return b, nil
}

func readHeader(in *bufio.Reader) (head header, line []byte, err error) {
	line, err = in.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return head, nil, err
	}
	// The format and version come first, whatever else a later header holds.
	_, scanErr := fmt.Sscanf(string(line), `{"format":"`+formatName+`","version":%d`, &head.Version)
	switch {
	case len(line) == 0:
		return head, nil, fmt.Errorf("%w: it is empty", errForeign)
	case scanErr != nil:
		return head, nil, errForeign
	case head.Version > formatVersion:
		return head, nil, fmt.Errorf("%w: it has format %d, and this program reads up to %d", errNewer, head.Version, formatVersion)
	case errors.Is(err, io.EOF):
		return head, nil, errTruncated
	case head.Version < 1 || json.Unmarshal(line, &head) != nil:
		return head, nil, fmt.Errorf("%w: its first line cannot be read", errDamaged)
	}
	return head, line, nil
}

// wholeLines keeps each line's ending, which the checksum covers.
func wholeLines(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexByte(data, '\n'); i >= 0 {
		return i + 1, data[:i+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// decode reads one resource. The checksum has passed, so an unknown kind or field comes from a newer fleetbus,
// and is refused rather than dropped.
func decode(line []byte) (resource.Object, error) {
	var meta metav1.TypeMeta
	if err := json.Unmarshal(line, &meta); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	for _, kind := range kinds() {
		if kind.GVK == meta.GroupVersionKind() {
			object, strict := kind.New(), json.NewDecoder(bytes.NewReader(line))
			strict.DisallowUnknownFields()
			if err := strict.Decode(object); err != nil {
				return nil, fmt.Errorf("%w: %w", errNewer, err)
			}
			return object, nil
		}
	}
	return nil, fmt.Errorf("%w: this program does not know %q of %q", errNewer, meta.Kind, meta.APIVersion)
}
