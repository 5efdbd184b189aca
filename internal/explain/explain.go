// Package explain turns a decided candidate into a finding in the user's terms: the variables and
// accesses, a short trace, the assumptions that matter, the severity and advice.
//
// A finding is an error only if harm is shown, and a note only by a rule of package idiom. Every
// value that it shows comes from a replay by the interpreter.
package explain

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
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
	program  *ir.Program
	facts    *flow.Facts
	target   *target.Target
	graph    *depend.Graph
	replayer *interp.Replayer
	idioms   *idiom.Recogniser
	sites    func() []siteFacts // by ir.SiteID
	handlers map[*ir.Function]*ir.Handler
	causes   sync.Map // *ir.Instr to []*ir.Instr
}

// New returns an explainer. It does no work until it is asked.
func New(program *ir.Program, facts *flow.Facts, t *target.Target) *Explainer {
	e := &Explainer{program: program, facts: facts, target: t, graph: depend.New(program), replayer: interp.NewReplayer(program)}
	e.idioms, e.sites = idiom.New(facts, e.graph), sync.OnceValue(e.indexSites)
	e.handlers = handlersByFunction(program)
	return e
}

// Replayer returns what the explainer replays with. It gets quicker with use, so a search should share it.
func (e *Explainer) Replayer() *interp.Replayer { return e.replayer }

// Idiom returns the rule by which the candidate would be a note, or "". It needs no execution.
// An execution from reset can still overrule a rule that claims to keep the intruder away.
func (e *Explainer) Idiom(c *flow.Candidate) string {
	if rule := e.idioms.Match(c); rule != nil {
		return rule.String()
	}
	return ""
}

// Finding explains a candidate. The execution is nil unless the verdict is confirmed or possible.
// If it does not show the candidate, the verdict becomes unknown.
func (e *Explainer) Finding(ctx context.Context, c *flow.Candidate, verdict result.Verdict, reason string, execution *witness.Execution) result.Finding {
	f := result.Finding{Kind: c.Key.Kind, Verdict: verdict, Severity: result.Warning, Reason: reason}
	if execution != nil {
		// A verdict that was reached before a time-out keeps its explanation.
		s, err := e.replay(context.WithoutCancel(ctx), c, execution)
		if err == nil {
			blank := f
			if s.describe(&f); f.Harm != "" && len(execution.Start) > 0 {
				f = blank
				s.simplest().describe(&f)
			}
			return f
		}
		f.Verdict, f.Reason = result.Unknown, "internal error: the execution does not replay: "+err.Error()
	}
	f.Variables, f.Accesses = e.staticVariables(c), e.staticAccesses(c)
	if f.Verdict != result.Refuted {
		if f.Rule = e.Idiom(c); f.Rule != "" {
			f.Severity = result.Note
		}
	}
	return f
}

func (s *scene) describe(f *result.Finding) {
	f.Execution, f.Variables, f.Accesses = s.execution, s.variables(), s.accesses()
	f.Reason = cmp.Or(f.Reason, s.reason(f))
	relevant := s.relevant
	f.Trace = s.trace(relevant)
	if f.Verdict == result.Possible {
		f.Assumptions = s.assumptions(relevant)
	}
	if rule := s.idioms.Match(s.candidate); rule != nil && !s.overrules(rule, f.Verdict) {
		f.Severity, f.Rule = result.Note, rule.String()
		return
	}
	f.Advice = s.advice(f)
	if f.Harm = s.harm(f); f.Harm != "" && !s.isDoubtful() {
		f.Severity = result.Error
	}
}

// overrules reports whether the execution does what the idiom is meant to prevent: from reset, the
// intruder gets in although the victim has written nothing that could hand the data over.
func (s *scene) overrules(rule *idiom.Rule, verdict result.Verdict) bool {
	if rule.Claim == idiom.Tolerates || verdict != result.Confirmed {
		return false
	}
	if rule.Claim == idiom.Excludes || s.kind() != race.AccessOrder && s.kind() != race.MultiVariable {
		return true
	}
	victim, key := s.event(s.first()).Activation, s.candidate.Key
	return !slices.ContainsFunc(s.run.Events[s.first()+1:s.last()], func(event interp.Event) bool {
		return event.Activation == victim && isWrite(&event) && event.Instance.Object != ir.Device &&
			!slices.Contains(key.Sites[:], event.Instr.Site) && s.facts.Readers(spanOf(&event)).Len() > 1
	})
}

// isDoubtful reports whether the harm rests on an assumption that a correct program may well rule out.
func (s *scene) isDoubtful() bool {
	return s.seen.Assumed || len(s.execution.Start) > 0 && s.idioms.RestsOnProtocol(s.candidate)
}
