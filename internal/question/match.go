package question

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
)

// match is what a question comes to in one program.
type match struct {
	candidates []*flow.Candidate
	// doubtful is set if the question does not quite fit the sources. Only an execution can settle it then.
	doubtful bool
	// otherwise states the doubt, or answers if there is no candidate.
	otherwise result.Finding
	// passedOver is set if the places also fit a candidate that they do not ask about.
	passedOver bool
	// omitted, if not nil, says why not all that fits the question is among the candidates.
	omitted error
}

func (x *index) match(q *Question) match {
	v, spots, doubt := x.resolve(q)
	var m match
	if v != nil || len(spots) > 0 {
		sides := q.sides(spots)
		m.candidates = x.candidates(q, v, sides)
		if o := x.omission(q, v, sides); o != nil {
			m.omitted = errors.New(o.Reason)
		}
	}
	if q.ordered() {
		asked := len(m.candidates)
		m.candidates = slices.DeleteFunc(m.candidates, x.spansOneArray)
		m.passedOver = len(m.candidates) < asked
	}
	if len(m.candidates) == 0 {
		doubt = cmp.Or(doubt, m.omitted)
	}
	if doubt == nil && len(m.candidates) == 0 {
		m.otherwise, doubt = x.refute(q, v, spots)
	}
	if doubt != nil {
		m.doubtful, m.otherwise = true, unknown(q, doubt)
	}
	return m
}

// spansOneArray reports whether a multi-variable candidate begins and ends with accesses that
// differ only in their index. Three such places ask whether they meet in one element.
func (x *index) spansOneArray(c *flow.Candidate) bool {
	return c.Key.Kind == race.MultiVariable && slices.Equal(namesIn(x.site(c.Key.Sites[0]).Text), namesIn(x.site(c.Key.Sites[3]).Text))
}

// resolve finds the question's variable and places. With an error it returns what can
// still be searched for, if anything.
func (x *index) resolve(q *Question) (v *variable, spots []spot, doubt error) {
	switch {
	case q.Unanswerable != "":
		return nil, nil, errors.New(q.Unanswerable)
	case q.Variable != "":
		if v = x.variable(q.Variable); v == nil {
			return nil, nil, x.unknownVariable(q.Variable)
		}
	case len(q.Places) == 0:
		return nil, nil, errors.New("the warning names neither a variable nor a place in the sources")
	case len(q.Mentions) > 0:
		v, doubt = x.mentioned(q)
	}
	if declared := x.declared(q); declared != nil {
		return cmp.Or(v, declared), nil, nil
	}
	for i, place := range q.Places {
		s, err := x.spot(q, place, v)
		if err != nil && (q.Relation == Together || q.Relation == WithFirst && i == 0) {
			return nil, nil, err
		}
		// A tool may relate any place to its warning. One that cannot run beside the first must not narrow the question.
		aside := q.Relation == WithFirst && i > 0 && err == nil && x.inOneActivation(slices.Concat(spots[0], s))
		if doubt = cmp.Or(doubt, err); err == nil && !aside {
			spots = append(spots, s)
		}
	}
	if len(spots) == 0 && doubt != nil {
		return nil, nil, doubt
	}
	return v, spots, doubt
}

// mentioned returns the first of the names mentioned that the first place accesses.
func (x *index) mentioned(q *Question) (*variable, error) {
	for _, name := range q.Mentions {
		if v := x.variable(name); v != nil {
			if _, err := x.spot(q, q.Places[0], v); err == nil {
				return v, nil
			}
		}
	}
	return nil, fmt.Errorf("%s holds no access of %s, which the warning names", q.Places[0], strings.Join(q.Mentions, " or "))
}

// sides joins the spots that may stand in for one another, so that a defect has a site at each that is left.
func (q *Question) sides(spots []spot) []spot {
	switch {
	case len(spots) > 1 && q.Relation == AnyPair:
		return []spot{slices.Concat(spots...), slices.Concat(spots...)}
	case len(spots) > 1 && q.Relation == WithFirst:
		return []spot{spots[0], slices.Concat(spots[1:]...)}
	default:
		return spots
	}
}

func (x *index) candidates(q *Question, v *variable, spots []spot) []*flow.Candidate {
	var near [][]*flow.Candidate
	if len(spots) == 0 {
		for _, object := range objectsOf(v.spans) {
			near = append(near, x.byObject[object])
		}
	}
	for _, id := range slices.Concat(spots[:min(len(spots), 1)]...) {
		near = append(near, x.bySite[id])
	}
	var matched []*flow.Candidate
	seen := map[*flow.Candidate]bool{}
	for _, c := range slices.Concat(near...) {
		if !seen[c] && q.asks(c.Key.Kind) && (v == nil || overlap(v.spans, c.Span, c.Other)) && liesAt(c, spots) {
			matched = append(matched, c)
		}
		seen[c] = true
	}
	return matched
}

func (q *Question) asks(kind race.Kind) bool {
	return len(q.Kinds) == 0 || slices.Contains(q.Kinds, kind)
}

// liesAt reports whether a candidate, which has a site at the first spot, has others at
// the rest. Three spots are where it begins, where it is interfered with, and where it ends.
func liesAt(c *flow.Candidate, spots []spot) bool {
	sites := sitesOf(c)
	at := func(i int) func(ir.SiteID) bool {
		return func(id ir.SiteID) bool { return slices.Contains(spots[i], id) }
	}
	switch len(spots) {
	case 2:
		// A deadlock or a misused mutex has one site, though a warning gives several places.
		if len(sites) == 1 {
			return c.Key.Kind == race.Deadlock || c.Key.Kind == race.Lock
		}
		for i, id := range sites {
			if at(0)(id) && (slices.ContainsFunc(sites[:i], at(1)) || slices.ContainsFunc(sites[i+1:], at(1))) {
				return true
			}
		}
		return false
	case 3:
		if c.Key.Kind == race.Torn {
			sites = []ir.SiteID{sites[0], sites[1], sites[0]}
		}
		last := len(sites) - 1
		return last >= 2 && at(0)(sites[0]) && slices.ContainsFunc(sites[1:last], at(1)) && at(2)(sites[last])
	default:
		return true
	}
}

func unknown(q *Question, why error) result.Finding {
	f := result.Finding{Kind: q.kind(), Verdict: result.Unknown, Severity: result.Warning, Reason: why.Error()}
	if q.Variable != "" {
		f.Variables = []string{q.Variable}
	}
	for _, place := range q.Places {
		f.Accesses = append(f.Accesses, result.Access{Place: result.Place{File: place.File, Line: place.Line}, Op: cmp.Or(place.Op, "access")})
	}
	return f
}

// kind is what the question is about when no candidate says so.
func (q *Question) kind() race.Kind {
	switch {
	case q.ordered() && q.asks(race.AccessOrder):
		return race.AccessOrder
	case q.asks(race.DataRace):
		return race.DataRace
	default:
		return q.Kinds[0]
	}
}
