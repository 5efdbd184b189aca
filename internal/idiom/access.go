package idiom

import (
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// index holds the accesses that can be reached.
type index struct {
	bySite   []*access
	byObject [][]*access
	polling  map[*ir.Loop]bool
}

// access is one load or store of the source. Its functions work out their answers once.
type access struct {
	*Recogniser
	site     *ir.Site
	id       ir.SiteID
	instrs   []*ir.Instr // its pieces and copies
	contexts flow.ContextSet
	spans    []ir.Span

	writers   func() []*access     // the writes that may touch its bytes
	sinks     func() []depend.Sink // where the value that it reads ends up
	inputs    func() []*access     // the reads that go into the value that it writes
	selectors func() []*access     // the reads that go into its address
	gates     func() []*access     // the reads that are tested, or waited on, before it may run
}

func (r *Recogniser) buildIndex() *index {
	x := &index{make([]*access, len(r.program.Sites)), make([][]*access, len(r.program.Objects)), map[*ir.Loop]bool{}}
	for _, known := range r.facts.Accesses() {
		a := &access{Recogniser: r, site: &r.program.Sites[known.Site], id: known.Site, contexts: known.Contexts, spans: known.Spans}
		a.writers, a.sinks, a.gates = sync.OnceValue(a.findWriters), sync.OnceValue(a.findSinks), sync.OnceValue(a.findGates)
		a.selectors = sync.OnceValue(func() []*access { return a.readsBehind(0) })
		a.inputs = sync.OnceValue(func() []*access { return a.readsBehind(1) })
		x.bySite[known.Site] = a
		for i, span := range known.Spans {
			if i == 0 || span.Object != known.Spans[i-1].Object {
				x.byObject[span.Object] = append(x.byObject[span.Object], a)
			}
		}
	}
	for _, instr := range r.program.Instrs[1:] {
		if a := x.bySite[instr.Site]; a != nil && instr.Op.IsAccess() {
			a.instrs = append(a.instrs, instr)
		}
	}
	return x
}

// accessAt returns the access of which instr is part, or nil.
func (r *Recogniser) accessAt(instr *ir.Instr) *access {
	if !instr.Op.IsAccess() {
		return nil
	}
	return r.index().bySite[instr.Site]
}

// readsAmong returns the accesses of the loads in a slice.
func (r *Recogniser) readsAmong(slice []*ir.Instr) (reads []*access) {
	for _, instr := range slice {
		if a := r.accessAt(instr); a != nil && !slices.Contains(reads, a) {
			reads = append(reads, a)
		}
	}
	return reads
}

func (a *access) reads() bool  { return !a.site.Writes() }
func (a *access) writes() bool { return a.site.Writes() }

func (a *access) overlaps(b *access) bool {
	return a.site.Overlaps(b.site) && slices.ContainsFunc(a.spans, func(s ir.Span) bool { return slices.ContainsFunc(b.spans, s.Overlaps) })
}

func (a *access) isOfDevice() bool {
	return slices.ContainsFunc(a.spans, func(s ir.Span) bool { return s.Object == ir.Device })
}

// neighbours returns the accesses that may touch its bytes and for which wanted holds.
func (a *access) neighbours(wanted func(*access) bool) (found []*access) {
	for _, span := range a.spans {
		for _, b := range a.index().byObject[span.Object] {
			if a.overlaps(b) && wanted(b) && !slices.Contains(found, b) {
				found = append(found, b)
			}
		}
	}
	return found
}

func (a *access) findWriters() []*access { return a.neighbours((*access).writes) }

func (a *access) isWrittenBy(c *flow.Context) bool {
	return slices.ContainsFunc(a.writers(), func(w *access) bool { return w.contexts.Has(c.ID) })
}

// isOnlyIn reports whether no activation but one of c at a time makes the access.
func (a *access) isOnlyIn(c *flow.Context) bool {
	return a.contexts.Len() == 1 && a.contexts.Has(c.ID) && !a.facts.Preempts(c, c)
}

func (a *access) findSinks() (sinks []depend.Sink) {
	for _, instr := range a.instrs {
		sinks = append(sinks, a.graph.Sinks(instr)...)
	}
	return sinks
}

func (a *access) readsBehind(operand int) []*access {
	var slice []*ir.Instr
	for _, instr := range a.instrs {
		if operand < len(instr.Args) {
			slice = append(slice, a.graph.SliceOf(instr, instr.Args[operand])...)
		}
	}
	return a.readsAmong(slice)
}

func (a *access) findGates() []*access {
	var tests []*ir.Instr
	for _, instr := range a.instrs {
		for _, at := range a.graph.Chain(instr) {
			tests = append(append(tests, a.graph.LocalGuards(at)...), a.waitsAhead(at)...)
		}
	}
	return a.readsAmong(a.graph.Slice(tests...))
}

// isOnlyTested reports whether the value is used, and only to choose a branch.
func (a *access) isOnlyTested() bool {
	return each(a.sinks(), func(s depend.Sink) bool { return s.Instr.Op == ir.Branch })
}

// isTestedFirst reports whether the value is tested on its own, and used only under such a test.
func (a *access) isTestedFirst() bool {
	isOwnTest := func(test *ir.Instr) bool {
		return test.Op == ir.Branch && slices.Equal(a.readsAmong(a.graph.Slice(test)), []*access{a})
	}
	return each(a.sinks(), func(s depend.Sink) bool {
		return isOwnTest(s.Instr) || slices.ContainsFunc(a.graph.Guards(s.Instr), isOwnTest)
	})
}

// meets reports whether a relation holds of the two accesses, or of calls that lead to them, in the
// nearest function that leads to both.
func (a *access) meets(b *access, holds func(ofA, ofB *ir.Instr) bool) bool {
	var nearest *ir.Function
	others := a.graph.Chain(b.instrs[0])
	for _, at := range a.graph.Chain(a.instrs[0]) {
		for _, other := range others {
			if f := at.Block.Func; f == other.Block.Func && (nearest == nil || nearest == f) {
				if nearest = f; holds(at, other) {
					return true
				}
			}
		}
	}
	return false
}

// precedes reports whether every path to b passes a.
func (a *access) precedes(b *access) bool { return a.meets(b, a.graph.Precedes) }

// leadsTo reports whether b stands later than a.
func (a *access) leadsTo(b *access) bool {
	return a.meets(b, func(first, last *ir.Instr) bool { return first.ID < last.ID })
}

// constant returns the value that a write stores, if it is always the same.
func (a *access) constant() (value uint64, ok bool) {
	if a.reads() {
		return 0, false
	}
	var seen, bits uint64
	for _, instr := range a.instrs {
		stored, shift := instr.Args[len(instr.Args)-1], 8*instr.Before
		piece := ir.Mask(8*instr.Size) << shift
		if stored.Reg != 0 || (bits^stored.Bits<<shift)&seen&piece != 0 {
			return 0, false
		}
		seen, bits = seen|piece, bits|stored.Bits<<shift
	}
	return bits, true
}

func (a *access) isConstant() bool {
	_, ok := a.constant()
	return ok
}

// isOfFlag reports whether the variable is written, and only ever with constants.
func (a *access) isOfFlag() bool { return !a.isOfDevice() && each(a.writers(), (*access).isConstant) }

// isOfSwitch reports whether it is a flag that is written with two values at most.
func (a *access) isOfSwitch() bool {
	values := map[uint64]bool{}
	for _, w := range a.writers() {
		value, _ := w.constant()
		values[value] = true
	}
	return a.isOfFlag() && len(values) <= 2
}

// isUpdate reports whether a write stores something worked out from the variable's own value.
func (a *access) isUpdate() bool { return a.writes() && slices.ContainsFunc(a.inputs(), a.overlaps) }

// operation returns Add, Sub, Or, And or the like if that is the last step of an update, or zero.
func (a *access) operation() ir.Op {
	if !a.isUpdate() {
		return 0
	}
	store := a.instrs[0]
	for use, value := store, store.Args[1]; value.Reg != 0; value = use.Args[0] {
		definitions, _ := a.graph.Definitions(use, value.Reg)
		if len(definitions) != 1 || definitions[0].ID >= use.ID || !definitions[0].Op.IsPure() {
			break
		}
		switch use = definitions[0]; {
		case use.Op == ir.Add && use.Args[1].Reg == 0 && ir.Signed(use.Args[1].Bits, int(use.Args[1].Width)) < 0:
			return ir.Sub
		case len(use.Args) > 1 && (use.Op != ir.LShr || store.After == 0):
			return use.Op
		}
	}
	return 0
}
