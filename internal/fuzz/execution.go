package fuzz

import (
	"math"

	"github.com/irqcheck/irqcheck/witness"
)

// Find is an execution from reset in which a candidate seems to happen.
type Find struct {
	// Work is about the number of its instructions.
	Work    int
	Assumed bool
	entry   *entry
	shown   feature
}

// Execution plays the scripts of a find again. It ends with the defect.
func (s *Fuzzer) Execution(find *Find) (execution *witness.Execution) {
	t := s.testers.Get().(*tester)
	defer s.testers.Put(t)
	t.rig.Restore(s.reset.end)
	t.rig.Record()
	t.watcher.reset()
	t.afterwards = func() {
		if execution == nil && t.has[find.shown] {
			execution = t.rig.Execution()
		}
	}
	defer func() { t.afterwards = nil }()
	for _, e := range find.entry.tail(math.MaxInt) {
		t.rig.Play(e.script, longestScript)
	}
	return execution
}
