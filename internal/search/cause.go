package search

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// goal is a candidate in the scheduler's books.
type goal struct {
	engine.Goal
	index int
	cause string
	// progress is that of its evidence when it was last reviewed, and coveredBy the engine that has covered the bounds.
	progress  int
	coveredBy tuning.Switch
}

// cause is one thing to fix: a variable, or two, that one context leaves unprotected. Where every candidate
// is asked about, it is just the candidates on that memory, which share a slice.
type cause struct {
	// goals has the most promising first.
	goals []*goal
	class int
	// isUnit is set if only its best member counts. That is best, if any is shown.
	isUnit bool
	best   *goal
	// paid is the most progress that it has made, and settled counts the goals that have made any.
	paid, settled int
	// shown counts the goals that have a witness.
	shown int
}

// enlist sorts candidates into causes, and returns their goals.
func (s *scheduler) enlist(candidates []*flow.Candidate) []*goal {
	type key struct {
		name, part string
		class      int
	}
	names, byKey, goals := newNamer(s.Facts.Program, candidates), map[key]*cause{}, make([]*goal, len(candidates))
	for i, c := range candidates {
		g := &goal{Goal: engine.Goal{Candidate: c}, index: i}
		l := names.of(c)
		goals[i], g.cause = g, l.cause
		switch {
		case c.Refuted != "":
			g.Refute(c.Refuted, tuning.Static)
		case s.options.Judge == nil:
			g.Prospect = race.Visible
		case c.Key.Kind == race.Unsupported || c.Incomplete != "":
			g.Prospect = max(race.Visible, s.options.Judge.Prospect(c)) // it stands for more than itself
		default:
			g.Prospect = s.options.Judge.Prospect(c)
		}
		k := key{name: l.memory}
		if s.options.Causes {
			if k.name, k.part = l.cause, l.part; s.options.Class != nil && g.Prospect > race.Harmless {
				k.class = s.options.Class(c, l.cause)
			}
		}
		if byKey[k] == nil {
			byKey[k] = &cause{class: k.class, isUnit: s.options.Causes}
			s.causes = append(s.causes, byKey[k])
		}
		byKey[k].goals = append(byKey[k].goals, g)
	}
	if s.goals = len(goals); s.options.Causes {
		for _, c := range s.causes {
			c.rank(s.Facts.Program)
		}
	}
	return goals
}

// rank puts the members in the order in which to try them: by prospect, and then one for each of the victim's
// places before a second for any. Among those, a short stretch is the likelier to happen and the cheaper to search.
func (c *cause) rank(program *ir.Program) {
	length := func(g *goal) int {
		first, _, last := g.Key.Roles()
		from, to := program.Sites[first].Pos, program.Sites[cmp.Or(last, first)].Pos
		if from.File != to.File || to.Line < from.Line {
			return 1 << 20
		}
		return to.Line - from.Line
	}
	slices.SortStableFunc(c.goals, func(a, b *goal) int { return cmp.Or(cmp.Compare(b.Prospect, a.Prospect), length(a)-length(b)) })
	seen, turn := map[ir.SiteID]int{}, map[*goal]int{}
	for _, g := range c.goals {
		turn[g] = seen[g.Key.Sites[0]]
		seen[g.Key.Sites[0]]++
	}
	slices.SortStableFunc(c.goals, func(a, b *goal) int { return cmp.Or(cmp.Compare(b.Prospect, a.Prospect), turn[a]-turn[b]) })
}

// wants reports whether what an engine may find out about a goal could change the report.
func (c *cause) wants(g *goal, w *worker) bool {
	switch {
	case g.Proof != nil || g.Fault != "" && g.Witness == nil:
		return false
	case !c.isUnit || g == c.best:
		return true
	case g.Prospect == race.Unproven && !w.confirms:
		return false
	case c.best == nil:
		return g.Prospect > race.Harmless
	default:
		return g.Prospect > c.best.Grade() || g.Prospect == c.best.Grade() && w.confirms && !c.best.Confirmed()
	}
}

// progressOf measures how much is known about a goal.
func progressOf(g *goal) (progress int) {
	for _, step := range []bool{!g.Undecided(), g.Final() || g.Serial, g.Grade() >= race.Visible, g.Grade() == race.Harmful} {
		if step {
			progress++
		}
	}
	return progress
}

// review takes in what an engine has found out about some goals, and returns what that earns it.
func (c *cause) review(goals []*goal, by tuning.Switch, reward int) (earned int) {
	for _, g := range goals {
		if g.coveredBy == "" && (g.FromReset == engine.Covered || g.InWindows == engine.Covered) {
			g.coveredBy = by
		}
		if progress := progressOf(g); progress > g.progress {
			if g.progress == 0 {
				c.settled++
			}
			earned, g.progress = earned+reward*(progress-g.progress), progress
		}
	}
	if !c.isUnit {
		return earned
	}
	c.best, c.shown = nil, 0
	hopeful := 0
	for _, g := range c.goals {
		if g.Witness != nil {
			c.shown++
		}
		if g.Grade() > race.Harmless && (c.best == nil || compareShown(g, c.best) > 0) {
			c.best = g
		}
		if g.Prospect > race.Harmless {
			hopeful++
		}
	}
	// The members of a cause share one reward, but for the one that is its finding.
	if earned /= max(1, hopeful); c.best != nil && c.best.progress > c.paid {
		earned, c.paid = reward*(c.best.progress-c.paid), c.best.progress
	}
	return earned
}

// compareShown orders goals that have a witness by harm, and then by verdict.
func compareShown(a, b *goal) int {
	confirmed := func(g *goal) int {
		if g.Confirmed() {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(a.Grade(), b.Grade()), confirmed(a)-confirmed(b))
}

// decided returns how many goals have an answer, or need none.
func (c *cause) decided() int {
	if c.best != nil {
		return len(c.goals)
	}
	return c.settled
}
