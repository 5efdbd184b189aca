package term

import "github.com/irqcheck/irqcheck/ir"

// truth is what a guard says of a condition. Multiplying by a sign negates it.
type truth int8

const (
	no    truth = -1
	maybe truth = 0
	yes   truth = 1
)

// Limits that keep each question to a constant cost, whatever the size of the guard.
const (
	decideSteps  = 8 // conditions looked at for one question
	recentLinks  = 6 // newest conjuncts of a guard, which are compared by meaning
	recentUses   = 8 // newest guards that add a condition, which are sought among the ancestors
	maxUndecided = 8 // conjuncts of a condition that are decided one by one
)

// Implies reports whether c holds whenever g does. It is cheap and incomplete: false
// means only that this could not be seen.
func (b *Builder) Implies(g, c Term) bool { return g == False || b.decide(g, c) == yes }

// Under returns a term that equals t whenever g holds: t without the outer ites that g decides.
func (b *Builder) Under(g, t Term) Term {
	for e := &b.entries[t]; e.Op == ir.Select; e = &b.entries[t] {
		switch b.decide(g, e.Args[0]) {
		case yes:
			t = e.Args[1]
		case no:
			t = e.Args[2]
		default:
			return t
		}
	}
	return t
}

func (b *Builder) decide(g, c Term) truth {
	switch {
	case c == True || c == g:
		return yes
	case c == False:
		return no
	case g == True || g == False:
		return maybe
	}
	q := question{b, decideSteps}
	return q.decide(g, c)
}

// hasConjunct is a far cheaper Implies, for a g and a c that are not constant.
func (b *Builder) hasConjunct(g, c Term) bool {
	atom, sign := b.atom(c)
	return b.byOldConjunct(g, atom) == sign
}

// question is one call of Builder.decide. Its guards and conditions are not constant.
type question struct {
	*Builder
	steps int
}

func (q *question) decide(g, c Term) truth {
	if q.steps--; q.steps < 0 {
		return maybe
	}
	atom, sign := q.atom(c)
	answer := q.byOldConjunct(g, atom)
	if answer == maybe && q.steps > 0 && q.isConjunction(atom) {
		answer = q.byParts(g, atom)
	}
	if answer == maybe {
		answer = q.byRecentConjunct(g, atom)
	}
	return answer * sign
}

// byOldConjunct looks for atom anywhere along g.
func (b *Builder) byOldConjunct(g, atom Term) truth {
	if atom > g {
		return maybe
	}
	use := b.entries[atom].lastUse
	for n := 0; use != 0 && n < recentUses; n++ {
		e := &b.entries[use]
		if use <= g && b.ancestor(g, e.depth) == use {
			_, sign := b.atom(e.Args[1])
			return sign
		}
		use = e.prevUse
	}
	if first, sign := b.atom(b.ancestor(g, 1)); first == atom {
		return sign
	}
	return maybe
}

// byParts decides a conjunction by what it adds to the path that it shares with g.
func (q *question) byParts(g, c Term) truth {
	shared := q.commonAncestor(g, c)
	answer := yes
	if limit := q.depth(shared) + maxUndecided; q.depth(c) > limit {
		// Two paths contradict each other, if at all, mostly where they part.
		c, answer = q.ancestor(c, q.depth(shared)+1), maybe
	}
	var scratch [maxUndecided]Term
	for _, part := range q.conjuncts(c, shared, scratch[:]) {
		if answer = min(answer, q.decide(g, part)); answer == no {
			break
		}
	}
	return answer
}

func (q *question) byRecentConjunct(g, atom Term) truth {
	subject, values := q.constraint(atom)
	for n := 0; g != True && n < recentLinks; n++ {
		var conjunct Term
		g, conjunct = q.unchain(g)
		known, sign := q.atom(conjunct)
		answer := maybe
		switch {
		case known == atom:
			answer = sign
		case sign == yes && q.isConjunction(known):
			answer = q.decide(known, atom)
		case subject != 0:
			if other, allowed := q.constraint(known); other == subject {
				answer = allowed.decide(sign, values, ir.Mask(q.Width(subject)))
			}
		}
		if answer != maybe {
			return answer
		}
	}
	return maybe
}

// arc is the values from first to first+span, wrapping around. It never holds them all.
type arc struct{ first, span uint64 }

// constraint returns the term that atom compares with a constant, if any, and the values for which it holds.
func (b *Builder) constraint(atom Term) (Term, arc) {
	e := &b.entries[atom]
	if e.Op != ir.Eq && e.Op != ir.ULt && e.Op != ir.SLt || !b.isConst(e.Args[1]) {
		return 0, arc{}
	}
	k := &b.entries[e.Args[1]]
	var least uint64
	switch e.Op {
	case ir.Eq:
		return e.Args[0], arc{k.lo, 0}
	case ir.SLt:
		least = 1 << (k.Width - 1)
	}
	return e.Args[0], arc{least, (k.lo - least - 1) & ir.Mask(int(k.Width))}
}

// decide says whether a value is in other, given whether it is in a.
func (a arc) decide(inside truth, other arc, mask uint64) truth {
	if inside == no {
		a = a.complement(mask)
	}
	switch {
	case a.within(other, mask):
		return yes
	case a.within(other.complement(mask), mask):
		return no
	}
	return maybe
}

func (a arc) complement(mask uint64) arc { return arc{a.first + a.span + 1, mask - a.span - 1} }

func (a arc) within(other arc, mask uint64) bool {
	return a.span <= other.span && (a.first-other.first)&mask <= other.span-a.span
}
