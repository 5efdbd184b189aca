package fuzz

import (
	"github.com/irqcheck/irqcheck/internal/flow"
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
	t.afterwards = func() {
		if execution == nil && t.has[find.shown] {
			execution = t.machine.Execution()
		}
	}
	defer func() { t.afterwards = nil }()
	t.record(find.entry)
	return execution
}

// hasNews reports whether exploring has an execution of a candidate that has not been taken.
func (s *Fuzzer) hasNews(c *flow.Candidate) bool {
	g := s.wanted.byCandidate[c]
	return s.corpus[g.shown].best != nil && !g.taken[s.corpus[g.shown].best]
}

// take reports whether a find for a candidate is new. Only one goroutine at a time may ask about a candidate.
func (s *Fuzzer) take(c *flow.Candidate, find *Find) bool {
	g := s.wanted.byCandidate[c]
	isNew := !g.taken[find.entry]
	g.taken[find.entry] = true
	return isNew
}
