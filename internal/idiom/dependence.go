package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// writesBackStale reports whether the victim's last access stores what its first has read.
// It may have kept that in another variable meanwhile.
func (s *suspect) writesBackStale() bool {
	return s.a2.writes() && slices.ContainsFunc(s.a2.inputs(), func(in *access) bool {
		return in == s.a1 || s.Key.Kind == race.AccessOrder && !in.isOfDevice() && each(in.writers(), func(w *access) bool { return slices.Contains(w.inputs(), s.a1) })
	})
}

func (s *suspect) inDifferentTurns() bool {
	if s.First == nil || s.writesBackStale() {
		return false
	}
	if _, connected := s.between(s.First, s.Last); !connected || s.Lapped {
		return s.Lapped || !s.walksOneObject()
	}
	return !inMainLoop(s.First) && (inMainLoop(s.Last) || s.Last.Op == ir.Call && s.runsForEver(s.Last))
}

// walksOneObject reports whether a loop goes through the parts of an array by a counter of its own, however it waits on the way.
func (s *suspect) walksOneObject() bool {
	loop := s.First.Block.Loop
	if s.Key.Kind != race.MultiVariable || s.a1 != s.a2 || s.First != s.Last || loop == nil || loop.Endless {
		return false
	}
	instr := s.a1.instrs[0]
	return all(s.a1.selectors(), (*access).isOfDevice) && slices.ContainsFunc(s.graph.SliceOf(instr, instr.Args[0]), s.isCarried)
}

// isIndependent is the dependence test. If the victim's second step does not rely on its first, they are two
// transactions, and an intruder between them is in a serial order already.
func (s *suspect) isIndependent() bool {
	switch {
	case slices.ContainsFunc(s.program.Declared, s.isAbout):
		return false
	case s.First == nil:
		return s.isIndependentAnywhere()
	case s.Key.Kind == race.MultiVariable:
		return !s.b1.isBeside(s.b2) || !s.couplesTwo()
	case s.a1.site.Rereads && s.b1.reads():
		return s.a1.isOfDevice() || !s.outlastsFirst()
	case s.a1.reads() && s.a2.writes():
		return !s.outlastsFirst() && !s.writesBackStale() && !s.takesAndResets()
	case s.a1.reads():
		return !s.outlastsFirst() && (!s.usesBoth() || !s.areClose())
	case s.a2.writes():
		return !s.correctsFirst() && !s.cancelsIntruder()
	default:
		return !s.expectsOwnValue()
	}
}

// isIndependentAnywhere covers the cases of isIndependent that need no meeting: a write is followed by an
// update of its own, or by another write to a register.
func (s *suspect) isIndependentAnywhere() bool {
	if s.Key.Kind == race.MultiVariable {
		return !s.b1.isBeside(s.b2)
	}
	return s.a1.writes() && (s.a2.site.Updates && (s.a1.isUpdate() || s.b1.isUpdate()) || s.a2.writes() && s.a1.isOfDevice())
}

func (s *suspect) isAbout(pair [2]ir.Span) bool {
	return pair[0].Overlaps(s.Span) && pair[1].Overlaps(s.Other) || pair[1].Overlaps(s.Span) && pair[0].Overlaps(s.Other)
}

// couplesTwo is the dependence test for accesses to two variables.
func (s *suspect) couplesTwo() bool {
	switch writesLast := s.a2.writes() || s.a2.site.Updates; {
	case s.a1.reads() && writesLast:
		return s.clearsAfterUse() || s.outlastsFirst() && s.areNear() && s.intruderReacts() && !slices.Contains(s.a2.selectors(), s.a1)
	case s.a1.reads():
		return s.meetInValue() || s.areNear() && (s.usesBoth() || s.outlastsFirst() && !s.isPublishedLast())
	case writesLast || s.a2.isOfDevice():
		return s.areNear() && s.areClose() && s.intruderCouples()
	default:
		// "if (ready) { ready = 0; use(data); }" takes the data of a later event for that of this one.
		return s.a1.isConstant() && testsSame(s.a1.gates(), s.a1) && s.isData(s.a2, s.Last) && s.areNear() && !testsSame(s.b2.gates(), s.b1)
	}
}

// usesBoth reports whether both reads are data.
func (s *suspect) usesBoth() bool {
	return !s.a2.site.Updates && s.isData(s.a1, s.First) && s.isData(s.a2, s.Last)
}

// meetInValue reports whether the two reads go into one value or test.
func (s *suspect) meetInValue() bool {
	firsts := s.sinksAt(s.a1, s.First)
	return s.yields(s.First, s.a1) && s.yields(s.Last, s.a2) && slices.ContainsFunc(s.sinksAt(s.a2, s.Last), func(sink depend.Sink) bool {
		return !sink.IsAddress() && slices.Contains(firsts, sink)
	})
}

// isPublishedLast covers "if (ready) use(data);" against "data = x; ready = 1;", where a newer value is as good.
func (s *suspect) isPublishedLast() bool {
	return !s.isData(s.a1, s.First) && s.isData(s.a2, s.Last) && s.b2.leadsTo(s.b1) && s.b1.isConstant()
}

// nearby is the most accesses and calls that may stand between two which are handled together.
const nearby = 8

// areNear reports whether the victim handles two variables together.
func (s *suspect) areNear() bool { return s.isNear(s.First, s.Last) }

func (r *Recogniser) isNear(first, last *ir.Instr) bool {
	return cached(r.index().near, [2]*ir.Instr{first, last}, func() bool { return r.findNear(first, last) })
}

func (r *Recogniser) findNear(first, last *ir.Instr) bool {
	if first == last {
		return first.Op != ir.Call || r.isAccessor(first)
	}
	// The shortest way counts, so that the branch of a test is near it whatever the other one holds.
	costs := map[*ir.Block]int{}
	var reach func(b *ir.Block, from, cost int) bool
	reach = func(b *ir.Block, from, cost int) bool {
		for _, instr := range b.Instrs[from:] {
			if instr == last {
				return true
			} else if r.acts(instr) && instr.Before == 0 {
				cost++
			}
			if cost > nearby {
				return false
			}
		}
		return slices.ContainsFunc(b.Succs, func(next *ir.Block) bool {
			known, seen := costs[next]
			if seen && known <= cost {
				return false
			}
			costs[next] = cost
			return reach(next, 0, cost)
		})
	}
	return reach(first.Block, first.Index()+1, 0)
}

// isBeside reports whether the nearest function that leads to two accesses has them close together, if one is known.
func (a *access) isBeside(b *access) bool {
	return a == b || !a.meets(b, func(_, _ *ir.Instr) bool { return true }) || a.meets(b, func(x, y *ir.Instr) bool { return a.isNear(x, y) || a.isNear(y, x) })
}

// takesAndResets reports whether the victim uses a value and then replaces it, both in one function.
func (s *suspect) takesAndResets() bool {
	return s.First.ID < s.Last.ID && s.isAccessor(s.First) && s.isAccessor(s.Last) && (s.isData(s.a1, s.First) || s.areAdjacent())
}

// clearsAfterUse covers "if (ready) { use(data); ready = 0; }", which erases the event for data that it has not seen.
func (s *suspect) clearsAfterUse() bool {
	return s.b1.writes() && s.b2.writes() && testsSame(s.a1.gates(), s.a2) && !testsSame(s.b1.gates(), s.b2) && s.isData(s.a1, s.First) &&
		(s.a2.isConstant() || s.a2.operation() == ir.And)
}

// intruderReacts reports whether the intruder, along with changing what the victim has tested, undoes its act or decides by it.
func (s *suspect) intruderReacts() bool {
	if s.b2.reads() && !s.b2.site.Updates {
		return s.b1.isGuardedBy(s.b2)
	}
	return !s.a2.isAlike(s.b2)
}

// isAlike reports whether two writes store the same constant, or set or clear the same bits.
func (a *access) isAlike(b *access) bool {
	x, y := a.change(), b.change()
	return x == y && x.op != 0
}

// outlastsFirst reports whether what the first access has read still counts at the last, or after it.
func (s *suspect) outlastsFirst() bool {
	if !s.yields(s.First, s.a1) {
		return false
	}
	influence := cached(s.index().influences, s.First, func() []*ir.Instr { return s.graph.Influence(s.First) })
	return slices.ContainsFunc(influence, func(instr *ir.Instr) bool {
		return instr == s.Last || s.First.ID < s.Last.ID && instr.ID > s.Last.ID && instr.Op != ir.Jump
	})
}

// yields reports whether an instruction is a read, or a call whose result comes from it.
func (r *Recogniser) yields(instr *ir.Instr, read *access) bool {
	if instr.Op != ir.Call {
		return true
	}
	return instr.Dst != 0 && slices.ContainsFunc(r.facts.Callees(instr), func(f *ir.Function) bool {
		return slices.Contains(cached(r.index().results, f, func() []*access { return r.readsAmong(r.graph.Results(f)) }), read)
	})
}

// sinksAt returns where a read ends up that is made at or below an instruction.
func (r *Recogniser) sinksAt(read *access, instr *ir.Instr) []depend.Sink {
	if r.isAccessor(instr) {
		return r.graph.Sinks(instr)
	}
	return read.sinks()
}

// isData reports whether a read is used for more than tests.
func (r *Recogniser) isData(read *access, at *ir.Instr) bool {
	return slices.ContainsFunc(r.sinksAt(read, at), func(sink depend.Sink) bool { return sink.Instr.Op != ir.Branch && sink.Instr.Op != ir.Assert })
}

// isAccessor reports whether an instruction is one access, or a call that does no more than that.
func (r *Recogniser) isAccessor(instr *ir.Instr) bool {
	callee := r.program.Callee(instr)
	if callee == nil {
		return instr.Op != ir.Call
	}
	return cached(r.index().accessors, callee, func() bool {
		var sites []ir.SiteID
		for instr := range callee.Instructions() {
			if r.acts(instr) {
				sites = append(sites, instr.Site)
			}
		}
		return len(slices.Compact(sites)) == 1 && r.index().bySite[sites[0]] != nil
	})
}

// acts reports whether an instruction does more than compute, test or mask.
func (r *Recogniser) acts(instr *ir.Instr) bool {
	if instr.Op.IsAccess() {
		return !r.program.TouchesControl(instr) && !r.program.Sites[instr.Site].Hidden
	}
	return instr.Output || instr.Op == ir.Call || instr.Op.IsEvent() && instr.Op != ir.AtomicBegin && instr.Op != ir.Assert
}

// areClose reports whether the victim makes both accesses itself, or by accessors, with no call of anything else between.
func (s *suspect) areClose() bool {
	instrs, _ := s.between(s.First, s.Last)
	return s.isAccessor(s.First) && s.isAccessor(s.Last) && all(instrs, s.isAccessor)
}

// areAdjacent reports whether it only computes and reads between them.
func (s *suspect) areAdjacent() bool {
	instrs, _ := s.between(s.First, s.Last)
	return s.First.ID < s.Last.ID && s.areClose() && !slices.ContainsFunc(instrs, func(instr *ir.Instr) bool {
		return s.acts(instr) && instr.Op != ir.Load && instr.Site != s.a1.id && instr.Site != s.a2.id
	})
}

// correctsFirst reports whether the first of two writes is not meant to be seen: the second follows at once, or
// depends on a test of what went into the first.
func (s *suspect) correctsFirst() bool {
	if s.First.ID >= s.Last.ID || s.a1 == s.a2 && s.First.Op != ir.Call || !s.isAccessor(s.First) || s.a1.isOfDevice() {
		return false
	}
	own, sources := s.graph.LocalGuards(s.First), s.graph.SliceOf(s.First, s.First.Args[len(s.First.Args)-1])
	tests := slices.DeleteFunc(s.graph.LocalGuards(s.Last), func(test *ir.Instr) bool { return slices.Contains(own, test) })
	return s.areAdjacent() || slices.ContainsFunc(s.graph.Slice(tests...), func(instr *ir.Instr) bool { return slices.Contains(sources, instr) })
}

// cancelsIntruder reports whether the intruder, having seen the first write, stores something new that the second overwrites.
func (s *suspect) cancelsIntruder() bool {
	return !s.a1.isOfDevice() && slices.ContainsFunc(s.b1.writers(), func(w *access) bool {
		value, isConstant := w.constant()
		own, known := s.a2.constant()
		return isConstant && known && value != own && value != 0 && w.isGatedBy(s.b1)
	})
}

// expectsOwnValue reports whether the victim reads in order to get back what it has written, and not for the intruder's answer.
func (s *suspect) expectsOwnValue() bool {
	if s.a2.isPolledAt(s.Last) && !s.a2.site.Updates && !s.b1.isScratch() {
		return false
	}
	if op := s.a1.operation(); (op == ir.Add || op == ir.Sub) && !s.a2.site.Updates && s.areAdjacent() {
		return true // "count--; if (count == 0)"
	}
	if s.b1.isUpdate() || testsSame(s.b1.gates(), s.b1) || s.a1.isUpdate() {
		return false
	}
	return s.b1.isScratch() || s.isData(s.a2, s.Last) && !s.a2.site.Updates && (!s.a1.isConstant() || s.areAdjacent())
}

// isScratch reports whether a context writes the variable in order to read it again itself.
func (a *access) isScratch() bool {
	return !a.isOfDevice() && !a.isUpdate() && len(a.neighbours(func(read *access) bool { return read.reads() && a.leadsTo(read) && a.precedes(read) })) > 0
}

// intruderCouples reports whether the intruder treats two variables as one, which the victim writes one after
// the other. A flag that is written last and tested first publishes the data, and couples nothing.
func (s *suspect) intruderCouples() bool {
	switch {
	case s.b2.reads() && s.b1.isGatedBy(s.b2):
		return false
	case s.b1.writes():
		// Of two registers, the first selects what the second is for.
		return s.b2.writes() && s.a1.isOfDevice() == s.a2.isOfDevice() && !s.a2.isAlike(s.b2) && !s.a1.isAlike(s.b1) &&
			all([]*access{s.a1, s.b1, s.b2}, (*access).isReplacement) && s.a2.isReplacement()
	default:
		return s.b2.isGatedBy(s.b1) || s.b2.reads() && (!s.b1.isOnlyTested() && !s.b2.isOnlyTested() || s.b1.isComparedWith(s.b2.overlaps))
	}
}

// isFreshTest covers "if (stop) return; work(); if (stop) return;" and "start = now(); while (now() - start < 10) {}".
// Two tests in a row make one decision, so those are left to the judge.
func (s *suspect) isFreshTest() bool {
	if s.First == nil || s.a1.writes() || s.a2.writes() || s.isData(s.a2, s.Last) {
		return false
	}
	return s.a2.isPolledAt(s.Last) || s.a1.isPolledAt(s.First) || !s.areAdjacent() && (s.Key.Kind == race.AccessOrder || !s.isData(s.a1, s.First))
}

// isComparedWith reports whether the value decides a branch together with that of a wanted read.
func (a *access) isComparedWith(wanted func(*access) bool) bool {
	return slices.ContainsFunc(a.sinks(), func(sink depend.Sink) bool {
		return sink.Instr.Op == ir.Branch && slices.ContainsFunc(a.readsTestedBy(sink.Instr), wanted)
	})
}

// isRingIndex covers a look at the other side's index that is followed by an advance of one's own.
func (s *suspect) isRingIndex() bool {
	theirs, mine := s.a1, s.a2
	if s.a1.writes() {
		theirs, mine = mine, theirs
	}
	return theirs.reads() && s.forAllPairs(func(victim, intruder *flow.Context) bool {
		return theirs.isAdvancedOnlyBy(intruder) && mine.isAdvancedOnlyBy(victim) && theirs.isComparedWith(mine.overlaps)
	})
}

// overridesSameBits covers "R |= BIT" against "R &= ~BIT": whatever the intruder changes, the victim sets anyway.
func (s *suspect) overridesSameBits() bool {
	own, theirs := s.a2.change(), s.b1.change()
	return s.writesBackStale() && (own.op == ir.Or || own.op == ir.And) && (theirs.op == ir.Or || theirs.op == ir.And) && theirs.bits&^own.bits == 0
}

func (s *suspect) spoilsScratch() bool {
	return s.a2.site.Scratch && s.Key.Kind == race.AccessOrder && s.b1.writes() && s.a2.reads()
}

func (s *suspect) sparesScratch() bool { return s.a1.site.Scratch || s.a2.site.Scratch }

func (s *suspect) changesOneByte() bool {
	if s.program.Objects[s.Span.Object].Storage != ir.Static {
		return false
	}
	span, content := s.facts.Content(s.Span.Object, s.Span.From)
	low, high := content.Set.Plain.Bounds()
	instr := s.a1.instrs[0]
	return span.To-span.From == int64(instr.Before+instr.Size+instr.After) && span.To >= s.Span.To &&
		len(content.Set.Parts) == 0 && !content.Set.Plain.Empty() && low>>8 == high>>8
}

func (s *suspect) isNoInitialisation() bool {
	if !s.a1.reads() || s.a1.isTestedFirst() {
		return s.a1.reads()
	}
	return s.program.Objects[s.Key.Object].Storage == ir.Static &&
		(s.b1.isUpdate() || s.facts.Excludes(s.facts.Held(s.a1.instrs[0]), s.facts.Held(s.b1.instrs[0])))
}
