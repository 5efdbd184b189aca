package simplify

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// foldRounds bounds the time spent on one function. Each round but the last changed its edges.
const foldRounds = 8

// fold propagates constants and copies, decides branches, and drops what is then of no use.
func (f *function) fold() {
	f.mergeBlocks()
	for range foldRounds {
		redirected := f.propagate()
		f.dropDeadCode()
		if merged := f.mergeBlocks(); !merged && !redirected {
			return
		}
	}
}

// refold tidies up after another pass.
func (f *function) refold() {
	if !f.options.NoFolding {
		f.fold()
	}
}

// propagate rewrites each block with what is known at its entry, and reports whether an edge changed.
func (f *function) propagate() (redirected bool) {
	c, p := f.findConstants(), newPeephole(f.Function)
	var shortcuts []shortcut
	for _, b := range f.Blocks {
		if !c.enter(b) {
			continue
		}
		p.startBlock()
		for _, instr := range b.Instrs {
			c.substitute(instr)
			value := c.result(instr)
			if c.facts[instr.Dst] = value; value != varies {
				become(instr, ir.Copy, value)
			}
			p.rewrite(instr)
		}
		if next := c.successors(b); len(next) < len(b.Succs) {
			jumpTo(b, next[0])
			redirected = true
		}
		shortcuts = c.findShortcuts(b, shortcuts)
	}
	for _, s := range shortcuts {
		*s.edge = s.to
	}
	if redirected = redirected || len(shortcuts) > 0; redirected {
		f.reorder()
	}
	f.live = nil
	return redirected
}

func jumpTo(b, next *ir.Block) {
	end := b.Terminator()
	end.Op, end.Args, b.Succs = ir.Jump, nil, []*ir.Block{next}
}

// mergeBlocks goes round empty blocks and joins blocks that always follow one another.
func (f *function) mergeBlocks() (changed bool) {
	if changed = f.bypassEmptyBlocks(); changed {
		f.reorder()
	}
	joined := false
	for _, b := range f.Blocks {
		for len(b.Succs) == 1 && len(b.Succs[0].Preds) == 1 {
			next := b.Succs[0]
			b.Instrs = append(b.Instrs[:len(b.Instrs)-1], next.Instrs...)
			b.Succs, next.Succs, joined = next.Succs, nil, true
		}
	}
	if joined {
		f.reorder()
	}
	return changed || joined
}

// bypassEmptyBlocks spares the heads of loops, or a loop would fuse with the first one inside it.
func (f *function) bypassEmptyBlocks() (changed bool) {
	for _, b := range slices.Backward(f.Blocks) {
		for i, next := range b.Succs {
			if len(next.Instrs) == 1 && len(next.Succs) == 1 && !next.IsHeader() {
				b.Succs[i], changed = next.Succs[0], true
			}
		}
		if len(b.Succs) == 2 && b.Succs[0] == b.Succs[1] {
			jumpTo(b, b.Succs[0])
			changed = true
		}
	}
	return changed
}
