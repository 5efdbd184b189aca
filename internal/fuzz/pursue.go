package fuzz

import (
	"context"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
	"github.com/irqcheck/irqcheck/internal/tuning"
)

// mostFunded is how many goals of a pursuit get work before one has been shown.
const mostFunded = 4

// Pursue returns what there is for each of some candidates, or nil. First it spends up to so much work on each of
// the pursued that exploring has not found. It leaves the fuzzer as it was, and is safe for concurrent use.
func (s *Fuzzer) Pursue(ctx context.Context, candidates, pursued []*flow.Candidate, work int) []*Find {
	var goals []*goal
	for _, c := range pursued {
		goals = append(goals, s.wanted.byCandidate[c])
	}
	known := s.corpus
	if open := ripe(goals, known); len(open) > 0 && work > 0 {
		known = slices.Clone(known)
		t := s.testers.Get().(*tester)
		defer s.testers.Put(t)
		s.meter.Add(tuning.Fuzzed, len(known)+len(s.entries)*t.machine.Pages())
		t.begin(known, work*min(len(open), mostFunded), uint64(open[0].shown))
		funded := t.fuel
		funded += t.newPursuit(open).run(ctx, work)
		s.meter.Add(tuning.Fuzzed, funded-t.fuel)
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
	// fresh has the entries that it has added to those of the fuzzer.
	fresh []*entry
	// stages are the features that say that one is, and stations has the states for each.
	stages   []feature
	stations map[feature][]*entry
	// doers has the entries whose scripts show a feature, and moves those that begin in a mode and end in another.
	doers      map[feature][]*entry
	moves      map[vm.Mode][]*entry
	approaches map[*site][]feature
}

func (t *tester) newPursuit(open []*goal) *pursuit {
	p := &pursuit{tester: t, open: open, approaches: map[*site][]feature{}, stations: map[feature][]*entry{}, doers: map[feature][]*entry{}, moves: map[vm.Mode][]*entry{}}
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
			t.machine.Restore(e.end)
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

func (p *pursuit) movesBetween(from, to vm.Mode) (moves []*entry) {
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
func (p *pursuit) run(ctx context.Context, reward int) (earned int) {
	for ; p.fuel > 0 && len(p.open) > 0 && ctx.Err() == nil; p.fuel -= overhead {
		if p.pursue(oneOf(p.open, p.dice)); len(p.found) == 0 {
			continue
		}
		for _, e := range p.found {
			p.known.admit(e)
		}
		open := ripe(p.open, p.known)
		if len(open) < len(p.open) {
			p.fuel, earned = p.fuel+reward, earned+reward
		}
		p.fresh, p.found, p.open = append(p.fresh, p.found...), nil, open
		clear(p.doers)
	}
	return earned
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

func (p *pursuit) step(from *entry, script *vm.Script, limit int) *entry {
	e := p.pass(from, script, limit)
	if e != nil {
		p.station(e, e.has)
		p.learn(e)
	}
	return e
}
