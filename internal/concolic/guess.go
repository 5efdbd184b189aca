package concolic

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// guesser meets conditions by trying values, which changes little and works for floats too.
type guesser struct {
	dice   *rand.Rand
	seen   term.Map[bool]
	floats term.Map[bool]
	// spoilt has the kept conditions that guesses have broken.
	spoilt []term.Term
}

const (
	// So many changes are tried for a condition that the solver can take over, and for one that it cannot.
	fewGuesses, manyGuesses = 24, 36
	// One repair changes at most so many variables, and follows up so many guesses at each.
	mostChanged, mostDetours = 3, 3
	// largestCone is how many terms of a condition are searched for hints.
	largestCone = 100
)

// takeForFloat notes that a variable is one. While nothing depends on it, it gets an everyday
// value: zero would make a quotient infinite, and every later test false.
func (c *conditions) takeForFloat(t term.Term) {
	if t == 0 || !c.b.IsVar(t) {
		return
	}
	c.floats.Set(t, true)
	if _, has := c.given.Get(t); !has {
		if uses, _ := c.uses.Get(t); len(uses) == 0 {
			c.given.Set(t, ir.FloatBits(float64(1+c.dice.IntN(16)), c.b.Width(t)))
			c.model.Reset()
		}
	}
}

// guessAt tries to meet a condition. If it fails, it returns the kept ones that were in the way.
func (c *conditions) guessAt(condition term.Term) (conflict []term.Term, met bool) {
	c.spoilt = nil
	if c.natureOf(condition).hard {
		met = c.mend([]term.Term{condition}, nil, manyGuesses, mostDetours)
	} else {
		met = c.mend([]term.Term{condition}, nil, fewGuesses, 0)
	}
	return c.spoilt, met
}

// cone returns the nearest variables of a condition, and values that its nearest terms have as hints.
func (c *conditions) cone(condition term.Term) (variables []term.Term, hints []uint64) {
	c.seen.Clear()
	for work, n := []term.Term{condition}, 0; n < len(work) && n < largestCone; n++ {
		t := work[n]
		if c.b.IsVar(t) {
			variables = append(variables, t)
		}
		if c.b.Width(t) > 1 && !slices.Contains(hints, c.value(t)) {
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

// mend makes the last of some conditions hold, by changing a variable that is not among those
// already changed. If that breaks what is kept, it mends that in turn, with fewer guesses.
func (c *conditions) mend(wanted, changed []term.Term, guesses, detours int) bool {
	variables, hints := c.cone(wanted[len(wanted)-1])
	if all := c.natureOf(wanted[len(wanted)-1]).variables; len(all) > len(variables) {
		variables = append(variables, slices.DeleteFunc(slices.Clone(all), func(v term.Term) bool { return slices.Contains(variables, v) })...)
	}
	variables = slices.DeleteFunc(variables, func(v term.Term) bool { return slices.Contains(changed, v) })
	for guess, left := 0, detours; guess < guesses && len(variables) > 0 && *c.fuel > 0; guess++ {
		variable := variables[guess%len(variables)]
		before, _ := c.given.Get(variable)
		c.given.Set(variable, c.guessFor(variable, before, hints))
		now := append(slices.Clip(changed), variable)
		failing := c.firstFailing(wanted, now)
		if failing == 0 {
			return true
		}
		// A guess that fails outright may still be half of what the condition needs.
		promising := !slices.Contains(wanted, failing) || guess >= guesses*3/4
		if promising && left > 0 && len(changed) < mostChanged-1 {
			if left--; c.mend(append(slices.Clip(wanted), failing), now, guesses/3, detours) {
				return true
			}
		}
		c.given.Set(variable, before)
	}
	return false
}

// firstFailing returns the first that fails of some conditions and those kept on some variables, or zero.
func (c *conditions) firstFailing(wanted, variables []term.Term) term.Term {
	c.trial.Reset()
	for _, condition := range wanted {
		if *c.fuel -= 1 + len(c.natureOf(condition).variables); c.trial.Eval(condition) == 0 {
			return condition
		}
	}
	for condition := range c.broken(variables) {
		if !slices.Contains(c.spoilt, condition) {
			c.spoilt = append(c.spoilt, condition)
		}
		return condition
	}
	return 0
}

func (c *conditions) guessFor(variable term.Term, old uint64, hints []uint64) uint64 {
	width := c.b.Width(variable)
	if float, _ := c.floats.Get(variable); !float || c.dice.IntN(4) == 0 {
		return c.guess(old, width, hints) & ir.Mask(width)
	}
	// Small steps are the likeliest to leave the earlier tests as they are.
	const farthest = 24
	factor := math.Exp2(c.dice.NormFloat64() * float64(1+c.dice.IntN(farthest)) / 2)
	if c.dice.IntN(8) == 0 {
		factor = -factor
	}
	return ir.FloatBits(cmp.Or(ir.FloatValue(old, width), 1)*factor, width)
}

// guess proposes a value: one that the condition mentions or one next to it, a bit more or less, or an extreme.
func (c *conditions) guess(old uint64, width int, hints []uint64) uint64 {
	hint := uint64(1)
	if len(hints) > 0 {
		// Hints come nearest first, and the nearest are what the condition compares.
		hint = hints[c.dice.IntN(1+c.dice.IntN(len(hints)))]
	}
	switch choice := c.dice.IntN(10); {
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
		return old ^ 1<<c.dice.IntN(width)
	case choice < 9:
		return c.dice.Uint64N(4)
	default:
		return c.dice.Uint64()
	}
}
