package summary

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// subject is a candidate with one of its victims.
type subject struct {
	key    race.Key
	victim *flow.Context
}

// topic is what the candidates of a question have in common.
type topic struct {
	kind   race.Kind
	victim *flow.Context
	// spans hold the byte of the victim's first access, and that of its last.
	spans [2]ir.Span
}

type question struct {
	topic
	members []*flow.Candidate
	answers [len(attempts)]answer
}

func spansOf(c *flow.Candidate) [2]ir.Span { return [2]ir.Span{c.Span, cmp.Or(c.Other, c.Span)} }

// questionsOf joins the open candidates of one kind and victim whose memory overlaps.
func questionsOf(facts *flow.Facts) map[subject]*question {
	type side struct {
		kind    race.Kind
		objects [2]ir.ObjectID
		index   int
	}
	sideOf := func(c *flow.Candidate, i int) side {
		return side{c.Key.Kind, [2]ir.ObjectID{c.Key.Object, c.Key.Other}, i}
	}
	open := slices.DeleteFunc(slices.Clone(facts.Candidates), func(c *flow.Candidate) bool { return !isSuitable(facts, c) })
	regions := map[side][]ir.Span{}
	for _, c := range open {
		for i, span := range spansOf(c) {
			regions[sideOf(c, i)] = merged(regions[sideOf(c, i)], span)
		}
	}
	byTopic, questions := map[topic]*question{}, map[subject]*question{}
	for _, c := range open {
		t := topic{kind: c.Key.Kind}
		for i, span := range spansOf(c) {
			t.spans[i] = regions[sideOf(c, i)][slices.IndexFunc(regions[sideOf(c, i)], span.Overlaps)]
		}
		for _, pair := range c.Pairs {
			if t.victim = pair.Victim; byTopic[t] == nil {
				byTopic[t] = &question{topic: t}
			}
			if s, q := (subject{c.Key, pair.Victim}), byTopic[t]; questions[s] == nil {
				questions[s], q.members = q, append(q.members, c)
			}
		}
	}
	return questions
}

func isSuitable(facts *flow.Facts, c *flow.Candidate) bool {
	if c.Key.Kind != race.AccessOrder && c.Key.Kind != race.MultiVariable || c.Refuted != "" || c.Incomplete != "" {
		return false
	}
	spans := spansOf(c)
	return !slices.ContainsFunc(spans[:], func(span ir.Span) bool { return span.From >= span.To || span.To > facts.Lasting(span.Object) })
}

// merged adds a span to some that do not overlap, and keeps them so.
func merged(spans []ir.Span, span ir.Span) []ir.Span {
	hull := span
	spans = slices.DeleteFunc(spans, func(other ir.Span) bool {
		if other.Overlaps(span) {
			hull = hull.Hull(other)
		}
		return other.Overlaps(span)
	})
	return append(spans, hull)
}
