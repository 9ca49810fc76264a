package sdkops

import (
	"fmt"

	agonesv1 "github.com/fleetbus/fleetbus/pkg/api/agones/v1"
)

// A GameServer is one bus message, and it must keep room to be allocated and shut down.
const (
	// maxOpBytes bounds one operation.
	maxOpBytes = 256 << 10
	// maxDataBytes bounds a server's labels, annotations, lists and players together.
	maxDataBytes = 384 << 10
	// An allocation may go further, or a server that its game has filled would fail every request that picks it.
	// The record must still fit in one of the sidecar's messages.
	maxAllocatedBytes = 448 << 10
)

// CheckGrowth refuses a change that has left a server's data too large, unless its SizeOfData was no smaller before.
func CheckGrowth(gs *agonesv1.GameServer, before int) error {
	return checkSize(SizeOfData(gs), before, maxDataBytes)
}

// CheckAllocation is CheckGrowth for the change that an allocation makes.
func CheckAllocation(before, after *agonesv1.GameServer) error {
	return checkSize(SizeOfData(after), SizeOfData(before), maxAllocatedBytes)
}

func checkSize(size, before, limit int) error {
	if size > limit && size > before {
		return fmt.Errorf("a server's labels, annotations, lists and players may total %d bytes; this would make %d", limit, size)
	}
	return nil
}

// SizeOfData measures a server's labels, annotations, lists and players.
func SizeOfData(gs *agonesv1.GameServer) int {
	size := sizeOfMap(gs.Labels) + sizeOfMap(gs.Annotations)
	for _, list := range gs.Status.Lists {
		size += sizeOfAll(list.Values)
	}
	return size + sizeOfAll(Players(gs).IDs)
}

func sizeOfMap(m map[string]string) (size int) {
	for key, value := range m {
		size += sizeOf(key) + sizeOf(value)
	}
	return size
}

func sizeOfAll(values []string) (size int) {
	for _, value := range values {
		size += sizeOf(value)
	}
	return size
}

// sizeOf is at least the length of s in JSON, with its quotes and a separator.
func sizeOf(s string) int {
	size := len(s) + 3
	for _, r := range s {
		switch {
		case r == '"', r == '\\':
			size++
		case r < ' ', r == '<', r == '>', r == '&', r == '\u2028', r == '\u2029', r == '\ufffd':
			size += 5
		}
	}
	return size
}
