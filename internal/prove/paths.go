package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// symbol is a value as a term. Its origin is zero if it has none or an unknown one.
type symbol struct {
	bits   term.Term
	origin ir.ObjectID
}

// paths is all the ways to one place in a call.
type paths struct {
	guard term.Term
	regs  map[ir.Reg]symbol
	// cells has what each steady cell holds, and then what an intruder may have seen there.
	cells []term.Term
}

// sweep goes through one function. It takes the first turn of a loop as it is, and all the others as one
// turn that starts with any value in whatever the loop changes.
type sweep struct {
	*conditioner
	*outline
	f       *ir.Function
	entries []*paths // by block
	again   []*paths // by block: what comes back to the start of a loop
	// visit sees each instruction that is not pure, before it is executed.
	visit func(instr *ir.Instr, p *paths)
}

func (r *conditioner) newSweep(f *ir.Function, visit func(*ir.Instr, *paths)) *sweep {
	return &sweep{r, r.outline(f), f, make([]*paths, len(f.Blocks)), make([]*paths, len(f.Blocks)), visit}
}

// from follows paths that stand before an instruction to the end of the call. The first one is not visited.
func (w *sweep) from(start *ir.Instr, p *paths) {
	w.execute(start, p)
	w.block(start.Block, start.Block.Instrs[start.Index()+1:], p)
	w.blocks(0, len(w.f.Blocks)-1, nil)
}

// whole follows paths from the entry of the function.
func (w *sweep) whole(p *paths) {
	w.entries[0] = p
	w.blocks(0, len(w.f.Blocks)-1, nil)
}

// blocks runs those of one loop, or of the function if it is nil.
func (w *sweep) blocks(first, last int, within *ir.Loop) {
	for i := first; i <= last && w.fuel >= 0; i++ {
		b := w.f.Blocks[i]
		if loop := b.Loop; loop != within {
			for loop.Parent != within {
				loop = loop.Parent
			}
			w.loop(loop)
			i = loop.Last
		} else if p := w.entries[i]; p != nil {
			w.entries[i] = nil
			w.block(b, b.Instrs, p)
		}
	}
}

func (w *sweep) loop(loop *ir.Loop) {
	w.blocks(loop.First, loop.Last, loop)
	p := w.again[loop.First]
	if p == nil {
		return
	}
	for _, reg := range w.live[loop.First] {
		if w.changes(loop, reg) {
			p.regs[reg] = symbol{bits: w.later(counter{loop, w.f, reg}, p.regs[reg].bits)}
		}
	}
	for _, b := range w.f.Blocks[loop.First : loop.Last+1] {
		for _, instr := range b.Instrs {
			w.spoil(instr, p)
		}
	}
	w.entries[loop.First] = p
	w.blocks(loop.First, loop.Last, loop)
	w.again[loop.First] = nil
}

func (w *sweep) block(b *ir.Block, instrs []*ir.Instr, p *paths) {
	w.fuel -= len(instrs)
	for _, instr := range instrs {
		if !instr.Op.IsPure() {
			w.visit(instr, p)
		}
		if p.guard == term.False {
			return
		}
		w.execute(instr, p)
	}
	for i, next := range b.Succs {
		if !w.feasible[b.Index][i] {
			continue
		}
		guard := p.guard
		if w.feasible[b.Index] == [2]bool{true, true} {
			guard = w.b.And(guard, w.b.Eq(w.read(b.Terminator().Args[0], p).bits, w.b.Bool(i == 0)))
		}
		to := &w.entries[next.Index]
		if next.Index <= b.Index {
			to = &w.again[next.Index]
		}
		w.merge(to, p, guard, w.live[next.Index])
	}
}

// merge adds paths, under a guard that excludes those that are there, with only some of their registers.
func (r *conditioner) merge(into **paths, p *paths, guard term.Term, regs []ir.Reg) {
	if r.fuel -= len(regs) / 2; guard == term.False {
		return
	}
	old := *into
	if old == nil {
		*into = &paths{guard, make(map[ir.Reg]symbol, len(regs)), slices.Clone(p.cells)}
		for _, reg := range regs {
			(*into).regs[reg] = p.regs[reg]
		}
		return
	}
	old.guard = r.b.Or(old.guard, guard)
	for _, reg := range regs {
		was, now := old.regs[reg], p.regs[reg]
		if was.origin != now.origin {
			was.origin = 0
		}
		old.regs[reg] = symbol{r.b.Ite(guard, now.bits, was.bits), was.origin}
	}
	for i, was := range old.cells {
		old.cells[i] = r.b.Ite(guard, p.cells[i], was)
	}
}

// choose is merge for paths that may lie in one execution with those that are there.
func (r *conditioner) choose(into **paths, p *paths, guard term.Term, regs []ir.Reg) {
	if *into != nil {
		guard = r.b.And(guard, r.b.Var(1))
	}
	r.merge(into, p, guard, regs)
}
