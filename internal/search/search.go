// Package search decides candidates: it takes each through a list of stages, cheap ones first,
// until one finds an execution, proves that there is none, or has covered the bounds.
//
// Candidates on the same memory form a group, which shares a slice, a formula and a solver. Groups
// are independent, so the outcomes do not depend on how many run at once. No execution counts until
// the interpreter has replayed it and seen the defect for itself.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/irqcheck/irqcheck/internal/concolic"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/fuzz"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/prove"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
	"github.com/irqcheck/irqcheck/solver"
	"github.com/irqcheck/irqcheck/witness"
)

// Options adjust a search.
type Options struct {
	Bounds result.Bounds
	// AnyArrivals lets the executions of a sprawling program have more than Bounds say.
	AnyArrivals bool
	Jobs        int
	// Time is what the whole job may take, and Load its open candidates, in all shards.
	Time time.Duration
	Load []*flow.Candidate
	// Brisk makes the search of a sprawling program one that somebody can wait for.
	Brisk bool
	// Solver names an external solver; the default is gini.
	Solver string
	// Prover, if not nil, is asked for proofs.
	Prover *prove.Prover
	// Idiom, if not nil, reports whether a candidate is known to be harmless, and so needs no harm shown.
	Idiom func(*flow.Candidate) bool
	// Replayer, if not nil, is the one to replay executions with.
	Replayer *interp.Replayer
	// Progress, if not nil, is told how many candidates each pass has looked at.
	Progress func(done, total int)

	// These switch off reductions and stages, for tests. They change no `confirmed`.
	NoSlicing, AllPoints, NoFolding, NoWindows bool
}

// Outcome is what became of one candidate.
type Outcome struct {
	Verdict result.Verdict
	Reason  string
	// Execution shows a candidate that is confirmed or possible.
	Execution *witness.Execution
	// Shown is the candidate that Execution shows: the one asked for, or a member of its bundle.
	Shown *flow.Candidate
	// Harmful, if not nil, starts from an assumed state and tears a value that Execution leaves whole.
	Harmful *witness.Execution
}

// searcher is what the groups of one search share.
type searcher struct {
	Options
	facts    *flow.Facts
	unroller *unroll.Unroller
	planner  *window.Planner
	terrain  *concolic.Terrain
	// library has the code of each context; patient, with loops followed further; brief, less far.
	library, patient, brief *seqz.Library
	// hopeful, if not nil, has code in which loops that are out of turns just end.
	hopeful   *seqz.Library
	windows   sync.Map // window.Point → func() *seqz.Code
	meter     meter
	sole      func() map[ir.SiteID]solitude
	sprawling bool
	// soak, if not nil, has explored the program.
	soak      *fuzz.Fuzzer
	soakFault error
}

// Decide returns the outcome of each candidate, and the cost of each stage. Once ctx is done, what is
// left is unknown. The error is that of a solver that cannot be run.
func Decide(ctx context.Context, facts *flow.Facts, candidates []*flow.Candidate, options Options) ([]Outcome, []result.Stage, error) {
	if err := trySolver(ctx, options.Solver); err != nil {
		return nil, nil, err
	}
	s := newSearcher(ctx, facts, options)
	cases := suspects(candidates)
	groups := groupsOf(cases)
	if len(groups) > 0 {
		if s.sprawling = s.sprawls(); s.needsHope() {
			limits := s.limits(forksFromReset(facts))
			limits.Hopeful = true
			s.hopeful = seqz.NewLibrary(ctx, facts, s.unroller, limits)
		}
		efforts := s.efforts()
		if !slices.ContainsFunc(efforts, func(e effort) bool { return e.method == encoding }) {
			s.library = seqz.NewLibrary(ctx, facts, s.unroller, s.limits(forksFromReset(facts))) // to be rid of the code that was too long
		}
		for _, effort := range efforts {
			s.pass(ctx, groups, effort)
		}
	}
	outcomes := make([]Outcome, len(cases))
	for i := range cases {
		outcomes[i] = s.conclude(ctx, &cases[i])
	}
	return outcomes, s.meter.stages(), nil
}

// trySolver makes sure that an external solver answers, so that its silence is not taken for hard queries.
func trySolver(ctx context.Context, name string) error {
	sat, err := solver.New(name)
	if err != nil || name == "" {
		return err
	}
	if sat.Add(sat.NewVar()); sat.Solve(ctx) != solver.Sat && ctx.Err() == nil {
		return fmt.Errorf("the solver %s cannot solve one clause: %w", name, cmp.Or(sat.Err(), errors.New("it says that there is no model")))
	}
	return nil
}

func newSearcher(ctx context.Context, facts *flow.Facts, options Options) *searcher {
	s := &searcher{Options: options, facts: facts, unroller: unroll.New(facts), planner: window.New(facts)}
	s.terrain = concolic.New(facts, s.planner, s.unroller)
	s.Replayer = cmp.Or(s.Replayer, interp.NewReplayer(facts.Program))
	limits := s.limits(forksFromReset(facts))
	s.library = seqz.NewLibrary(ctx, facts, s.unroller, limits)
	s.sole = sync.OnceValue(s.soleSites)
	briefly := limits
	briefly.Brief, briefly.Unwind = true, 1
	s.brief = seqz.NewLibrary(ctx, facts, s.unroller, briefly)
	limits.Patient = true
	s.patient = seqz.NewLibrary(ctx, facts, s.unroller, limits)
	return s
}

// pass takes every group through the stages with one level of effort.
func (s *searcher) pass(ctx context.Context, groups []group, e effort) {
	var workers errgroup.Group
	workers.SetLimit(max(1, s.Jobs))
	if e.method != encoding {
		groups = parties(groups)
	}
	groups = slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return !g.deserves(e) })
	if e.method == soaking && len(groups) > 0 {
		s.explore(ctx, e)
	}
	total := 0
	for _, g := range groups {
		total += len(g)
	}
	var progress sync.Mutex
	done := 0
	for _, g := range groups {
		workers.Go(func() error {
			(&inquiry{searcher: s, ctx: ctx, effort: e, group: g}).run()
			if s.Progress != nil {
				progress.Lock()
				defer progress.Unlock()
				done += len(g)
				s.Progress(done, total)
			}
			return nil
		})
	}
	_ = workers.Wait() // no worker fails
}
