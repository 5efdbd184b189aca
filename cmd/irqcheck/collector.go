package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// ballast counts as live memory but is never touched, so the collector runs less often while
// little else is live.
var ballast []byte

// relaxCollector spares a small program every garbage collection: the first comes at 12 MB rather
// than 4 MB. Any later, and fresh pages cost more than it does. From then on the heap may double, as usual,
// until it is large: then the peak matters more.
func relaxCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(300)
	runtime.AddCleanup(new(*byte), func(percent int) {
		ballast = make([]byte, 8<<20)
		runtime.KeepAlive(ballast)
		pace(percent)
	}, usual)
}

// pace sets how far the heap may grow, anew after each collection.
func pace(usual int) {
	const large = 300 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	if metrics.Read(live); live[0].Value.Uint64() > large {
		debug.SetGCPercent(usual / 2)
	} else {
		debug.SetGCPercent(usual)
	}
	runtime.AddCleanup(new(*byte), pace, usual)
}
