package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// routine is an instance, with what the static analysis knows of each instruction at hand.
type routine struct {
	*flow.Instance
	*outline
	blocks [][]operation // by index; empty if it is never entered
	params []value.Value
}

type operation struct {
	*ir.Instr
	// effect is set for events and calls.
	effect  *flow.Effect
	targets []ir.Span
	// static is where an access points on any path.
	static touch
}

func (x *index) routineOf(in *flow.Instance) *routine {
	return x.routines.Get(in, func(in *flow.Instance) *routine {
		r := &routine{Instance: in, outline: x.outline(in.Func), blocks: make([][]operation, len(in.Func.Blocks))}
		for _, block := range in.Func.Blocks {
			if in.Reached(block) {
				r.blocks[block.Index] = x.operationsOf(in, block)
			}
		}
		entry := in.Before(in.Func.Blocks[0].Instrs[0])
		for _, param := range in.Func.Params {
			r.params = append(r.params, entry.Register(param).Set)
		}
		return r
	})
}

func (x *index) operationsOf(in *flow.Instance, block *ir.Block) []operation {
	ops := make([]operation, len(block.Instrs))
	for i, instr := range block.Instrs {
		if ops[i].Instr = instr; instr.Op.IsEvent() || instr.Op == ir.Call {
			effect := x.EffectOf(in, instr)
			ops[i].effect = &effect
		}
		if instr.Op.IsAccess() {
			ops[i].targets, ops[i].static = in.Touches(instr), x.touchAt(ops[i].effect.Address, instr)
		}
	}
	return ops
}

func (o *operation) mayTouch(span ir.Span) bool { return slices.ContainsFunc(o.targets, span.Overlaps) }

// placesOf returns where, in any instance, some instructions may touch a span. Without one, it returns all their places.
func (x *index) placesOf(instrs []*ir.Instr, span ir.Span) (places []flow.CallEdge) {
	for _, instr := range instrs {
		for _, in := range x.Instances(instr.Block.Func) {
			if in.Reached(instr.Block) && (span.Object == 0 || slices.ContainsFunc(in.Touches(instr), span.Overlaps)) {
				places = append(places, flow.CallEdge{Instance: in, Instr: instr})
			}
		}
	}
	return places
}

// concern names some instructions: those at a site, or else those that write or touch a span.
type concern struct {
	site   ir.SiteID
	span   ir.Span
	writes bool
}

// holdersOf returns the instances in which, or in whose calls, such an instruction can run.
func (x *index) holdersOf(c concern) map[*flow.Instance]bool {
	return x.holders.Get(c, func(c concern) map[*flow.Instance]bool {
		instrs := x.bySite[c.site]
		if c.writes {
			instrs = x.writersOf(c.span)
		} else if c.site == 0 {
			instrs = x.touchersOf(c.span)
		}
		holders := map[*flow.Instance]bool{}
		for work := x.placesOf(instrs, c.span); len(work) > 0; work = work[1:] {
			if in := work[0].Instance; !holders[in] {
				holders[in], work = true, append(work, in.Callers...)
			}
		}
		return holders
	})
}

// precision is the values that a search keeps.
type precision struct {
	cells []*followed
	regs  map[*ir.Function][]bool
	// opened has the calls that are followed for what they return or write, though no value of theirs is kept yet.
	opened map[*flow.Instance]bool
	// involved is set once an intruder has had a part in ruling out a route.
	involved bool
}

// followed is a cell of which some bits are kept.
type followed struct {
	*cell
	bits uint64
	// changes says, by context, what another activation may do to it.
	changes []change
}

func newPrecision() *precision {
	return &precision{regs: map[*ir.Function][]bool{}, opened: map[*flow.Instance]bool{}}
}

// followedAt returns all the bits of a span, or nil if they cannot be followed.
func (x *index) followedAt(span ir.Span) *followed {
	return x.followed.Get(span, func(span ir.Span) *followed {
		c := x.cells.Get(span, x.newCell)
		if c == nil || slices.ContainsFunc(c.writers, func(instr *ir.Instr) bool { return !instr.Op.IsAccess() }) {
			return nil
		}
		return &followed{c, ir.Mask(8 * int(span.To-span.From)), x.changesOf(c)}
	})
}

// keepRegister keeps one and all that it is computed from, and reports whether that is new.
func (p *pursuit) keepRegister(f *ir.Function, reg ir.Reg) bool {
	if p.regs[f] == nil {
		p.regs[f] = make([]bool, len(f.Regs))
	}
	if reg == 0 || p.regs[f][reg] {
		return false
	}
	p.regs[f][reg] = true
	for _, instr := range p.outline(f).definitions[reg] {
		if instr.Op.IsPure() {
			for _, arg := range instr.Args {
				p.keepRegister(f, arg.Reg)
			}
		}
	}
	return true
}

// keepBits keeps some of a cell and what is stored there, and reports whether that is new.
func (p *pursuit) keepBits(all *followed, bits uint64) bool {
	if bits &= all.bits; bits == 0 {
		return false
	}
	for _, kept := range p.cells {
		if kept.cell == all.cell {
			before := kept.bits
			kept.bits |= bits
			return kept.bits != before
		}
	}
	p.cells = append(p.cells, &followed{all.cell, bits, all.changes})
	for _, write := range all.writers {
		if targets := p.Targets(write); len(targets) == 1 && write.Args[0].Reg == 0 {
			for _, arg := range write.Args[1:] {
				p.keepRegister(write.Block.Func, arg.Reg)
			}
		}
	}
	return true
}
