package search

import (
	"math"
	"slices"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// shallowRounds find most races. What they leave is more often false than deep, and a proof is
// cheaper than exhausting the bounds.
const shallowRounds = 2

func (q *inquiry) searchShallow() {
	members := q.group.filter(func(c *suspect) bool { return c.needsReset(q.effort) && c.rounds == 0 })
	if q.facts.Program.Scheduler.Policy == ir.NoTasks {
		q.fromReset(q.library, members, shallowRounds)
	}
}

func (q *inquiry) searchDeep() {
	members := q.group.filter(func(c *suspect) bool {
		return c.needsReset(q.effort) && (c.rounds > 0 || q.facts.Program.Scheduler.Policy != ir.NoTasks)
	})
	q.fromReset(q.library, members, math.MaxInt)
}

// searchBriefly looks in the first turns of loops for what the whole program was too long to show. It can only confirm.
func (q *inquiry) searchBriefly() {
	members := q.group.filter(func(c *suspect) bool { return !c.isFinal() && c.fromReset == unfinished && !q.effort.upgrades })
	q.glance(q.brief, members)
}

// glance makes a shallow search of a sample of some code. Finding nothing says nothing.
func (q *inquiry) glance(library *seqz.Library, members group) {
	if len(members) == 0 {
		return
	}
	if p := q.newProbe(library, members, seqz.Options{Bounds: q.Bounds, Values: true, Sample: true}, encode.Options{}); p != nil {
		defer p.close()
		p.deepen(shallowRounds, fromTheStart)
	}
}

// searchPatiently tries again where a loop may only have needed the turns that it counts to.
func (q *inquiry) searchPatiently() {
	members := q.group.filter(func(c *suspect) bool { return !c.isFinal() && c.fromReset == blocked && !c.waited })
	for _, c := range members {
		c.rounds, c.waited = 0, true
	}
	q.fromReset(q.patient, members, math.MaxInt)
	for _, c := range members {
		if c.fromReset == unfinished {
			c.fromReset = blocked
		}
	}
}

// searchUnstable drops the assumption that device registers read back.
func (q *inquiry) searchUnstable() {
	members := q.group.filter(func(c *suspect) bool { return c.Verdict == "" && c.unstable && c.fromReset > unfinished })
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
		c.unstable = !through || p.failed[c]
	}
}

// fromReset looks for members in the rounds that they have not covered yet, up to last.
func (q *inquiry) fromReset(library *seqz.Library, members group, last int) {
	for _, c := range members {
		c.fromReset = unfinished
	}
	members = members.filter(func(c *suspect) bool { return q.isUnrolled(library, c) })
	if len(members) == 0 {
		return
	}
	// More effort would be spent on only the beginning of a program that cannot be unrolled.
	if entry := library.Code(q.facts.Contexts[0]); entry.Exhausted {
		defer func() {
			for _, c := range members.filter(func(c *suspect) bool { return c.fromReset == unfinished }) {
				c.fromReset = q.blame(c, c.Key.Sites[0], []*seqz.Code{entry})
			}
		}()
	}
	options := seqz.Options{Bounds: q.Bounds, Values: true, Sample: !q.NoSlicing}
	p := q.newProbe(library, members, options, encode.Options{})
	if p != nil && p.program.Sampled {
		p.deepen(last, func(c *suspect) int { return c.rounds })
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
	if !p.deepen(last, func(c *suspect) int { return c.rounds }) {
		return
	}
	for _, c := range p.open {
		if p.failed[c] {
			continue
		}
		c.rounds, c.unstable = p.formula.Round()+1, p.formula.TrustsRegisters()
		if p.formula.Round() == p.program.Rounds {
			c.fromReset = p.coverage(c)
		}
	}
}

// isUnrolled reports whether the code holds the accesses of a candidate. If not, it says what that is worth.
func (q *inquiry) isUnrolled(library *seqz.Library, c *suspect) bool {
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
			c.fromReset = covered
		} else {
			c.fromReset = q.blame(c, site, codes)
		}
		return false
	}
	return true
}
