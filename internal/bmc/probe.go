package bmc

import (
	"errors"
	"slices"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
	"github.com/irqcheck/irqcheck/solver"
)

// probe looks for some candidates in one sequential program.
type probe struct {
	*trial
	from    *seqz.Library
	start   engine.Snapshot
	program *seqz.Program
	formula *encode.Formula
	prober  *encode.Prober
	sat     solver.Solver
	// open holds the candidates that have yet to be found, and failed those for which a query gave no answer.
	open         engine.Goals
	failed, done map[*engine.Goal]bool
	// cuts is covered if no run meets a bound, and blocked if one may.
	cuts            engine.Coverage
	queries, misses int
	// dull holds the goals that have been shown only by runs in which the race changes no value.
	dull map[*engine.Goal]bool
	// unwanted is set if all that counts is that there is no run.
	unwanted bool
	// tellingOnly ignores executions in which the race changes no value.
	tellingOnly bool
	// valued is set if the formula can tell whether a race changes a value.
	valued bool
}

// newProbe returns nil if the program is too long for the present effort.
func (q *trial) newProbe(library *seqz.Library, members engine.Goals, options seqz.Options, encoding encode.Options) *probe {
	options.Candidates = members.Candidates()
	options.NoSlicing, options.AllPoints, options.MaxSteps = q.off(tuning.Slicing), q.off(tuning.FewPoints), q.mostSteps()
	program := seqz.Sequentialize(library, options)
	if program == nil {
		q.count(tuning.Sliced, options.MaxSteps)
		return nil
	}
	q.count(tuning.Sliced, program.Size())
	encoding.MaxTerms = q.mostTerms()
	sat, _ := solver.New(q.Solver) // the scheduler has tried the name
	solver.Limit(sat, tuning.Propagations.For(q.Work))
	p := &probe{trial: q, from: library, sat: sat, program: program, formula: encode.New(program, encoding), open: slices.Clone(members), valued: options.Values}
	p.failed, p.done, p.dull = map[*engine.Goal]bool{}, map[*engine.Goal]bool{}, map[*engine.Goal]bool{}
	p.prober = encode.NewProber(p.formula, sat)
	return p
}

// deepen adds rounds up to last, so that what is found has the fewest arrivals. It asks about a
// candidate only from round from(c) on, and reports whether it got through.
func (p *probe) deepen(last int, from func(*engine.Goal) int) bool {
	for !p.formula.Overflowed() {
		p.askAll(p.open.Filter(func(c *engine.Goal) bool { return p.formula.Round() >= max(from(c), p.fewestArrivals(c)) }))
		// Some were seen only after their own query.
		for _, c := range p.open.Filter(func(c *engine.Goal) bool { return p.dull[c] && !p.tellingOnly }) {
			if p.dull[c] {
				p.ask(c)
			}
		}
		if p.formula.Round() >= min(last, p.program.Rounds) || len(p.open) == 0 {
			return true
		}
		if !slices.ContainsFunc(p.open, p.isAskable) || p.Ctx.Err() != nil {
			break
		}
		p.formula.AddRound()
	}
	return false
}

func (p *probe) isAskable(c *engine.Goal) bool { return !p.failed[c] && !p.done[c] }

// askAll asks about one candidate at a time, which keeps each query small. After a few that do not
// happen, it asks whether any of the rest does, since one refusal is far cheaper than many.
func (p *probe) askAll(members engine.Goals) {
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
			if refusals = 0; p.noneHappens(members[i:].Filter(p.isAskable)) {
				return
			}
		}
		queries := p.queries
		if p.isAskable(c) {
			p.ask(c)
		}
		if p.done[c] {
			refusals = 0
		} else if p.queries > queries {
			refusals++
		}
	}
}

func (p *probe) noneHappens(members engine.Goals) bool {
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
func (p *probe) fewestArrivals(c *engine.Goal) int {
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

func fromTheStart(*engine.Goal) int { return 0 }

// close books the cost, and ends the use of the formula.
func (p *probe) close() {
	p.count(tuning.Terms, p.formula.Terms())
	p.count(tuning.Clauses, p.prober.Clauses())
	p.count(tuning.Propagations, solver.Work(p.sat))
	p.formula.Release()
}

// ask looks for one candidate, and for a better witness if the race in the first changes no value.
func (p *probe) ask(c *engine.Goal) {
	if !p.dull[c] && !p.tellingOnly {
		p.seek(c, p.formula.Happens(c.Candidate))
	}
	if p.dull[c] || p.tellingOnly {
		p.seek(c, p.formula.Tells(c.Candidate))
	}
	if p.dull[c] && !p.tellingOnly {
		p.settle(c)
	}
}

// settle asks no more about a goal.
func (p *probe) settle(c *engine.Goal) {
	p.done[c], p.dull[c] = true, false
	p.open = slices.DeleteFunc(p.open, func(other *engine.Goal) bool { return other == c })
}

// harvest shows a run that was found for one goal, for the sake of all that are open.
func (p *probe) harvest(run *encode.Run, asked *engine.Goal) {
	if p.unwanted {
		asked.InWindows = engine.Blocked
		p.settle(asked)
		return
	}
	tells := func(c *engine.Goal) bool { return run.Meets(p.formula.Tells(c.Candidate)) }
	shown, err := p.Show(p.executionOf(run), p.open.Filter(func(c *engine.Goal) bool { return !p.dull[c] || tells(c) }))
	if err == nil && !slices.Contains(shown, asked) && !p.dull[asked] {
		err = errors.New("it does not show the defect")
	}
	if err != nil {
		p.failed[asked] = true
		p.misses++
		// That is a fault: only a sample, a hope or an assumed state need not hang together.
		if p.Ctx.Err() == nil && p.from == p.library && !p.program.Sampled && !p.program.Window {
			asked.Fault = "an execution that the solver found does not replay: " + err.Error()
		}
	}
	for _, c := range shown {
		if p.program.Window {
			c.InWindows = min(c.InWindows, engine.Blocked)
		}
		if p.dull[c] = p.valued && c.LacksHarm() && !tells(c); !p.dull[c] {
			p.settle(c)
		}
	}
}

func (p *probe) seek(c *engine.Goal, goal encode.Goal) {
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
	if p.misses >= p.params.MissesPerFormula || p.program.Window && p.isOverdrawn() {
		return nil, false
	}
	p.queries++
	run, err := p.prober.Find(p.Ctx, goal, p.mostGates())
	if err != nil {
		p.misses++
	}
	if err != nil && p.Ctx.Err() == nil && !errors.Is(err, encode.ErrTooLarge) && !errors.Is(err, solver.ErrLimit) {
		for _, c := range p.open {
			c.Obstacle = "the solver failed: " + err.Error()
		}
	}
	return run, err == nil
}

// isOverdrawn reports whether the queries so far have taken more than all the work of the trial.
func (p *probe) isOverdrawn() bool {
	return tuning.Propagations.Cost(solver.Work(p.sat))+tuning.Clauses.Cost(p.prober.Clauses()) > p.Work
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
