package search

import (
	"context"
	"errors"
	"slices"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
	"github.com/irqcheck/irqcheck/solver"
)

// probe looks for some candidates in one sequential program.
type probe struct {
	*inquiry
	from    *seqz.Library
	program *seqz.Program
	formula *encode.Formula
	prober  *encode.Prober
	// open holds the candidates that have yet to be found, and failed those for which a query gave no answer.
	open         group
	failed, done map[*suspect]bool
	// cuts is covered if no run meets a bound, and blocked if one may.
	cuts   coverage
	misses int
	// found is told of each execution that the interpreter has confirmed.
	found func(*suspect, *sighting)
	// dull holds executions in which the race changes no value, until it is known that there is no better one.
	dull map[*suspect]*sighting
	// tellingOnly ignores executions in which the race changes no value.
	tellingOnly bool
	// valued is set if the formula can tell whether a race changes a value.
	valued bool
}

// newProbe returns nil if the program is too long for the present effort.
func (q *inquiry) newProbe(library *seqz.Library, members group, options seqz.Options, encoding encode.Options) *probe {
	options.Candidates = members.candidates()
	options.NoSlicing, options.AllPoints, options.MaxSteps = q.NoSlicing, q.AllPoints, q.effort.steps
	program := seqz.Sequentialize(library, options)
	if program == nil {
		return nil
	}
	encoding.MaxTerms = q.effort.terms
	sat, _ := solver.New(q.Solver) // Decide has tried the name
	p := &probe{inquiry: q, from: library, program: program, formula: encode.New(program, encoding), open: slices.Clone(members), valued: options.Values}
	p.failed, p.done, p.dull = map[*suspect]bool{}, map[*suspect]bool{}, map[*suspect]*sighting{}
	p.prober, p.found = encode.NewProber(p.formula, sat), record
	return p
}

// deepen adds rounds up to last, so that what is found has the fewest arrivals. It asks about a
// candidate only from round from(c) on, and reports whether it got through.
func (p *probe) deepen(last int, from func(*suspect) int) bool {
	for !p.formula.Overflowed() {
		p.askAll(p.open.filter(func(c *suspect) bool { return p.formula.Round() >= max(from(c), p.fewestArrivals(c)) }))
		// Some were seen only after their own query.
		for _, c := range p.open.filter(func(c *suspect) bool { return p.dull[c] != nil && !p.tellingOnly }) {
			if p.dull[c] != nil {
				p.ask(c)
			}
		}
		if p.formula.Round() >= min(last, p.program.Rounds) || len(p.open) == 0 {
			return true
		}
		if !slices.ContainsFunc(p.open, p.isAskable) || p.ctx.Err() != nil {
			break
		}
		p.formula.AddRound()
	}
	return false
}

func (p *probe) isAskable(c *suspect) bool { return !p.failed[c] && !p.done[c] }

// askAll asks about one candidate at a time, which keeps each query small. After a few that do not
// happen, it asks whether any of the rest does, since one refusal is far cheaper than many.
func (p *probe) askAll(members group) {
	const patience = 2
	refusals := 0
	if p.formula.Round() > shallowRounds {
		refusals = patience // the rounds before have refused them all
	}
	for i, c := range members {
		if !p.isAskable(c) {
			continue
		}
		if refusals >= patience && !p.tellingOnly {
			if refusals = 0; p.noneHappens(members[i:].filter(p.isAskable)) {
				return
			}
		}
		queries := p.cost.queries
		if p.isAskable(c) {
			p.ask(c)
		}
		if p.done[c] {
			refusals = 0
		} else if p.cost.queries > queries {
			refusals++
		}
	}
}

func (p *probe) noneHappens(members group) bool {
	goals := make([]encode.Goal, len(members))
	for i, c := range members {
		goals[i] = p.formula.Happens(c.Candidate)
	}
	run, answered := p.find(p.formula.Any(goals))
	if run != nil {
		p.harvest(run, members[slices.IndexFunc(goals, run.Meets)])
	}
	return run == nil && answered
}

// fewestArrivals counts the handlers that must arrive for a candidate to happen.
func (p *probe) fewestArrivals(c *suspect) int {
	fewest := 2
	for _, pair := range c.Pairs {
		arrivals := 0
		for _, context := range []*flow.Context{pair.Victim, pair.Intruder} {
			if context != nil && context.Handler != nil {
				arrivals++
			}
		}
		if p.program.Window && p.program.Tasks[0].Trace.Context.Handler != nil {
			arrivals--
		}
		fewest = min(fewest, arrivals)
	}
	return fewest
}

func (s *searcher) isIdiom(c *suspect) bool { return s.Idiom != nil && s.Idiom(c.Candidate) }

func fromTheStart(*suspect) int { return 0 }

// close books the cost, and ends the use of the formula.
func (p *probe) close() {
	p.cost.terms += p.formula.Terms()
	p.cost.clauses += p.prober.Clauses()
	p.formula.Release()
}

// ask looks for one candidate, and for a better witness if the race in the first changes no value.
func (p *probe) ask(c *suspect) {
	if p.dull[c] == nil && !p.tellingOnly {
		p.seek(c, p.formula.Happens(c.Candidate))
	}
	if p.dull[c] != nil || p.tellingOnly {
		p.seek(c, p.formula.Tells(c.Candidate))
	}
	if sighting := p.dull[c]; sighting != nil && !p.tellingOnly {
		p.found(c, sighting)
		p.done[c] = true
		delete(p.dull, c)
		p.open = slices.DeleteFunc(p.open, func(other *suspect) bool { return other == c })
	}
}

func (p *probe) seek(c *suspect, goal encode.Goal) {
	run, answered := p.find(goal)
	if run != nil {
		p.harvest(run, c)
	}
	p.failed[c] = p.failed[c] || !answered
}

// find makes one query, and reports whether it was answered.
func (p *probe) find(goal encode.Goal) (*encode.Run, bool) {
	if goal.Impossible() {
		return nil, true
	}
	if p.misses >= p.effort.misses {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(p.ctx, p.effort.query)
	defer cancel()
	p.cost.queries++
	run, err := p.prober.Find(ctx, goal, p.effort.gates)
	if err != nil {
		p.misses++
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, encode.ErrTooLarge) {
		for _, c := range p.open {
			c.obstacle = "the solver failed: " + err.Error()
		}
	}
	return run, err == nil
}

// unreached returns the first of sites that no run gets to, or zero, and whether that is known.
func (p *probe) unreached(sites []ir.SiteID) (ir.SiteID, bool) {
	for _, site := range sites {
		if site == 0 {
			continue
		}
		if run, answered := p.find(p.formula.Reaches(site)); run == nil {
			return site, answered
		}
	}
	return 0, true
}
