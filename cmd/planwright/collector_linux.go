package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages asks for them under the heap's next bytes, since faults on small pages take a tenth of a short run.
// The runtime has no setting for it, so a block is marked and then given back untouched.
func useHugePages(size int) {
	if unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
