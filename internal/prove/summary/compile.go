package summary

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/prove/bdd"
	"github.com/irqcheck/irqcheck/ir"
)

// code is a block as steps between sets of states.
type code struct {
	steps []step
	exits []exit
}

// exit leads to another block, or if there is none, back to the caller.
type exit struct {
	steps []step
	to    *ir.Block
}

// step is a transition, a gap in which others run, or a call.
type step struct {
	// relation leads from one state to the next, in which the variables in gone are new or forgotten.
	relation bdd.Node
	gone     bdd.Set
	// stirs is set if it reads or changes what others do.
	stirs bool
	// completes is when it completes a race, and all has the variables of the state ahead of it.
	completes bdd.Node
	all       bdd.Set
	// others is who may run, in a gap or in a callee that does not matter.
	others contexts
	calls  []call
	// skips is set if there is such a callee.
	skips bool
}

// call is a callee, and the relation that gives the variables in params their values.
type call struct {
	*plan
	arguments bdd.Node
	params    bdd.Set
}

// compiler runs the operations of a block on functions of the state, and makes a step of them whenever others can tell.
type compiler struct {
	*pass
	plan  *plan
	steps []step
	// held is the bits of registers that the state has, and values what has been computed since.
	held   demand
	values map[ir.Reg]bdd.Word
	// guard holds of the state, and of the values that have been chosen.
	guard   bdd.Node
	chosen  demand
	stirs   bool
	pending contexts // who may have run since the last gap
}

func (p *pass) compile(l *plan, block *ir.Block) *code {
	ops := l.blocks[block.Index]
	p.Spend(1 + len(ops)/4)
	live := make([]demand, len(ops)+1)
	live[len(ops)] = l.atEnd(block)
	for i := range slices.Backward(ops) {
		live[i] = p.before(l, &ops[i], live[i+1])
	}
	c := &compiler{pass: p, plan: l, held: live[0], guard: bdd.True}
	for i := range ops {
		switch o := &ops[i]; {
		case o.Op.IsTerminator():
			return c.end(o)
		case o.effect != nil && !o.reached:
			return &code{steps: c.steps}
		default:
			c.perform(o, live[i], live[i+1])
		}
	}
	return &code{}
}

func (c *compiler) perform(o *operation, before, after demand) {
	wanted := after.of(o.Dst)
	if wanted != 0 && c.chosen.of(o.Dst) != 0 {
		c.commit(before, bdd.True, nil)
	}
	switch {
	case o.effect == nil:
		if wanted != 0 {
			c.set(o.Dst, c.compute(o, wanted))
		}
	case o.Op == ir.Call:
		c.call(o, before, wanted)
	default:
		c.event(o, before, after)
	}
}

func (c *compiler) event(o *operation, before, after demand) {
	wanted, watched := after.of(o.Dst), c.watched[cast{o, c.plan.intruding}]
	reads := o.Op == ir.Load && slices.ContainsFunc(c.contacts[o], func(t contact) bool { return t.exact && uint8(wanted>>t.up)&t.mask != 0 })
	writes := o.Op != ir.Load && len(c.contacts[o]) > 0
	if c.pending |= o.others & c.active; reads || writes || watched {
		c.gap(before)
		c.stirs = true
	}
	change, completes := bdd.True, bdd.False
	var changed []bdd.Variable
	if watched {
		change, completes = c.observe(o, c.plan.intruding, c.aimOf(o))
		changed = c.progressVariables()
	}
	if writes {
		stored, flags := c.store(o, false)
		change, changed = c.And(change, stored), append(changed, flags...)
	}
	if wanted != 0 {
		c.set(o.Dst, c.load(o, wanted))
	}
	if writes || watched {
		completes, all := c.settled(completes), c.everything()
		c.commit(after, change, changed)
		c.steps[len(c.steps)-1].completes, c.steps[len(c.steps)-1].all = completes, all
	}
}

// everything returns the variables of the present state.
func (c *compiler) everything() bdd.Set {
	return c.SetOf(append(c.sharedVariables(), c.variablesOf(c.plan.Function, c.held, bdd.Now)...)...)
}

// settled returns where a condition and the guard hold for some choice.
func (c *compiler) settled(condition bdd.Node) bdd.Node {
	return c.Exists(c.SetOf(c.variablesOf(c.plan.Function, c.chosen, bdd.Chosen)...), c.guard, condition)
}

// gap lets those run who may have done so by now.
func (c *compiler) gap(live demand) {
	if c.pending != 0 {
		c.commit(live, bdd.True, nil)
		c.steps, c.pending = append(c.steps, step{others: c.pending, completes: bdd.False}), 0
	}
}

// commit makes a step of what has been computed, and of a change to some other variables.
func (c *compiler) commit(live demand, change bdd.Node, changed []bdd.Variable) {
	f, gone := c.plan.Function, demand{}
	for _, n := range c.held {
		if c.values[n.reg] == nil {
			n.bits &^= live.of(n.reg)
		}
		gone = append(gone, n)
	}
	for _, n := range live {
		if computed := c.values[n.reg]; computed != nil {
			change = c.And(change, c.copies(holderOf(f, n.reg), n.bits, computed))
		}
	}
	s := step{relation: c.settled(change), gone: c.SetOf(append(changed, c.variablesOf(f, gone, bdd.Now)...)...), stirs: c.stirs, completes: bdd.False}
	if s.relation != bdd.True || s.gone != c.SetOf() {
		c.steps = append(c.steps, s)
	}
	c.held, c.values, c.guard, c.chosen, c.stirs = live, nil, bdd.True, nil, false
}

// copies returns the relation that gives some bits of a holder those of a word.
func (p *pass) copies(h holder, bits uint64, w bdd.Word) bdd.Node {
	var each []bdd.Node
	for bit := range eachBit(bits & ir.Mask(len(w))) {
		each = append(each, p.Same(p.variable(h, bit, bdd.Next), w[bit]))
	}
	return p.All(each...)
}

func (c *compiler) call(o *operation, before demand, wanted uint64) {
	s := step{others: o.others & c.active, stirs: true, completes: bdd.False}
	var callees []*plan
	for _, r := range o.callees {
		if callee := c.plans[role{r, c.plan.intruding}]; callee != nil {
			callees = append(callees, callee)
		}
	}
	if len(callees) == 0 {
		if c.pending |= s.others; wanted != 0 {
			c.set(o.Dst, c.choose(o.Dst, wanted, o.result))
		}
		return
	}
	c.gap(before)
	c.commit(before, bdd.True, nil)
	for _, callee := range callees {
		s.calls = append(s.calls, c.passTo(callee, o))
	}
	s.skips, s.gone, s.all = len(callees) < len(o.callees), c.SetOf(c.sharedVariables()...), c.everything()
	if c.steps = append(c.steps, s); c.exportsTo(c.plan, o) {
		c.held = c.held.set(resultReg, ^uint64(0))
		if wanted != 0 {
			c.set(o.Dst, c.narrowed(c.word(holderOf(nil, resultReg), c.plan.Regs[o.Dst].Width, wanted, bdd.Now), wanted, o.result))
		}
	} else if wanted != 0 {
		c.set(o.Dst, c.choose(o.Dst, wanted, o.result))
	}
}

func (c *compiler) passTo(callee *plan, o *operation) call {
	arguments, passed := bdd.True, demand{}
	for i, param := range callee.Params {
		bits := callee.arguments().of(param)
		if passed = passed.set(param, bits); bits != 0 && i+1 < len(o.Args) {
			arguments = c.And(arguments, c.copies(holderOf(callee.Function, param), bits, c.operand(o.Args[i+1]).Resize(callee.Regs[param].Width)))
		}
	}
	return call{callee, arguments, c.SetOf(c.variablesOf(callee.Function, passed, bdd.Next)...)}
}

func (c *compiler) end(o *operation) *code {
	result := &code{steps: c.steps}
	leave := func(to *ir.Block, live demand, condition bdd.Node) {
		way := *c
		way.steps, way.guard = nil, c.And(c.guard, condition)
		way.commit(live, bdd.True, nil)
		way.gap(live)
		result.exits = append(result.exits, exit{way.steps, to})
	}
	if o.Op == ir.Return {
		var live demand
		if c.plan.exports && len(o.Args) > 0 {
			c.set(resultReg, c.operand(o.Args[0]))
			live = demand{{resultReg, ir.Mask(int(o.Args[0].Width))}}
		}
		leave(nil, live, bdd.True)
	}
	for i, next := range o.Block.Succs {
		condition := bdd.True
		if c.plan.tests[o.Block.Index] {
			condition = c.operand(o.Args[0])[0] ^ bdd.Node(i)
		}
		if c.plan.feasible(o.Block, next) {
			leave(next, c.plan.live[next.Index], condition)
		}
	}
	return result
}
