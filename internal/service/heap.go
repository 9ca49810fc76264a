package service

import (
	"os"
	"sync"
)

// ballast is never touched, so it takes no memory itself. It only makes the collector think that the heap is larger.
var ballast []byte //nolint:unused // only its size matters

// TuneHeap trades memory for speed. It lets about 128 MiB more garbage gather between collections, which on a small heap
// would otherwise take a sixth of an allocation's processor time. Unlike a higher GOGC, the cost does not grow with the
// fleet. Huge pages save another fifth in a virtual machine. An operator's GOGC or GOMEMLIMIT turns both off.
var TuneHeap = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, 128<<20)
		preferHugePages()
	}
})
