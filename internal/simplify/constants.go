package simplify

import "github.com/irqcheck/irqcheck/ir"

// varies is the fact about a register that holds no known constant.
var varies ir.Operand

// constants finds the registers that hold constants, along the edges that can be taken.
type constants struct {
	dataflow[ir.Operand]
	f *function
}

func (f *function) findConstants() *constants {
	c := &constants{f: f}
	c.live, c.facts = f.liveness(), make([]ir.Operand, len(f.Regs)+1)
	c.join = func(_, _ ir.Operand) ir.Operand { return varies }
	c.transfer = func(b *ir.Block) []*ir.Block {
		for _, instr := range b.Instrs {
			c.facts[instr.Dst] = c.result(instr)
		}
		return c.successors(b)
	}
	for _, r := range c.live[0] {
		c.facts[r] = ir.Const(f.Regs[r].Width, 0)
	}
	for _, r := range f.Params {
		c.facts[r] = varies
	}
	c.solve(f.Blocks)
	return c
}

func (c *constants) valueOf(o ir.Operand) ir.Operand {
	if o.Reg != 0 {
		return c.facts[o.Reg]
	}
	return o
}

// successors returns where b may lead, given the facts at its end.
func (c *constants) successors(b *ir.Block) []*ir.Block {
	if end := b.Terminator(); end.Op == ir.Branch {
		if test := c.valueOf(end.Args[0]); test != varies {
			return b.Succs[1-test.Bits:][:1]
		}
	}
	return b.Succs
}

// substitute puts constants in place of the registers that hold them.
func (c *constants) substitute(instr *ir.Instr) {
	for i, arg := range instr.Args {
		if value := c.valueOf(arg); value != varies {
			instr.Args[i] = value
		}
	}
}

// result returns the constant that an instruction gives, if that is all that it does.
func (c *constants) result(instr *ir.Instr) ir.Operand {
	if !instr.Op.IsPure() && instr.Op != ir.Load || instr.Dst == 0 || instr.Output {
		return varies
	}
	x := c.valueOf(instr.Args[0])
	switch {
	case x == varies:
		return varies
	case instr.Op == ir.Load:
		return readOnlyValue(c.f.program, instr, x)
	case instr.Op == ir.Select:
		return c.valueOf(instr.Args[2-x.Bits])
	}
	y := c.valueOf(instr.Args[len(instr.Args)-1])
	if y == varies {
		return varies
	}
	return evaluate(instr.Op, c.f.Regs[instr.Dst].Width, x, y)
}

func evaluate(op ir.Op, width int, x, y ir.Operand) ir.Operand {
	result := ir.Const(width, ir.Eval(op, int(x.Width), width, x.Bits, y.Bits))
	rule := op.OriginRule()
	switch {
	case op == ir.Same && x.Origin != 0 && y.Origin != 0 && x.Origin != y.Origin:
		result.Bits = 0
	case op == ir.ToPointer && x.Origin == 0 && x.Bits != 0:
		result.Origin = ir.Device
	case rule == ir.EitherOrigin && x.Origin == 0:
		result.Origin = y.Origin
	case rule != ir.NoOrigin && (rule != ir.OffsetOrigin || y.Origin == 0):
		result.Origin = x.Origin
	}
	return result
}

// readOnlyValue returns what a load gives if its whole access lies in a constant of the program.
func readOnlyValue(program *ir.Program, load *ir.Instr, address ir.Operand) ir.Operand {
	o := program.Objects[address.Origin]
	if o == nil || o.Storage != ir.Static || !o.ReadOnly || o.Arbitrary {
		return varies
	}
	offset := int64(address.Bits - o.Address)
	if offset < int64(load.Before) || offset > o.Size-int64(load.Size+load.After) {
		return varies
	}
	value := ir.Operand{Width: uint8(8 * load.Size), Origin: o.Pointers[offset]}
	for i, b := range o.Init[min(offset, int64(len(o.Init))):min(offset+int64(load.Size), int64(len(o.Init)))] {
		value.Bits |= uint64(b) << program.BitOffset(i, load.Size-1-i)
	}
	return value
}
