package prove

import (
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

func (r *conditioner) read(arg ir.Operand, p *paths) symbol {
	if arg.Reg != 0 {
		return p.regs[arg.Reg]
	}
	return symbol{r.b.Const(int(arg.Width), arg.Bits), arg.Origin}
}

func (r *conditioner) execute(instr *ir.Instr, p *paths) {
	if instr.Op == ir.Assume {
		p.guard = r.b.And(p.guard, r.read(instr.Args[0], p).bits)
	}
	if i := r.steadyAt(instr, p); i >= 0 && instr.Op == ir.Store {
		p.cells[i] = r.b.Resize(r.read(instr.Args[1], p).bits, 8*instr.Size)
		seen := &p.cells[len(r.steady)+i]
		*seen = r.b.Ite(r.b.Var(1), p.cells[i], *seen)
	} else {
		r.spoil(instr, p)
	}
	if instr.Dst == 0 {
		return
	}
	switch width := instr.Block.Func.Regs[instr.Dst].Width; {
	case instr.Op.IsPure():
		p.regs[instr.Dst] = r.compute(instr, width, p)
	case instr.Op == ir.Load:
		p.regs[instr.Dst] = symbol{bits: r.b.Resize(r.load(instr, p), width)}
	default:
		p.regs[instr.Dst] = symbol{bits: r.b.Var(width)}
	}
}

func (r *conditioner) compute(instr *ir.Instr, width int, p *paths) symbol {
	x, y := r.read(instr.Args[0], p), symbol{}
	if len(instr.Args) > 1 {
		y = r.read(instr.Args[1], p)
	}
	if instr.Op == ir.Select {
		return symbol{bits: r.b.Ite(x.bits, y.bits, r.read(instr.Args[2], p).bits)}
	}
	result := symbol{bits: r.cheapen(r.b.Apply(instr.Op, width, x.bits, y.bits))}
	if rule := instr.Op.OriginRule(); rule == ir.FirstOrigin || rule == ir.EitherOrigin {
		result.origin = x.origin
	}
	isNumber := func(arg ir.Operand) bool { return arg.Reg == 0 && arg.Origin == 0 }
	if instr.Op == ir.Same && !slices.ContainsFunc(instr.Args, isNumber) {
		// Pointers with equal bits may yet lead into different objects.
		result.bits = r.b.And(result.bits, r.b.Var(1))
	}
	return result
}

// cheapen puts a variable for an operation whose circuit is hard to reason about; the same one each time.
func (r *conditioner) cheapen(t term.Term) term.Term {
	op := r.b.Node(t).Op
	if op.IsFloat() || op >= ir.Mul && op <= ir.SRem && r.b.Width(t) > 8 && !r.scales(t) {
		if r.opaque[t] == 0 {
			lo, hi := r.b.Range(t)
			r.opaque[t] = r.between(r.b.Width(t), lo, hi)
		}
		return r.opaque[t]
	}
	return t
}

// scales reports whether a term multiplies by a small constant, as an index does.
func (r *conditioner) scales(t term.Term) bool {
	operands := r.b.Operands(t)
	return r.b.Node(t).Op == ir.Mul && slices.ContainsFunc(operands[:2], func(operand term.Term) bool {
		factor, constant := r.b.Value(operand)
		return constant && factor < 1<<12
	})
}

// between returns any value from lo to hi.
func (r *conditioner) between(width int, lo, hi uint64) term.Term {
	least := r.b.Const(width, lo)
	if lo == hi {
		return least
	}
	narrow := bits.Len64(hi - lo)
	v := r.b.Var(narrow)
	v = r.b.Ite(r.b.Apply(ir.ULe, 1, v, r.b.Const(narrow, hi-lo)), v, r.b.Const(narrow, 0))
	return r.b.Apply(ir.Add, width, r.b.Resize(v, width), least)
}

// anyContent returns any value that some bytes of an object may ever hold.
func (r *conditioner) anyContent(span ir.Span) term.Term {
	width := int(8 * (span.To - span.From))
	if content := r.contentOf(span); !content.Set.Empty() {
		return r.between(width, content.Lo, content.Hi)
	}
	return r.b.Var(width)
}

// fixedSpan returns the bytes that an access is sure to touch, if it has such.
func (r *conditioner) fixedSpan(instr *ir.Instr, p *paths) (ir.Span, bool) {
	if !instr.Op.IsAccess() {
		return ir.Span{}, false
	}
	address := r.read(instr.Args[0], p)
	if address.origin == 0 || address.origin == ir.Device {
		return ir.Span{}, false
	}
	offset, constant := r.b.Value(r.offsetIn(address.origin, address))
	span := ir.Span{Object: address.origin, From: int64(offset), To: int64(offset) + int64(instr.Size)}
	return span, constant && offset < uint64(r.Lasting(span.Object)) && span.To <= r.Lasting(span.Object)
}

// steadyAt returns the index of the steady cell that an access is sure to touch as a whole, or -1.
func (r *conditioner) steadyAt(instr *ir.Instr, p *paths) int {
	span, fixed := r.fixedSpan(instr, p)
	return slices.IndexFunc(r.steady, func(at *cell) bool { return fixed && at.Span == span })
}

func (r *conditioner) load(instr *ir.Instr, p *paths) term.Term {
	if i := r.steadyAt(instr, p); i >= 0 {
		return p.cells[i]
	}
	if span, fixed := r.fixedSpan(instr, p); fixed {
		return r.anyContent(span)
	}
	return r.b.Var(8 * instr.Size)
}

// spoil forgets the steady cells that an instruction may change.
func (r *conditioner) spoil(instr *ir.Instr, p *paths) {
	if instr.Op.IsPure() || instr.Op == ir.Load {
		return
	}
	for i, at := range r.steady {
		if r.changers[i].roles[instr] != ignored {
			p.cells[i], p.cells[len(r.steady)+i] = r.anyContent(at.Span), r.anyContent(at.Span)
		}
	}
}

func (r *conditioner) offsetIn(id ir.ObjectID, address symbol) term.Term {
	width := r.Program.PointerBits
	return r.b.Apply(ir.Sub, width, r.b.Resize(address.bits, width), r.b.Const(width, r.Program.Objects[id].Address))
}

// mayTouch is what an access needs in order to touch a byte of an object, with so many more bytes after its own.
func (r *conditioner) mayTouch(instr *ir.Instr, p *paths, id ir.ObjectID, at term.Term, more int) term.Term {
	if !instr.Op.IsAccess() {
		return term.True
	}
	width, address := r.Program.PointerBits, r.read(instr.Args[0], p)
	if address.origin != 0 && address.origin != id {
		return term.False
	}
	distance := r.b.Apply(ir.Sub, width, at, r.offsetIn(id, address))
	return r.b.Apply(ir.ULt, 1, distance, r.b.Const(width, uint64(instr.Size+more)))
}

// surelyValid is enough for an access to be valid.
func (r *conditioner) surelyValid(instr *ir.Instr, p *paths) term.Term {
	if !instr.Op.IsAccess() {
		return term.False
	}
	address := r.read(instr.Args[0], p)
	if address.origin == 0 || r.Lasting(address.origin) < int64(instr.Size) || writes(instr) && r.Program.Objects[address.origin].ReadOnly {
		return term.False
	}
	last := r.b.Const(r.Program.PointerBits, uint64(r.Lasting(address.origin)-int64(instr.Size)))
	return r.b.Apply(ir.ULe, 1, r.offsetIn(address.origin, address), last)
}
