package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// ballast counts as live memory but is never touched, so the collector runs less often while
// little else is live.
var ballast []byte

// relaxCollector spares a small program every garbage collection: the first comes at 32 MB
// rather than 4 MB. From then on the heap may double, as usual.
func relaxCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new(*byte), func(percent int) {
		ballast = make([]byte, 16<<20)
		runtime.KeepAlive(ballast)
		debug.SetGCPercent(percent)
	}, usual)
}
