package prove

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// condition returns what the defect needs in order to happen in one scope.
func (r *relater) condition(scope flow.Scope) term.Term {
	if len(r.sites) == 1 {
		return r.failure(scope.Instance.Func)
	}
	r.at = r.between(r.Program.PointerBits, uint64(r.Span.From), uint64(r.Span.To-1))
	if r.other = r.at; r.Key.Kind == race.MultiVariable {
		r.other = r.between(r.Program.PointerBits, uint64(r.Other.From), uint64(r.Other.To-1))
	}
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
		// The victim can run between any two steps of a task, so nothing is steady for that.
		defer func(steady []*cell) { r.steady = steady }(r.steady)
		r.steady, seen = nil, nil
	}
	condition := r.b.And(ends.guard, r.intrusion(r.sites[1], r.Key.Object, r.at, slices.Concat(seen, seen)))
	if r.Key.Kind != race.MultiVariable {
		return condition
	}
	if r.Key.Other == r.Key.Object {
		condition = r.b.And(condition, r.b.Not(r.b.Eq(r.at, r.other)))
	}
	// The second intrusion may be by another arrival, which sees other values.
	return r.b.And(condition, r.intrusion(r.sites[2], r.Key.Other, r.other, r.anyCells()))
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
func (r *relater) firstParts(scope flow.Scope) iter.Seq2[*ir.Instr, *paths] {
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
	case race.AccessOrder, race.MultiVariable:
		if last {
			touches = r.mayTouch(instr, p, cmp.Or(r.Key.Other, r.Key.Object), r.other, 0)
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

// intrusion is what an access of the intruder needs in order to touch a byte.
func (r *relater) intrusion(site ir.SiteID, id ir.ObjectID, at term.Term, cells []term.Term) term.Term {
	happens, walked := term.False, map[*ir.Function]bool{}
	for _, instr := range r.bySite[site] {
		if f := instr.Block.Func; sizeOfFunction(f) > largestWalk {
			return term.True
		} else if !walked[f] {
			walked[f] = true
			r.newWalk(f, func(instr *ir.Instr, p *paths) {
				if instr.Site == site && instr.Op.IsAccess() {
					happens = r.b.Or(happens, r.b.And(p.guard, r.mayTouch(instr, p, id, at, 0)))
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
