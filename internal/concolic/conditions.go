package concolic

import (
	"math/rand/v2"
	"slices"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// conditions gives every variable a value under which all that the path has relied on holds.
type conditions struct {
	*lore
	given        term.Map[uint64]
	model, trial *term.Evaluator
	kept         []kept
	// places has the index of each kept condition, and uses those of the ones that each variable occurs in.
	places term.Map[int]
	uses   term.Map[[]int]
	// ignored is how many of the latest do not count at present.
	ignored int
	// step is the one to which new conditions are put down.
	step stepID
	// obstacles has, after a condition could not be met, the steps whose conditions were in the way.
	obstacles []stepID
	fuel      *int
}

// lore is what is known of terms on any path.
type lore struct {
	b *term.Builder
	// conflicts has, for a condition, sets of others with which it could not be met.
	conflicts term.Map[[][]term.Term]
	natures   term.Map[nature]
	guesser
	satisfier
}

type kept struct {
	condition term.Term
	step      stepID
}

// nature is what a term is made of.
type nature struct {
	variables []term.Term // in order
	// hard is set if its circuit would be inexact, or costly to solve.
	hard bool
}

func (c *conditions) init(known *lore) {
	c.lore = known
	given := func(variable term.Term) uint64 {
		bits, _ := c.given.Get(variable)
		return bits
	}
	c.model, c.trial = term.NewEvaluator(c.b, given), term.NewEvaluator(c.b, given)
}

func (c *conditions) reset(random *rand.Rand, fuel *int) {
	c.dice, c.fuel, c.step = random, fuel, 0
	c.release(0)
	c.given.Clear()
	c.model.Reset()
}

func (c *conditions) value(t term.Term) uint64 {
	if bits, known := c.b.Value(t); known {
		return bits
	}
	return c.model.Eval(t)
}

func (c *conditions) isFixed(t term.Term) bool {
	_, known := c.b.Value(t)
	return known
}

// fix returns the value of a term, which stays so from now on.
func (c *conditions) fix(t term.Term) uint64 {
	bits, known := c.b.Value(t)
	if !known {
		bits = c.model.Eval(t)
		c.keep(c.b.Eq(t, c.b.Const(c.b.Width(t), bits)))
	}
	return bits
}

// placeOf returns the index of a condition that is kept, or -1.
func (c *conditions) placeOf(condition term.Term) int {
	if i, ok := c.places.Get(condition); ok && i < len(c.kept)-c.ignored && c.kept[i].condition == condition {
		return i
	}
	return -1
}

// keep makes a condition that holds stay so.
func (c *conditions) keep(condition term.Term) {
	if condition == term.True || c.placeOf(condition) >= 0 {
		return
	}
	c.places.Set(condition, len(c.kept))
	for _, variable := range c.natureOf(condition).variables {
		uses, _ := c.uses.Get(variable)
		c.uses.Set(variable, append(uses, len(c.kept)))
	}
	c.kept = append(c.kept, kept{condition, c.step})
}

// release drops all but so many of the kept conditions.
func (c *conditions) release(count int) {
	for _, k := range c.kept[count:] {
		for _, variable := range c.natureOf(k.condition).variables {
			uses, _ := c.uses.Get(variable)
			c.uses.Set(variable, uses[:len(uses)-1])
		}
	}
	c.kept = c.kept[:count]
}

// want reports whether a condition can be made to hold, and if so keeps it.
func (c *conditions) want(condition term.Term) bool {
	c.obstacles = c.obstacles[:0]
	if c.value(condition) == 0 && (condition == term.False || !c.repair(condition)) {
		return false
	}
	c.keep(condition)
	return true
}

// allows reports whether a condition can be met with only so many of the kept ones. If so, the others must be released.
func (c *conditions) allows(condition term.Term, count int) bool {
	c.obstacles, c.ignored = c.obstacles[:0], len(c.kept)-count
	defer func() { c.ignored = 0 }()
	return c.repair(condition)
}

// repair changes variables until a condition holds, and all that is kept still does.
func (c *conditions) repair(condition term.Term) bool {
	known, _ := c.conflicts.Get(condition)
	for _, conflict := range append(known[:len(known):len(known)], []term.Term{c.b.Not(condition)}) {
		if !slices.ContainsFunc(conflict, func(other term.Term) bool { return c.placeOf(other) < 0 }) {
			return c.refuse(conflict)
		}
	}
	var conflict []term.Term
	met := c.recall(condition)
	if !met {
		conflict, met = c.guessAt(condition)
	}
	if !met && !c.natureOf(condition).hard {
		conflict, met = c.satisfy(condition)
	}
	if met {
		c.model.Reset()
		return true
	}
	c.conflicts.Set(condition, append(known, conflict))
	return c.refuse(conflict)
}

func (c *conditions) refuse(conflict []term.Term) bool {
	for _, other := range conflict {
		c.obstacles = append(c.obstacles, c.kept[c.placeOf(other)].step)
	}
	return false
}

// broken yields the kept conditions on some variables that fail under the values as they are now.
func (c *conditions) broken(variables []term.Term) func(func(term.Term) bool) {
	return func(yield func(term.Term) bool) {
		for _, variable := range variables {
			uses, _ := c.uses.Get(variable)
			for _, i := range slices.Backward(uses) {
				if i >= len(c.kept)-c.ignored {
					continue
				}
				if *c.fuel--; c.trial.Eval(c.kept[i].condition) == 0 && !yield(c.kept[i].condition) {
					return
				}
			}
		}
	}
}

func (c *conditions) natureOf(t term.Term) nature {
	n, ok := c.natures.Get(t)
	if ok {
		return n
	}
	node, constants := c.b.Node(t), 0
	if node.Op == term.Variable {
		n.variables = []term.Term{t}
	}
	for _, operand := range c.b.Operands(t) {
		if _, constant := c.b.Value(max(operand, term.True)); operand != 0 && constant {
			constants++
		} else if operand != 0 {
			inner := c.natureOf(operand)
			n = nature{merged(n.variables, inner.variables), n.hard || inner.hard}
		}
	}
	floats, multiplies := node.Op.IsFloat(), node.Op >= ir.Mul && node.Op <= ir.SRem
	n.hard = n.hard || floats || multiplies && node.Width > 8 && (constants == 0 || node.Op != ir.Mul && node.Width > 16)
	c.natures.Set(t, n)
	return n
}

// merged returns the union of two sorted sets, which is one of them if it can be.
func merged(a, b []term.Term) []term.Term {
	if len(a) < len(b) {
		a, b = b, a
	}
	if !slices.ContainsFunc(b, func(t term.Term) bool { _, has := slices.BinarySearch(a, t); return !has }) {
		return a
	}
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}
