package fuzz

import (
	"cmp"
	"math"
	"slices"

	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// Reaches implements engine.Snapshots.
func (e *Engine) Reaches(g *engine.Goal) bool {
	if !e.Knows(g) {
		return false
	}
	first := e.fuzzer.wanted.byCandidate[g.Candidate].first
	return first != nil && e.fuzzer.corpus.shows(first.reached)
}

// Take implements engine.Snapshots.
func (e *Engine) Take(g *engine.Goal, attempt int, use func(engine.Snapshot)) {
	s := e.fuzzer
	t := s.testers.Get().(*tester)
	defer s.testers.Put(t)
	target := s.wanted.byCandidate[g.Candidate]
	// Where the first access is masked, the intruder may yet come later on.
	stops := func(instr *ir.Instr) bool {
		return instr.Site == target.first.id && instr.Before == 0 && slices.ContainsFunc(g.Pairs, func(p flow.Pair) bool {
			return p.Victim.Func.Object == t.machine.Context() && p.Intruder.Handler != nil && (attempt%2 == 1 || t.machine.Admits(p.Intruder.Handler))
		})
	}
	ways := s.waysTo(target)
	for _, way := range ways[min(len(ways), attempt/2*waysAtOnce):min(len(ways), (attempt/2+1)*waysAtOnce)] {
		t.record(way.from)
		s.meter.Add(tuning.Fuzzed, len(s.entries)+recordingCost*(way.from.total+way.ending.work))
		if paused, stopped := t.machine.PlayUntil(way.ending.script, limitFor(way.ending), stops); stopped {
			use(paused)
			return
		}
	}
}

const waysAtOnce = 3

// way is a script that has made a first access, and a state from which to play it.
type way struct{ from, ending *entry }

// waysTo puts first those on which the intruder has done its part too, since it then finds what it needs.
func (s *Fuzzer) waysTo(g *goal) []way {
	intrudes := func(e *entry) bool {
		return slices.ContainsFunc(g.between, func(at *site) bool { return e.has(at.reached) })
	}
	var both, joined, alone []way
	reaching := s.corpus[g.first.reached].best
	for _, e := range append(slices.Clip(s.entries), reaching) {
		switch reaches := e.has(g.first.reached); {
		case reaches && intrudes(e):
			both = append(both, way{e.parent, e})
		case reaches:
			alone = append(alone, way{e.parent, e})
		case intrudes(e) && !e.halted:
			joined = append(joined, way{e, reaching})
		}
	}
	for _, ways := range [][]way{both, joined, alone} {
		slices.SortStableFunc(ways, func(a, b way) int {
			return cmp.Compare(a.from.price()+a.ending.price(), b.from.price()+b.ending.price())
		})
	}
	return slices.Concat(both[:min(len(both), 2)], joined[:min(len(joined), 2)], alone[:min(len(alone), 2)])
}

// record plays all that has led up to an entry, and writes down the choices.
func (t *tester) record(e *entry) {
	t.machine.Restore(t.Fuzzer.reset.end)
	t.machine.Record()
	t.watcher.reset()
	for _, link := range e.tail(math.MaxInt) {
		t.machine.Play(link.script, longestScript)
	}
}

var _ engine.Snapshot = vm.Paused{}
