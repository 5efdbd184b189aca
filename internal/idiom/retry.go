package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// check is a loop's test that two reads of one variable gave the same value.
type check struct{ first, second *access }

// isRetried covers reading twice until the values agree, and sequence locks, whichever side reads.
func (s *suspect) isRetried() bool {
	return s.forAllPairs(func(victim, intruder *flow.Context) bool {
		return s.validates([]*access{s.a1, s.a2}, victim, []*access{s.b1, s.b2}, intruder) ||
			s.validates([]*access{s.b1, s.b2}, intruder, []*access{s.a1, s.a2}, victim)
	})
}

// validates reports whether one check covers all the reads, and would notice all the writes.
func (s *suspect) validates(reads []*access, reader *flow.Context, writes []*access, writer *flow.Context) bool {
	if !all(reads, (*access).reads) {
		return false
	}
	interruptible := s.facts.Preempts(reader, writer)
	return slices.ContainsFunc(reads[len(reads)-1].checks(), func(c check) bool {
		return all(reads, c.covers) && all(writes, func(w *access) bool { return c.notices(w, writer, interruptible) })
	})
}

func (c check) covers(read *access) bool {
	return read == c.first || read == c.second || c.first.precedes(read) && read.leadsTo(c.second)
}

// notices reports whether the checked variable changes along with a write. If the reader can run
// in the middle of the writer's work, it must change before the write as well as after.
func (c check) notices(w *access, writer *flow.Context, interruptible bool) bool {
	if w.overlaps(c.first) {
		return !interruptible || w.instrs[0].After == 0
	}
	bumps := slices.DeleteFunc(slices.Clone(c.first.writers()), func(bump *access) bool { return !bump.contexts.Has(writer.ID) })
	before := slices.ContainsFunc(bumps, func(bump *access) bool { return bump.precedes(w) })
	after := slices.ContainsFunc(bumps, w.leadsTo)
	return before && after || !interruptible && (before || after)
}

// checks returns those of the loops that the read lies in, or whose tests it feeds.
func (a *access) checks() []check { return a.known.checks.get(a.findChecks) }

func (a *access) findChecks() (found []check) {
	var around []*ir.Instr
	for _, sink := range a.sinks() {
		if sink.Instr.Op == ir.Branch {
			around = append(around, sink.Instr)
		}
	}
	for _, at := range append(around, a.chain()...) {
		if loop := at.Block.Loop; loop != nil && !loop.Endless {
			if _, known := a.index().checks[loop]; !known {
				a.index().checks[loop] = a.checksOf(a.withGuards(exits(at.Block.Func, loop), loop))
			}
			found = append(found, a.index().checks[loop]...)
		}
	}
	return found
}

// withGuards adds to a loop's exits the tests that lead to them, as the first does in "while (a || b)".
func (r *Recogniser) withGuards(tests []*ir.Instr, loop *ir.Loop) []*ir.Instr {
	for _, test := range tests {
		for _, g := range r.localGates(test) {
			if loop.Contains(g.branch.Block) && !slices.Contains(tests, g.branch) {
				tests = append(tests, g.branch)
			}
		}
	}
	return tests
}

func (r *Recogniser) checksOf(tests []*ir.Instr) (found []check) {
	for _, compare := range r.graph.Slice(tests...) {
		if compare.Op != ir.Eq && compare.Op != ir.Ne && compare.Op != ir.Same || endsIfUnequal(compare) {
			continue
		}
		left, right := r.graph.SliceOf(compare, compare.Args[0]), r.graph.SliceOf(compare, compare.Args[1])
		xs, ys := r.readsAmong(left), r.readsAmong(right)
		if len(xs) == 0 || len(ys) == 0 || !all(slices.Concat(xs, ys), xs[0].overlaps) {
			continue
		}
		// One read that stands on both sides is in an accessor, which must have no other use.
		feeds := func(call *ir.Instr) bool { return slices.Contains(left, call) || slices.Contains(right, call) }
		for _, x := range xs {
			for _, y := range ys {
				if x != y || all(r.graph.Callers(x.instrs[0].Block.Func), feeds) {
					found = append(found, check{x, y}, check{y, x})
				}
			}
		}
	}
	return found
}

// endsIfUnequal reports whether a comparison is the test of a loop that waits for a change.
func endsIfUnequal(compare *ir.Instr) bool {
	b := compare.Block
	if b.Loop == nil || len(b.Succs) < 2 || b.Terminator().Args[0].Reg != compare.Dst {
		return false
	}
	if compare.Op == ir.Ne {
		return !b.Loop.Contains(b.Succs[0])
	}
	return !b.Loop.Contains(b.Succs[1])
}
