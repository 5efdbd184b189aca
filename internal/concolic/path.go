package concolic

import "github.com/irqcheck/irqcheck/internal/window"

// path is a path of the victim's, from its first operation to its last, that may well be possible.
type path struct {
	Start window.Point
	// Forks has the branches on it. Those of some calls may be missing.
	Forks []turning
	// Returns has the calls, under way at the start, to which it returns.
	Returns []window.Point
}

// turning is a branch, and the index of the successor that is taken.
type turning struct {
	Branch window.Point
	Way    int
}
