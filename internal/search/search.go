// Package search is the scheduler. Candidates go in; it sorts them into causes (cause.go), shares work out
// among the engines (schedule.go), and makes verdicts of the evidence that they bring (conclude.go).
//
// It counts work and never time, and treats programs of every size alike. So the outcomes depend neither
// on the machine nor on the number of workers. No execution counts until the interpreter has replayed it
// and seen the defect for itself (show.go).
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/irqcheck/irqcheck/internal/bmc"
	"github.com/irqcheck/irqcheck/internal/concolic"
	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/fuzz"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/prove"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/solver"
	"github.com/irqcheck/irqcheck/witness"
)

// Options adjust a search.
type Options struct {
	Bounds result.Bounds
	// AnyArrivals lets an execution that no formula has to hold exceed Bounds.Arrivals.
	AnyArrivals bool
	Jobs        int
	// Extra is how much longer than usual the user will wait. It buys work.
	Extra time.Duration
	// Share, if not zero, is how many per cent of that work to do.
	Share int
	// Solver names an external solver; the default is gini.
	Solver string
	// Causes asks for the most harmful member of each cause, and not for an answer about each candidate.
	Causes bool
	// Class, if not nil, keeps candidates of one cause apart unless it gives the same for them.
	// Class zero gets work first.
	Class func(c *flow.Candidate, cause string) int
	// Judge, if not nil, grades harm. Without one, any execution will do.
	Judge Judge
	// Replayer, if not nil, is the one to replay executions with.
	Replayer *interp.Replayer
	// Progress, if not nil, is told how many candidates need no more work.
	Progress func(done, total int)
}

// budget returns the work that may settle nothing.
func (o Options) budget(params *tuning.Search) int {
	return (params.Budget + int(max(0, o.Extra).Seconds()*float64(params.WorkPerSecond))) / 100 * cmp.Or(o.Share, 100)
}

// Affords reports whether it costs little, beside the search, to analyse a program once more.
func (o Options) Affords(facts *flow.Facts) bool {
	return facts.Work()*facts.Params.Search.WorkPerStep <= max(o.budget(&facts.Params.Search), tuning.Default().Search.Budget)
}

// Judge says how much a candidate matters. Several goroutines use it at once.
type Judge interface {
	// Prospect returns the most harm that it can be expected to do.
	Prospect(c *flow.Candidate) race.Grade
	// Judge returns the harm that an execution which shows it does, and how many instructions it has replayed to tell.
	Judge(ctx context.Context, c *flow.Candidate, execution *witness.Execution) (race.Grade, int64)
}

// Outcome is what became of a candidate.
type Outcome struct {
	// Candidate is the one asked about, or the member of its bundle that Execution shows.
	Candidate *flow.Candidate
	Verdict   result.Verdict
	Reason    string
	By        tuning.Switch
	Cause     string
	// Execution shows a candidate that is confirmed or possible.
	Execution *witness.Execution
	// Harmful, if not nil, starts from an assumed state and does more harm.
	Harmful *witness.Execution
	// Serial is set if every interleaving of its window equals a serial order.
	Serial bool
	// The rest is for Options.Causes. Open has the members of the cause that the outcome speaks for, Live those of them
	// that are not known to be harmless, and Alike those that look as harmful.
	Open, Live, Alike []*flow.Candidate
	Class             int
}

// Decide returns outcomes, and the cost of each engine. There is one for each candidate, in their order, unless
// Options.Causes is set. Once ctx is done, what is left is unknown. The error is that of a solver that cannot be run.
func Decide(ctx context.Context, facts *flow.Facts, candidates []*flow.Candidate, options Options) ([]Outcome, []result.Stage, error) {
	if err := trySolver(ctx, options.Solver); err != nil {
		return nil, nil, err
	}
	s := newScheduler(newSetting(facts, options), options)
	goals := s.enlist(candidates)
	s.run(ctx, engines(ctx, s.Setting))
	if options.Causes {
		return s.concludeCauses(ctx), s.stats, nil
	}
	outcomes := make([]Outcome, len(goals))
	for i, g := range goals {
		outcomes[i] = s.conclude(ctx, g)
	}
	return outcomes, s.stats, nil
}

// engines returns them in the order of a sweep: what is cheap and final first, and what builds on a witness last.
func engines(ctx context.Context, setting *engine.Setting) []*worker {
	formula, fuzzer := bmc.New(ctx, setting), fuzz.NewEngine(setting)
	return []*worker{
		{name: tuning.Formula, Engine: formula.Shallow(), confirms: true},
		{name: tuning.Joins, Engine: formula.Joins()},
		{name: tuning.Provers, Engine: prove.NewEngine(setting)},
		{name: tuning.Formula, Engine: formula.Deep(), confirms: true},
		{name: tuning.FormulaWide, Engine: formula.Wide()},
		{name: tuning.FormulaNarrow, Engine: formula.Narrow()},
		{name: tuning.Concolic, Engine: concolic.NewEngine(setting)},
		{name: tuning.Fuzzer, Engine: fuzzer, confirms: true},
		{name: tuning.FormulaSnapshot, Engine: formula.Snapshot(fuzzer), confirms: true},
		{name: tuning.Fuzzer, Engine: fuzzer.Pursuit(), confirms: true},
		{name: tuning.FormulaHarm, Engine: formula.Harm()},
	}
}

func newSetting(facts *flow.Facts, options Options) *engine.Setting {
	s := &engine.Setting{
		Facts: facts, Bounds: options.Bounds, AnyArrivals: options.AnyArrivals, Jobs: max(1, options.Jobs), Solver: options.Solver,
		Meter: &tuning.Meter{}, Unroller: unroll.New(facts), Planner: window.New(facts),
	}
	s.Unroller.Meter, s.Planner.Meter = s.Meter, s.Meter
	return s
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

// WriteC prints, as C, the sequential program in which all open candidates are looked for from reset.
func WriteC(ctx context.Context, w io.Writer, facts *flow.Facts, bounds result.Bounds) error {
	return bmc.New(ctx, newSetting(facts, Options{Bounds: bounds})).WriteC(ctx, w)
}
