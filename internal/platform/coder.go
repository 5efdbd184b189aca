package platform

import (
	"github.com/irqcheck/irqcheck/ir"
)

// coder collects new instructions for one place in a function.
type coder struct {
	*loader
	f    *ir.Function
	pos  ir.Pos
	code []*ir.Instr
}

// rewrite replaces each instruction by what visit keeps and emits. While it runs, the block is still as it was.
func (l *loader) rewrite(visit func(c *coder, instr *ir.Instr)) {
	for _, f := range l.program.Functions {
		c := &coder{loader: l, f: f, pos: f.Pos}
		for _, b := range f.Blocks {
			for _, instr := range b.Instrs {
				if instr.Site != 0 {
					c.pos = l.program.Sites[instr.Site].Pos
				}
				visit(c, instr)
			}
			b.Instrs = c.take()
		}
	}
	l.program.Finish()
}

// surround adds code at the start of a function, and before each return.
func (l *loader) surround(f *ir.Function, enter, leave func(*coder)) {
	c := &coder{loader: l, f: f, pos: f.Pos}
	enter(c)
	insertAt(f.Blocks[0].Instrs[0], 0, c.take()...)
	for _, b := range f.Blocks {
		if b.Terminator().Op == ir.Return {
			leave(c)
			insertAt(b.Terminator(), 0, c.take()...)
		}
	}
}

func (c *coder) keep(instr *ir.Instr) { c.code = append(c.code, instr) }

func (c *coder) take() (code []*ir.Instr) {
	code, c.code = c.code, nil
	return code
}

func (c *coder) last() *ir.Instr { return c.code[len(c.code)-1] }

// emit adds an instruction with a new site, and returns its result if it has a width.
func (c *coder) emit(op ir.Op, site ir.Site, width int, args ...ir.Operand) ir.Operand {
	result := c.compute(op, width, args...)
	site.Pos = c.pos
	c.last().Site = c.addSite(site)
	return result
}

func (c *coder) register(width int) ir.Operand {
	c.f.Regs = append(c.f.Regs, ir.Register{Width: width})
	return c.f.Use(ir.Reg(len(c.f.Regs) - 1))
}

// compute adds an instruction that needs no site.
func (c *coder) compute(op ir.Op, width int, args ...ir.Operand) (result ir.Operand) {
	if width > 0 {
		result = c.register(width)
	}
	c.keep(&ir.Instr{Op: op, Dst: result.Reg, Args: args})
	return result
}

// apply adds an operation whose result is as wide as its operands.
func (c *coder) apply(op ir.Op, x, y ir.Operand) ir.Operand { return c.compute(op, int(x.Width), x, y) }

func like(x ir.Operand, bits uint64) ir.Operand { return ir.Const(int(x.Width), bits) }

// resize cuts a value down, or extends it with zeros.
func (c *coder) resize(x ir.Operand, width int) ir.Operand {
	switch {
	case int(x.Width) > width:
		return c.compute(ir.Trunc, width, x)
	case int(x.Width) < width:
		return c.compute(ir.ZExt, width, x)
	}
	return x
}

// access adds a Load, Store or SetBits, and returns what it loads.
func (c *coder) access(op ir.Op, site ir.Site, size int, args ...ir.Operand) ir.Operand {
	width := 0
	if site.Action = ir.Writes; op == ir.Load {
		site.Action, width = ir.Reads, 8*size
	}
	result := c.emit(op, site, width, args...)
	c.last().Size = size
	return result
}

// scratch adds an access to memory in which a value is only passed on.
func (c *coder) scratch(op ir.Op, name string, size int, args ...ir.Operand) ir.Operand {
	return c.access(op, ir.Site{Text: name, Shape: &ir.Shape{Size: int64(size)}, Scratch: true}, size, args...)
}

// peek reads device bytes, and poke and force write them, as the hardware's own doing.
func (c *coder) peek(address uint64, size int) ir.Operand {
	return c.access(ir.Load, ir.Site{Hidden: true}, size, c.address(ir.Device, address))
}

func (c *coder) poke(address uint64, value ir.Operand) {
	c.access(ir.Store, ir.Site{Hidden: true}, int(value.Width/8), c.address(ir.Device, address), value)
}

func (c *coder) force(bits ir.Bits) {
	c.access(ir.SetBits, ir.Site{Hidden: true}, 1, c.address(ir.Device, bits.Address), ir.Const(8, uint64(bits.Mask)), ir.Const(8, uint64(bits.Value)))
}

func (c *coder) holds(test ir.Bits) ir.Operand {
	return c.compute(ir.Eq, 1, c.apply(ir.And, c.peek(test.Address, 1), ir.Const(8, uint64(test.Mask))), ir.Const(8, uint64(test.Value)))
}

// check reports a fault about something unless a bit is set.
func (c *coder) check(bit ir.Operand, about string, fault *ir.Fault) {
	c.emit(ir.Assert, ir.Site{Text: about, Fault: fault}, 0, bit)
}

// origin is definition, but looks through changes of width too.
func origin(value ir.Operand, use *ir.Instr) *ir.Instr {
	def := definition(value, use)
	for def != nil && (def.Op == ir.ZExt || def.Op == ir.SExt || def.Op == ir.Trunc) {
		def = definition(def.Args[0], def)
	}
	return def
}

// computedFrom reports whether one of the last few instructions of its block that lead to a value passes a test.
func computedFrom(value ir.Operand, use *ir.Instr, depth int, test func(*ir.Instr) bool) bool {
	def := definition(value, use)
	if def == nil || depth == 0 {
		return false
	}
	found := test(def)
	for i := 0; i < len(def.Args) && def.Op.IsPure() && !found; i++ {
		found = computedFrom(def.Args[i], def, depth-1, test)
	}
	return found
}

// deviceAddress returns where an instruction accesses the device, if that is constant.
func deviceAddress(instr *ir.Instr) (uint64, bool) {
	if instr == nil || !instr.Op.IsAccess() || instr.Args[0].Origin != ir.Device {
		return 0, false
	}
	return instr.Args[0].Bits, true
}
