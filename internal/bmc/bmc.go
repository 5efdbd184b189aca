// Package bmc is the bounded model checker: the engines that put a sequential program to the solver.
//
// Each trial slices the code for its goals (seqz), encodes that (encode), and asks for runs. The program starts at
// reset (reset.go), in any state that the static analysis allows (wide.go, narrow.go, harm.go), or in a concrete
// state that the fuzzer has got to (snapshot.go).
package bmc

import (
	"context"
	"sync"

	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// Checker is what the engines of one search share.
type Checker struct {
	*engine.Setting
	params *tuning.Search
	// library has the code of each context. In that of hopeful, loops that are out of turns just end.
	library *seqz.Library
	hopeful func() *seqz.Library
	windows sync.Map // window.Point and size → func() *seqz.Code
	sole    func() map[ir.SiteID]solitude
}

// New returns a checker, which does no work until it is asked.
func New(ctx context.Context, setting *engine.Setting) *Checker {
	s := &Checker{Setting: setting, params: &setting.Facts.Params.Search}
	s.library = seqz.NewLibrary(ctx, s.Facts, s.Unroller, s.limits())
	s.hopeful = sync.OnceValue(func() *seqz.Library { return s.hopefulLibrary(ctx) })
	s.sole = sync.OnceValue(s.soleSites)
	return s
}

func (s *Checker) off(name tuning.Switch) bool { return s.Facts.Params.Off(name) }

func (s *Checker) hasTasks() bool { return s.Facts.Program.Scheduler.Policy != ir.NoTasks }

func (s *Checker) limits() unroll.Options { return unroll.Limits(s.Facts, s.Bounds.Unwind) }

// stage is one use of the formula, as an engine.
type stage struct {
	*Checker
	serves func(*Checker, *engine.Goal, int) bool
	try    func(*trial)
}

func (s stage) Serves(g *engine.Goal, level int) bool { return s.serves(s.Checker, g, level) }

func (s stage) Try(t *engine.Trial) { s.try(&trial{Checker: s.Checker, Trial: t}) }

// trial is the work of one stage on some goals.
type trial struct {
	*Checker
	*engine.Trial
	// spent is the work of its formulas so far.
	spent int
}

// The limits of one formula follow from the work of the trial.

func (q *trial) mostTerms() int { return tuning.Terms.For(q.Work) }

func (q *trial) mostSteps() int { return q.mostTerms() / q.params.TermsPerStep }

func (q *trial) mostGates() int { return q.mostTerms() / q.params.TermsPerGate }

func (q *trial) mostWindowTerms() int { return q.mostTerms() / q.params.FormulasPerTrial }

// unrollWindow counts its terms as the trial's own.
func (q *trial) unrollWindow(stack []unroll.Call, unwind int) *unroll.Trace {
	trace := q.Unroller.Window(q.Ctx, stack, q.windowLimits(unwind))
	q.spent += tuning.Terms.Cost(trace.Terms.Len())
	return trace
}

func (q *trial) windowLimits(unwind int) unroll.Options {
	limits := q.limits()
	limits.Unwind, limits.Forks, limits.Terms = min(unwind, limits.Unwind), q.mostWindowTerms(), q.mostWindowTerms()
	return limits
}

// count books some work as the trial's own.
func (q *trial) count(u tuning.Unit, n int) {
	q.spent += u.Cost(n)
	q.Meter.Add(u, n)
}

// isSpent reports whether to make no more windows. A goal can have thousands that lead nowhere.
func (q *trial) isSpent() bool {
	return q.Ctx.Err() != nil || q.spent > q.Work
}

func lower(goals engine.Goals, to engine.Coverage) {
	for _, g := range goals {
		g.InWindows = min(g.InWindows, to)
	}
}
