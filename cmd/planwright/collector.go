package main

import "runtime/debug"

// Little is live and a search makes garbage fast, so the heap may grow to freeHeap and heapGrowth times what is live.
const (
	freeHeap   = 64 << 20
	heapGrowth = 3
)

// ballast counts as live, but is never touched and so takes no memory. The runtime has no other way to set a least heap.
var ballast []byte

func tuneCollector() {
	debug.SetGCPercent(-1)
	ballast = make([]byte, freeHeap/heapGrowth)
	useHugePages(freeHeap)
	debug.SetGCPercent(100 * (heapGrowth - 1))
}
