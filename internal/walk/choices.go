package walk

import (
	"math/rand/v2"
	"slices"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// choices gives every variable a value under which all that the path has relied on holds.
type choices struct {
	b      *term.Builder
	values map[term.Term]uint64
	model  *term.Evaluator
	trial  *term.Evaluator
	// kept holds, for each variable, the conditions that it occurs in.
	kept    map[term.Term][]term.Term
	settled map[term.Term]bool // conditions that are kept, or that could not be met
	guesser *rand.Rand
	effort  int
	seen    term.Map[bool]
}

const (
	// guesses is how many changes are tried to meet one condition.
	guesses = 48
	// One repair changes at most so many variables, and follows up so many guesses at each.
	mostChanged, mostDetours = 3, 4
	// mostEffort is how many conditions one walk may evaluate in its repairs.
	mostEffort = 10_000
	// largestCone is how many terms of a condition are searched for hints.
	largestCone = 200
)

func (c *choices) init(random *rand.Rand) {
	c.b, c.guesser = term.New(), random
	c.values, c.kept, c.settled = map[term.Term]uint64{}, map[term.Term][]term.Term{}, map[term.Term]bool{}
	value := func(variable term.Term) uint64 { return c.values[variable] }
	c.model, c.trial = term.NewEvaluator(c.b, value), term.NewEvaluator(c.b, value)
}

func (c *choices) value(t term.Term) uint64 {
	if bits, known := c.b.Value(t); known {
		return bits
	}
	return c.model.Eval(t)
}

// fix returns the value of a term, which stays so from now on.
func (c *choices) fix(t term.Term) uint64 {
	bits := c.value(t)
	c.keep(c.b.Eq(t, c.b.Const(c.b.Width(t), bits)))
	return bits
}

// keep makes a condition that holds stay so.
func (c *choices) keep(condition term.Term) {
	if condition == term.True || c.settled[condition] {
		return
	}
	c.settled[condition] = true
	variables, _ := c.cone(condition, c.b.Len())
	for _, variable := range variables {
		c.kept[variable] = append(c.kept[variable], condition)
	}
}

// want reports whether a condition can be made to hold, and if so keeps it.
func (c *choices) want(condition term.Term) bool {
	holds := c.value(condition) != 0
	if !holds && condition != term.False && !c.settled[condition] && !c.settled[c.b.Not(condition)] {
		holds = c.repair(condition)
	}
	if holds {
		c.keep(condition)
	} else if condition != term.False && !c.settled[c.b.Not(condition)] {
		c.settled[condition] = true
	}
	return holds
}

// cone returns the variables of a condition, and values that its nearest terms have as hints.
func (c *choices) cone(condition term.Term, most int) (variables []term.Term, hints []uint64) {
	c.seen.Clear()
	for work, n := []term.Term{condition}, 0; len(work) > 0 && n < most; work, n = work[1:], n+1 {
		t := work[0]
		if c.b.IsVar(t) {
			variables = append(variables, t)
		}
		if most == largestCone && c.b.Width(t) > 1 && !slices.Contains(hints, c.value(t)) {
			hints = append(hints, c.value(t))
		}
		for _, operand := range c.b.Operands(t) {
			if _, seen := c.seen.Get(operand); operand != 0 && !seen {
				c.seen.Set(operand, true)
				work = append(work, operand)
			}
		}
	}
	return variables, hints
}

// repair changes variables until a condition holds, and all that is kept still does.
func (c *choices) repair(condition term.Term) bool {
	if !c.mend([]term.Term{condition}, nil, guesses) {
		return false
	}
	c.model.Reset()
	return true
}

// mend makes the last of some conditions hold, by changing a variable that is not among those
// already changed. If that breaks what is kept, it mends that in turn, with fewer guesses.
func (c *choices) mend(conditions, changed []term.Term, budget int) bool {
	variables, hints := c.cone(conditions[len(conditions)-1], largestCone)
	variables = slices.DeleteFunc(variables, func(v term.Term) bool { return slices.Contains(changed, v) })
	for guess, detours := 0, 0; guess < budget && len(variables) > 0 && c.effort < mostEffort; guess++ {
		variable := variables[guess%len(variables)]
		before, width := c.values[variable], c.b.Width(variable)
		c.values[variable] = c.guess(before, width, hints) & ir.Mask(width)
		now := append(slices.Clip(changed), variable)
		broken := c.broken(conditions, now)
		if broken == 0 {
			return true
		}
		// A guess that fails outright may still be half of what the condition needs.
		promising := !slices.Contains(conditions, broken) || guess >= budget*3/4
		if promising && detours < mostDetours && len(changed) < mostChanged-1 {
			if detours++; c.mend(append(slices.Clip(conditions), broken), now, budget/3) {
				return true
			}
		}
		c.values[variable] = before
	}
	return false
}

// broken returns the first that fails of some conditions and those kept on some variables, or zero.
func (c *choices) broken(conditions, variables []term.Term) term.Term {
	c.trial.Reset()
	lists := [][]term.Term{conditions}
	for _, variable := range variables {
		lists = append(lists, c.kept[variable])
	}
	for _, list := range lists {
		for _, condition := range list {
			if c.effort++; c.trial.Eval(condition) == 0 {
				return condition
			}
		}
	}
	return 0
}

// guess proposes a value: one that the condition mentions or one next to it, a bit more or less, or an extreme.
func (c *choices) guess(old uint64, width int, hints []uint64) uint64 {
	hint := uint64(1)
	if len(hints) > 0 {
		// Hints come nearest first, and the nearest are what the condition compares.
		hint = hints[c.guesser.IntN(1+c.guesser.IntN(len(hints)))]
	}
	switch choice := c.guesser.IntN(10); {
	case width == 1:
		return old ^ 1
	case choice < 3:
		return hint
	case choice == 3:
		return hint + 1
	case choice == 4:
		return hint - 1
	case choice == 5:
		return old ^ hint
	case choice == 6:
		return old ^ 1<<c.guesser.IntN(width)
	case choice == 7 && (width == 32 || width == 64):
		return ir.FloatBits(c.guesser.NormFloat64()*float64(uint(1)<<c.guesser.IntN(16)), width)
	case choice == 8:
		return c.guesser.Uint64N(4)
	default:
		return c.guesser.Uint64()
	}
}
