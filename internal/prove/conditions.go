package prove

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/irqcheck/irqcheck/encode/blast"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/solver"
)

const propagationsPerClause = 25

// callersUp is how many callers are walked before a function that has just one.
const callersUp = 2

// conditioner writes down, as one term, conditions that every execution with the defect meets.
type conditioner struct {
	*goal
	b      *term.Builder
	opaque map[term.Term]term.Term
	fuel   int
	// steady are cells that, while the victim is active, only the victim writes.
	steady   []*cell
	changers []*marks // by steady cell: what writes it, and the calls that lead there
	// at is the offset of the byte on which the defect happens, and other that of Y in a race.MultiVariable.
	at, other term.Term
}

// proveByConditions shows that the tests and addresses on the way to the defect contradict each other.
func (g *goal) proveByConditions(ctx context.Context) string {
	if !g.fitsScope() || g.MoreScopes || len(g.Scopes) == 0 || len(g.Scopes) > g.limits.Scopes {
		return ""
	}
	r := &conditioner{goal: g, fuel: g.limits.Fuel}
	for _, scope := range g.Scopes {
		if sizeOfFunction(scope.Instance.Func) > g.limits.Function {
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
		fuel := r.fuel
		condition := r.condition(scope)
		refuted := r.fuel >= 0 && r.unsatisfiable(ctx, condition)
		g.spent += workOfInstruction * (fuel - r.fuel)
		if r.b.Release(); !refuted {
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
			if at != nil && len(steady) < g.limits.Cells && g.isSteady(at, victim) &&
				!slices.ContainsFunc(steady, func(old *cell) bool { return old.Overlaps(at.Span) }) {
				steady = append(steady, at)
			}
		}
	}
	return steady
}

func (x *index) isSteady(at *cell, victim *flow.Context) bool {
	writers := x.Writers(at.Span)
	return !slices.ContainsFunc(x.rivals.Get(victim, x.rivalsOf), func(c *flow.Context) bool { return writers.Has(c.ID) })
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
func (r *conditioner) promising() bool {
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
	return len(r.sites) > 2 && (r.testsTwice() || slices.ContainsFunc(r.instrs, computed) && (r.Key.Kind == race.AccessOrder || sizeOfFunction(r.Scopes[0].Instance.Func) < r.limits.Function/4))
}

// testsTwice reports whether a register goes into a guard of the first access and into another of the last.
func (r *conditioner) testsTwice() bool {
	first, last := r.graph.LocalGuards(r.Scopes[0].First), r.graph.LocalGuards(r.Scopes[0].Last)
	only := func(these, notThose []*ir.Instr) []*ir.Instr {
		return r.graph.Slice(slices.DeleteFunc(slices.Clone(these), func(guard *ir.Instr) bool { return slices.Contains(notThose, guard) })...)
	}
	inputs := only(first, last)
	return len(inputs) > 0 && slices.ContainsFunc(only(last, first), func(instr *ir.Instr) bool { return slices.Contains(inputs, instr) })
}

func (r *conditioner) unsatisfiable(ctx context.Context, condition term.Term) bool {
	if condition == term.False || condition == term.True {
		return condition == term.False
	}
	if r.guesses(condition) {
		return false
	}
	sat, err := solver.New("")
	if err != nil {
		return false
	}
	blaster := blast.New(r.b, sat)
	sat.Add(blaster.Literal(condition))
	solver.Limit(sat, propagationsPerClause*r.limits.Clauses)
	refuted := blaster.Clauses() <= r.limits.Clauses && sat.Solve(ctx) == solver.Unsat
	r.spent += workOfClause*blaster.Clauses() + workOfPropagation*solver.Work(sat)
	return refuted
}

// guesses reports whether small values meet the condition. It changes one variable of a failing part at a time, and
// keeps what fails no more parts. Most conditions that can be met are met so, at a fraction of the cost of a solver.
func (r *conditioner) guesses(condition term.Term) bool {
	const tries = 64
	parts, random, values := r.partsOf(condition), rand.New(rand.NewPCG(1, 1)), map[term.Term]uint64{}
	guess := term.NewEvaluator(r.b, func(v term.Term) uint64 { return values[v] })
	failing := func() []part {
		guess.Reset()
		return slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return guess.Eval(p.Term) != 0 })
	}
	failed := failing()
	for try := 0; try < tries && len(failed) > 0; try++ {
		variables := failed[random.IntN(len(failed))].variables
		v := variables[random.IntN(len(variables))]
		before := values[v]
		values[v] = random.Uint64N(4<<(3*random.IntN(2))) & ir.Mask(r.b.Width(v))
		if now := failing(); len(now) <= len(failed)+random.IntN(8)/7 {
			failed = now
		} else {
			values[v] = before
		}
	}
	return len(failed) == 0
}

// part is one of the conditions that all have to hold.
type part struct {
	term.Term
	variables []term.Term
}

func (r *conditioner) partsOf(condition term.Term) (parts []part) {
	walker, seen := term.NewWalker(r.b), map[term.Term]bool{}
	for work := []term.Term{condition}; len(work) > 0; work = work[1:] {
		switch t, node := work[0], r.b.Node(work[0]); {
		case seen[t]:
		case node.Op == ir.And:
			seen[t], work = true, append(work, node.Args[:2]...)
		default:
			p := part{Term: t}
			walker.Reset()
			walker.Visit(t, func(v term.Term) { p.variables = append(p.variables, v) })
			seen[t], parts = true, append(parts, p)
		}
	}
	return parts
}

func (r *conditioner) reason() string {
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
		text = fmt.Sprintf("no values let the accesses at %s meet on %s in this order with no other in between",
			r.lines(r.instrs), r.nameOf(r.Span))
	}
	if len(tests) > 0 {
		text += ", given the tests at " + r.lines(tests)
	}
	var names []string
	for _, at := range r.steady {
		if name := r.nameOf(at.Span); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		text += fmt.Sprintf("; nothing that can interrupt %s writes %s", r.Scopes[len(r.Scopes)-1].Instance.Context.Func.Name, listed(names))
	}
	return text
}
