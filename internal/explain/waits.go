package explain

import (
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/idiom"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/tuning"
)

// EndlessWaits returns a finding for each loop that waits for a handler which cannot run meanwhile. There is no
// interleaving to replay: that the handler is kept out is proved, and that the loop is entered is assumed.
func (e *Explainer) EndlessWaits() (findings []result.Finding) {
	for _, w := range e.idioms.EndlessWaits() {
		name, waiter, writer := e.name(w.Span, w.Read), w.Waiter.Func.Name, w.Writer.Func.Name
		test := e.program.Sites[w.Test.Site].Pos
		f := result.Finding{
			Kind: race.EndlessWait, Verdict: result.Possible, Severity: result.Warning, DecidedBy: string(tuning.Static),
			Variables: []string{name}, Cause: fmt.Sprintf("%s on %s", race.EndlessWait, name),
			Accesses: []result.Access{
				{Place: placeOf(test), Op: "wait", Context: waiter},
				{Place: placeOf(e.program.Sites[w.Write].Pos), Op: "write", Context: writer},
			},
			Reason:      fmt.Sprintf("%s waits for %s to change %s, but %s cannot run during that loop", waiter, writer, name, writer),
			Harm:        "once it has to wait, the loop never ends",
			Assumptions: []string{fmt.Sprintf("%s gets to %s and has to wait", waiter, shortPlace(test))},
			Advice:      fmt.Sprintf("unmask %s before the loop, or do not wait there", writer),
		}
		if w.TimesOut {
			f.Harm = "the time-out never comes"
		}
		if w.Waiter.Handler != nil {
			f.Advice = fmt.Sprintf("let %s preempt %s, or move the wait out of the handler", writer, waiter)
		}
		findings = append(findings, f)
	}
	return slices.Clip(findings)
}

// hazard words the way in which a wait can miss the intruder's write.
func (s *scene) hazard(h idiom.Hazard) (harm, advice string) {
	name, intruder := s.nameAt(s.last()), s.event(s.marked[1]).Context.Name
	switch h {
	case idiom.Hoisted:
		return fmt.Sprintf("%s is not volatile, so an optimising compiler may read it once, ahead of the loop, and never see that write", name),
			fmt.Sprintf("declare %s volatile", name)
	case idiom.Erased:
		return fmt.Sprintf("%s may as well arrive just ahead of the first write, which then erases its only report", intruder),
			fmt.Sprintf("initialise %s before %s is enabled", name, intruder)
	default:
		return fmt.Sprintf("the loop ends only at one value of %s, which it misses if %s arrives twice between two reads", name, intruder),
			"compare the time that has passed with >= instead of waiting for one value"
	}
}
