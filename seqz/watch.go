package seqz

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// watch starts the slice from the steps that make up a candidate, and those that can break it up.
func (s *slicer) watch(c *flow.Candidate) {
	spans := s.meetings(c)
	for _, pair := range c.Pairs {
		for _, code := range s.codes(pair.Victim) {
			s.watchSites(code, c, spans)
			s.watchVictim(code, c, spans)
		}
		for _, code := range s.codes(pair.Intruder) {
			s.watchSites(code, c, spans)
			if c.Key.Kind == race.DataRace {
				s.watchVictim(code, c, spans)
			}
		}
	}
	if c.Key.Kind == race.Order {
		s.watchWrites(c.Span)
	}
}

// sampleSize is how many of the elements that one access of an intruder sweeps are kept by Options.Sample.
const sampleSize = 4

// meetings returns the memory on which a candidate's accesses can meet: that which the intruder's do
// touch. A loop over a whole array is thus sliced down to the elements that the other side uses.
func (s *slicer) meetings(c *flow.Candidate) (spans []ir.Span) {
	if kind := c.Key.Kind; kind != race.AccessOrder && kind != race.MultiVariable && kind != race.Torn {
		return Spans(c)
	}
	for i, span := range Spans(c) {
		var touched []ir.Span
		for _, pair := range c.Pairs {
			for _, code := range s.codes(pair.Intruder) {
				s.near(code, span, func(_ int, step *unroll.Step) {
					if whole := step.Whole(); c.HasSite(1+i, step.Site()) {
						touched = append(touched, ir.Span{Object: span.Object, From: max(whole.From, span.From), To: min(whole.To, span.To)})
					}
				})
			}
		}
		slices.SortFunc(touched, func(a, b ir.Span) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
		if touched = slices.Compact(touched); s.Sample && len(touched) > 2*sampleSize {
			touched, s.sampled = slices.Delete(touched, sampleSize/2, len(touched)-sampleSize/2), true
		}
		spans = append(spans, touched...)
	}
	return spans
}

// Spans returns the memory in which the accesses of a candidate lie.
func Spans(c *flow.Candidate) []ir.Span {
	switch c.Key.Kind {
	case race.MultiVariable:
		return []ir.Span{c.Span, c.Other}
	case race.Lock:
		return []ir.Span{unroll.Everything(ir.Device)}
	case race.Assertion, race.InvalidAccess, race.Deadlock, race.Unsupported:
		return nil
	default:
		return []ir.Span{c.Span}
	}
}

// near yields the accesses of which some piece can touch a span.
func (s *slicer) near(code *Code, span ir.Span, visit func(int, *unroll.Step)) {
	around := ir.Span{Object: span.Object, From: span.From - s.widest, To: span.To + s.widest}
	for i, step := range code.on(around) {
		if s.looks++; s.tooLong() {
			return
		}
		if step.IsAccess() && step.Whole().Overlaps(span) {
			visit(i, step)
		}
	}
}

func (s *slicer) watchSites(code *Code, c *flow.Candidate, spans []ir.Span) {
	ofFailure := c.Key.Kind == race.Assertion || c.Key.Kind == race.InvalidAccess
	for _, site := range c.Key.Sites {
		for _, i := range code.sites[site] {
			if kind := code.Steps[i].Kind; site != 0 && kind != unroll.Cut && (ofFailure || kind != unroll.Failure) {
				s.keep(code, i, Step{Watched: true})
			}
		}
	}
	for _, span := range spans {
		s.near(code, span, func(i int, step *unroll.Step) {
			if site := step.Site(); !slices.Contains(c.Key.Sites[:], site) && !c.HasSite(1, site) && !c.HasSite(2, site) {
				return
			}
			valued := s.Values && step.Kind == unroll.Write
			s.keep(code, i, Step{Watched: true, Valued: valued})
			if valued {
				s.need(step.Span, allBits)
			}
		})
	}
}

// watchVictim keeps what, done by the victim, ends a stretch in which the defect can happen.
func (s *slicer) watchVictim(code *Code, c *flow.Candidate, spans []ir.Span) {
	watched := Step{Watched: true}
	switch c.Key.Kind {
	case race.LostWakeup:
		s.keepKinds(code, watched, unroll.Sleep)
		fallthrough
	case race.AccessOrder, race.MultiVariable:
		for _, span := range spans {
			s.near(code, span, func(i int, _ *unroll.Step) { s.keep(code, i, watched) })
		}
	case race.DataRace:
		s.everyPoint = true
		s.keepKinds(code, watched, unroll.Spawn, unroll.Wait, unroll.Lock, unroll.Unlock, unroll.Begin, unroll.Finish)
		s.watchRegions(code, c)
	case race.Lock:
		if c.Key.Sites[1] != 0 {
			for _, i := range s.controlWrites(code) {
				s.keep(code, i, watched)
			}
		}
	}
}

// watchWrites keeps every write of a span, by anyone.
func (s *slicer) watchWrites(span ir.Span) {
	for writer := range s.facts.Writers(span).All() {
		for _, code := range s.codes(s.facts.Contexts[writer]) {
			for i, step := range code.on(span) {
				if step.Changes() {
					s.keep(code, i, Step{Watched: true, Valued: true})
				}
			}
		}
	}
}
