package window

// Lead is a path of the victim's, from its first operation to its last, that may well be possible.
type Lead struct {
	Start Point
	// Forks has the branches on it. Those of some calls may be missing.
	Forks []Fork
	// Returns has the calls, under way at the start, to which it returns.
	Returns []Point
	// Intrusion is how many forks lie before the intruder comes.
	Intrusion int
}

// Fork is a branch, and the index of the successor that is taken.
type Fork struct {
	Branch Point
	Way    int
}
