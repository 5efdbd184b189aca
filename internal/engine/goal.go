package engine

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/witness"
)

// Goal is a candidate with all the evidence about it so far.
type Goal struct {
	*flow.Candidate
	// Prospect is the most harm that it can be expected to do.
	Prospect race.Grade

	// Witness is the best execution that shows it: one from reset if there is any, and then the most harmful.
	Witness *Witness
	// Harmful, if not nil, does more harm than Witness, but from an assumed state.
	Harmful *Witness
	// Proof, if not nil, says why it happens in no execution.
	Proof *Proof
	// Serial is set once every interleaving of its window is known to equal a serial order.
	Serial bool

	// FromReset and InWindows are what searches that found nothing are worth.
	FromReset, InWindows Coverage
	// Rounds is how many rounds from reset have no execution. ReadsBack is set if that relies on registers reading back.
	Rounds    int
	ReadsBack bool

	// Obstacle says what was in the way, and Fault what went wrong inside irqcheck.
	Obstacle, Fault string
}

// Witness is an execution in which the interpreter has seen a defect.
type Witness struct {
	Execution *witness.Execution
	// Shown is the goal's candidate, or a member of its bundle.
	Shown *flow.Candidate
	// Assumed is set if it starts from an assumed state, or has a register that does not read back.
	Assumed bool
	Grade   race.Grade
	By      tuning.Switch
}

// assumes ranks witnesses: an assumed state takes more for granted than a register that does not read back.
func (w *Witness) assumes() int {
	switch {
	case len(w.Execution.Start) > 0:
		return 2
	case w.Assumed:
		return 1
	default:
		return 0
	}
}

// Proof is a reason in the user's terms, and the method that found it.
type Proof struct {
	Reason string
	By     tuning.Switch
}

// Coverage says what a search that found nothing is worth.
type Coverage uint8

// The coverages, from least to most.
const (
	Untried    Coverage = iota
	Unfinished          // it ran out of work
	Blocked             // a bound kept every execution from one of the accesses
	Truncated           // likewise, in code with too many paths to unroll
	Covered             // there is no execution within the bounds
)

// Confirmed reports whether an execution from reset shows the goal, with no assumption.
func (g *Goal) Confirmed() bool { return g.Witness != nil && !g.Witness.Assumed }

// Final reports whether no engine can change the verdict.
func (g *Goal) Final() bool { return g.Confirmed() || g.Proof != nil }

// Undecided reports whether the goal would be unknown if the search ended now.
func (g *Goal) Undecided() bool {
	return g.Witness == nil && g.Proof == nil && g.FromReset != Covered && g.InWindows != Covered
}

// Grade returns the most harm that a witness shows.
func (g *Goal) Grade() race.Grade {
	switch {
	case g.Witness == nil || g.Serial && g.Witness.Grade < race.Visible:
		return race.Harmless
	case g.Harmful != nil:
		return g.Harmful.Grade
	default:
		return g.Witness.Grade
	}
}

// LacksHarm reports whether the goal is shown, but may do more harm than its witnesses do.
func (g *Goal) LacksHarm() bool { return g.Witness != nil && !g.Serial && g.Grade() < g.Prospect }

// Windowed reports whether an execution from an assumed state can show the goal. The other kinds are defined from reset.
func (g *Goal) Windowed() bool {
	switch g.Key.Kind {
	case race.AccessOrder, race.MultiVariable, race.Torn, race.LostWakeup, race.DataRace, race.Lock:
		return g.Key.Sites[1] != 0
	default:
		return false
	}
}

// Interrupted reports whether a handler can be the intruder.
func (g *Goal) Interrupted() bool {
	return slices.ContainsFunc(g.Pairs, func(p flow.Pair) bool { return p.Intruder != nil && p.Intruder.Handler != nil })
}

// BeyondWindows reports whether a race between tasks has been searched for in full from reset. An assumed
// state takes too much for granted about tasks, such as the state of every semaphore, to overrule that.
func (g *Goal) BeyondWindows() bool { return g.FromReset == Covered && !g.Interrupted() }

// NeedsWindow reports whether an execution from an assumed state, or the lack of one, would be news.
func (g *Goal) NeedsWindow() bool {
	return g.Windowed() && !g.Final() && g.InWindows != Covered && !g.BeyondWindows()
}

// Refute keeps a proof. It overrules a witness from an assumed state, which the program then never gets into.
func (g *Goal) Refute(reason string, by tuning.Switch) {
	g.Proof, g.Witness, g.Harmful = &Proof{reason, by}, nil, nil
}

// Offer keeps a witness if it is better than those so far. Of two that are alike, it keeps an engine's later one.
func (g *Goal) Offer(w *Witness) {
	switch old := g.Witness; {
	case old == nil:
		g.Witness = w
	case w.assumes() < old.assumes():
		if g.Witness = w; g.Harmful == nil || old.Grade > g.Harmful.Grade {
			g.Harmful = old
		}
	case w.assumes() > old.assumes():
		if w.Grade > g.Grade() {
			g.Harmful = w
		}
	case w.Grade > old.Grade || w.Grade == old.Grade && w.By == old.By:
		g.Witness = w
	}
	if g.Harmful != nil && g.Harmful.Grade <= g.Witness.Grade {
		g.Harmful = nil
	}
}
