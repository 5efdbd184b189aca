package encode

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// event is a watched step that happens if active holds, or without a step the start of an activation.
type event struct {
	serial int // its place among the events
	lane   *lane
	step   *seqz.Step
	active term.Term
	place
	// instance is the one that a Read, Write or Free touches, or zero if it is invalid. aimed
	// holds if the step happens and its address points into the instance, dead or alive.
	instance symbolic.Origin
	aimed    term.Term
	invalid  bool
	// before and after are the bytes around a valued Write; mask is its step's.
	before, after, mask term.Term
	// misuse holds if an Unlock has nothing to undo.
	misuse term.Term
	// reached has the latest answers of [Formula.reaches]. The goals of a group ask about the same one or two offsets, in every round.
	reached [2]struct{ offset, when term.Term }
}

// is reports whether the event is a step of a kind.
func (e *event) is(kind unroll.Kind) bool { return e.step != nil && e.step.Kind == kind }

// at reports whether the event is a step at a site.
func (e *event) at(site ir.SiteID) bool { return e.step != nil && e.step.Site() == site }

// location is one byte of an instance. Its offset may be any that the solver likes.
type location struct {
	instance symbolic.Origin
	offset   term.Term
}

// maxLocations is how many bytes of an instance are watched one by one, before the choice is left to the solver.
const maxLocations = 4

// locations returns bytes of a span such that whatever happens to any byte that an access at
// site touches, happens to one of them.
func (f *Formula) locations(span ir.Span, site ir.SiteID) (found []location) {
	var instances []symbolic.Origin
	starts, fixed := []int64{span.From}, true
	for _, e := range f.accesses(span) {
		if e.at(site) && !slices.Contains(instances, e.instance) {
			instances = append(instances, e.instance)
		}
		offset, known := f.b.Value(e.offset)
		fixed = fixed && known && len(starts) <= maxLocations
		for _, edge := range []int64{int64(offset), int64(offset) + int64(e.size)} {
			if fixed && span.From < edge && edge < span.To && !slices.Contains(starts, edge) {
				starts = append(starts, edge)
			}
		}
	}
	for _, instance := range instances {
		if !fixed && span.To-span.From > 1 {
			found = append(found, location{instance, f.anyOffset(span)})
			continue
		}
		for _, start := range starts {
			found = append(found, location{instance, f.b.Const(f.program.PointerBits, uint64(start))})
		}
	}
	return found
}

// anyOffset returns an offset of a span for the solver to choose. Queries share the variable, one
// for each object and role, so that they share their terms too.
func (f *Formula) anyOffset(span ir.Span) term.Term {
	b, width := f.b, f.program.PointerBits
	key := choice{span.Object, f.role}
	if f.offsets[key] == 0 {
		size := symbolic.AssumedSize(f.program.Objects[span.Object])
		if f.program.Objects[span.Object].Storage == ir.Heap {
			size = 1 << width
		}
		f.offsets[key] = symbolic.Below(b, width, uint64(size), b.Var)
	}
	offset := f.offsets[key]
	first, last := b.Const(width, uint64(span.From)), b.Const(width, min(uint64(span.To-1), ir.Mask(width)))
	return b.Ite(b.And(b.Apply(ir.ULe, 1, first, offset), b.Apply(ir.ULe, 1, offset, last)), offset, first)
}

type choice struct {
	object ir.ObjectID
	role   int
}

// covers returns when the size bytes from start hold the byte at offset.
func (f *Formula) covers(start term.Term, size int, offset term.Term) term.Term {
	b, width := f.b, f.program.PointerBits
	zeros, _ := b.Known(start)
	if low := uint64(size - 1); size&(size-1) == 0 && zeros&low == low {
		return b.Eq(start, b.Apply(ir.And, width, offset, b.Const(width, ^low&ir.Mask(width))))
	}
	return b.Apply(ir.ULt, 1, b.Apply(ir.Sub, width, offset, start), b.Const(width, uint64(size)))
}

// reaches returns when an event is a Read or Write of a location, hidden or not.
func (f *Formula) reaches(e *event, at location) term.Term {
	if e.instance != at.instance || !e.step.IsAccess() {
		return term.False
	}
	if e.reached[0].offset != at.offset {
		if e.reached[0], e.reached[1] = e.reached[1], e.reached[0]; e.reached[0].offset != at.offset {
			e.reached[0].offset, e.reached[0].when = at.offset, f.b.Both(e.active, f.covers(e.offset, e.size, at.offset))
		}
	}
	return e.reached[0].when
}

// hits returns when an event is an access to a location.
func (f *Formula) hits(e *event, at location) term.Term {
	if e.instance != at.instance || f.program.Sites[e.step.Site()].Hidden {
		return term.False
	}
	return f.reaches(e, at)
}

// spans returns when an event is an access of which some piece holds a location.
func (f *Formula) spans(e *event, at location) term.Term {
	if e.instance != at.instance || !e.step.IsAccess() {
		return term.False
	}
	instr, width := e.step.Mark.Instr, f.program.PointerBits
	start := f.b.Apply(ir.Sub, width, e.offset, f.b.Const(width, uint64(instr.Before)))
	return f.covers(start, instr.Before+e.size+instr.After, at.offset)
}

// maySynchronise reports whether an event can end a region of its lane.
func (e *event) maySynchronise() bool {
	if e.step == nil {
		return true
	}
	switch e.step.Kind {
	case unroll.Spawn, unroll.Wait, unroll.Lock, unroll.Unlock, unroll.Begin, unroll.Finish:
		return true
	}
	return e.is(unroll.Write) && e.instance.Object() == ir.Device
}

// synchronises returns when an event that may end a region does.
func (f *Formula) synchronises(e *event) term.Term {
	if !e.is(unroll.Write) {
		return e.active
	}
	controls := term.False
	f.eachDescribed(e.place, func(address uint64, when term.Term, _ int) {
		controls = f.b.Either(controls, f.b.Both(when, f.b.Bool(f.program.Controller.Controls(address))))
	})
	return f.b.Both(e.active, controls)
}

// changes returns when an event is no write that leaves its bytes as they were.
func (f *Formula) changes(e *event) term.Term {
	if e.before == 0 {
		return term.True
	}
	return f.b.Not(f.b.Eq(e.before, e.after))
}
