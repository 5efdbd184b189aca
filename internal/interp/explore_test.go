package interp

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

func eachGenerated(t *testing.T, seeds uint64, check func(g generate.Program, p *ir.Program, bounds Bounds)) {
	for _, profile := range generate.Profiles() {
		for seed := range seeds {
			g := generate.Small(profile, seed)
			check(g, load(t, g.Config, g.Text), Bounds{Arrivals: g.Config.Arrivals, Nesting: g.Config.Nesting, Switches: g.Config.Switches, States: 3000})
		}
	}
}

func keys(e *Exploration) map[race.Key]bool {
	set := map[race.Key]bool{}
	for _, found := range e.Found {
		set[found.Key] = true
	}
	return set
}

func TestMergingStatesLosesNothing(t *testing.T) {
	eachGenerated(t, 20, func(g generate.Program, p *ir.Program, bounds Bounds) {
		merged, err := Explore(t.Context(), p, bounds)
		require.NoError(t, err)
		var states uint64
		plain, err := explore(t.Context(), p, bounds, func(*machine) uint64 { states++; return states })
		require.NoError(t, err)
		if merged.Complete {
			assert.Subset(t, keys(merged), keys(plain), g.Text)
		}
	})
}

func TestExploreSaysWhenItGivesUp(t *testing.T) {
	p := load(t, isrs("a:1"), "unsigned x; void a(void) {} int main(void) { for (;;) x++; }")
	e, err := Explore(t.Context(), p, Bounds{States: 100})
	require.NoError(t, err)
	assert.False(t, e.Complete)
}

func TestExploreChoosesArbitraryMemory(t *testing.T) {
	c := isrs("a:1")
	c.Input = []string{"x"}
	checkDefects(t, []defectCase{{"an input variable", race.Assertion, c, `
		int x; void a(void) {} int main(void) { assert(x != 2);
			assert(x == x); }`, []string{"2"}}})
}

// The detector keeps windows and an index. The definitions are applied here to the bare trace.
func TestDetectorAgreesWithTheDefinitions(t *testing.T) {
	eachGenerated(t, 20, func(g generate.Program, p *ir.Program, bounds Bounds) {
		e, err := Explore(t.Context(), p, bounds)
		require.NoError(t, err)
		for _, found := range e.Found {
			run, err := Replay(t.Context(), p, found.Execution, Options{})
			require.NoError(t, err, g.Text)
			require.NotNil(t, run.Find(found.Key), g.Text)
			got := map[race.Key]bool{}
			for _, o := range run.Observations {
				if o.Key.Kind == race.AccessOrder || o.Key.Kind == race.MultiVariable {
					got[o.Key] = true
				}
			}
			require.Equal(t, byDefinition(p, touches(p, run)), got, g.Text)
		}
	})
}

// touch is an access to one byte.
type touch struct {
	*Event
	index int
	at    Location
	site  *ir.Site
}

func touches(p *ir.Program, run *Run) []touch {
	var all []touch
	for i := range run.Events {
		e := &run.Events[i]
		if e.Kind != Executed || !e.Instr.Op.IsAccess() || e.Invalid || p.Sites[e.Instr.Site].Hidden {
			continue
		}
		for offset := e.Offset; offset < e.Offset+int64(e.Size); offset++ {
			if e.Instance.Object != ir.Device || !p.Controller.Bytes[uint64(offset)].Private {
				all = append(all, touch{e, i, Location{e.Instance, offset}, &p.Sites[e.Instr.Site]})
			}
		}
	}
	return all
}

func (x touch) writes() bool { return x.Instr.Op != ir.Load }

func (x touch) conflicts(y touch) bool {
	return x.at == y.at && x.site.Overlaps(y.site) && (x.writes() || y.writes())
}

func (x touch) covers(at Location) bool {
	return x.Instance == at.Instance && x.Offset-int64(x.Instr.Before) <= at.Offset && at.Offset < x.Offset+int64(x.Size+x.Instr.After)
}

func related(p *ir.Program, x, y Location) bool {
	holds := func(span ir.Span, at Location) bool {
		return span.Object == at.Instance.Object && span.From <= at.Offset && at.Offset < span.To
	}
	return x.Instance == y.Instance && x.Instance.Object != ir.Device || slices.ContainsFunc(p.Related, func(pair [2]ir.Span) bool {
		return holds(pair[0], x) && holds(pair[1], y) || holds(pair[0], y) && holds(pair[1], x)
	})
}

// between returns the others' touches of the bytes of a1 and a2, unless their activation touches one.
func between(all []touch, a1, a2 touch) []touch {
	var others []touch
	for _, b := range all {
		if a1.index < b.index && b.index < a2.index && (b.at == a1.at || b.at == a2.at) {
			if b.Activation == a1.Activation {
				return nil
			}
			others = append(others, b)
		}
	}
	return others
}

func byDefinition(p *ir.Program, all []touch) map[race.Key]bool {
	set := map[race.Key]bool{}
	for i, a1 := range all {
		for _, a2 := range all[i+1:] {
			if a1.Activation == a2.Activation && (a1.at == a2.at || related(p, a1.at, a2.at)) {
				addWindow(set, a1, a2, between(all, a1, a2))
			}
		}
	}
	return set
}

func addWindow(set map[race.Key]bool, a1, a2 touch, others []touch) {
	x, y := a1.Instance.Object, a2.Instance.Object
	for _, b1 := range others {
		if a1.at == a2.at && race.Splits(a1.site, b1.site, a2.site) && b1.site.Overlaps(a1.site) && b1.site.Overlaps(a2.site) {
			set[race.Key{Kind: race.AccessOrder, Object: x, Sites: [4]ir.SiteID{a1.Instr.Site, b1.Instr.Site, a2.Instr.Site}}] = true
		}
		for _, b2 := range others {
			if !a1.covers(a2.at) && !a2.covers(a1.at) && b1.Context == b2.Context && b1.conflicts(a1) && b2.conflicts(a2) {
				set[race.Key{Kind: race.MultiVariable, Object: x, Other: y, Sites: [4]ir.SiteID{a1.Instr.Site, b1.Instr.Site, b2.Instr.Site, a2.Instr.Site}}] = true
			}
		}
	}
}
