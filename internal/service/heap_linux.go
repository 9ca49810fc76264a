package service

import (
	"runtime"
	"syscall"
)

// hugeHeapBytes covers the heap of some tens of thousands of servers. What grows beyond it gets ordinary pages.
const hugeHeapBytes = 512 << 20

// preferHugePages asks for huge pages where the kernel gives them only on request, as Ubuntu's does. Go does not ask,
// and has no setting for it. But the advice stays with the addresses, which the heap uses next once they are free.
func preferHugePages() {
	_ = syscall.Madvise(make([]byte, hugeHeapBytes), syscall.MADV_HUGEPAGE) // A kernel may have none.
	runtime.GC()
}
