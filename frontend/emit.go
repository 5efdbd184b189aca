package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/ir"
)

// code is a function under construction.
type code struct {
	params []ir.Reg
	regs   []ir.Register
	entry  *ir.Block // holds the Allocs, and is closed last
	block  *ir.Block // where instructions go
	sites  []draftSite
	// effects counts the reachable instructions that are more than arithmetic and jumps.
	effects int
}

// draftSite is a site whose position and text are looked up only if it is published.
type draftSite struct {
	ir.Site
	node   cc.Node
	quoted bool // its text is that of node
}

// slab hands out small slices from larger ones, to spare the allocator.
type slab[T any] []T

func (s *slab[T]) take(n int) []T {
	if len(*s) < n {
		*s = make([]T, max(n, 128))
	}
	taken := (*s)[:n:n]
	*s = (*s)[n:]
	return taken
}

func (l *lowerer) newSite(n cc.Node, site ir.Site) ir.SiteID {
	l.sites = append(l.sites, draftSite{Site: site, node: n})
	return ir.SiteID(len(l.sites) - 1)
}

// siteAt returns a site that has only a position and a text.
func (l *lowerer) siteAt(n cc.Node, text string) ir.SiteID { return l.newSite(n, ir.Site{Text: text}) }

// quotedSite returns a site whose text is the source of n.
func (l *lowerer) quotedSite(n cc.Node, site ir.Site) ir.SiteID {
	id := l.newSite(n, site)
	l.sites[id].quoted = true
	return id
}

func (l *lowerer) newRegister(width int, name string) ir.Operand {
	l.regs = append(l.regs, ir.Register{Width: width, Name: name})
	return ir.Operand{Reg: ir.Reg(len(l.regs) - 1), Width: uint8(width)}
}

// emit appends an instruction to the current block.
func (l *lowerer) emit(op ir.Op, site ir.SiteID, args ...ir.Operand) *ir.Instr {
	instr := &l.instrs.take(1)[0]
	instr.Op, instr.Site, instr.Args = op, site, l.operands.take(len(args))
	copy(instr.Args, args)
	if l.block.Instrs == nil {
		l.block.Instrs = l.lists.take(4)[:0]
	}
	l.block.Instrs = append(l.block.Instrs, instr)
	if !op.IsPure() && op != ir.Jump && isLive(l.block) {
		l.effects++
	}
	return instr
}

// result gives an instruction a new register to write.
func (l *lowerer) result(instr *ir.Instr, width int) ir.Operand {
	dst := l.newRegister(width, "")
	instr.Dst = dst.Reg
	return dst
}

func (l *lowerer) copyTo(dst, src ir.Operand) { l.emit(ir.Copy, 0, src).Dst = dst.Reg }

// producer returns the last instruction if op is a temporary that it has just computed.
func (l *lowerer) producer(op ir.Operand) *ir.Instr {
	if len(l.block.Instrs) == 0 || int(op.Reg) != len(l.regs)-1 || op.Reg == 0 || l.regs[op.Reg].Name != "" {
		return nil
	}
	if last := l.block.Terminator(); last.Dst == op.Reg {
		return last
	}
	return nil
}

func (l *lowerer) input(n cc.Node, text string, width int) ir.Operand {
	return l.result(l.emit(ir.Input, l.siteAt(n, text)), width)
}

// unsupported marks a construct that has no model, and that may write through the pointers.
func (l *lowerer) unsupported(n cc.Node, what string, pointers ...ir.Operand) *ir.Instr {
	return l.emit(ir.Unsupported, l.siteAt(n, what), pointers...)
}

// Until a function is committed, the Preds of a block only tell whether it may be reached.

// newLabel returns a block that is taken to be reachable whatever jumps to it so far.
func newLabel() *ir.Block {
	b := &ir.Block{}
	b.Preds = []*ir.Block{b}
	return b
}

func isLive(b *ir.Block) bool { return len(b.Preds) > 0 }

// terminate ends the current block. What follows is unreachable until another is entered.
func (l *lowerer) terminate(op ir.Op, site ir.SiteID, args []ir.Operand, succs ...*ir.Block) {
	l.emit(op, site, args...)
	l.block.Succs = succs
	for _, succ := range succs {
		if isLive(l.block) && !isLive(succ) {
			succ.Preds = append(succ.Preds, l.block)
		}
	}
	l.limbo.Instrs = l.limbo.Instrs[:0]
	l.block = l.limbo
}

func (l *lowerer) jump(to *ir.Block) { l.terminate(ir.Jump, 0, nil, to) }

// enter continues in b, to which the current block falls through.
func (l *lowerer) enter(b *ir.Block) {
	l.jump(b)
	l.block = b
}

// branch ends the current block with a test of one bit.
func (l *lowerer) branch(n cc.Node, bit ir.Operand, yes, no *ir.Block) {
	if last := l.producer(bit); last != nil && last.Op == ir.Xor && last.Args[1] == ir.Const(1, 1) {
		l.block.Instrs = l.block.Instrs[:len(l.block.Instrs)-1]
		bit, yes, no = last.Args[0], no, yes
	}
	switch {
	case bit.Reg != 0:
		l.terminate(ir.Branch, l.siteAt(n, ""), []ir.Operand{bit}, yes, no)
	case bit.Bits != 0:
		l.jump(yes)
	default:
		l.jump(no)
	}
}

// when lowers then to run only if the bit is set.
func (l *lowerer) when(n cc.Node, bit ir.Operand, then func()) {
	body, done := &ir.Block{}, &ir.Block{}
	l.branch(n, bit, body, done)
	l.block = body
	then()
	l.enter(done)
}

// sweep lowers: for (offset = 0; offset < size; offset += step) body(offset);
func (l *lowerer) sweep(n cc.Node, size ir.Operand, step int64, body func(offset ir.Operand)) {
	width := int(size.Width)
	offset, head := l.newRegister(width, ""), &ir.Block{}
	l.copyTo(offset, ir.Const(width, 0))
	l.enter(head)
	l.when(n, l.compare(ir.ULt, offset, size), func() {
		body(offset)
		l.emit(ir.Add, 0, offset, ir.Const(width, uint64(step))).Dst = offset.Reg
		l.jump(head)
	})
}

// aside lowers code that never runs, to learn a type or a constant. It reports whether the
// code would do nothing but compute.
func (l *lowerer) aside(lower func()) (pure bool) {
	block, allocs, effects := l.block, len(l.entry.Instrs), l.effects
	start := newLabel()
	l.block = start
	lower()
	if pure = l.effects == effects; l.block != start {
		l.terminate(ir.Halt, 0, nil) // in case a goto leads here
	}
	l.block, l.entry.Instrs, l.effects = block, l.entry.Instrs[:allocs], effects
	return pure
}
