package events

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"time"
)

// Cursor is a place in history. Store it as it is: it has no order and no meaning but to [After].
type Cursor string

// place is a message of the history stream. The time tells it from the same sequence in a stream that was made again.
type place struct {
	seq uint64
	at  time.Time
}

const cursorVersion = 1

func (p place) cursor() Cursor {
	raw := binary.BigEndian.AppendUint64([]byte{cursorVersion}, p.seq)
	return Cursor(base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint64(raw, uint64(p.at.UnixNano()))))
}

func (c Cursor) place() (place, error) {
	raw, err := base64.RawURLEncoding.DecodeString(string(c))
	if err != nil || len(raw) != 17 || raw[0] != cursorVersion {
		return place{}, fmt.Errorf("%q is not a cursor of fleetbus events", string(c))
	}
	return place{seq: binary.BigEndian.Uint64(raw[1:]), at: time.Unix(0, int64(binary.BigEndian.Uint64(raw[9:])))}, nil
}
