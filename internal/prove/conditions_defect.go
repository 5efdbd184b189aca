package prove

import (
	"iter"
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// condition returns what the defect needs in order to happen in one scope.
func (r *conditioner) condition(scope flow.Scope) term.Term {
	if len(r.sites) == 1 {
		return r.failure(scope.Instance.Func)
	}
	r.at = r.between(r.Program.PointerBits, uint64(r.Span.From), uint64(r.Span.To-1))
	if r.other = r.at; r.Other.Object != 0 {
		r.other = r.between(r.Program.PointerBits, uint64(r.Other.From), uint64(r.Other.To-1))
	}
	var ends *paths
	for start, p := range r.firstParts(scope) {
		copy(p.cells[len(r.steady):], p.cells)
		r.newSweep(scope.Instance.Func, func(instr *ir.Instr, p *paths) { r.watchVictim(scope, instr, p, &ends) }).from(start, p)
	}
	if ends == nil {
		return term.False
	}
	seen := ends.cells[len(r.steady):]
	if slices.ContainsFunc(r.Pairs, func(pair flow.Pair) bool { return pair.Intruder.Handler == nil }) {
		// The victim can run between any two steps of a task, so nothing is steady for that.
		defer func(steady []*cell) { r.steady = steady }(r.steady)
		r.steady, seen = nil, nil
	}
	condition := r.b.And(ends.guard, r.intrusion(defect.SawX, slices.Concat(seen, seen)))
	if r.monitor.Kept()&defect.SawY == 0 {
		return condition
	}
	if r.Key.Other == r.Key.Object {
		condition = r.b.And(condition, r.b.Not(r.b.Eq(r.at, r.other)))
	}
	// The second intrusion may be by another arrival, which sees other values.
	return r.b.And(condition, r.intrusion(defect.SawY, r.anyCells()))
}

// event is an instruction on some paths, as the monitor sees it.
type event struct {
	symbolic.Controller // for its logic
	r                   *conditioner
	instr               *ir.Instr
	paths               *paths
	known               defect.Known
}

// observe returns what an instruction does to a monitor that has some marks.
func (r *conditioner) observe(marks defect.Marks, instr *ir.Instr, p *paths, party, possible defect.Facts) defect.Effect[term.Term] {
	e := event{symbolic.Controller{Terms: r.b}, r, instr, p, defect.Known{Possible: possible, Certain: party | r.evident(instr)}}
	if instr.Op == ir.Call {
		e.known.Possible |= defect.FirstPiece | defect.LastPiece | defect.Sleeps
	}
	state := defect.Always[term.Term](e, marks)
	return defect.Observe(r.monitor, &state, e)
}

func (e event) May(fact defect.Facts) term.Term {
	switch r := e.r; fact {
	case defect.TouchesX:
		return r.mayTouch(e.instr, e.paths, r.Key.Object, r.at, 0)
	case defect.TouchesY:
		return r.mayTouch(e.instr, e.paths, r.Key.Other, r.other, 0)
	case defect.SpansX:
		return r.b.Or(e.Bool(e.instr.Before > 0), r.mayTouch(e.instr, e.paths, r.Key.Object, r.at, e.instr.After))
	case defect.Fails:
		if e.instr.Op == ir.Assert {
			return r.b.Not(r.read(e.instr.Args[0], e.paths).bits)
		}
		return r.b.Not(r.surelyValid(e.instr, e.paths))
	default:
		return e.Bool(fact > defect.Frees || e.known.May(fact))
	}
}

func (e event) Must(fact defect.Facts) term.Term {
	if r := e.r; fact == defect.TouchesX && r.isVisible(e.instr) && r.read(e.instr.Args[0], e.paths).origin == r.Key.Object {
		return r.b.And(r.surelyValid(e.instr, e.paths), e.May(fact))
	}
	return e.Bool(e.known.Must(fact))
}

func (r *conditioner) anyCells() (cells []term.Term) {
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
func (r *conditioner) firstParts(scope flow.Scope) iter.Seq2[*ir.Instr, *paths] {
	found, f := map[*ir.Instr]*paths{}, scope.Instance.Func
	r.newSweep(f, func(instr *ir.Instr, p *paths) {
		if stands(instr, scope.First, r.sites[0]) {
			into := found[instr]
			r.choose(&into, p, r.b.And(p.guard, r.observe(0, instr, p, defect.Own, defect.Site0).Sets[0]), registersOf(p))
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
func (r *conditioner) watchVictim(scope flow.Scope, instr *ir.Instr, p *paths, ends **paths) {
	last := r.monitor.Needs(defect.Done) & defect.Sites
	effect := r.observe(r.monitor.Kept(), instr, p, defect.Own, holding(instr == scope.Last, last))
	if effect.Completes != term.False && (instr == scope.Last || scope.Last.Op != ir.Call) {
		inside := paths{cells: slices.Clone(p.cells)}
		if instr.Op == ir.Call {
			r.spoil(instr, &inside)
		}
		r.choose(ends, &inside, r.b.And(p.guard, effect.Completes), nil)
	}
	p.guard = r.b.And(p.guard, r.b.Not(effect.Drops))
}

// intrusion is what the intruder needs in order to set a mark.
func (r *conditioner) intrusion(mark defect.Marks, cells []term.Term) term.Term {
	happens, swept := term.False, map[*ir.Function]bool{}
	for _, instr := range r.instrs {
		f := instr.Block.Func
		if swept[f] || r.evident(instr)&r.monitor.Needs(mark)&defect.Sites == 0 {
			continue
		}
		if sizeOfFunction(f) > r.limits.Function {
			return term.True
		}
		swept[f] = true
		r.newSweep(f, func(instr *ir.Instr, p *paths) {
			if instr.Op.IsAccess() {
				effect := r.observe(defect.Begun, instr, p, defect.Foreign, 0)
				happens = r.b.Or(happens, r.b.And(p.guard, *effect.Of(mark)))
			}
		}).whole(r.entryOf(f, cells, callersUp))
	}
	return happens
}

// failure is what an assertion or an access needs in order to fail.
func (r *conditioner) failure(f *ir.Function) term.Term {
	happens := term.False
	r.newSweep(f, func(instr *ir.Instr, p *paths) {
		if !instr.Op.IsTerminator() {
			happens = r.b.Or(happens, r.b.And(p.guard, r.observe(0, instr, p, defect.Own, 0).Completes))
		}
	}).whole(r.entryOf(f, r.anyCells(), callersUp))
	return happens
}

// entryOf returns the paths into a function, by way of so many callers as long as there is only one.
func (r *conditioner) entryOf(f *ir.Function, cells []term.Term, callers int) *paths {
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
	r.newSweep(call.Block.Func, func(instr *ir.Instr, p *paths) {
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
