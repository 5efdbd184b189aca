package fuzz

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
)

// gain is what a run is the best at so far.
type gain struct {
	features []feature
	misses   []vm.Miss
}

func (t *tester) gainOf(run trial) (g gain) {
	price := run.cost.price()
	for _, f := range t.features {
		if price >= t.known[f].bar || t.relevant != nil && !t.relevant[f] {
			continue
		}
		if bar, lowered := t.bars[f]; !lowered || price < bar {
			g.features = append(g.features, f)
		}
	}
	for _, miss := range run.Misses {
		if t.relevant != nil || !t.wants(miss, run.mode) || t.has[featureOf(miss.Edge)] {
			continue
		}
		if distance, shortened := t.distances[miss.Edge]; !shortened || miss.Distance < distance {
			g.misses = append(g.misses, miss)
		}
	}
	return g
}

func (t *tester) isNew(f feature) bool {
	_, lowered := t.bars[f]
	return !t.known.shows(f) && !lowered
}

func (t *tester) judge(run trial) {
	g := t.gainOf(run)
	if len(g.features)+len(g.misses) == 0 {
		return
	}
	e := t.trimmed(t.entryOf(run), g)
	for _, f := range g.features {
		t.bars[f] = e.price() * bargain
	}
	for _, miss := range g.misses {
		t.distances[miss.Edge] = miss.Distance
	}
	e.misses, t.found = g.misses, append(t.found, e)
}

// trimmed returns an entry without the scripts before it, and the parts of its own, that its gain does not need.
func (t *tester) trimmed(e *entry, g gain) *entry {
	const mostWork, workOfStep, shortWork = 400_000, 1_000, 10_000
	floor := t.fuel - mostWork
	// replace tries another script, which should take about so much work.
	replace := func(from *entry, script *vm.Script, work int) bool {
		if t.fuel-work < floor {
			return false
		}
		limit := min(longestScript, work+work/4)
		run := t.play(from, script, limit)
		if run.Work > limit || !t.retains(run, e, g) {
			return false
		}
		e = t.entryOf(run)
		return true
	}
	for shorter := true; shorter && e.parent.parent != nil; {
		shorter = replace(e.parent.parent, e.script, e.work)
	}
	// Steps are the easiest to edit and to use elsewhere.
	for i, trap := range slices.Backward(e.script.Traps) {
		s := *e.script
		s.Steps, s.Traps = inserted(s.Steps, len(s.Steps), trap.Stimulus), removed(s.Traps, i, i+1)
		replace(e.parent, &s, e.work+workOfStep)
	}
	// What costs little in the background may be needed later.
	for i := len(e.script.Background) - 1; i >= 0 && e.work > 2*workOfStep; i-- {
		s := *e.script
		s.Background = removed(s.Background, i, i+1)
		replace(e.parent, &s, e.work*2/3)
	}
	// A script that needs the steps of the one before is of more use with them.
	if before := e.parent; len(e.script.Steps) > 0 && before.script != nil && len(before.script.Steps) > 0 && before.work < shortWork {
		replace(before.parent, joined(before.script, e.script), before.work+e.work)
	}
	for part := parts(e.script) - 1; part >= 0; part-- {
		replace(e.parent, without(e.script, part), e.work)
	}
	return e
}

// retains reports whether a run gains all that an entry does, and ends like it.
func (t *tester) retains(run trial, e *entry, g gain) bool {
	return run.Halted == e.halted && (e.assumed || !run.cost.assumed) && (len(g.misses) == 0 || run.mode == e.mode) &&
		!slices.ContainsFunc(g.features, func(f feature) bool { return !t.has[f] }) &&
		!slices.ContainsFunc(g.misses, func(m vm.Miss) bool { return !slices.Contains(run.Misses, m) })
}
