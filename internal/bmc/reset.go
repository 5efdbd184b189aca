package bmc

import (
	"math"
	"slices"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/seqz"
)

// shallowRounds find most races. What they leave is more often false than deep, and a proof is
// cheaper than exhausting the bounds.
const shallowRounds = 2

// Shallow returns the engine that searches the first rounds from reset. Tasks need all rounds to get going.
func (s *Checker) Shallow() engine.Engine {
	serves := func(s *Checker, g *engine.Goal, level int) bool {
		return !s.hasTasks() && g.Rounds == 0 && needsReset(g, level)
	}
	return stage{s, serves, func(q *trial) {
		q.searchHopefully()
		q.fromReset(q.Goals.Filter(func(g *engine.Goal) bool { return !g.Final() }), shallowRounds)
	}}
}

// Deep returns the engine that searches from reset up to the bounds.
func (s *Checker) Deep() engine.Engine {
	isDue := func(g *engine.Goal, level int) bool { return (g.Rounds > 0 || s.hasTasks()) && needsReset(g, level) }
	serves := func(_ *Checker, g *engine.Goal, level int) bool { return isDue(g, level) || needsUnstable(g) }
	return stage{s, serves, func(q *trial) {
		q.fromReset(q.Goals.Filter(func(g *engine.Goal) bool { return isDue(g, q.Level) }), math.MaxInt)
		q.searchUnstable()
	}}
}

// needsReset leaves out a note between tasks once it has any answer, since the search for those is long.
func needsReset(g *engine.Goal, level int) bool {
	worthwhile := level == 0 || g.Undecided() || g.Prospect > race.Harmless || g.Interrupted()
	return !g.Final() && g.FromReset <= engine.Unfinished && worthwhile
}

func needsUnstable(g *engine.Goal) bool {
	return !g.Final() && g.Witness == nil && g.ReadsBack && g.FromReset > engine.Unfinished
}

// searchUnstable drops the assumption that device registers read back.
func (q *trial) searchUnstable() {
	members := q.Goals.Filter(needsUnstable)
	if len(members) == 0 {
		return
	}
	p := q.newProbe(q.library, members, seqz.Options{Bounds: q.Bounds, Values: true}, encode.Options{Unstable: true})
	if p == nil {
		return
	}
	defer p.close()
	through := p.deepen(math.MaxInt, fromTheStart)
	for _, c := range p.open {
		c.ReadsBack = !through || p.failed[c]
	}
}

// fromReset looks for members in the rounds that they have not covered yet, up to last.
func (q *trial) fromReset(members engine.Goals, last int) {
	library := q.library
	for _, c := range members {
		c.FromReset = engine.Unfinished
	}
	members = members.Filter(func(c *engine.Goal) bool { return q.isUnrolled(library, c) })
	if len(members) == 0 {
		return
	}
	// More effort would be spent on only the beginning of a program that cannot be unrolled.
	if entry := library.Code(q.Facts.Contexts[0]); entry.Exhausted {
		defer func() {
			for _, c := range members.Filter(func(c *engine.Goal) bool { return c.FromReset == engine.Unfinished }) {
				c.FromReset = q.blame(c, c.Key.Sites[0], []*seqz.Code{entry})
			}
		}()
	}
	options := seqz.Options{Bounds: q.Bounds, Values: true, Sample: !q.off(tuning.Slicing)}
	p := q.newProbe(library, members, options, encode.Options{})
	if p != nil && p.program.Sampled {
		p.deepen(last, func(c *engine.Goal) int { return c.Rounds })
		p.close()
		if options.Sample = false; len(p.open) == 0 {
			return
		}
		p = q.newProbe(library, p.open, options, encode.Options{})
	}
	if p == nil {
		return
	}
	defer p.close()
	if !p.deepen(last, func(c *engine.Goal) int { return c.Rounds }) {
		return
	}
	for _, c := range p.open {
		if p.failed[c] {
			continue
		}
		c.Rounds, c.ReadsBack = p.formula.Round()+1, p.formula.TrustsRegisters()
		if p.formula.Round() == p.program.Rounds {
			c.FromReset = p.coverage(c)
		}
		if c.BeyondWindows() && c.Witness != nil && len(c.Witness.Execution.Start) > 0 {
			c.Witness = nil
		}
	}
}

// isUnrolled reports whether the code holds the accesses of a candidate. If not, it says what that is worth.
func (q *trial) isUnrolled(library *seqz.Library, c *engine.Goal) bool {
	var codes []*seqz.Code
	for _, pair := range c.Pairs {
		if codes = append(codes, library.Code(pair.Victim)); pair.Intruder != nil {
			codes = append(codes, library.Code(pair.Intruder))
		}
	}
	for role, site := range c.Key.Sites {
		if site == 0 || c.Bundle != nil && (role == 1 || role == 2) || slices.ContainsFunc(codes, func(code *seqz.Code) bool { return code.Has(site, seqz.Spans(c.Candidate)...) }) {
			continue
		}
		// An access that was unrolled and left no step is sure to be valid.
		if c.Key.Kind == race.InvalidAccess && !slices.ContainsFunc(codes, isExhausted) && slices.ContainsFunc(codes, func(code *seqz.Code) bool { return code.Executes(site) }) {
			c.FromReset = engine.Covered
		} else {
			c.FromReset = q.blame(c, site, codes)
		}
		return false
	}
	return true
}
