package fuzz

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// feature numbers something that a run can show: an edge of the machine's code, a part of a defect, or the whole.
// Zero, though an edge too, stands for none among the others.
type feature = int32

// goal is a candidate, by the parts that its sites play.
type goal struct {
	*flow.Candidate
	monitor     *defect.Monitor
	first, last *site // the victim's; first is nil if it comes from reset
	between     []*site
	// shown is the whole defect, met the victim's part, and armed the first access with the intruder's after it.
	shown, met, armed feature
	// taken has the entries that have been offered as its witness.
	taken map[*entry]bool
}

// site is what one access means for the goals.
type site struct {
	id     ir.SiteID
	instrs []*ir.Instr
	// reached is that it runs, and left that a script ends with it as a task's latest access to a byte.
	reached, left feature
	// armed has, for the sites of intruders, that one has accessed such a byte since.
	armed map[ir.SiteID]feature
	// goals counts those that have it.
	goals int
	// intruders are the entry functions of the contexts that intrude here.
	intruders []ir.ObjectID
	// journeys end here, by their first site.
	journeys map[ir.SiteID]*journey
	// begins and ends have all the goals that do so here. Of the latter, others are on no journey, and fault is a failure.
	begins, ends, others []*goal
	fault                *goal
}

// journey is the goals with the same two accesses of the victim, to one byte.
type journey struct {
	met   feature
	goals []*goal
}

// targets is the goals of the fuzzer, and the numbering of features.
type targets struct {
	program     *ir.Program
	goals       []*goal
	byCandidate map[*flow.Candidate]*goal
	reachedBy   map[feature]*site
	sites       []*site // by SiteID; nil if no goal has it
	objects     []bool  // by ObjectID: a goal lies there
	// values has, by InstrID, the first of the features that say which small number a store leaves in a variable, or zero.
	values   []feature
	features feature
}

func newTargets(program *ir.Program, candidates []*flow.Candidate, edges int) *targets {
	t := &targets{program: program, byCandidate: map[*flow.Candidate]*goal{}, reachedBy: map[feature]*site{}, sites: make([]*site, len(program.Sites)), objects: make([]bool, len(program.Objects)), features: feature(edges + 1)}
	for _, c := range candidates {
		if c.Refuted == "" && Seeks(c.Key.Kind) {
			t.add(c)
		}
	}
	t.values = make([]feature, len(program.Instrs))
	for _, instr := range program.Instrs[1:] {
		if t.counts(instr) {
			t.values[instr.ID], t.features = t.features, t.features+smallNumbers
		}
		if s := t.sites[instr.Site]; s != nil && instr.Op.IsEvent() {
			s.instrs = append(s.instrs, instr)
		}
	}
	return t
}

// smallNumbers is how many values of a variable are told apart. Those of a state or an index lead to no edge of their own.
const smallNumbers = 8

// counts reports whether an instruction stores a computed value in a variable of some goal.
func (t *targets) counts(instr *ir.Instr) bool {
	return instr.Op == ir.Store && instr.Args[0].Reg == 0 && instr.Args[0].Origin != ir.Device && t.objects[instr.Args[0].Origin] &&
		instr.Args[1].Reg != 0 && instr.Before+instr.After == 0
}

// Seeks reports whether the fuzzer looks for a kind of defect.
func Seeks(kind race.Kind) bool {
	return slices.Contains([]race.Kind{race.AccessOrder, race.MultiVariable, race.Torn, race.Order, race.InvalidAccess, race.Assertion}, kind)
}

func (t *targets) newFeature() feature {
	t.features++
	return t.features - 1
}

func (t *targets) site(id ir.SiteID) *site {
	if t.sites[id] == nil {
		t.sites[id] = &site{id: id, reached: t.newFeature()}
		t.reachedBy[t.sites[id].reached] = t.sites[id]
	}
	t.sites[id].goals++
	return t.sites[id]
}

func (t *targets) add(c *flow.Candidate) {
	g := &goal{Candidate: c, monitor: defect.For(t.program, c.Key), shown: t.newFeature(), taken: map[*entry]bool{}}
	t.goals, t.objects[c.Key.Object], t.objects[c.Key.Other] = append(t.goals, g), true, true
	first, _, last := c.Key.Roles()
	if g.last = t.site(cmp.Or(last, first)); first != 0 {
		g.first = t.site(first)
		g.first.begins = append(g.first.begins, g)
	}
	t.byCandidate[c], g.last.ends = g, append(g.last.ends, g)
	for _, member := range c.Members() {
		_, between, _ := member.Key.Roles()
		for _, id := range between {
			if id != 0 && !slices.Contains(g.between, t.site(id)) {
				g.between = append(g.between, t.sites[id])
				t.sites[id].addIntruders(c)
			}
		}
	}
	switch c.Key.Kind {
	case race.AccessOrder:
		t.addJourney(g)
		t.addHalves(g)
	case race.MultiVariable:
		g.last.others = append(g.last.others, g)
		t.addHalves(g)
	case race.Torn:
		t.addJourney(g)
	case race.Order:
		g.last.others = append(g.last.others, g)
	default:
		g.last.fault = g
	}
}

func (s *site) addIntruders(c *flow.Candidate) {
	for _, pair := range c.Pairs {
		if pair.Intruder != nil && !slices.Contains(s.intruders, pair.Intruder.Func.Object) {
			s.intruders = append(s.intruders, pair.Intruder.Func.Object)
		}
	}
}

func (t *targets) addJourney(g *goal) {
	if g.last.journeys == nil {
		g.last.journeys = map[ir.SiteID]*journey{}
	}
	j := g.last.journeys[g.first.id]
	if j == nil {
		j = &journey{met: t.newFeature()}
		g.last.journeys[g.first.id] = j
	}
	g.met, j.goals = j.met, append(j.goals, g)
}

func (t *targets) addHalves(g *goal) {
	if g.first.left == 0 {
		g.first.left, g.first.armed = t.newFeature(), map[ir.SiteID]feature{}
	}
	if b := g.between[0].id; g.first.armed[b] == 0 {
		g.first.armed[b] = t.newFeature()
	}
	g.armed = g.first.armed[g.between[0].id]
}

func (g *goal) left() feature {
	if g.first == nil {
		return 0
	}
	return g.first.left
}
