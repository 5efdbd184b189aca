package soak

import (
	"cmp"
	"context"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/soak/rig"
)

// mostFunded is how many goals of a pursuit get work before one has been shown.
const mostFunded = 4

// Pursue returns what there is for each of some candidates, or nil. First it spends up to so much work on each of
// the pursued that exploring has not found. It leaves the soak as it was, and is safe for concurrent use.
func (s *Soak) Pursue(ctx context.Context, candidates, pursued []*flow.Candidate, work int) []*Find {
	var goals []*goal
	for _, c := range pursued {
		goals = append(goals, s.wanted.byCandidate[c])
	}
	known := s.corpus
	if open := ripe(goals, known); len(open) > 0 && work > 0 {
		known = slices.Clone(known)
		t := s.testers.Get().(*tester)
		defer s.testers.Put(t)
		t.begin(known, work*min(len(open), mostFunded), uint64(open[0].shown))
		t.newPursuit(open).run(ctx, work)
	}
	finds := make([]*Find, len(candidates))
	for i, c := range candidates {
		shown := s.wanted.byCandidate[c].shown
		if e := known[shown].best; e != nil {
			finds[i] = &Find{e.total, e.assumed, e, shown}
		}
	}
	return finds
}

// ripe returns the goals that are still to be shown, and each of whose sites has been reached on its own.
func ripe(goals []*goal, known corpus) []*goal {
	reached := func(at *site) bool { return at == nil || known.shows(at.reached) }
	return slices.DeleteFunc(slices.Clone(goals), func(g *goal) bool {
		return known.shows(g.shown) || !reached(g.first) || !reached(g.last) || !slices.ContainsFunc(g.between, reached)
	})
}

// pursuit joins scripts that each do a part of some goals. A script mostly does the same again
// from a state in the same mode, so it keeps the states in which a defect is under way by their modes.
type pursuit struct {
	*tester
	open []*goal
	// fresh has the entries that it has added to those of the soak.
	fresh []*entry
	// stages are the features that say that one is, and stations has the states for each.
	stages   []feature
	stations map[feature][]*entry
	// doers has the entries whose scripts show a feature, and moves those that begin in a mode and end in another.
	doers      map[feature][]*entry
	moves      map[rig.Mode][]*entry
	approaches map[*site][]feature
}

func (t *tester) newPursuit(open []*goal) *pursuit {
	p := &pursuit{tester: t, open: open, approaches: map[*site][]feature{}, stations: map[feature][]*entry{}, doers: map[feature][]*entry{}, moves: map[rig.Mode][]*entry{}}
	t.relevant = map[feature]bool{}
	t.aim(func(int32) bool { return false })
	for _, g := range open {
		t.relevant[g.shown], t.relevant[g.met] = true, true
		if g.armed != 0 {
			p.stages = append(p.stages, g.armed, g.first.left)
			if !slices.Contains(t.spans, g.Span) {
				t.spans = append(t.spans, g.Span)
			}
		}
	}
	p.stages = slices.Compact(slices.Sorted(slices.Values(p.stages)))
	for _, e := range t.entries {
		p.learn(e)
		if len(p.stages) > 0 && !e.halted {
			t.rig.Restore(e.end)
			t.watcher.reset()
			t.conclude()
			p.station(e, func(f feature) bool { return t.has[f] })
		}
	}
	return p
}

// learn keeps the script of an entry as a move, unless enough go between the same modes.
func (p *pursuit) learn(e *entry) {
	const mostAlike = 6
	from := e.parent.mode
	if e.mode != from && len(p.movesBetween(from, e.mode)) < mostAlike {
		p.moves[from] = append(p.moves[from], e)
	}
}

func (p *pursuit) movesBetween(from, to rig.Mode) (moves []*entry) {
	for _, move := range p.moves[from] {
		if move.mode == to {
			moves = append(moves, move)
		}
	}
	return moves
}

// station keeps a state for each stage that it is in, in the place of a dearer one if there are enough of its mode.
func (p *pursuit) station(e *entry, isIn func(feature) bool) {
	const mostOfMode = 3
	for _, f := range p.stages {
		if !isIn(f) {
			continue
		}
		stations := p.stations[f]
		var peers []int
		for i, other := range stations {
			if other.mode == e.mode {
				peers = append(peers, i)
			}
		}
		if len(peers) < mostOfMode {
			p.stations[f] = append(stations, e)
		} else if i := oneOf(peers, p.dice); e.total < 2*stations[i].total && p.dice.IntN(2) == 0 {
			stations[i] = e
		}
	}
}

// run goes on until the fuel is gone. Each success earns some more.
func (p *pursuit) run(ctx context.Context, reward int) {
	for ; p.fuel > 0 && len(p.open) > 0 && ctx.Err() == nil; p.fuel -= overhead {
		if p.pursue(oneOf(p.open, p.dice)); len(p.found) == 0 {
			continue
		}
		for _, e := range p.found {
			p.known.admit(e)
		}
		open := ripe(p.open, p.known)
		if len(open) < len(p.open) {
			p.fuel += reward
		}
		p.fresh, p.found, p.open = append(p.fresh, p.found...), nil, open
		clear(p.doers)
	}
}

// doer returns an entry whose script shows a feature, or nil.
func (p *pursuit) doer(f feature) *entry {
	doers, listed := p.doers[f]
	if !listed {
		doers = slices.DeleteFunc(slices.Concat(p.entries, p.fresh), func(e *entry) bool { return !e.has(f) })
		p.doers[f] = doers
	}
	if len(doers) == 0 {
		return nil
	}
	one, other := oneOf(doers, p.dice), oneOf(doers, p.dice)
	if other.work < one.work {
		return other
	}
	return one
}

func (p *pursuit) pursue(g *goal) {
	intruding, ending := p.doer(oneOf(g.between, p.dice).reached), p.doer(g.last.reached)
	if met := p.doer(g.met); met != nil && p.dice.IntN(2) == 0 {
		ending = met
	}
	if kin := p.doer(oneOf(g.last.ends, p.dice).shown); kin != nil && p.dice.IntN(4) == 0 {
		ending = kin
	}
	if intruding == nil || ending == nil {
		return
	}
	choice := p.dice.IntN(15)
	switch armed, left := p.stations[g.armed], p.stations[g.left()]; {
	case choice < 4 && len(armed) > 0:
		p.finish(g, oneOf(armed, p.dice), ending, nil)
	case choice < 5 && len(armed) > 0:
		p.wander(oneOf(armed, p.dice))
	case choice < 6 && len(left) > 0:
		p.finish(g, p.after(oneOf(left, p.dice), intruding), ending, nil)
	case choice < 7 && len(left) > 0:
		p.finish(g, oneOf(left, p.dice), ending, intruding)
	case choice < 8 && g.armed != 0:
		// The ending may need what has led up to it, so the first access comes in between.
		chain := ending.tail(p.few(8))
		from := chain[0].parent
		if leaving := p.doer(g.first.reached); leaving != nil && p.dice.IntN(2) == 0 {
			from = p.after(from, leaving)
		}
		p.finish(g, p.after(from, intruding), ending, nil)
	case choice == 8:
		if e := oneOf([]*entry{intruding, ending}, p.dice); !e.halted {
			p.repeat(e, e)
		}
	case choice == 11 || choice == 12:
		p.adapt(g, ending)
	case choice > 12:
		p.transplant(g, ending)
	default:
		p.finish(g, ending.parent, ending, intruding)
	}
}

// kin returns an entry that shows a goal with the same first or last access, or nil.
func (p *pursuit) kin(g *goal) *entry {
	for range 8 {
		goals := g.last.ends
		if g.first != nil && p.dice.IntN(2) == 0 {
			goals = g.first.begins
		}
		if e := p.known[oneOf(goals, p.dice).shown].best; e != nil {
			return e
		}
	}
	return nil
}

// adapt takes an entry that does much of a goal, and turns it towards one of the sites.
func (p *pursuit) adapt(g *goal, e *entry) {
	if p.dice.IntN(2) == 0 {
		e = cmp.Or(p.kin(g), e)
	}
	at := oneOf(append(slices.Clip(g.between), g.last), p.dice)
	if p.approaches[at] == nil {
		p.approaches[at] = p.approachesOf(at)
	}
	if edges := p.approaches[at]; len(edges) > 0 && p.dice.IntN(3) == 0 {
		p.precede(e, edges)
	} else {
		p.steer(e, edges)
	}
}

// transplant plays much of what has led up to such an entry from a state in which one of the sites is within reach.
func (p *pursuit) transplant(g *goal, e *entry) {
	e = cmp.Or(p.kin(g), e)
	from := p.doer(oneOf([]*site{g.last, g.last, oneOf(g.between, p.dice), cmp.Or(g.first, g.last)}, p.dice).reached)
	if from == nil {
		return
	}
	if p.dice.IntN(2) == 0 || from.halted {
		from = from.parent
	}
	for _, link := range e.tail(p.dice.IntN(2 * mostLinks)) {
		if from != nil {
			from = p.step(from, p.borrowed(link, from), limitFor(link))
		}
	}
}

// wander takes a state a step further, in the hope of another mode.
func (p *pursuit) wander(from *entry) *entry {
	moves := p.moves[from.mode]
	if len(moves) == 0 || p.dice.IntN(2) == 0 {
		script := p.continued(from.script)
		if enabled := p.rig.Enabled(from.end); len(enabled) > 0 {
			script.Background = toggled(script.Background, rig.Stimulus{Actor: oneOf(enabled, p.dice)})
		}
		return p.step(from, script, longestScript/16)
	}
	move := oneOf(moves, p.dice)
	return p.step(from, p.borrowed(move, from), limitFor(move))
}

func (p *pursuit) step(from *entry, script *rig.Script, limit int) *entry {
	e := p.pass(from, script, limit)
	if e != nil {
		p.station(e, e.has)
		p.learn(e)
	}
	return e
}

// before returns a state from which the script of an entry may do what it did, or nil. To get there from
// another, it plays what has led up to the entry since it last was in that mode, or else one move more.
func (p *pursuit) before(from, e *entry) *entry {
	if from == nil || from == e.parent {
		return from
	}
	chain := e.tail(mostLinks)
	start := -1
	for i, link := range slices.Backward(chain) {
		if link.parent.mode == from.mode && (start < 0 || p.dice.IntN(2) == 0) {
			start = i
		}
	}
	if start < 0 {
		start = len(chain) - 1 - p.few(len(chain))
		if moves := p.movesBetween(from.mode, chain[start].parent.mode); len(moves) > 0 && p.dice.IntN(4) > 0 {
			move := oneOf(moves, p.dice)
			from = p.step(from, p.borrowed(move, from), limitFor(move))
		} else if from.script != nil && p.dice.IntN(2) == 0 {
			from = p.wander(from)
		}
	}
	for _, link := range chain[start : len(chain)-1] {
		if from != nil {
			from = p.step(from, p.borrowed(link, from), limitFor(link))
		}
	}
	return from
}

const mostLinks = 8

func (p *pursuit) after(from, e *entry) *entry {
	if from = p.before(from, e); from == nil {
		return nil
	}
	return p.step(from, p.varied(e, from), limitFor(e))
}

// varied returns the script of one entry to follow another, and now and then changes it.
func (p *pursuit) varied(e, from *entry) *rig.Script {
	script := p.borrowed(e, from)
	if p.dice.IntN(4) == 0 {
		return p.mutated(e, *script)
	}
	return script
}

// finish plays an ending, with traps for the intruder if an entry is given that does its part.
func (p *pursuit) finish(g *goal, from, ending, intruding *entry) {
	if from = p.before(from, ending); from == nil {
		return
	}
	script := p.varied(ending, from)
	if intruding != nil {
		p.intrude(g, script, ending, intruding)
	}
	p.step(from, script, limitFor(ending))
}

func (g *goal) left() feature {
	if g.first == nil {
		return 0
	}
	return g.first.left
}

// intrude adds to a script traps for a goal's intruder, at the victim's first access or at its last.
func (t *tester) intrude(g *goal, script *rig.Script, ending, intruding *entry) {
	if t.dice.IntN(2) == 0 {
		script.Steady = merged(script.Steady, intruding.script.Lasting())
		if t.dice.IntN(4) == 0 {
			t.drift(script)
		}
	}
	if t.dice.IntN(3) == 0 {
		script.Background, script.Rounds = toggled(script.Background, t.intrusion(g, intruding)), max(script.Rounds, usualRounds/2)
		return
	}
	place, after := g.last, false
	if g.first != nil && ending.has(g.first.reached) && t.dice.IntN(2) == 0 {
		place, after = g.first, true
	}
	t.addTrap(script, place, t.intrusion(g, intruding), after)
	if other := t.known.holder(oneOf(g.between, t.dice).reached, t.dice); other != nil && len(g.between) > 1 && len(script.Traps) > 0 && t.dice.IntN(2) == 0 {
		second := script.Traps[0]
		second.Stimulus = t.intrusion(g, other)
		script.Traps = inserted(script.Traps, 0, second)
	}
}

// intrusion returns a stimulus of a goal's intruder, if possible as an entry gives it.
func (t *tester) intrusion(g *goal, e *entry) (stimulus rig.Stimulus) {
	if intruder := oneOf(g.Pairs, t.dice).Intruder; intruder != nil {
		stimulus.Actor = max(0, t.code.ActorOf(e.end, intruder.Func))
	}
	var given []rig.Stimulus
	for i := range e.script.Cues() {
		if s := e.script.Cue(i); s.Actor == stimulus.Actor {
			given = append(given, *s)
		}
	}
	if len(given) > 0 {
		stimulus = oneOf(given, t.dice)
	}
	if t.dice.IntN(3) == 0 {
		stimulus.Again = t.few(256)
	}
	return stimulus
}
