package irqcheck

import (
	"context"
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/internal/explain"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// explainer is an Explainer that heeds what an execution assumes of missing code. To the engines
// such an assumption is an input like any other.
type explainer struct {
	*explain.Explainer
	program *ir.Program
}

// Finding drops the assumptions that a finding does not need, and makes it possible if any are left.
func (e explainer) Finding(ctx context.Context, c *flow.Candidate, evidence explain.Evidence) Finding {
	f := e.Explainer.Finding(ctx, c, evidence)
	execution := f.Execution
	if !f.Verdict.Happens() {
		return f
	}
	for _, text := range execution.Assumes(e.program) {
		plainer := *execution
		plainer.Inputs = slices.DeleteFunc(slices.Clone(execution.Inputs), func(in witness.Input) bool { return in.Assumes(e.program) == text })
		if evidence.Execution = &plainer; !e.Shows(ctx, c, &plainer, execution) {
			continue
		}
		if g := e.Explainer.Finding(ctx, c, evidence); g.Verdict.Happens() && g.Severity == f.Severity {
			f, execution = g, g.Execution
		}
	}
	assumptions := execution.Assumes(e.program)
	if c.Key.Kind == race.InvalidAccess && len(assumptions) > 0 && e.restsOnMadeUpValues(execution) {
		f.Severity, f.Harm, f.Rule = Note, "", "it takes a value from missing code, which may well never give it"
	}
	if !slices.ContainsFunc(c.Key.Sites[:], func(id ir.SiteID) bool { return id != 0 && !e.program.Sites[id].Guessed }) {
		f.Severity, f.Harm, f.Rule = Note, "", "only missing code makes these accesses, and it may well guard them"
	}
	for _, id := range c.Key.Sites {
		site := e.program.Sites[id]
		if text := fmt.Sprintf("missing code %s %s", verbs[site.Writes()], site.Text); site.Guessed && !slices.Contains(assumptions, text) {
			assumptions = append(assumptions, text)
		}
	}
	// Between tasks the formula has a missing function block as readily as not.
	if f.Assumptions = append(assumptions, f.Assumptions...); len(assumptions) > 0 && e.program.Scheduler.Policy == ir.NoTasks {
		f.Verdict = Possible
	}
	return f
}

var verbs = map[bool]string{false: "reads", true: "writes"}

// restsOnMadeUpValues reports whether missing code hands the program anything but zeros.
func (e explainer) restsOnMadeUpValues(execution *witness.Execution) bool {
	return slices.ContainsFunc(execution.Inputs, func(in witness.Input) bool {
		return in.Bits != 0 && e.program.Sites[e.program.Instrs[in.Instr].Site].Text == frontend.MadeUp
	}) || slices.ContainsFunc(execution.Memory, func(c witness.Cell) bool {
		return c.Value.Bits != 0 && e.program.Objects[c.Instance.Object].Name == frontend.MadeUp
	})
}
