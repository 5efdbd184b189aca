// Package concolic finds executions in programs that are too large to encode.
//
// A run follows one path from a candidate's first access to its last, and lets the intruder in
// on the way. It starts from an assumed state that it chooses as it goes: every unknown has a
// value, and where a branch would lead away from the goal, it looks for other values under which
// the path so far stays the same. At a dead end it works out which of its choices are to blame,
// and makes the likeliest again. What is defined only from reset is reached from there (boot.go).
//
// What one run has found serves the next: the victim's path as a guide, a handler's as a track, and the
// registers and clocks that had to change as habits. None of it depends on which searcher ran first.
//
// That a run fails says nothing, and what it returns is only a proposal until the interpreter has replayed it.
package concolic
