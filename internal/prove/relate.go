package prove

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/encode/blast"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/solver"
)

// Limits of a proof by relations.
const (
	mostScopes  = 4
	mostFuel    = 1_500 // instructions
	largestWalk = 500   // instructions of one function
	mostClauses = 12_000
	// callersUp is how many callers are walked before a function that has just one.
	callersUp = 2
)

// relater writes down, as one term, conditions that every execution with the defect meets.
type relater struct {
	*goal
	b      *term.Builder
	opaque map[term.Term]term.Term
	fuel   int
	// steady are cells that, while the victim is active, only the victim writes.
	steady   []*cell
	changers []*marks // by steady cell: what writes it, and the calls that lead there
	// at is the offset of the byte on which the defect happens.
	at term.Term
}

// proveByRelations shows that the tests and addresses on the way to the defect contradict each other.
func (g *goal) proveByRelations(ctx context.Context) string {
	if !g.fitsScope() || g.MoreScopes || len(g.Scopes) == 0 || len(g.Scopes) > mostScopes {
		return ""
	}
	r := &relater{goal: g, fuel: mostFuel}
	for _, scope := range g.Scopes {
		if sizeOfFunction(scope.Instance.Func) > largestWalk {
			return ""
		}
		if r.steady = g.steadyCells(scope.Instance.Context); !r.promising() {
			return ""
		}
		r.changers = r.changers[:0]
		for _, at := range r.steady {
			r.changers = append(r.changers, r.marksOn(topic{writing: at.Span}, acts))
		}
		r.b, r.opaque = term.New(), map[term.Term]term.Term{}
		if condition := r.condition(scope); r.fuel < 0 || !r.unsatisfiable(ctx, condition) {
			return ""
		}
	}
	return r.reason()
}

// steadyCells returns those among the influences of the goal.
func (g *goal) steadyCells(victim *flow.Context) (steady []*cell) {
	for _, instr := range g.instrs {
		for _, read := range g.influencesOf(instr) {
			at := g.cellAt(read)
			if at != nil && len(steady) < mostCells && g.isSteady(at, victim) &&
				!slices.ContainsFunc(steady, func(old *cell) bool { return old.Overlaps(at.Span) }) {
				steady = append(steady, at)
			}
		}
	}
	return steady
}

func (x *index) isSteady(at *cell, victim *flow.Context) bool {
	writers := x.Writers(at.Span)
	return !slices.ContainsFunc(x.rivals.get(victim, x.rivalsOf), func(c *flow.Context) bool { return writers.Has(c.ID) })
}

// rivalsOf returns the contexts of which another activation may run while one of a context is active.
func (x *index) rivalsOf(victim *flow.Context) (rivals []*flow.Context) {
	for _, c := range x.Contexts {
		if victim.Handler == nil && (c != victim || c.Many) || victim.Handler != nil && c.Handler != nil && x.Preempts(c, victim) {
			rivals = append(rivals, c)
		}
	}
	for i := 0; i < len(rivals) && victim.Handler != nil; i++ {
		for _, c := range x.Contexts {
			if c.Handler != nil && x.Preempts(c, rivals[i]) && !slices.Contains(rivals, c) {
				rivals = append(rivals, c)
			}
		}
	}
	return rivals
}

// promising reports whether two parts of the defect have anything in common to be related by.
func (r *relater) promising() bool {
	if r.Key.Kind == race.Assertion {
		return true
	}
	computed := func(instr *ir.Instr) bool { return instr.Op.IsAccess() && instr.Args[0].Reg != 0 }
	if len(r.sites) == 1 {
		return slices.ContainsFunc(r.instrs, computed)
	}
	guardsIntruder := func(read *ir.Instr) bool { return slices.Contains(r.steady, r.cellAt(read)) }
	if slices.ContainsFunc(r.influencesOf(r.bySite[r.sites[1]][0]), guardsIntruder) {
		return true
	}
	return len(r.sites) > 2 && (r.testsTwice() || r.Key.Kind == race.AccessOrder && slices.ContainsFunc(r.instrs, computed))
}

// testsTwice reports whether a register goes into a guard of the first access and into another of the last.
func (r *relater) testsTwice() bool {
	first, last := r.graph.LocalGuards(r.Scopes[0].First), r.graph.LocalGuards(r.Scopes[0].Last)
	only := func(these, notThose []*ir.Instr) []*ir.Instr {
		return r.graph.Slice(slices.DeleteFunc(slices.Clone(these), func(guard *ir.Instr) bool { return slices.Contains(notThose, guard) })...)
	}
	inputs := only(first, last)
	return len(inputs) > 0 && slices.ContainsFunc(only(last, first), func(instr *ir.Instr) bool { return slices.Contains(inputs, instr) })
}

func (r *relater) condition(scope flow.Scope) term.Term {
	if len(r.sites) == 1 {
		return r.failure(scope.Instance.Func)
	}
	r.at = r.between(r.Program.PointerBits, uint64(r.Span.From), uint64(r.Span.To-1))
	var ends *paths
	for start, p := range r.firstParts(scope) {
		copy(p.cells[len(r.steady):], p.cells)
		r.newWalk(scope.Instance.Func, func(instr *ir.Instr, p *paths) { r.watchVictim(scope, instr, p, &ends) }).from(start, p)
	}
	if ends == nil {
		return term.False
	}
	seen := ends.cells[len(r.steady):]
	if slices.ContainsFunc(r.Pairs, func(pair flow.Pair) bool { return pair.Intruder.Handler == nil }) {
		// A task may have read them before the victim began.
		seen = r.anyCells()[:len(seen)]
	}
	return r.b.And(ends.guard, r.intrusion(slices.Concat(seen, seen)))
}

func (r *relater) anyCells() (cells []term.Term) {
	for _, at := range r.steady {
		cells = append(cells, r.anyContent(at.Span))
	}
	return append(cells, cells...)
}

// stands reports whether an instruction of a scope stands for a site: as one at it, or as the call that leads there.
func stands(instr, named *ir.Instr, site ir.SiteID) bool {
	return instr == named || named.Op != ir.Call && instr.Site == site && !instr.Op.IsTerminator()
}

// firstParts yields each instruction at which the victim may do its first part, with the paths on which it does.
func (r *relater) firstParts(scope flow.Scope) func(func(*ir.Instr, *paths) bool) {
	found, f := map[*ir.Instr]*paths{}, scope.Instance.Func
	r.newWalk(f, func(instr *ir.Instr, p *paths) {
		more := 0
		if r.Key.Kind == race.Torn {
			more = instr.After
		}
		if stands(instr, scope.First, r.sites[0]) && (r.Key.Kind != race.Torn || instr.Before == 0) {
			into := found[instr]
			r.choose(&into, p, r.b.And(p.guard, r.mayTouch(instr, p, r.Key.Object, r.at, more)), registersOf(p))
			found[instr] = into
		}
	}).whole(r.entryOf(f, r.anyCells(), callersUp))
	return func(yield func(*ir.Instr, *paths) bool) {
		for _, instr := range slices.SortedFunc(maps.Keys(found), func(a, b *ir.Instr) int { return int(a.ID - b.ID) }) {
			if found[instr] != nil && !yield(instr, found[instr]) {
				return
			}
		}
	}
}

// registersOf returns the registers that paths have, which are the same on every visit of one place.
func registersOf(p *paths) []ir.Reg { return slices.Sorted(maps.Keys(p.regs)) }

// watchVictim adds to ends the paths on which an instruction is the last part, and stops those on which it comes instead.
func (r *relater) watchVictim(scope flow.Scope, instr *ir.Instr, p *paths, ends **paths) {
	last, touches := stands(instr, scope.Last, r.lastSite()), term.True
	switch r.Key.Kind {
	case race.Torn:
		if instr.Site == r.sites[0] && instr.After == 0 {
			r.choose(ends, p, p.guard, nil)
			p.guard = term.False
		}
		return
	case race.AccessOrder:
		if last {
			touches = r.mayTouch(instr, p, r.Key.Object, r.at, 0)
		}
	}
	if last {
		inside := paths{cells: slices.Clone(p.cells)}
		if instr.Op == ir.Call {
			r.spoil(instr, &inside)
		}
		r.choose(ends, &inside, r.b.And(p.guard, touches), nil)
	}
	if instr.Op.IsAccess() && instr.Site != 0 && !r.site(instr).Hidden && r.read(instr.Args[0], p).origin == r.Key.Object {
		p.guard = r.b.And(p.guard, r.b.Not(r.b.And(r.surelyValid(instr, p), r.mayTouch(instr, p, r.Key.Object, r.at, 0))))
	}
}

// intrusion is what the intruder's first access needs.
func (r *relater) intrusion(cells []term.Term) term.Term {
	happens, walked := term.False, map[*ir.Function]bool{}
	for _, instr := range r.bySite[r.sites[1]] {
		if f := instr.Block.Func; sizeOfFunction(f) > largestWalk {
			return term.True
		} else if !walked[f] {
			walked[f] = true
			r.newWalk(f, func(instr *ir.Instr, p *paths) {
				if instr.Site == r.sites[1] && instr.Op.IsAccess() {
					happens = r.b.Or(happens, r.b.And(p.guard, r.mayTouch(instr, p, r.Key.Object, r.at, 0)))
				}
			}).whole(r.entryOf(f, cells, callersUp))
		}
	}
	return happens
}

// failure is what an assertion or an access needs in order to fail.
func (r *relater) failure(f *ir.Function) term.Term {
	happens := term.False
	r.newWalk(f, func(instr *ir.Instr, p *paths) {
		if instr.Site != r.sites[0] || instr.Op.IsTerminator() {
			return
		}
		holds := r.surelyValid(instr, p)
		if instr.Op == ir.Assert {
			holds = r.read(instr.Args[0], p).bits
		}
		happens = r.b.Or(happens, r.b.And(p.guard, r.b.Not(holds)))
	}).whole(r.entryOf(f, r.anyCells(), callersUp))
	return happens
}

// entryOf returns the paths into a function, by way of so many callers as long as there is only one.
func (r *relater) entryOf(f *ir.Function, cells []term.Term, callers int) *paths {
	entry := &paths{term.True, map[ir.Reg]symbol{}, slices.Clone(cells)}
	for _, reg := range r.outline(f).live[0] {
		entry.regs[reg] = symbol{bits: r.b.Const(f.Regs[reg].Width, 0)}
	}
	for _, reg := range f.Params {
		entry.regs[reg] = symbol{bits: r.b.Var(f.Regs[reg].Width)}
	}
	calls := r.starters[f]
	if callers == 0 || len(calls) != 1 || calls[0].Op != ir.Call || sizeOfFunction(calls[0].Block.Func) > r.fuel/8 ||
		slices.ContainsFunc(r.Contexts, func(c *flow.Context) bool { return c.Func == f }) {
		return entry
	}
	var called *paths
	call := calls[0]
	r.newWalk(call.Block.Func, func(instr *ir.Instr, p *paths) {
		if instr != call {
			return
		}
		for i, arg := range call.Args[1:min(len(call.Args), 1+len(f.Params))] {
			passed := r.read(arg, p)
			entry.regs[f.Params[i]] = symbol{r.b.Resize(passed.bits, f.Regs[f.Params[i]].Width), passed.origin}
		}
		r.choose(&called, &paths{regs: entry.regs, cells: p.cells}, p.guard, registersOf(entry))
	}).whole(r.entryOf(call.Block.Func, cells, callers-1))
	if called == nil {
		entry.guard = term.False
		return entry
	}
	return called
}

func (r *relater) unsatisfiable(ctx context.Context, condition term.Term) bool {
	if condition == term.False || condition == term.True {
		return condition == term.False
	}
	sat, err := solver.New("")
	if err != nil {
		return false
	}
	blaster := blast.New(r.b, sat)
	sat.Add(blaster.Literal(condition))
	return blaster.Clauses() <= mostClauses && sat.Solve(ctx) == solver.Unsat
}

func (r *relater) reason() string {
	var tests []*ir.Instr
	for _, instr := range r.instrs {
		tests = append(tests, r.graph.LocalGuards(instr)...)
	}
	var text string
	switch first := r.where(r.sites[0]); r.Key.Kind {
	case race.Assertion:
		text = fmt.Sprintf("the assertion at %s follows from the code that leads to it", first)
	case race.InvalidAccess:
		text = fmt.Sprintf("the code that leads to %s keeps the address in bounds", first)
	default:
		text = fmt.Sprintf("what %s need in order to meet on %s is contradictory", r.lines(r.instrs), r.nameOf(r.Span))
	}
	if len(tests) > 0 {
		text += ", given the tests at " + r.lines(tests)
	}
	var names []string
	for _, at := range r.steady {
		names = append(names, r.nameOf(at.Span))
	}
	if len(names) > 0 {
		text += fmt.Sprintf("; nothing that can interrupt %s writes %s", r.Scopes[len(r.Scopes)-1].Instance.Context.Func.Name, listed(names))
	}
	return text
}
