package main

import "runtime/debug"

// Little is live and a search makes garbage fast, so the heap may grow to freeHeap and heapGrowth times what is live.
const (
	freeHeap   = 64 << 20
	heapGrowth = 3
)

// tuneCollector gives a block to be kept alive. It counts as live, but is never touched and so takes no memory. The
// runtime has no other way to set a least heap.
func tuneCollector() (ballast []byte) {
	debug.SetGCPercent(-1)
	ballast = make([]byte, freeHeap/heapGrowth)
	useHugePages(freeHeap)
	debug.SetGCPercent(100 * (heapGrowth - 1))
	return ballast
}
