package platform

import "github.com/irqcheck/irqcheck/ir"

// orderStores lets the high byte of a word be stored first, where another context makes assertions after reading
// it. Either order tears the same stores, so elsewhere only the torn value would differ.
func (l *loader) orderStores() {
	if !l.target.HighByteFirst {
		return
	}
	asserting, readers := map[*ir.Function]bool{}, map[ir.Operand][]*ir.Function{}
	for _, instr := range l.program.Instrs[1:] {
		if instr.Op == ir.Assert && l.program.Sites[instr.Site].Fault == nil {
			asserting[instr.Block.Func] = true
		}
	}
	for f := range asserting {
		for instr := range f.Instructions() {
			if instr.Op == ir.Load && instr.Args[0].Origin > ir.Device && instr.Before == 0 && instr.After == 1 {
				readers[instr.Args[0]] = append(readers[instr.Args[0]], f)
			}
		}
	}
	if len(readers) == 0 {
		return
	}
	contexts := l.contextsOf()
	l.rewrite(func(c *coder, instr *ir.Instr) {
		if instr.Op == ir.Store && instr.Before == 0 && instr.After == 1 && readers[instr.Args[0]] != nil && contexts.shared(append(readers[instr.Args[0]], c.f)...) {
			if high := instr.Block.Instrs[instr.Index()+1]; high.Op == ir.Store {
				early := c.compute(ir.SExt, 8, c.emit(ir.Input, ir.Site{Text: "whether the high byte is stored first"}, 1))
				c.access(ir.SetBits, ir.Site{Hidden: true}, 1, high.Args[0], early, high.Args[1])
			}
		}
		c.keep(instr)
	})
}

// splitWords makes two pieces of each access to a word whose value goes into, or comes out of, an operation on bits.
func (l *loader) splitWords() {
	if !l.target.SplitsLogic {
		return
	}
	split := map[*ir.Instr]bool{}
	isLogic := func(instr *ir.Instr) bool { return instr != nil && instr.Op >= ir.And && instr.Op <= ir.AShr }
	for _, instr := range l.program.Instrs[1:] {
		for _, arg := range instr.Args {
			if isLogic(instr) {
				split[origin(arg, instr)] = true
			}
		}
		split[instr] = split[instr] || instr.Op == ir.Store && isLogic(definition(instr.Args[1], instr))
	}
	l.rewrite(func(c *coder, whole *ir.Instr) {
		if !split[whole] || whole.Size != 2 || whole.Before+whole.After > 0 || whole.Op == ir.SetBits || l.program.Sites[whole.Site].Hidden {
			c.keep(whole)
			return
		}
		high, low, second := *whole, *whole, whole.Args[0]
		if second.Bits++; second.Reg != 0 {
			second = c.apply(ir.Add, whole.Args[0], like(second, 1))
		}
		high.Size, high.After, low.Size, low.Before, low.Args = 1, 1, 1, 1, []ir.Operand{second}
		eight := ir.Const(16, 8)
		if whole.Op == ir.Store {
			high.Args = []ir.Operand{whole.Args[0], c.resize(c.apply(ir.LShr, whole.Args[1], eight), 8)}
			low.Args = append(low.Args, c.resize(whole.Args[1], 8))
			c.code = append(c.code, &high, &low)
			return
		}
		top, bottom := c.register(8), c.register(8)
		high.Dst, low.Dst, c.code = top.Reg, bottom.Reg, append(c.code, &high, &low)
		c.apply(ir.Or, c.apply(ir.Shl, c.resize(top, 16), eight), c.resize(bottom, 16))
		c.last().Dst = whole.Dst
	})
}
