package summary

import (
	"context"
	"slices"

	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/machine"
	"github.com/irqcheck/irqcheck/internal/prove/bdd"
	"github.com/irqcheck/irqcheck/ir"
)

// outcome is what is known of the calls of a plan. Now is the state in which one begins, and Next holds its arguments.
type outcome struct {
	// summary leads to the states in which it returns, and found has those from which it completes a race.
	summary, found bdd.Node
	round          int // in which they were last worked out
	final          bool
}

// solver works out each plan when it is first called. Where that goes in circles, it repeats until nothing grows.
type solver struct {
	round int
	// circular is set once an outcome has been used that may yet grow, and grown once one has.
	circular, grown bool
	arrivals        map[contexts]bdd.Node      // any number of them, once that is final
	turns           map[*flow.Context]bdd.Node // any one operation of a task
	closures        map[bdd.Node]bdd.Node
	// gaps has the result of each relation on each set of states.
	gaps map[[2]bdd.Node]bdd.Node
	done <-chan struct{}
}

func newSolver() solver {
	return solver{arrivals: map[contexts]bdd.Node{}, closures: map[bdd.Node]bdd.Node{}, gaps: map[[2]bdd.Node]bdd.Node{}, turns: map[*flow.Context]bdd.Node{}}
}

// states is a set of them. No arrival of a handler in closed leads out of it.
type states struct {
	set    bdd.Node
	closed contexts
}

// races returns the values of the monitor's unknowns with which a race may happen.
func (p *pass) races(ctx context.Context) bdd.Node {
	p.done = ctx.Done()
	for id, c := range p.Contexts {
		if p.handlers = append(p.handlers, nil); c.Handler != nil {
			p.handlers[id] = p.rootsOf(id, true)
		}
		if len(p.handlers[id])+len(p.chores[c]) > 0 {
			p.active |= 1 << id
		}
	}
	roots := p.rootsOf(p.victim.ID, false)
	p.arrange()
	p.settle(slices.Concat(p.handlers...))
	p.settle(roots)
	found := bdd.False
	for _, root := range roots {
		found = p.Or(found, root.found)
	}
	return p.And(found, p.start())
}

// rootsOf returns nothing if a context does not matter.
func (p *pass) rootsOf(context int, intruding bool) (plans []*plan) {
	for _, r := range p.roots[context] {
		if l := p.planOf(role{r, intruding}); l != nil {
			plans = append(plans, l)
		}
	}
	return plans
}

// start returns the states in which the victim begins.
func (p *pass) start() bdd.Node {
	var begun uint64
	if p.automaton.Start == defect.AtReset {
		begun = 1
	}
	start := p.hasBits(p.progress(bdd.Now), ^begun, begun)
	if p.victim.Handler != nil {
		return p.And(start, p.admits(p.victim.Handler))
	}
	for _, f := range p.flags {
		if content, known := p.atReset(f.location); known && p.victim == p.Contexts[0] {
			start = p.And(start, p.shows(f, f.mask, content))
		}
	}
	return start
}

func (p *pass) shows(f *flag, mask, content uint8) bdd.Node {
	mask &= f.mask
	return p.hasBits(p.word(holder{flag: f}, 8, uint64(mask), bdd.Now), uint64(mask&^content), uint64(mask&content))
}

// admits returns the states in which no gate that is kept holds off a handler.
func (p *pass) admits(h *ir.Handler) bdd.Node {
	return machine.Enabled[bdd.Node](keptGates{logic{p}}, &p.Program.Controller, h)
}

// keptGates knows the gates that are flags. All else about an arrival is left to the static analysis.
type keptGates struct{ logic }

// logic is that of the diagrams.
type logic struct{ *pass }

func (logic) Not(x bdd.Node) bdd.Node { return x.Not() }

func (logic) Bool(holds bool) bdd.Node {
	if holds {
		return bdd.True
	}
	return bdd.False
}

func (keptGates) Exceeds(_, _ *ir.Formula) bdd.Node { return bdd.True }

func (k keptGates) Holds(gates []ir.Bits) bdd.Node {
	open := bdd.True
	for _, gate := range gates {
		if f := flagAt(k.flags, location{ir.Device, int64(gate.Address)}); f != nil {
			open = k.And(open, k.shows(f, gate.Mask, gate.Value))
		}
	}
	return open
}

func (p *pass) settle(plans []*plan) {
	for again := true; again && !p.Spent(); again = p.circular && p.grown {
		p.round, p.circular, p.grown = p.round+1, false, false
		for _, l := range plans {
			p.solve(l)
		}
	}
	for _, l := range p.plans {
		l.final = l.final || l.round == p.round
	}
}

func (p *pass) solve(l *plan) {
	if l.final {
		return
	}
	if l.round == p.round {
		p.circular = true
		return
	}
	outer, before := p.circular, l.outcome
	l.round, p.circular = p.round, false
	returned, found := p.explore(l)
	l.summary, l.found = p.Or(l.summary, p.fromOutside(returned)), p.Or(l.found, p.fromOutside(found))
	p.grown = p.grown || l.summary != before.summary || l.found != before.found
	l.final, p.circular = !p.circular, p.circular || outer
}

// fromOutside turns the states of a call, beside those in which it began, into a step of its caller.
func (p *pass) fromOutside(set bdd.Node) bdd.Node {
	return p.Rename(set, func(v bdd.Variable) bdd.Variable {
		if _, shared := slices.BinarySearch(p.shared, v.Slot()); shared {
			return bdd.At(v.Slot(), v.Age()+1)
		}
		if p.fixed[v.Slot()] {
			return v
		}
		return bdd.At(v.Slot(), bdd.Next)
	})
}

// unchanged returns the states that are what they were earlier.
func (p *pass) unchanged(slots []int) bdd.Node {
	var each []bdd.Node
	for _, slot := range slots {
		each = append(each, p.Same(p.Var(bdd.At(slot, bdd.Earlier)), p.Var(bdd.At(slot, bdd.Now))))
	}
	return p.All(each...)
}

// entryOf returns the states in which a call begins: all, but for the victim's first.
func (p *pass) entryOf(l *plan) bdd.Node {
	progress := p.progress(bdd.Now)
	entry := p.And(p.unchanged(p.shared), p.Or(progress[0], p.hasBits(progress, ^uint64(0), 0)))
	if !l.intruding && len(l.callers) == 0 {
		entry = p.start()
	} else if !p.fromReset && !l.intruding {
		// Ahead of the first access, flags may change in any way as a call begins. That makes the diagrams far smaller.
		entry = p.Or(entry, p.And(p.hasBits(progress, ^uint64(0), 0), p.hasBits(p.progress(bdd.Earlier), ^uint64(0), 0)))
	}
	for i, param := range l.Params {
		if bits := l.live[0].of(param); bits != 0 {
			entry = p.And(entry, p.allows(p.word(holderOf(l.Function, param), l.Regs[param].Width, bits, bdd.Now), bits, l.params[i]))
		}
		for _, v := range p.variablesOf(l.Function, demand{{param, l.arguments().of(param)}}, bdd.Now) {
			entry = p.And(entry, p.unchanged([]int{v.Slot()}))
		}
	}
	return entry
}

// explore returns the states in which a call returns, and those of its start from which it completes a race.
func (p *pass) explore(l *plan) (returned, found bdd.Node) {
	reached := slices.Repeat([]states{{bdd.False, ^contexts(0)}}, len(l.Blocks))
	stale, turns := make([]bool, len(l.Blocks)), make([]int, len(l.Blocks))
	reached[0], stale[0], returned = states{set: p.entryOf(l)}, true, bdd.False
	for at := 0; at < len(stale) && !p.hasToStop(); {
		block, wanted := l.Blocks[at], stale[at] && len(l.blocks[at]) > 0
		if stale[at], at = false, at+1; !wanted {
			continue
		}
		if l.code[block.Index] == nil {
			l.code[block.Index] = p.compile(l, block)
		}
		if turns[block.Index]++; turns[block.Index] > p.Params.Prove.TurnsOfLoop && block.IsHeader() {
			registers := p.SetOf(p.variablesOf(l.Function, l.live[block.Index], bdd.Now)...)
			reached[block.Index].set = p.Exists(registers, reached[block.Index].set, bdd.True)
		}
		last := p.run(l.code[block.Index].steps, reached[block.Index], nil)
		for _, e := range l.code[block.Index].exits {
			if next := p.run(e.steps, last, nil); e.to == nil {
				returned = p.Or(returned, next.set)
			} else if p.join(&reached[e.to.Index], next) {
				stale[e.to.Index], at = true, min(at, e.to.Index)
			}
		}
	}
	found = bdd.False
	for i, code := range l.code {
		if code != nil && !l.intruding && slices.ContainsFunc(code.steps, step.mayComplete) {
			p.run(code.steps, reached[i], &found)
		}
	}
	return returned, found
}

func (p *pass) hasToStop() bool {
	select {
	case <-p.done:
		return true
	default:
		p.Spend(1)
		return p.Spent()
	}
}

// join adds states to some others, and reports whether any is new.
func (p *pass) join(known *states, more states) bool {
	all := p.Or(known.set, more.set)
	if all == known.set {
		return false
	}
	if all != more.set {
		more.closed &= known.closed
	}
	*known = states{all, more.closed}
	return true
}

func (s step) mayComplete() bool {
	return s.completes != bdd.False || slices.ContainsFunc(s.calls, func(c call) bool { return c.found != bdd.False })
}

// run takes some steps. Unless found is nil, it adds to that the earlier states from which they complete a race.
func (p *pass) run(steps []step, now states, found *bdd.Node) states {
	for _, s := range steps {
		if now.set == bdd.False {
			break
		}
		if found != nil {
			*found = p.Or(*found, p.completions(s, now.set))
		}
		switch {
		case s.calls != nil:
			now = states{set: p.afterCall(s, now)}
		case s.others != 0:
			now = p.afterGap(s.others, now)
		default:
			if now.set = p.Image(s.gone, now.set, s.relation); s.stirs {
				now.closed = 0
			}
		}
	}
	return now
}

func (p *pass) completions(s step, set bdd.Node) bdd.Node {
	completes := s.completes
	for _, c := range s.calls {
		completes = p.Or(completes, p.Exists(c.params, c.arguments, c.found))
	}
	return p.Exists(s.all, set, completes)
}

func (p *pass) afterCall(s step, now states) bdd.Node {
	after := bdd.False
	if s.skips {
		after = p.afterGap(s.others, now).set
	}
	for _, c := range s.calls {
		p.solve(c.plan)
		after = p.Or(after, p.Image(s.gone, now.set, p.Exists(c.params, c.arguments, c.summary)))
	}
	return after
}
