package fuzz

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
)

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
	armed, left := p.stations[g.armed], p.stations[g.left()]
	p.choose(
		tactic{4, len(armed) > 0, func() { p.finish(g, oneOf(armed, p.dice), ending, nil) }},
		tactic{1, len(armed) > 0, func() { p.wander(oneOf(armed, p.dice)) }},
		tactic{1, len(left) > 0, func() { p.finish(g, p.after(oneOf(left, p.dice), intruding), ending, nil) }},
		tactic{1, len(left) > 0, func() { p.finish(g, oneOf(left, p.dice), ending, intruding) }},
		tactic{1, g.armed != 0, func() { p.finish(g, p.after(p.ahead(g, ending), intruding), ending, nil) }},
		tactic{2, true, func() { p.finish(g, ending.parent, ending, intruding) }},
		tactic{1, true, func() { p.repeat(oneOf([]*entry{intruding, ending}, p.dice)) }},
		tactic{2, true, func() { p.adapt(g, ending) }},
		tactic{2, true, func() { p.transplant(g, ending) }},
	)
}

// ahead returns a state on the way to an ending, which may need what has led up to it. The first access may come in between.
func (p *pursuit) ahead(g *goal, ending *entry) *entry {
	from := ending.tail(p.few(mostLinks))[0].parent
	if leaving := p.doer(g.first.reached); leaving != nil && p.dice.IntN(2) == 0 {
		return p.after(from, leaving)
	}
	return from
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
	p.retrace(from, e.tail(p.dice.IntN(2*mostLinks)))
}

// wander takes a state a step further, in the hope of another mode.
func (p *pursuit) wander(from *entry) *entry {
	moves := p.moves[from.mode]
	if len(moves) == 0 || p.dice.IntN(2) == 0 {
		script := p.continued(from.script)
		if enabled := p.machine.Enabled(from.end); len(enabled) > 0 {
			script.Background = toggled(script.Background, oneOf(enabled, p.dice))
		}
		return p.step(from, script, longestScript/16)
	}
	move := oneOf(moves, p.dice)
	return p.step(from, p.borrowed(move, from), limitFor(move))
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
	return p.retrace(from, chain[start:len(chain)-1])
}

const mostLinks = 8

// retrace takes a step with the script of each of some entries. It returns nil if they do not get through.
func (p *pursuit) retrace(from *entry, chain []*entry) *entry {
	for _, link := range chain {
		if from != nil {
			from = p.step(from, p.borrowed(link, from), limitFor(link))
		}
	}
	return from
}

func (p *pursuit) after(from, e *entry) *entry {
	if from = p.before(from, e); from == nil {
		return nil
	}
	return p.step(from, p.varied(e, from), limitFor(e))
}

// varied returns the script of one entry to follow another, and now and then changes it.
func (p *pursuit) varied(e, from *entry) *vm.Script {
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

// intrude adds to a script traps for a goal's intruder, at the victim's first access or at its last.
func (t *tester) intrude(g *goal, script *vm.Script, ending, intruding *entry) {
	if t.dice.IntN(2) == 0 {
		script.Steady = merged(script.Steady, intruding.script.Lasting())
		if t.dice.IntN(4) == 0 {
			t.drift(script)
		}
	}
	if t.dice.IntN(3) == 0 {
		script.Background, script.Rounds = toggled(script.Background, t.intrusion(g, intruding).Actor), max(script.Rounds, usualRounds/2)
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
func (t *tester) intrusion(g *goal, e *entry) (stimulus vm.Stimulus) {
	if intruder := oneOf(g.Pairs, t.dice).Intruder; intruder != nil {
		stimulus.Actor = max(0, t.code.ActorOf(e.end, intruder.Func))
	}
	var given []vm.Stimulus
	for i := range e.script.Cues() {
		if s := e.script.Cue(i); s.Actor == stimulus.Actor {
			given = append(given, *s)
		}
	}
	if len(given) > 0 {
		stimulus = oneOf(given, t.dice)
	}
	if t.dice.IntN(3) == 0 {
		stimulus.Again = t.few(mostAgain)
	}
	return stimulus
}
