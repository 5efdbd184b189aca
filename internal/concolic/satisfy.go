package concolic

import (
	"context"
	"slices"

	"github.com/irqcheck/irqcheck/encode/blast"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/solver"
)

// satisfier meets conditions with a SAT solver.
type satisfier struct {
	ctx     context.Context
	sat     solver.Solver
	blaster *blast.Blaster
	// solutions has the values that the solver has last changed to meet each condition.
	solutions term.Map[[]setting]
}

const (
	// mostClauses is how many a solver takes before it is replaced, since each answer costs time for all of them.
	mostClauses = 1_200
	mostGates   = 1_000
	mostRounds  = 10
	// clausesPerFuel converts the cost of a query.
	clausesPerFuel = 6
	// dearerUnsat is how many more queries one that fails counts as.
	dearerUnsat = 2
)

// query is the conditions that the solver has been given so far.
type query struct {
	literals  []solver.Lit
	reasons   []term.Term // for each literal: the kept condition that it stands for
	variables []term.Term
	before    map[term.Term]uint64
}

// satisfy asks the solver for values that meet a condition, and adds to the query each kept condition that
// they break. If it fails, it returns those that are in the way.
func (c *conditions) satisfy(condition term.Term) (conflict []term.Term, met bool) {
	if c.sat == nil || c.blaster.Clauses() > mostClauses {
		c.sat, _ = solver.New("") // the built-in one is always there
		c.blaster = blast.New(c.b, c.sat)
	}
	q := &query{before: map[term.Term]uint64{}}
	if !c.add(q, condition, 0) {
		return nil, false
	}
	for range mostRounds {
		*c.fuel -= c.blaster.Clauses() / clausesPerFuel
		result := c.sat.Solve(c.ctx, q.literals...)
		if result == solver.Unsat {
			q.keepOnly(c.sat.Failed())
			*c.fuel -= c.blaster.Clauses() / clausesPerFuel * dearerUnsat
		}
		if result != solver.Sat {
			break
		}
		var changed []term.Term
		for _, variable := range q.variables {
			if c.given.Set(variable, c.blaster.Value(variable)); c.blaster.Value(variable) != q.before[variable] {
				changed = append(changed, variable)
			}
		}
		c.trial.Reset()
		if !c.addBroken(q, changed) {
			c.solutions.Set(condition, c.settings(q.variables))
			return nil, true
		}
	}
	for variable, bits := range q.before {
		c.given.Set(variable, bits)
	}
	return slices.DeleteFunc(q.reasons, func(reason term.Term) bool { return reason == 0 }), false
}

type setting struct {
	variable term.Term
	bits     uint64
}

func (c *conditions) settings(variables []term.Term) []setting {
	settings := make([]setting, len(variables))
	for i, variable := range variables {
		settings[i].variable = variable
		settings[i].bits, _ = c.given.Get(variable)
	}
	return settings
}

func (c *conditions) apply(settings []setting) {
	for _, s := range settings {
		c.given.Set(s.variable, s.bits)
	}
}

// recall tries the values that have met a condition before.
func (c *conditions) recall(condition term.Term) bool {
	solution, _ := c.solutions.Get(condition)
	variables := make([]term.Term, len(solution))
	for i, s := range solution {
		variables[i] = s.variable
	}
	before := c.settings(variables)
	if c.apply(solution); len(solution) > 0 && c.firstFailing([]term.Term{condition}, variables) == 0 {
		return true
	}
	c.apply(before)
	return false
}

// addBroken reports whether there were any. One that is too hard for the solver pins its variables instead.
func (c *conditions) addBroken(q *query, changed []term.Term) (some bool) {
	const few = 4
	added := 0
	for other := range c.broken(changed) {
		if some = true; c.natureOf(other).hard || !c.add(q, other, other) {
			for _, variable := range c.natureOf(other).variables {
				if slices.Contains(changed, variable) {
					c.add(q, c.b.Eq(variable, c.b.Const(c.b.Width(variable), q.before[variable])), other)
				}
			}
		}
		if added++; added == few {
			break
		}
	}
	return some
}

func (c *conditions) add(q *query, condition, reason term.Term) bool {
	if !c.blaster.Fits(condition, mostGates) {
		*c.fuel -= mostGates
		return false
	}
	before := c.blaster.Clauses()
	q.literals, q.reasons = append(q.literals, c.blaster.Literal(condition)), append(q.reasons, reason)
	*c.fuel -= c.blaster.Clauses() - before
	for _, variable := range c.natureOf(condition).variables {
		if _, has := q.before[variable]; !has {
			q.before[variable], _ = c.given.Get(variable)
			q.variables = append(q.variables, variable)
		}
	}
	return true
}

func (q *query) keepOnly(failed []solver.Lit) {
	for i, literal := range q.literals {
		if !slices.Contains(failed, literal) {
			q.reasons[i] = 0
		}
	}
}
