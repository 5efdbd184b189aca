package crosscheck

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/search"
	"github.com/irqcheck/irqcheck/internal/simplify"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// route is one way through the engines.
type route struct {
	name     string
	simplify simplify.Options
	flow     flow.Options
	off      []tuning.Switch
	// least gives a small program the plan of one that is too large for every limit.
	least bool
}

// routes returns the usual route, one with some of the reductions off, and one with every limit at its least.
func routes(seed uint64) []route {
	beyondReset := []tuning.Switch{tuning.FormulaWide, tuning.FormulaNarrow, tuning.Concolic, tuning.Fuzzer}
	usual := route{name: "usual", flow: flow.Options{DataRaces: seed%5 == 0}}
	plain, least := usual, usual
	least.name, least.least, least.flow.Causes = "least", true, seed%2 == 0
	if seed%2 == 0 {
		usual.off = beyondReset
	}
	switch plain.off = beyondReset; seed % 4 {
	case 0:
		plain.name = "unsimplified"
		plain.simplify = simplify.Options{NoInlining: true, NoFolding: true, NoPromotion: true, NoLoopSkipping: true}
	case 1:
		plain.name, plain.flow.NoPruning = "unpruned", true
	case 2:
		plain.name, plain.off = "unsliced", append(plain.off, tuning.Slicing, tuning.FewPoints, tuning.FoldedReads)
	default:
		// What a large program gets, in which the formula from reset reaches nothing.
		plain.name, plain.off = "windowed", []tuning.Switch{tuning.Formula}
	}
	return []route{usual, plain, least}
}

// isExact reports whether a route must confirm all that happens within the bounds.
func (r route) isExact() bool { return !r.least && !slices.Contains(r.off, tuning.Formula) }

// fault is a disagreement. Shrinking keeps its class.
type fault struct{ class, detail string }

// tally counts what a run has compared.
type tally struct{ programs, incomplete, happen, spurious, proved int }

// comparison is the work on one program.
type comparison struct {
	ctx    context.Context
	source generate.Program
	tally  *tally
	faults []fault
}

func (c *comparison) fail(r route, class string, kind race.Kind, detail string) {
	c.faults = append(c.faults, fault{fmt.Sprintf("%s: %s (%s route)", kind, class, r.name), detail})
}

// describe names a key by places in the source, which stay the same on every route.
func describe(p *ir.Program, key race.Key) string {
	var sites []string
	for _, id := range key.Sites {
		if site := p.Sites[id]; id != 0 {
			sites = append(sites, fmt.Sprintf("%c%d:%d", "-RWMU"[site.Action], site.Pos.Line, site.Pos.Column))
		}
	}
	if key.Kind == race.DataRace {
		slices.Sort(sites)
	}
	for _, id := range []ir.ObjectID{key.Object, key.Other} {
		if id != 0 {
			sites = append(sites, p.Objects[id].Name)
		}
	}
	return string(key.Kind) + " " + strings.Join(sites, " ")
}

// compare returns the disagreements on a program. The error is that of one that does not load.
func compare(ctx context.Context, source generate.Program, seed uint64, t *tally) ([]fault, error) {
	c := &comparison{ctx: ctx, source: source, tally: t}
	var usual *subject
	for _, r := range routes(seed) {
		s := usual
		if usual == nil || r.simplify != (simplify.Options{}) {
			var err error
			if s, err = c.interpret(r); err != nil {
				return nil, err
			}
		}
		if usual == nil {
			usual = s
		} else if s.exact.Complete && usual.exact.Complete {
			c.compareInterpretations(r, usual, s)
		}
		if err := c.decide(r, s); err != nil {
			return nil, err
		}
	}
	if t.programs++; !usual.exact.Complete {
		t.incomplete++
	}
	return c.faults, nil
}

// subject is a program with what happens in it, within its bounds and somewhat beyond.
type subject struct {
	program       *ir.Program
	exact, deeper *interp.Exploration
}

func (c *comparison) interpret(r route) (*subject, error) {
	config := c.source.Config
	loaded, err := platform.LoadTextWith(c.ctx, config, "test.c", c.source.Text, r.simplify)
	if err != nil {
		return nil, err
	}
	s := &subject{program: loaded.Program}
	bounds := interp.Bounds{Arrivals: config.Arrivals, Nesting: config.Nesting, Switches: config.Switches, States: *states}
	if !r.flow.DataRaces && s.program.Scheduler.Policy != ir.FreeThreads {
		bounds.Kinds = []race.Kind{
			race.AccessOrder, race.MultiVariable, race.Torn, race.Lock, race.Order,
			race.LostWakeup, race.Deadlock, race.Assertion, race.InvalidAccess, race.Unsupported,
		}
	}
	if s.exact, err = interp.Explore(c.ctx, s.program, bounds); err != nil {
		return nil, err
	}
	bounds.Arrivals, bounds.Nesting, bounds.Switches, bounds.States = bounds.Arrivals+3, bounds.Nesting+1, bounds.Switches+3, *states/10
	s.deeper, err = interp.Explore(c.ctx, s.program, bounds)
	return s, err
}

func (s *subject) described() map[string]race.Kind {
	kinds := map[string]race.Kind{}
	for _, found := range s.exact.Found {
		kinds[describe(s.program, found.Key)] = found.Key.Kind
	}
	return kinds
}

func (c *comparison) compareInterpretations(r route, usual, plain *subject) {
	report := func(class string, in, notIn map[string]race.Kind) {
		for _, name := range slices.Sorted(maps.Keys(in)) {
			if notIn[name] == "" {
				c.fail(r, class, in[name], name)
			}
		}
	}
	simplified, original := usual.described(), plain.described()
	report("lost by simplify", original, simplified)
	report("made by simplify", simplified, original)
}

// outcomes returns the outcome of every candidate.
func (c *comparison) outcomes(r route, p *ir.Program) (*flow.Facts, map[race.Key]search.Outcome, error) {
	var off []string
	for _, name := range r.off {
		off = append(off, string(name))
	}
	params, err := tuning.Choose(r.least, off)
	if err != nil {
		return nil, nil, err
	}
	r.flow.Params = &params
	facts, err := flow.Analyze(c.ctx, p, r.flow)
	if err != nil {
		return nil, nil, err
	}
	config := c.source.Config
	bounds := result.Bounds{Arrivals: config.Arrivals, Nesting: config.Nesting, Unwind: config.Unwind, Switches: config.Switches}
	ctx, cancel := context.WithTimeout(c.ctx, *patience)
	defer cancel()
	decided, _, err := search.Decide(ctx, facts, facts.Candidates, search.Options{Bounds: bounds})
	outcomes := map[race.Key]search.Outcome{}
	for i, outcome := range decided {
		outcomes[facts.Candidates[i].Key] = outcome
	}
	return facts, outcomes, err
}

func (c *comparison) decide(r route, s *subject) error {
	facts, outcomes, err := c.outcomes(r, s.program)
	if err != nil {
		return err
	}
	fail := func(class string, key race.Key) {
		o := outcomes[key]
		c.fail(r, class, key.Kind, fmt.Sprintf("%s: %s %s", describe(s.program, key), o.Verdict, o.Reason))
	}
	withinBounds, happens := map[race.Key]bool{}, map[race.Key]bool{}
	for i, found := range slices.Concat(s.exact.Found, s.deeper.Found) {
		key := found.Key
		if happens[key] {
			continue
		}
		happens[key], withinBounds[key] = true, i < len(s.exact.Found)
		var outcome search.Outcome
		if i := slices.IndexFunc(facts.Candidates, func(c *flow.Candidate) bool { return c.Member(key) != nil }); i >= 0 {
			outcome = outcomes[facts.Candidates[i].Key]
		}
		switch verdict := outcome.Verdict; {
		case verdict == "" && !facts.Omits(key):
			fail("no candidate", key)
		case verdict == result.Refuted:
			fail("wrongly refuted", key)
		case withinBounds[key] && r.isExact() && verdict != result.Confirmed:
			fail("missed", key)
		case withinBounds[key] && verdict == result.Bounded && !strings.HasPrefix(outcome.Reason, "from any state"):
			fail("wrongly bounded", key)
		}
	}
	// Between tasks the SAT path's rounds hold more schedules than the bound on switches.
	exact := s.exact.Complete && s.program.Scheduler.Policy == ir.NoTasks
	for _, candidate := range facts.Candidates {
		key := candidate.Key
		outcome := outcomes[key]
		switch {
		case strings.Contains(outcome.Reason, "internal error"):
			fail("internal error", key)
		case outcome.Verdict == result.Confirmed && exact && !withinBounds[key]:
			fail("confirmed, but not explored", key)
		}
		if r.name == "usual" {
			c.tally.add(happens[key] || outcome.Verdict == result.Confirmed, outcome.Verdict)
		}
	}
	return nil
}

func (t *tally) add(happens bool, verdict result.Verdict) {
	if happens {
		t.happen++
		return
	}
	if t.spurious++; verdict == result.Refuted {
		t.proved++
	}
}
