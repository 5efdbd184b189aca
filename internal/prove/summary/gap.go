package summary

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/prove/bdd"
	"github.com/irqcheck/irqcheck/ir"
)

// afterGap returns the states once some contexts have had their chance to run.
func (p *pass) afterGap(others contexts, now states) states {
	if others&^now.closed == 0 {
		return now
	}
	relation := p.anyArrivals(others)
	after, known := p.gaps[[2]bdd.Node{relation, now.set}]
	if !known {
		after = p.Image(p.SetOf(p.sharedVariables()...), now.set, relation)
		p.gaps[[2]bdd.Node{relation, now.set}], p.gaps[[2]bdd.Node{relation, after}] = after, after
	}
	return states{after, others}
}

// anyArrivals returns the step that some contexts make, however often and long they run.
func (p *pass) anyArrivals(others contexts) bdd.Node {
	if known, ok := p.arrivals[others]; ok {
		return known
	}
	one, final := bdd.False, true
	for id := range eachBit(uint64(others)) {
		one = p.Or(one, p.anyChore(p.Contexts[id]))
		for _, root := range p.handlers[id] {
			p.solve(root)
			one, final = p.Or(one, p.And(p.admits(root.context.Handler), p.withoutCaller(root))), final && root.final
		}
	}
	if _, known := p.closures[one]; !known {
		shared, all := p.SetOf(p.sharedVariables()...), p.unchanged(p.shared)
		for before := bdd.False; all != before && !p.Spent(); all = p.Or(all, p.Image(shared, all, one)) {
			before = all
		}
		p.closures[one] = p.fromOutside(all)
	}
	if final {
		p.arrivals[others] = p.closures[one]
	}
	return p.closures[one]
}

// withoutCaller returns the summary of a handler for any arguments, and without its result.
func (p *pass) withoutCaller(root *plan) bdd.Node {
	return p.Exists(p.SetOf(p.variablesOf(root.Function, root.arguments().set(resultReg, ^uint64(0)), bdd.Next)...), root.summary, bdd.True)
}

// anyChore returns the step of any one operation of another task. It is as if it could store any value that is not constant, at any time.
func (p *pass) anyChore(task *flow.Context) bdd.Node {
	some, known := p.turns[task]
	if known {
		return some
	}
	some = bdd.False
	for _, o := range p.chores[task] {
		if p.watched[cast{o, true}] {
			change, _ := p.observe(o, true, anywhere)
			some = p.Or(some, p.keepingAllBut(p.progressVariables(), change))
		}
		if o.Op != ir.Load && len(p.contacts[o]) > 0 {
			some = p.Or(some, p.choreStore(o))
		}
	}
	p.turns[task] = some
	return some
}

func (p *pass) choreStore(o *operation) bdd.Node {
	change, changed := (&compiler{pass: p}).store(o, slices.ContainsFunc(o.Args[min(len(o.Args), 1):], func(arg ir.Operand) bool { return arg.Reg != 0 }))
	return p.keepingAllBut(changed, change)
}

// keepingAllBut completes a change to some variables of the shared state.
func (p *pass) keepingAllBut(changed []bdd.Variable, change bdd.Node) bdd.Node {
	for _, slot := range slices.Backward(p.shared) {
		if now := bdd.At(slot, bdd.Now); !slices.Contains(changed, now) {
			change = p.And(change, p.Same(p.Var(now), p.Var(bdd.At(slot, bdd.Next))))
		}
	}
	return change
}
