package simplify

import "github.com/irqcheck/irqcheck/ir"

// peephole rewrites instructions by what earlier ones of the same block computed.
// Every rule keeps the origin of the result as well as its bits.
type peephole struct {
	f            *ir.Function
	last         []definition // by register
	clock, start int
}

type definition struct {
	instr *ir.Instr
	time  int
}

func newPeephole(f *ir.Function) *peephole {
	return &peephole{f: f, last: make([]definition, len(f.Regs)+1)}
}

func (p *peephole) startBlock() { p.start = p.clock }

// source returns the pure instruction of this block that would still give the value of o, or nil.
func (p *peephole) source(o ir.Operand) *ir.Instr {
	def := p.last[o.Reg]
	if def.time <= p.start || !def.instr.Op.IsPure() {
		return nil
	}
	for _, arg := range def.instr.Args {
		if p.last[arg.Reg].time >= def.time {
			return nil
		}
	}
	return def.instr
}

func (p *peephole) rewrite(instr *ir.Instr) {
	for i, arg := range instr.Args {
		if source := p.source(arg); source != nil && source.Op == ir.Copy {
			instr.Args[i] = source.Args[0]
		}
	}
	switch op := instr.Op; {
	case op == ir.Select && instr.Args[0].Reg == 0:
		become(instr, ir.Copy, instr.Args[2-instr.Args[0].Bits])
	case op.IsPure() && len(instr.Args) == 2 && isNeutral(op, instr.Args[1]):
		become(instr, ir.Copy, instr.Args[0])
	case op == ir.Or:
		p.rejoin(instr)
	case op == ir.Trunc:
		p.narrowArithmetic(instr)
	case isComparison(op) && op != ir.Same:
		p.narrowComparison(instr)
		p.dropRetest(instr)
	}
	if p.clock++; instr.Dst != 0 {
		p.last[instr.Dst] = definition{instr, p.clock}
	}
}

func isNeutral(op ir.Op, y ir.Operand) bool {
	switch op {
	case ir.Add, ir.Sub, ir.Or, ir.Xor, ir.Shl, ir.LShr:
		return y == ir.Const(int(y.Width), 0)
	default:
		return op == ir.And && y == ir.Const(int(y.Width), ^uint64(0))
	}
}

// lowBits returns an operand that holds the low bits of o, if there is one at hand.
func (p *peephole) lowBits(o ir.Operand, width int) (ir.Operand, bool) {
	if o.Reg == 0 {
		return ir.Const(width, o.Bits), o.Origin == 0
	}
	if source := p.source(o); isExtension(source) && int(source.Args[0].Width) == width {
		return source.Args[0], true
	}
	return o, false
}

func isExtension(instr *ir.Instr) bool {
	return instr != nil && (instr.Op == ir.ZExt || instr.Op == ir.SExt)
}

// narrowArithmetic undoes C's promotions: (uint8_t)((int)x + 1) is x + 1 in eight bits.
func (p *peephole) narrowArithmetic(trunc *ir.Instr) {
	width := p.f.Regs[trunc.Dst].Width
	if x, ok := p.lowBits(trunc.Args[0], width); ok {
		become(trunc, ir.Copy, x)
		return
	}
	wide := p.source(trunc.Args[0])
	if wide == nil || wide.Op != ir.Add && wide.Op != ir.Sub && wide.Op != ir.And && wide.Op != ir.Or && wide.Op != ir.Xor {
		return
	}
	x, hasX := p.lowBits(wide.Args[0], width)
	if y, hasY := p.lowBits(wide.Args[1], width); hasX && hasY {
		become(trunc, wide.Op, x, y)
	}
}

// narrowComparison compares values as they were before both were extended in the same way.
func (p *peephole) narrowComparison(test *ir.Instr) {
	extension := p.source(test.Args[0])
	if test.Args[0].Reg == 0 {
		extension = p.source(test.Args[1])
	}
	if !isExtension(extension) {
		return
	}
	x, hasX := p.unextended(test.Args[0], extension)
	y, hasY := p.unextended(test.Args[1], extension)
	if !hasX || !hasY {
		return
	}
	op := test.Op
	if extension.Op == ir.ZExt && x.Width < test.Args[0].Width && (op == ir.SLt || op == ir.SLe) {
		op -= ir.SLt - ir.ULt
	}
	become(test, op, x, y)
}

// unextended returns what an extension like the given one would turn into o.
func (p *peephole) unextended(o ir.Operand, like *ir.Instr) (ir.Operand, bool) {
	width := int(like.Args[0].Width)
	low, ok := p.lowBits(o, width)
	if o.Reg == 0 {
		return low, ir.Eval(like.Op, width, int(o.Width), low.Bits, 0) == o.Bits
	}
	return low, ok && p.source(o).Op == like.Op
}

// dropRetest turns (x < y) != 0 into x < y, and (x < y) == 0 into y <= x.
func (p *peephole) dropRetest(test *ir.Instr) {
	inner := p.source(test.Args[0])
	if inner == nil || !isComparison(inner.Op) || test.Args[1] != ir.Const(1, 0) {
		return
	}
	switch {
	case test.Op == ir.Ne:
		become(test, ir.Copy, test.Args[0])
	case test.Op == ir.Eq && inner.Op != ir.Same:
		become(test, opposite[inner.Op], inner.Args[1], inner.Args[0])
	}
}

// opposite gives the comparison that, with the operands swapped, has the other outcome.
var opposite = [...]ir.Op{ir.Eq: ir.Ne, ir.Ne: ir.Eq, ir.ULt: ir.ULe, ir.ULe: ir.ULt, ir.SLt: ir.SLe, ir.SLe: ir.SLt}

// excerpt is some bits of a register, moved left by shift and then masked.
type excerpt struct {
	of    ir.Operand
	shift int
	mask  uint64
}

// rejoin recognises a value that was cut into pieces and is now put together again.
func (p *peephole) rejoin(or *ir.Instr) {
	budget := 64
	whole, ok := p.excerptFrom(or, &budget)
	if width := or.Args[0].Width; ok && whole.shift == 0 && whole.of.Width == width && whole.mask == ir.Mask(int(width)) {
		become(or, ir.Copy, whole.of)
	}
}

func (p *peephole) excerptOf(o ir.Operand, budget *int) excerpt {
	if source := p.source(o); source != nil && *budget > 0 {
		*budget--
		if e, ok := p.excerptFrom(source, budget); ok {
			return e
		}
	}
	return excerpt{of: o, mask: ir.Mask(int(o.Width))}
}

func (p *peephole) excerptFrom(instr *ir.Instr, budget *int) (e excerpt, ok bool) {
	switch op := instr.Op; {
	case op == ir.ZExt || op == ir.Trunc:
		e, ok = p.excerptOf(instr.Args[0], budget), true
	case (op == ir.Shl || op == ir.LShr) && instr.Args[1].Reg == 0 && instr.Args[1].Bits < 64:
		e, ok = p.excerptOf(instr.Args[0], budget), true
		by := int(instr.Args[1].Bits)
		if op == ir.Shl {
			e.shift, e.mask = e.shift+by, e.mask<<by
		} else {
			e.shift, e.mask = e.shift-by, e.mask>>by
		}
	case op == ir.Or:
		e = p.excerptOf(instr.Args[0], budget)
		other := p.excerptOf(instr.Args[1], budget)
		e.mask, ok = e.mask|other.mask, e.of == other.of && e.shift == other.shift
	}
	e.mask &= ir.Mask(p.f.Regs[instr.Dst].Width)
	return e, ok
}
