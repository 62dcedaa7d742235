package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Little is live and a search makes garbage fast, so the heap may grow to freeHeap, or to heapGrowth times what is live.
const (
	freeHeap   = 64 << 20
	heapGrowth = 4
	// runtimeFloor is the heap that the runtime takes to be live at least.
	runtimeFloor = 4 << 20
)

// paceCollector sets the goal for the next collection, and comes again after it.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(100 * (max(heapGrowth, freeHeap/int(max(live[0].Value.Uint64(), runtimeFloor))) - 1))
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}
