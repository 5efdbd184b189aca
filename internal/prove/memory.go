package prove

import (
	"math"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// widestCount is the widest range of a counter that is worth telling from its invariant.
const widestCount = 64

// touch is where a step points in the present state.
type touch struct {
	// known is set unless it may touch any of its Targets. It then touches no more than span.
	known bool
	span  ir.Span
	valid bool // it is sure to be valid
	exact bool // it is valid, and touches all of span in the object's only instance
}

func (e *explorer) touchOf(s *step) (t touch) {
	if s.role == ignored || !s.Op.IsAccess() && s.Op != ir.Wait {
		return t
	}
	address := e.operand(s, 0)
	if address == anything {
		return t
	}
	return e.touchAt(&e.sets[address], s.Instr)
}

// touchAt returns where an instruction points if its address is one of a set.
func (x *index) touchAt(set *value.Value, instr *ir.Instr) (t touch) {
	size := int64(sizeOf(instr))
	if t.known = len(set.Parts) <= 1; len(set.Parts) != 1 {
		return t
	}
	o := x.Program.Objects[set.Parts[0].Object]
	offsets := set.Parts[0].Bits.Resize(x.Program.PointerBits).Plus(-o.Address)
	last := min(ir.Mask(x.Program.PointerBits), math.MaxInt64/2)
	if o.Storage == ir.Static || o.Storage == ir.Local {
		last = uint64(max(o.Size-size, 0))
	}
	inside := offsets.Within(0, last)
	if inside.Empty() || o.ReadOnly && writes(instr) {
		return t
	}
	lo, hi := inside.Bounds()
	t.span = ir.Span{Object: o.ID, From: int64(lo), To: int64(min(hi, last)) + size}
	_, farthest := offsets.Bounds()
	t.valid = set.Plain.Empty() && farthest <= last && t.span.To <= x.Lasting(o.ID)
	t.exact = t.valid && offsets.Single()
	return t
}

// within returns the part of a span that a step may touch.
func (e *explorer) within(s *step, t touch, span ir.Span) (common ir.Span, some bool) {
	if e.outOfReach(span.Object) {
		return common, false
	}
	targets := []ir.Span{t.span}
	if !t.known {
		targets = e.Targets(s.Instr)
	}
	for _, target := range targets {
		if !target.Overlaps(span) {
			continue
		}
		if !some {
			common, some = ir.Span{Object: span.Object, From: max(target.From, span.From)}, true
		}
		common.To = min(target.To, span.To)
	}
	return common, some
}

// outOfReach reports whether an object is a local variable of handlers that have all returned
// by the time that the running activation takes a step.
func (e *explorer) outOfReach(id ir.ObjectID) bool {
	running := e.arrivals[e.now.arrival].handler
	for _, f := range e.makers[id] {
		for _, in := range e.Instances(f) {
			owner := in.Context.Handler
			if owner == nil || running != nil && (running == owner || running.Reentrant ||
				running.Priority.Op != 0 || owner.Priority.Op != 0 || running.Priority.Value > owner.Priority.Value) {
				return false
			}
		}
	}
	return len(e.makers[id]) > 0
}

// cellOf returns the index of the cell that a step is sure to touch as a whole, or -1.
func (e *explorer) cellOf(s *step, t touch) int {
	for _, i := range s.cells {
		if t.exact && e.cells[i].Span == t.span {
			return i
		}
	}
	return -1
}

func (e *explorer) load(s *step, t touch) word {
	result := anything
	if s.loaded = e.cellOf(s, t); s.loaded >= 0 {
		result = e.values[s.loaded]
		e.noteRead(s, result)
	} else if t.exact && len(s.controls) > 0 && t.span.Object == ir.Device {
		result = e.loadControls(s, t.span)
	}
	if s.Dst == 0 || s.width() == 8*s.Size {
		return result
	}
	return e.apply(ir.Copy, s.width(), result, result)
}

func (e *explorer) store(s *step, t touch) {
	e.noteChange(s)
	whole := e.cellOf(s, t)
	for _, i := range s.cells {
		if i == whole {
			e.values[i] = e.admit(i, e.written(s.Instr, e.values[i], e.operand(s, 1), e.operand(s, len(s.Args)-1)))
		} else if _, some := e.within(s, t, e.cells[i].Span); some {
			e.values[i] = e.invariants[i]
		}
	}
	if len(s.controls) > 0 {
		e.storeControls(s, t)
	}
}

func (e *explorer) admit(cell int, x word) word {
	at, most := e.cells[cell], e.limits.ValuesOfCell
	if at.tallies {
		most = e.limits.ValuesOfCounter
	}
	if x == anything || !at.isFlag && e.sets[x].Plain.Span > widestCount || !e.stored[cell].admits(x, most) {
		return e.invariants[cell]
	}
	return x
}

// clobber forgets all that a step may write.
func (e *explorer) clobber(s *step) {
	for _, i := range s.cells {
		e.values[i] = e.invariants[i]
	}
	e.forgetControls(s)
}

// wait returns the result of a Wait, and whether it can end.
func (e *explorer) wait(s *step, t touch) (result word, passes bool) {
	e.now.atomic++
	i := e.cellOf(s, t)
	if i < 0 || e.values[i] == anything {
		return anything, true
	}
	e.noteRead(s, e.values[i])
	content, patience := e.bits(e.values[i], 8), e.bits(e.operand(s, 1), 8)
	impatient := !patience.Is(uint64(ir.Forever)) && !patience.Is(uint64(ir.Parked))
	truth := value.Truth(impatient && content.Has(0), !content.Is(0))
	return e.name(value.Of(truth)), !truth.Empty()
}
