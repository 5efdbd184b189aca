package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// source says where a value on a route comes from.
type source struct {
	f    *ir.Function
	reg  ir.Reg
	cell *followed // that it was read from
	uses []use
	// unseen has calls that the route has skipped, and that may have made it.
	unseen []*flow.Instance
	// foreign is set if the intruder has had a hand in it, and stored if it has been through a cell.
	foreign, stored bool
}

// use is an operand. Of the bits that are asked of the result, it provides those in through, and for any it needs all of always.
type use struct {
	*source
	through, always uint64
}

const allBits = ^uint64(0)

// activation is a call on a route.
type activation struct {
	*routine
	holding []word
	sources []*source
	call    *operation // that it waits for; nil if it waits for an arrival
}

// checker runs a route with every value kept.
type checker struct {
	tracer
	sources []*source // by register
	written []*source // by cell
	callers []activation
	// addresses are those of the accesses that concern the defect.
	addresses []use
	// conflicts are what the route cannot meet, in its order.
	conflicts [][]use
	// tests are the conditions that could go either way, and skipped the calls that the route has not entered.
	tests    []use
	skipped  []*flow.Instance
	admitted flow.ContextSet
	astray   bool // the defect cannot happen any more
}

// refine keeps the values behind one conflict of a route, and reports whether there were any that it did not keep yet.
func (p *pursuit) refine(route []leg) bool {
	c := &checker{tracer: tracer{pursuit: p}}
	if p.first == 0 {
		c.advance = advance{begun: true, pending: p.intrusions, firstBytes: p.from, lastBytes: p.to}
	}
	c.enter(route[0].routine, nil, nil)
	for i, l := range route {
		c.follow(l, route[min(i+1, len(route)-1)])
	}
	if slices.ContainsFunc(c.conflicts, func(uses []use) bool { return isForeign(uses) && p.keep(uses) }) {
		p.involved = true
		return true
	}
	if p.intrusions != 0 && !p.involved {
		return false // what the victim does alone has been looked into already
	}
	// Registers cost few states, since they end with their call. Those near the last access rule out most.
	grown := false
	for _, uses := range c.conflicts {
		grown = !isStored(uses) && p.keep(uses) || grown
	}
	return grown || slices.ContainsFunc(c.conflicts, p.keep) || p.open(c.tests)
}

// open follows from now on the calls that may decide some tests, and reports whether there were any.
func (p *pursuit) open(tests []use) (grown bool) {
	seen := map[*source]bool{nil: true}
	for work := tests; len(work) > 0; work = work[1:] {
		if s := work[0].source; !seen[s] {
			seen[s], work = true, append(work, s.uses...)
			for _, in := range s.unseen {
				grown, p.opened[in] = grown || !p.opened[in], true
			}
		}
	}
	return grown
}

func (p *pursuit) keep(uses []use) (grown bool) {
	asked := map[*source]uint64{}
	for work := slices.Clone(uses); len(work) > 0; work = work[1:] {
		s, bits := work[0].source, work[0].always
		if s == nil || asked[s]&bits == bits {
			continue
		}
		asked[s] |= bits
		grown = p.keepRegister(s.f, s.reg) || grown
		grown = s.cell != nil && p.keepBits(s.cell, bits) || grown
		for _, u := range s.uses {
			work = append(work, use{source: u.source, always: bits&u.through | u.always})
		}
	}
	return grown
}

func (c *checker) enter(r *routine, args []word, sources []*source) {
	c.routine, c.holding, c.sources = r, make([]word, len(r.Func.Regs)), make([]*source, len(r.Func.Regs))
	for i, param := range r.Func.Params {
		var uses []use
		if i < len(sources) {
			uses = []use{{source: sources[i], through: allBits}}
		}
		c.set(param, c.argument(args, i), uses...)
	}
}

func (c *checker) source(reg ir.Reg, uses ...use) *source {
	return &source{f: c.Func, reg: reg, uses: uses, foreign: c.intruding || isForeign(uses), stored: isStored(uses)}
}

func isStored(uses []use) bool {
	return slices.ContainsFunc(uses, func(u use) bool { return u.source != nil && u.stored })
}

func isForeign(uses []use) bool {
	return slices.ContainsFunc(uses, func(u use) bool { return u.source != nil && u.foreign })
}

func (c *checker) set(reg ir.Reg, w word, uses ...use) *source {
	s := c.source(reg, uses...)
	if reg != 0 {
		c.holding[reg], c.sources[reg] = w, s
	}
	return s
}

func (c *checker) whole(arg ir.Operand) use { return use{source: c.sources[arg.Reg], always: allBits} }

func (c *checker) follow(l, next leg) {
	c.current = c.current[:0]
	for i := range l.ops {
		o, last := &l.ops[i], i == len(l.ops)-1
		switch {
		case last && l.end == calls:
			c.call(o, next.routine)
		case last && l.end == arrives:
			c.gap(o)
			c.callers, c.intruding = append(c.callers, activation{c.routine, c.holding, c.sources, nil}), true
			c.enter(next.routine, nil, nil)
		case last && l.end == grants:
			c.pending = 0
		case o.Op == ir.Branch:
			c.branch(l)
		case o.Op == ir.Return:
			c.leave(o, next)
		case o.Op.IsPure():
			c.set(o.Dst, c.compute(o.Instr), c.usesOf(o.Instr)...)
		case o.effect == nil:
			c.set(o.Dst, anything)
		default:
			c.gap(o)
			c.perform(l.ops[:i+1], last && l.end == begins, last && l.end == finishes)
		}
	}
}

// usesOf returns the operands of a pure instruction, with no more bits than its result can depend on.
func (c *checker) usesOf(instr *ir.Instr) (uses []use) {
	for i, arg := range instr.Args {
		u, other := c.whole(arg), instr.Args[len(instr.Args)-1-i]
		switch instr.Op {
		case ir.And:
			u.through, u.always = allBits, 0
			if other.Reg == 0 {
				u.through = other.Bits
			}
		case ir.Or, ir.Xor, ir.Copy, ir.ZExt, ir.SExt, ir.Trunc:
			u.through, u.always = allBits, 0
		case ir.Eq, ir.Ne:
			x, y := c.bits(c.operand(arg), int(arg.Width)), c.bits(c.operand(other), int(arg.Width))
			if differ := x.Ones&y.Zeros | x.Zeros&y.Ones; differ != 0 && differ&(differ-1) == 0 {
				u.always = differ
			}
		}
		if u.source != nil {
			uses = append(uses, u)
		}
	}
	return uses
}

func (c *checker) gap(o *operation) {
	if others := o.effect.Others; others != c.admitted && others.Len() > 0 {
		c.disturb(others)
		c.admitted = others
	} else if others.Len() > 0 {
		c.current = c.current[:0]
	}
}

// cellFor returns the cell of an access, which is followed from now on, or -1.
func (c *checker) cellFor(t touch) int {
	cell := c.cellOf(t)
	if cell < 0 && t.exact {
		if at := c.followedAt(t.span); at != nil {
			cell, c.cells, c.values, c.written = len(c.values), append(c.cells, at), append(c.values, anything), append(c.written, nil)
			if c.kind == race.Order {
				c.values[cell] = c.name(at.atReset) // a guess, which the next search puts right
			}
		}
	}
	return cell
}

func (c *checker) perform(ops []operation, first, last bool) {
	o := &ops[len(ops)-1]
	if !o.Op.IsAccess() {
		c.skip(o)
		return
	}
	t, address := c.touched(o), c.whole(o.Args[0])
	if o.static.exact {
		address = use{}
	}
	cell := c.cellFor(t)
	if o.Op == ir.Load {
		c.read(o, cell, address)
	} else if c.store(o, t) && cell >= 0 {
		c.written[cell] = c.source(0, address, use{source: c.sources[o.Args[len(o.Args)-1].Reg], through: allBits})
	}
	if cell >= 0 {
		c.admitted = flow.ContextSet{}
	}
	if !c.concerns(o) || c.astray || !c.begun && !first {
		return
	}
	c.addresses = append(c.addresses, use{source: c.source(0, address), always: allBits})
	switch seen := c.observe(o, t); {
	case first && seen == beginning:
		c.begin(ops, t, c.narrowing(address))
	case first, seen == frustration, last && seen != completion:
		c.astray, c.conflicts = true, append(c.conflicts, c.addresses)
	}
}

// skip passes an event that is no access, or a call that the route does not enter.
func (c *checker) skip(o *operation) {
	if o.Dst != 0 {
		c.set(o.Dst, c.staticResult(o)).unseen = c.Callees(o.Instr)
	}
	for _, in := range c.Callees(o.Instr) {
		if !slices.Contains(c.skipped, in) {
			c.skipped = append(c.skipped, in)
		}
	}
}

func (c *checker) read(o *operation, cell int, address use) {
	if o.Dst == 0 {
		return
	}
	result, some := c.load(o, cell)
	var s *source
	if cell < 0 || c.values[cell] == anything {
		s = c.set(o.Dst, result)
	} else {
		s = c.set(o.Dst, result, address, use{source: c.written[cell], through: allBits})
		s.cell, s.stored = c.cells[cell], true
	}
	if cell >= 0 {
		writing := c.holdersOf(concern{span: c.cells[cell].Span, writes: true})
		s.unseen = slices.DeleteFunc(slices.Clone(c.skipped), func(in *flow.Instance) bool { return !writing[in] })
	}
	if !some {
		c.conflicts = append(c.conflicts, []use{{source: s, always: allBits}})
		c.values[cell] = anything
	}
}

func (c *checker) branch(l leg) {
	o := l.ops[len(l.ops)-1]
	condition := c.whole(o.Args[0])
	if c.mayBe(c.operand(o.Args[0]), uint64(1-l.way)) {
		if c.begun && c.Feasible(o.Block, o.Block.Succs[1-l.way]) {
			c.tests = append(c.tests, condition)
		}
		c.narrow(l.ops, l.way, c.narrowing(condition))
		return
	}
	c.conflicts = append(c.conflicts, []use{condition})
}

// narrowing returns what notes that a register or a cell now depends on a reason too.
func (c *checker) narrowing(reason use) func(*word, ir.Reg, int) {
	return func(_ *word, reg ir.Reg, cell int) {
		if cell >= 0 {
			c.written[cell] = c.source(0, reason, use{source: c.written[cell], through: allBits})
		} else {
			c.sources[reg] = c.source(reg, reason, use{source: c.sources[reg], through: allBits})
		}
	}
}

func (c *checker) call(o *operation, callee *routine) {
	var args []word
	var sources []*source
	for _, arg := range o.Args[1:] {
		args, sources = append(args, c.operand(arg)), append(sources, c.sources[arg.Reg])
	}
	c.callers = append(c.callers, activation{c.routine, c.holding, c.sources, o})
	c.enter(callee, args, sources)
}

func (c *checker) leave(o *operation, next leg) {
	result, from := anything, use{through: allBits}
	if len(o.Args) > 0 {
		result, from.source = c.operand(o.Args[0]), c.sources[o.Args[0].Reg]
	}
	var caller activation
	if n := len(c.callers); n > 0 {
		caller, c.callers = c.callers[n-1], c.callers[:n-1]
	} else {
		call, regs := next.resumes().Instr, len(next.Func.Regs)
		caller = activation{next.routine, make([]word, regs), make([]*source, regs), &next.blocks[call.Block.Index][call.Index()]}
	}
	c.routine, c.holding, c.sources = caller.routine, caller.holding, caller.sources
	if caller.call == nil {
		c.intruding, c.admitted = false, flow.ContextSet{}
	} else if caller.call.Dst != 0 {
		c.set(caller.call.Dst, c.resultAfter(caller.call, result), from)
	}
}
