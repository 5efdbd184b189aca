package explain

import (
	"context"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/harm"
	"github.com/irqcheck/irqcheck/internal/idiom"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// Prospect returns the most harm that a candidate can be expected to do. It needs no execution.
// Unproven stands for one that is a note unless a search, which can wait, shows otherwise.
func (e *Explainer) Prospect(c *flow.Candidate) race.Grade {
	switch rule := e.idioms.Match(c); {
	case e.hazardOf(c) != idiom.Safe:
		return race.Visible
	case c.Key.Kind == race.InvalidAccess && e.aimsAtUnsized(c):
		return race.Harmless
	case rule != nil && (rule.Excludes || e.idioms.MayFault(c)), e.isSequential(c):
		return race.Unproven
	case rule != nil:
		return race.Harmless
	case e.idioms.LooksHarmful(c) || e.idioms.Corrects(c) || e.faultOf(c.Key) != "":
		return race.Harmful
	default:
		return race.Visible
	}
}

// Matters reports whether no rule covers a candidate in one of its scopes.
func (e *Explainer) Matters(c *flow.Candidate, scope flow.Scope) bool {
	return e.idioms.MatchAt(c, idiom.Meeting{First: scope.First, Last: scope.Last}) == nil
}

// Worthwhile drops the candidates that are none: those on two variables which merely stand near each other, and which
// the victim does not rely on together.
func (e *Explainer) Worthwhile(candidates []*flow.Candidate) []*flow.Candidate {
	neighbours := map[[2]ir.ObjectID][][2]ir.Span{}
	for _, pair := range e.program.Neighbours {
		for range 2 {
			objects := [2]ir.ObjectID{pair[0].Object, pair[1].Object}
			neighbours[objects], pair = append(neighbours[objects], pair), [2]ir.Span{pair[1], pair[0]}
		}
	}
	return slices.DeleteFunc(candidates, func(c *flow.Candidate) bool {
		return c.Key.Kind == race.MultiVariable && slices.ContainsFunc(neighbours[[2]ir.ObjectID{c.Key.Object, c.Key.Other}], func(pair [2]ir.Span) bool {
			return pair[0].Overlaps(c.Span) && pair[1].Overlaps(c.Other)
		}) && c.Bundle == nil && c.Incomplete == "" && (c.Refuted != "" || e.Prospect(c) == race.Harmless)
	})
}

// hazardOf leaves out what the compiler will not do without optimising.
func (e *Explainer) hazardOf(c *flow.Candidate) idiom.Hazard {
	if hazard := e.idioms.Hazard(c); hazard != idiom.Hoisted || !e.Unoptimised {
		return hazard
	}
	return idiom.Safe
}

// isSequential reports whether a candidate is an invalid access whose address depends on no shared data.
func (e *Explainer) isSequential(c *flow.Candidate) bool {
	return c.Key.Kind == race.InvalidAccess && !e.idioms.AddressIsShared(c)
}

// aimsAtUnsized reports whether an access that is no race can go to an array whose length is a guess.
func (e *Explainer) aimsAtUnsized(c *flow.Candidate) bool {
	return e.isSequential(c) && slices.ContainsFunc(e.sites()[c.Key.Sites[0]].Spans, func(span ir.Span) bool { return e.program.Objects[span.Object].Unsized })
}

// Judge returns the most harm that an execution of a candidate, or a close variation of it, shows, and how many
// instructions it took to tell. The execution need only get to the last access.
func (e *Explainer) Judge(ctx context.Context, c *flow.Candidate, execution *witness.Execution) (race.Grade, int64) {
	j := e.judged(ctx, c, execution)
	return j.grade, j.Work
}

// judgement is an outcome, weighed against the idioms.
type judgement struct {
	harm.Outcome
	grade  race.Grade
	rule   string       // that makes it harmless
	hazard idiom.Hazard // that makes it visible
}

type judgedExecution struct {
	key       race.Key
	execution *witness.Execution
}

func (e *Explainer) judged(ctx context.Context, c *flow.Candidate, execution *witness.Execution) judgement {
	if known, ok := e.judgements.Load(judgedExecution{c.Key, execution}); ok {
		return known.(judgement)
	}
	assumed := len(execution.Start) > 0
	var outcome harm.Outcome
	if harm.Judges(e.program, c.Key) {
		grade := func(o *harm.Outcome) race.Grade { return e.weigh(c, *o, assumed).grade }
		wanted := e.Prospect(c)
		if wanted != race.Harmless {
			wanted = max(wanted, race.Visible)
		}
		if wanted == race.Visible && c.Key.Kind == race.AccessOrder && !e.program.Sites[c.Key.Sites[2]].Writes() {
			wanted = race.Harmful // a second read may be one that the first was to make safe
		}
		outcome = e.judge.Search(ctx, c, execution, grade, wanted)
	}
	j := e.weigh(c, outcome, assumed)
	if ctx.Err() == nil {
		e.judgements.Store(judgedExecution{c.Key, execution}, j)
	}
	return j
}

const (
	serialisable = "serialisable: every interleaving of these accesses ends like a serial order"
	noDifference = "no difference: a search found no interleaving of these accesses that ends unlike a serial order"
	unsized      = "unknown size: no file states how long the array is"
	discarded    = "discarded: the value is torn, but nothing uses it"
)

func (e *Explainer) weigh(c *flow.Candidate, o harm.Outcome, assumed bool) judgement {
	j := judgement{Outcome: o, grade: o.Effect.Grade()}
	rule := e.idioms.Match(c)
	if o.First != nil && o.Last != nil && c.Key.Kind != race.Torn && (o.Effect > harm.Discarded || rule == nil && !e.idioms.LooksHarmful(c)) {
		rule = e.idioms.MatchAt(c, idiom.Meeting{First: o.First, Last: o.Last, Lapped: o.Lapped})
	}
	switch {
	case e.faultOf(c.Key) != "":
		j.grade = race.Harmful
	case rule != nil && !overrules(c, &o, rule, assumed), o.Effect == harm.ClearedWakeup && rule != nil && e.idioms.IsPeriodic(c):
		j.grade, j.rule = race.Harmless, rule.String()
	case e.idioms.Corrects(c):
		j.grade = max(j.grade, race.Visible)
	case o.Effect == harm.Discarded && e.idioms.MayDiscard(c):
		j.grade, j.rule = race.Harmless, discarded
	case o.Effect == harm.None && (o.Telling || c.Key.Kind == race.MultiVariable) && !e.idioms.LooksHarmful(c):
		j.grade, j.rule = race.Harmless, noDifference
	case c.Key.Kind == race.InvalidAccess && e.aimsAtUnsized(c):
		j.grade, j.rule = race.Harmless, unsized
	case !harm.Judges(e.program, c.Key):
		j.grade = race.Visible
	}
	if hazard := e.hazardOf(c); j.grade < race.Visible && hazard != idiom.Safe {
		j.grade, j.rule, j.hazard = race.Visible, "", hazard
	}
	if j.grade == race.Harmful && assumed && e.idioms.RestsOnProtocol(c) {
		j.grade = race.Visible // a correct program may well rule that state out
	}
	return j
}

// overrules reports whether an outcome counts although a rule covers the race. An assumed state in which the
// intruder gets past a protocol is one that the program cannot be in. From reset, it shows that the protocol fails,
// unless the victim has handed the data over. A value that is merely lost is what an idiom that tolerates expects.
func overrules(c *flow.Candidate, o *harm.Outcome, rule *idiom.Rule, assumed bool) bool {
	if o.Effect == harm.Underflow && o.Lapped && !slices.ContainsFunc(c.Pairs, func(p flow.Pair) bool { return p.Victim.Func == o.Context }) {
		return false // the intruder works on what a whole turn has given it, which no serial order lets it see
	}
	if rule.Excludes {
		return !assumed && !o.HandsOver && o.Effect != harm.Discarded
	}
	return o.Effect >= harm.Underflow || o.Effect == harm.Starved || o.Effect == harm.ClearedWakeup
}

// faultOf says what goes wrong in a defect that is an error by itself, or returns "".
func (e *Explainer) faultOf(key race.Key) string {
	switch op := e.sites()[key.Sites[0]].op; {
	case key.Kind == race.Assertion:
		return "the program's own check does not hold"
	case key.Kind == race.Deadlock:
		return "none of these waits ever ends"
	case key.Kind == race.Order && op == ir.Free:
		return "{last} uses memory that has been freed"
	case key.Kind == race.Lock && op == ir.Lock:
		return "{last} waits for itself for ever"
	case key.Kind == race.Lock && op == ir.Unlock:
		return "{last} releases a mutex that it does not hold"
	default:
		return ""
	}
}
