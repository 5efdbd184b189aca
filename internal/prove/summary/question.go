package summary

import (
	"cmp"
	"slices"
	"sort"

	"github.com/irqcheck/irqcheck/internal/defect"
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
	automaton *defect.Monitor
	victim    *flow.Context
	// spans hold the byte of the victim's first access, and that of its last.
	spans [2]ir.Span
}

type question struct {
	topic
	members []*flow.Candidate
	answers [Levels * len(attempts)]answer // by level and attempt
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
			regions[sideOf(c, i)] = append(regions[sideOf(c, i)], span)
		}
	}
	for s, spans := range regions {
		regions[s] = merged(spans)
	}
	byTopic, questions := map[topic]*question{}, map[subject]*question{}
	for _, c := range open {
		t := topic{automaton: defect.For(facts.Program, c.Key)}
		for i, span := range spansOf(c) {
			all := regions[sideOf(c, i)]
			t.spans[i] = all[sort.Search(len(all), func(k int) bool { return all[k].To > span.From })]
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

// Watches reports whether summaries can refute a kind.
func Watches(kind race.Kind) bool {
	return kind == race.AccessOrder || kind == race.MultiVariable || kind == race.Order
}

func isSuitable(facts *flow.Facts, c *flow.Candidate) bool {
	if !Watches(c.Key.Kind) || c.Refuted != "" || c.Incomplete != "" {
		return false
	}
	// What comes before a first write is known only for the entry function.
	if c.Key.Kind == race.Order && (facts.Program.Sites[c.Key.Sites[0]].Action != ir.Reads ||
		slices.ContainsFunc(c.Pairs, func(p flow.Pair) bool { return p.Victim != facts.Contexts[0] })) {
		return false
	}
	spans := spansOf(c)
	return !slices.ContainsFunc(spans[:], func(span ir.Span) bool { return span.From >= span.To || span.To > facts.Lasting(span.Object) })
}

// merged joins those of some spans that overlap, and sorts them.
func merged(spans []ir.Span) (hulls []ir.Span) {
	for _, span := range slices.SortedFunc(slices.Values(spans), ir.Span.Compare) {
		if last := len(hulls) - 1; last >= 0 && hulls[last].Overlaps(span) {
			hulls[last] = hulls[last].Hull(span)
		} else {
			hulls = append(hulls, span)
		}
	}
	return hulls
}
