package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// ballast counts as live memory but is never touched, so the collector runs less often while
// little else is live.
var ballast []byte

// relaxCollector spares a small program every garbage collection: the first comes at 12 MB rather
// than 4 MB. Any later, and fresh pages cost more than it does. From then on the heap may double, as usual.
func relaxCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(300)
	runtime.AddCleanup(new(*byte), func(percent int) {
		ballast = make([]byte, 8<<20)
		runtime.KeepAlive(ballast)
		debug.SetGCPercent(percent)
	}, usual)
}
