package summary

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/prove/bdd"
	"github.com/irqcheck/irqcheck/ir"
)

// plan is what a pass keeps of a routine.
type plan struct {
	role
	// tests says, by block, whether its branch is followed by its condition, and live what that takes at the entry of each.
	tests []bool
	live  []demand
	// exports is set if the result is kept. It is not, and nor are the arguments, if the routine is recursive.
	exports, recursive, finished bool
	code                         []*code // by block, once it is entered
	outcome
}

// demand is the bits of registers that are kept at some place.
type demand []need

type need struct {
	reg  ir.Reg
	bits uint64
}

func (d demand) of(reg ir.Reg) uint64 {
	for _, n := range d {
		if n.reg == reg {
			return n.bits
		}
	}
	return 0
}

// set returns a demand with other bits of one register, and leaves the old one as it is.
func (d demand) set(reg ir.Reg, bits uint64) demand {
	if reg == 0 || d.of(reg) == bits {
		return d
	}
	changed := slices.DeleteFunc(slices.Clone(d), func(n need) bool { return n.reg == reg })
	if bits != 0 {
		at, _ := slices.BinarySearchFunc(changed, reg, func(n need, reg ir.Reg) int { return int(n.reg - reg) })
		changed = slices.Insert(changed, at, need{reg, bits})
	}
	return changed
}

func (d demand) with(arg ir.Operand, bits uint64) demand {
	return d.set(arg.Reg, d.of(arg.Reg)|bits&ir.Mask(int(arg.Width)))
}

// planOf returns nil for a routine that does not matter.
func (p *pass) planOf(r role) *plan {
	if known := p.plans[r]; known != nil || !p.matters[r] {
		if known != nil && !known.finished {
			known.recursive = true
		}
		return known
	}
	l := &plan{role: r, tests: make([]bool, len(r.Blocks)), live: make([]demand, len(r.Blocks)), code: make([]*code, len(r.Blocks))}
	l.outcome = outcome{summary: bdd.False, found: bdd.False}
	p.plans[r] = l
	var steering []*origins
	for _, ops := range r.blocks {
		p.Spend(1 + len(ops)/4)
		for i := range ops {
			steering = append(steering, p.steersBy(l, &ops[i])...)
		}
	}
	l.exports = !l.recursive && p.hasTestedResult(r.routine) && slices.ContainsFunc(r.returns(), func(o *operation) bool {
		return len(o.Args) > 0 && (p.originsOf(o.Instr, 0).isLocal() || p.isInformed(l, p.originsOf(o.Instr, 0)))
	})
	p.chooseTests(l, steering)
	p.findDemands(l)
	l.finished = true
	return l
}

// steersBy returns the origins of those operands of an event or a call that are kept.
func (p *pass) steersBy(l *plan, o *operation) (found []*origins) {
	if o.effect == nil {
		return nil
	}
	for _, callee := range o.callees {
		p.planOf(role{callee, l.intruding})
	}
	for i, arg := range o.Args {
		if arg.Reg != 0 && p.needs(l, o, i, 0) != 0 {
			found = append(found, p.originsOf(o.Instr, i))
		}
	}
	return found
}

// isInformed reports whether a kept flag or result goes into an operand.
func (p *pass) isInformed(l *plan, from *origins) bool {
	return slices.ContainsFunc(from.reads, func(r read) bool {
		return slices.ContainsFunc(p.contacts[l.at(r.load)], func(c contact) bool { return c.exact && uint8(r.bits>>c.up)&c.mask != 0 })
	}) || slices.ContainsFunc(from.calls, func(call *ir.Instr) bool { return p.exportsTo(l, l.at(call)) })
}

func (p *pass) exportsTo(l *plan, call *operation) bool {
	return call != nil && slices.ContainsFunc(call.callees, func(r *routine) bool {
		callee := p.plans[role{r, l.intruding}]
		return callee != nil && callee.exports
	})
}

// smallFunction is the most blocks that one may have for its local variables to be kept.
const smallFunction = 32

// chooseTests picks the branches on what is kept for other reasons, and those that count the turns of a loop which changes it.
func (p *pass) chooseTests(l *plan, steering []*origins) {
	computed, loops, params := map[*ir.Instr]bool{}, map[*ir.Loop]bool{}, map[ir.Reg]bool{}
	for _, from := range steering {
		for _, instr := range from.computations {
			computed[instr], loops[instr.Block.Loop] = true, true
		}
		for _, param := range from.params {
			params[param] = true
		}
	}
	for i, ops := range l.blocks {
		if len(ops) == 0 || ops[len(ops)-1].Op != ir.Branch {
			continue
		}
		block := l.Blocks[i]
		from, loop := p.originsOf(block.Terminator(), 0), block.Loop
		leaves := loop != nil && loops[loop] && loop.Contains(block.Succs[0]) != loop.Contains(block.Succs[1])
		l.tests[i] = p.isInformed(l, from) || from.isLocal() && (leaves || p.locals && len(l.Blocks) <= smallFunction && !from.counts) ||
			slices.ContainsFunc(from.computations, func(instr *ir.Instr) bool { return computed[instr] }) ||
			slices.ContainsFunc(from.params, func(param ir.Reg) bool { return params[param] })
	}
}

// needs returns the bits of an operand that are kept, if some of the result are.
func (p *pass) needs(l *plan, o *operation, operand int, result uint64) (bits uint64) {
	const all = ^uint64(0)
	switch {
	case o.Op.IsPure():
		if result != 0 && bdd.Computes(o.Instr) {
			return bdd.Needs(o.Instr, operand, result)
		}
	case o.Op == ir.Branch && l.tests[o.Block.Index], o.Op == ir.Return && l.exports:
		return all
	case o.Op == ir.Call && operand > 0:
		for _, r := range o.callees {
			if callee := p.plans[role{r, l.intruding}]; callee != nil && operand <= len(r.Params) {
				bits |= callee.arguments().of(r.Params[operand-1])
			}
		}
	case !o.Op.IsAccess():
	case operand == 0:
		if p.watched[cast{o, l.intruding}] {
			return ir.Mask(p.addressWidth(o))
		}
	default:
		for _, c := range p.contacts[o] {
			if c.exact {
				bits |= uint64(c.mask) << c.up
			}
		}
	}
	return bits
}

// arguments returns the bits of the parameters that a caller passes.
func (l *plan) arguments() demand {
	if l.recursive {
		return nil
	}
	return l.live[0]
}

// before returns the demand ahead of an operation, given that after it.
func (p *pass) before(l *plan, o *operation, live demand) demand {
	result := live.of(o.Dst)
	if result == 0 && o.Op.IsPure() {
		return live
	}
	live = live.set(o.Dst, 0)
	for i, arg := range o.Args {
		if arg.Reg != 0 {
			live = live.with(arg, p.needs(l, o, i, result))
		}
	}
	return live
}

// atEnd returns the demand after the last operation of a block.
func (l *plan) atEnd(block *ir.Block) (live demand) {
	for _, next := range block.Succs {
		for _, n := range l.live[next.Index] {
			live = live.set(n.reg, live.of(n.reg)|n.bits)
		}
	}
	return live
}

func (p *pass) findDemands(l *plan) {
	stale := slices.Repeat([]bool{true}, len(l.Blocks))
	for at := len(stale) - 1; at >= 0; {
		block, wanted := l.Blocks[at], stale[at] && len(l.blocks[at]) > 0
		if stale[at], at = false, at-1; !wanted {
			continue
		}
		ops, live := l.blocks[block.Index], l.atEnd(block)
		for i := range slices.Backward(ops) {
			p.link(l, &ops[i], live)
			live = p.before(l, &ops[i], live)
		}
		if !slices.Equal(live, l.live[block.Index]) {
			l.live[block.Index] = live
			for _, pred := range block.Preds {
				stale[pred.Index], at = true, max(at, pred.Index)
			}
		}
	}
}
