package prove

import (
	"context"
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/prove/summary"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// What the methods count, in units of [tuning.Work].
const (
	workOfIndexing    = 30 // for each instruction of the program
	workOfGoal        = 300
	workOfSlice       = 5_000
	workOfState       = 60
	workOfInstruction = 150
	workOfClause      = 25
	workOfPropagation = 8
)

// Prover refutes the candidates of one program. It is safe for many goroutines.
type Prover struct {
	program   *ir.Program
	params    *tuning.Params
	meter     *tuning.Meter
	index     func() *index
	summaries func() *summary.Prover
	// searched has the candidates that the searching methods have been given, whose limits do not grow.
	searched sync.Map
}

// NewEngine returns a prover, which does no work until it is asked.
func NewEngine(s *engine.Setting) engine.Engine { return newProver(s.Facts, s.Meter) }

// New returns a prover that counts no work.
func New(facts *flow.Facts) *Prover { return newProver(facts, nil) }

func newProver(facts *flow.Facts, meter *tuning.Meter) *Prover {
	p := &Prover{program: facts.Program, params: facts.Params, meter: meter}
	p.index = sync.OnceValue(func() *index {
		meter.Add(tuning.Work, workOfIndexing*len(facts.Program.Instrs))
		return newIndex(facts)
	})
	p.summaries = sync.OnceValue(func() *summary.Prover { return summary.New(facts, p.index().graph, meter) })
	return p
}

// Serves implements [engine.Engine].
func (p *Prover) Serves(g *engine.Goal, level int) bool {
	if g.Final() || g.Incomplete != "" || defect.For(p.program, g.Key) == nil || level >= summary.Levels {
		return false
	}
	_, searched := p.searched.Load(g.Candidate)
	return !searched || !p.params.Off(tuning.Summaries) && summary.Watches(g.Key.Kind)
}

// Try implements [engine.Engine]. The searches take one candidate at a time, and on a large program mostly
// fail. So they leave the rest of the goals to a later trial once failures have used up their share of the work.
func (p *Prover) Try(t *engine.Trial) {
	const share = 4
	wasted := 0
	for _, g := range t.Goals {
		if t.Ctx.Err() != nil || g.Final() || g.Incomplete != "" {
			continue
		}
		var proof engine.Proof
		if t.Level == 0 {
			proof, _ = p.try(t.Ctx, g.Candidate, quickMethods)
		}
		if _, searched := p.searched.Load(g.Candidate); proof.Reason == "" && !searched && wasted < t.Work/share {
			p.searched.Store(g.Candidate, true)
			var spent int
			if proof, spent = p.try(t.Ctx, g.Candidate, searchingMethods); proof.Reason == "" {
				wasted += spent
			}
		}
		if proof.Reason == "" {
			proof = engine.Proof{Reason: p.Summarise(t.Ctx, g.Candidate, t.Level), By: tuning.Summaries}
		}
		if proof.Reason != "" {
			g.Refute(proof.Reason, proof.By)
		}
	}
}

// method returns why one goal happens in no execution, or "" if it cannot tell.
type method struct {
	name  tuning.Switch
	prove func(*goal, context.Context) string
}

var (
	quickMethods     = []method{{tuning.MustAlias, (*goal).proveByMustAlias}}
	searchingMethods = []method{{tuning.ExplicitStates, (*goal).proveByStates}, {tuning.PathConditions, (*goal).proveByConditions}}
)

// try returns the first proof that some methods find, and the work that it has counted.
func (p *Prover) try(ctx context.Context, c *flow.Candidate, methods []method) (proof engine.Proof, spent int) {
	g, provable := newGoal(p.index(), c)
	for _, m := range methods {
		if provable && proof.Reason == "" && !p.params.Off(m.name) && ctx.Err() == nil {
			proof = engine.Proof{Reason: m.prove(g, ctx), By: m.name}
		}
	}
	p.meter.Add(tuning.Work, workOfGoal+g.spent)
	return proof, workOfGoal + g.spent
}

// Prove tries all methods but summaries.
func (p *Prover) Prove(ctx context.Context, c *flow.Candidate) string {
	if c.Incomplete != "" || c.Bundle != nil {
		return ""
	}
	proof, _ := p.try(ctx, c, slices.Concat(quickMethods, searchingMethods))
	return proof.Reason
}

// Summarise returns why a candidate happens in no execution of the whole program, or "" if it cannot tell.
func (p *Prover) Summarise(ctx context.Context, c *flow.Candidate, level int) string {
	if p.params.Off(tuning.Summaries) || !summary.Watches(c.Key.Kind) {
		return ""
	}
	flags, refuted := p.summaries().Refute(ctx, c, level)
	if !refuted {
		return ""
	}
	g, _ := newGoal(p.index(), c)
	return g.summaryReason(flags)
}
