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

const (
	mostReasons = 3
	// mostVariety bounds how many unlike accesses of one spot are given reasons. The proof does not depend on it.
	mostVariety = 12
)

// refute answers a question that fits the sources but matches no candidate. The static
// analysis lists all that may happen, so it cannot; what remains is to say why.
func (x *index) refute(q *Question, v *variable, spots []spot) (result.Finding, error) {
	kind := q.kind()
	if kind != race.AccessOrder && kind != race.DataRace || q.ordered() != (kind == race.AccessOrder) {
		return result.Finding{}, fmt.Errorf("irqcheck sees no %s candidate at these places, and cannot tell whether they are still the ones meant", kind)
	}
	if err := x.checkAlike(v, spots); err != nil {
		return result.Finding{}, err
	}
	choices := x.likeliest(x.combine(x.sides(q, v, spots)))
	if len(choices) == 0 {
		return result.Finding{}, errors.New("the code that was checked has no such access")
	}
	var reasons []string
	var proviso string
	for _, sites := range choices {
		r := x.facts.WhyNot(x.key(kind, sites))
		if r.Reason == "" {
			return result.Finding{}, errors.New("these accesses form no candidate, but the static analysis gives no reason why")
		}
		reasons, proviso = append(reasons, r.Reason), cmp.Or(proviso, r.Proviso)
	}
	f := x.refuted(kind, v, choices[0], joinReasons(reasons))
	qualify(&f, proviso)
	return f, nil
}

// Qualify makes the finding of a candidate bounded if it is refuted only on some condition, and states that.
func Qualify(facts *flow.Facts, c *flow.Candidate, f *result.Finding) { qualify(f, facts.Proviso(c)) }

func qualify(f *result.Finding, proviso string) {
	if f.Verdict == result.Refuted && proviso != "" {
		f.Verdict, f.Reason = result.Bounded, "if "+proviso+": "+f.Reason
	}
}

// checkAlike takes places that have no variable in common for lines that have moved.
func (x *index) checkAlike(v *variable, spots []spot) error {
	if v != nil || len(spots) < 2 {
		return nil
	}
	common := slices.ContainsFunc(spots[0], func(a ir.SiteID) bool {
		return !slices.ContainsFunc(spots[1:], func(s spot) bool {
			return !slices.ContainsFunc(s, func(b ir.SiteID) bool { return x.alike(a, b) })
		})
	})
	if common {
		return nil
	}
	var held []string
	for _, s := range spots {
		held = append(held, x.describe(s[len(s)-1]))
	}
	return fmt.Errorf("the places have no variable in common, so their lines may have moved: %s", strings.Join(held, ", "))
}

// sides returns the accesses that could stand in each position of the defect.
func (x *index) sides(q *Question, v *variable, spots []spot) []spot {
	switch {
	case len(spots) == 0:
		all := x.touching(v.spans)
		for _, id := range x.sitesNamed[rootName(v.name)] {
			if v.spelt[id] {
				all = append(all, id)
			}
		}
		return []spot{all, all}
	case len(spots) == 1:
		var spans []ir.Span
		for _, id := range spots[0] {
			spans = append(spans, x.reached[id].Spans...)
		}
		return []spot{spots[0], slices.Concat(x.touching(spans), spots[0])}
	default:
		return q.sides(spots)
	}
}

// combine returns the ways to take one access from each side, passing over those that would give the same reason.
func (x *index) combine(sides []spot) [][]ir.SiteID {
	choices := [][]ir.SiteID{nil}
	for _, side := range sides {
		var longer [][]ir.SiteID
		for _, id := range x.variety(side) {
			for _, choice := range choices {
				longer = append(longer, append(slices.Clip(choice), id))
			}
		}
		choices = longer
	}
	return choices
}

func (x *index) variety(side spot) (kept spot) {
	for _, id := range side {
		same := func(other ir.SiteID) bool {
			a, b := x.reached[id], x.reached[other]
			return x.op(id) == x.op(other) && a.Protection == b.Protection && slices.Equal(a.Spans, b.Spans) &&
				slices.Equal(x.contexts(id), x.contexts(other)) && rootName(x.site(id).Text) == rootName(x.site(other).Text)
		}
		if len(kept) < mostVariety && x.isAccess(id) && !slices.ContainsFunc(kept, same) {
			kept = append(kept, id)
		}
	}
	return kept
}

// likeliest keeps the choices that come nearest to being a race, since those are what the user means.
func (x *index) likeliest(choices [][]ir.SiteID) [][]ir.SiteID {
	best := 0
	for _, sites := range choices {
		best = max(best, x.likelihood(sites))
	}
	return slices.DeleteFunc(choices, func(sites []ir.SiteID) bool { return x.likelihood(sites) < best })
}

func (x *index) likelihood(sites []ir.SiteID) (score int) {
	a, b, last := sites[0], sites[1], sites[len(sites)-1]
	conflict := x.site(a).Writes() || x.site(b).Writes()
	if len(sites) == 3 {
		conflict = race.Splits(x.site(a), x.site(b), x.site(last))
	}
	for _, holds := range []bool{x.alike(a, b) && x.alike(a, last), conflict, !slices.Equal(x.contexts(a), x.contexts(b)), a != b} {
		if score *= 2; holds {
			score++
		}
	}
	return score
}

func (x *index) contexts(id ir.SiteID) []int { return slices.Collect(x.reached[id].Contexts.All()) }

func (x *index) key(kind race.Kind, sites []ir.SiteID) race.Key {
	key := race.Key{Kind: kind, Object: cmp.Or(x.commonObject(sites[0], sites[1]), x.anySpan(sites).Object)}
	copy(key.Sites[:], sites)
	if kind == race.DataRace {
		slices.Sort(key.Sites[:2])
	}
	return key
}

func (x *index) anySpan(sites []ir.SiteID) ir.Span {
	for _, id := range sites {
		if spans := x.reached[id].Spans; len(spans) > 0 {
			return spans[0]
		}
	}
	return ir.Span{}
}

func (x *index) refuted(kind race.Kind, v *variable, sites []ir.SiteID, reason string) result.Finding {
	name := x.site(sites[0]).Text
	if v != nil {
		name = v.name
	}
	f := result.Finding{Kind: kind, Verdict: result.Refuted, Severity: result.Warning, Variables: []string{name}, Reason: reason}
	for _, id := range sites {
		access := result.Access{Place: result.Place(x.site(id).Pos), Op: x.op(id)}
		if contexts := x.contexts(id); len(contexts) > 0 {
			access.Context = x.facts.Contexts[contexts[0]].Func.Name
		}
		f.Accesses = append(f.Accesses, access)
	}
	return f
}

func joinReasons(reasons []string) string {
	slices.Sort(reasons)
	if reasons = slices.Compact(reasons); len(reasons) > mostReasons {
		reasons = append(reasons[:mostReasons], fmt.Sprintf("and %d more reasons", len(reasons)-mostReasons))
	}
	return strings.Join(reasons, "; ")
}
