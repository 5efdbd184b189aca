// Package explain turns a decided candidate into a finding in the user's terms: the variables and
// accesses, a short trace, the assumptions that matter, the severity and advice.
//
// A finding is an error only if harm is shown, and a note only for a reason that it states. Every
// value that it shows comes from a replay by the interpreter.
package explain

import (
	"cmp"
	"context"
	"sync"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/harm"
	"github.com/irqcheck/irqcheck/internal/idiom"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
	"github.com/irqcheck/irqcheck/witness"
)

// Explainer explains the candidates of one program. Several goroutines may use it.
type Explainer struct {
	// Unoptimised says that the compiler makes every access as it is written.
	Unoptimised bool

	program    *ir.Program
	facts      *flow.Facts
	target     *target.Target
	graph      *depend.Graph
	replayer   *interp.Replayer
	idioms     *idiom.Recogniser
	sites      func() []siteFacts // by ir.SiteID
	handlers   map[*ir.Function]*ir.Handler
	judge      *harm.Judge
	judgements sync.Map // judgedExecution to judgement
	causes     sync.Map // *ir.Instr to []*ir.Instr
}

// New returns an explainer. It does no work until it is asked.
func New(program *ir.Program, facts *flow.Facts, t *target.Target) *Explainer {
	e := &Explainer{program: program, facts: facts, target: t, graph: depend.New(program), replayer: interp.NewReplayer(program)}
	e.idioms, e.sites = idiom.New(facts, e.graph), sync.OnceValue(e.indexSites)
	e.handlers, e.judge = handlersByFunction(program), harm.New(facts, e.replayer)
	return e
}

// Replayer returns what the explainer replays with. It gets quicker with use, so a search should share it.
func (e *Explainer) Replayer() *interp.Replayer { return e.replayer }

// Evidence is what the search knows of a candidate.
type Evidence struct {
	Verdict result.Verdict
	Reason  string
	// Execution is nil unless the verdict is confirmed or possible.
	Execution *witness.Execution
	// Harmful, if not nil, is a second execution, from an assumed state, that may do more harm.
	Harmful *witness.Execution
	// Serialisable is set if a formula has shown that every interleaving in the window equals a serial order.
	Serialisable bool
}

// Idiom returns the rule by which the candidate would be a note, or "". It needs no execution, and a replay can overrule it.
func (e *Explainer) Idiom(c *flow.Candidate) string {
	if rule := e.idioms.Match(c); rule != nil && e.hazardOf(c) == idiom.Safe {
		return rule.String()
	} else if e.isSequential(c) {
		return "no race: the address depends on no shared data"
	}
	return ""
}

// Finding explains a candidate by the most harmful run that its evidence leads to.
// If the execution does not show the candidate, the verdict becomes unknown.
func (e *Explainer) Finding(ctx context.Context, c *flow.Candidate, evidence Evidence) result.Finding {
	f := result.Finding{Kind: c.Key.Reported(e.program), Verdict: evidence.Verdict, Severity: result.Warning, Reason: evidence.Reason}
	if evidence.Execution != nil {
		// A verdict that was reached before a time-out keeps its explanation.
		err := e.describe(context.WithoutCancel(ctx), c, evidence, &f)
		if err == nil {
			return f
		}
		f.Verdict, f.Reason = result.Unknown, "internal error: the execution does not replay: "+err.Error()
	}
	if e.identify(c, &f); f.Verdict != result.Refuted {
		if f.Rule = e.Idiom(c); f.Rule != "" {
			f.Severity = result.Note
		}
	}
	return f
}

func (e *Explainer) describe(ctx context.Context, c *flow.Candidate, evidence Evidence, f *result.Finding) error {
	execution := evidence.Execution
	j := e.judged(ctx, c, execution)
	if evidence.Harmful != nil {
		if worse := e.judged(ctx, c, evidence.Harmful); worse.grade > j.grade && (worse.grade > race.Unproven || j.grade == race.Harmless) {
			j, execution = worse, evidence.Harmful
		}
	}
	if j.grade == race.Harmful && len(execution.Start) > 0 {
		j, execution = e.simplest(ctx, c, j, execution)
	}
	var s *scene
	if j.grade >= race.Visible && j.Effect > harm.Discarded && j.hazard == idiom.Safe {
		// What was stepped through counts only once the interpreter has checked every turn of it.
		if s, _ = e.replay(ctx, c, j.Execution, j.Length); s == nil {
			j = judgement{grade: race.Unproven}
		}
	}
	if s == nil {
		var err error
		if s, err = e.replay(ctx, c, execution, 0); err != nil {
			return err
		}
	}
	execution = s.execution
	if j.grade < race.Visible && evidence.Serialisable {
		j.grade, j.rule = race.Harmless, serialisable
	}
	if j.grade != race.Harmless {
		f.Harm = s.harm(&j.Outcome)
	}
	s.identify(f)
	f.Execution, f.Reason, f.Trace = execution, cmp.Or(f.Reason, s.reason(f)), s.trace(s.relevant)
	if len(execution.Start) > 0 || s.seen.Assumed {
		f.Assumptions = s.assumptions(s.relevant)
	}
	// The witness of a confirmed finding must be from reset, even if the harm is shown from further on.
	if f.Verdict == result.Confirmed && len(f.Assumptions) > 0 {
		f.Execution = evidence.Execution
	}
	switch {
	case j.grade == race.Harmless:
		f.Severity, f.Rule = result.Note, j.rule
		return nil
	case j.grade == race.Harmful && (!s.seen.Assumed || j.Effect.Loses() && c.Key.Object != ir.Device):
		// A register that does not read back can lead to any fault, but cannot make a variable lose data.
		f.Severity = result.Error
	}
	if f.Advice = s.advice(f); j.hazard != idiom.Safe {
		f.Harm, f.Advice = s.hazard(j.hazard)
	}
	return nil
}
