package irqcheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/irqcheck/irqcheck/internal/explain"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/question"
	"github.com/irqcheck/irqcheck/internal/report"
	"github.com/irqcheck/irqcheck/internal/search"
	"github.com/irqcheck/irqcheck/ir"
)

// findings returns a finding for each candidate, in their order, or else for each cause among them.
func (a *analysis) findings(ctx context.Context, candidates []*flow.Candidate, causes bool) ([]Finding, error) {
	options := a.searchOptions()
	options.Causes = causes
	if causes {
		known, err := report.NewKnown(a.config.Encoding, a.config.Accepted)
		if err != nil {
			return nil, err
		}
		options.Class = func(c *flow.Candidate, cause string) int {
			sketch := a.explainer.Finding(ctx, c, explain.Evidence{Verdict: Refuted})
			sketch.Cause = cause
			return int(known.Standing(&sketch))
		}
	}
	outcomes, stats, err := search.Decide(ctx, a.facts, candidates, options)
	if err != nil {
		return nil, err
	}
	a.stats = append(a.stats, stats...)

	findings, adviser := a.explain(ctx, outcomes), a.newAdviser()
	if curable := a.advise(adviser, findings, outcomes); causes {
		a.fix(ctx, adviser, findings, outcomes, curable)
	}
	return findings, nil
}

func (a *analysis) searchOptions() search.Options {
	return search.Options{
		Bounds: a.bounds(), AnyArrivals: a.anyArrivals, Jobs: a.config.Jobs, Solver: a.config.Solver, Progress: a.config.Progress,
		Extra: a.config.Timeout - Config{}.WithDefaults().Timeout, Judge: a.explainer, Replayer: a.explainer.Replayer(),
	}
}

func (a *analysis) explain(ctx context.Context, outcomes []search.Outcome) []Finding {
	// What has been found is worth reporting in full, even when the time is up.
	ctx = context.WithoutCancel(ctx)
	defer a.timed("explanation")()
	findings := make([]Finding, len(outcomes))
	var workers errgroup.Group
	workers.SetLimit(a.config.Jobs)
	for i, outcome := range outcomes {
		workers.Go(func() error {
			findings[i] = a.finding(ctx, outcome)
			return nil
		})
	}
	_ = workers.Wait() // none fails
	return findings
}

// finding puts an outcome in the user's terms. A panic on the way costs only that one.
func (a *analysis) finding(ctx context.Context, o search.Outcome) (f Finding) {
	defer func() {
		if fault := recover(); fault != nil {
			f = Finding{Kind: o.Candidate.Key.Kind, Verdict: Unknown, Severity: Warning, Cause: o.Cause, Reason: fmt.Sprintf("internal error in the explanation: %v", fault)}
			f.Accesses = []Access{{Place: a.place(o.Candidate.Key.Sites[0])}}
		}
	}()
	f = a.explainer.Finding(ctx, o.Candidate, explain.Evidence{Verdict: o.Verdict, Reason: o.Reason, Execution: o.Execution, Harmful: o.Harmful, Serialisable: o.Serial})
	a.addWitness(&f, o.Candidate.Key)
	question.Qualify(a.facts, o.Candidate, &f)
	f.Cause, f.DecidedBy = o.Cause, string(o.By)
	var firsts, all []ir.SiteID
	for _, c := range o.Alike {
		firsts = append(firsts, c.Key.Sites[0])
	}
	for _, c := range o.Open {
		all = append(all, c.Key.Sites[:]...)
	}
	own := a.place(o.Candidate.Key.Sites[0])
	f.Covers, f.Also = a.lines(all), slices.DeleteFunc(a.lines(firsts), func(p Place) bool { return p.File == own.File && p.Line == own.Line })
	return f
}

func (a *analysis) place(site ir.SiteID) Place { return Place(a.facts.Program.Sites[site].Pos) }

// lines returns, in order, a place on each line that has one of some sites.
func (a *analysis) lines(sites []ir.SiteID) (places []Place) {
	slices.Sort(sites)
	for _, site := range slices.Compact(sites) {
		if site != 0 {
			places = append(places, a.place(site))
		}
	}
	slices.SortFunc(places, func(p, q Place) int { return cmp.Or(cmp.Compare(p.File, q.File), p.Line-q.Line, p.Column-q.Column) })
	return slices.CompactFunc(places, func(p, q Place) bool { return p.File == q.File && p.Line == q.Line })
}
