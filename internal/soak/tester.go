package soak

import (
	"math/rand/v2"
	"slices"

	"github.com/irqcheck/irqcheck/internal/soak/rig"
)

// tester plays scripts on a rig of its own, and keeps those that gain anything over a corpus.
type tester struct {
	*Soak
	watcher
	known corpus
	dice  *rand.Rand
	// fuel is what is left of the task's.
	fuel int
	// found has the task's new entries. bars has those that they have lowered, and distances those that they have shortened.
	found     []*entry
	bars      map[feature]float32
	distances map[int32]uint64
	// relevant, if not nil, has the only features that count.
	relevant map[feature]bool
}

const (
	// longestScript limits the work of one, and briefScript that of a first try.
	longestScript = 1_000_000
	briefScript   = 30_000
	// overhead is the work of a run apart from its instructions.
	overhead = 600
)

func (t *tester) begin(known corpus, fuel int, seed uint64) {
	t.known, t.fuel, t.dice, t.found, t.relevant = known, fuel, rand.New(rand.NewPCG(seed, 0)), nil, nil
	clear(t.bars)
	t.spans = nil
	clear(t.distances)
}

// trial is a run that has just ended. Its features are in the watcher, and its state in the rig.
type trial struct {
	rig.Result
	from   *entry
	script *rig.Script
	cost   cost
	mode   rig.Mode
}

func (t *tester) play(from *entry, script *rig.Script, limit int) trial {
	t.rig.Restore(from.end)
	t.watcher.reset()
	result := t.rig.Play(script, min(limit, longestScript))
	t.conclude()
	for _, edge := range result.Edges {
		t.see(featureOf(edge))
	}
	t.fuel -= result.Work + t.work + overhead + t.rig.Pages()/4
	return trial{result, from, script, from.then(script, result.Work, t.rig.Assumed()), t.rig.Mode()}
}

func (t *tester) entryOf(run trial) *entry {
	t.fuel -= 4*overhead + t.rig.Pages()
	return &entry{
		parent: run.from, script: run.script, end: t.rig.Save(), mode: run.mode, cost: run.cost,
		halted: run.Halted, unfinished: run.Unfinished, features: slices.Sorted(slices.Values(t.features)),
	}
}

// gain is what a run is the best at so far.
type gain struct {
	features []feature
	misses   []rig.Miss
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

// try plays a script, and keeps it if it gains anything. One that runs over its limit goes on only if it has shown something new.
func (t *tester) try(from *entry, script *rig.Script, limit int) {
	run := t.play(from, script, limit)
	if run.Work <= limit || limit >= longestScript {
		t.judge(run)
	} else if slices.ContainsFunc(t.gainOf(run).features, t.isNew) {
		t.try(from, script, longestScript)
	}
}

// pass plays a script for the sake of the next. It returns nil if none can follow.
func (t *tester) pass(from *entry, script *rig.Script, limit int) *entry {
	if from == nil || from.halted {
		return nil
	}
	run := t.play(from, script, limit)
	if run.Work > limit {
		return nil
	}
	e := t.entryOf(run)
	if t.judge(run); e.halted {
		return nil
	}
	return e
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

// trimmed returns an entry without the parts of its script that its gain does not need.
func (t *tester) trimmed(e *entry, g gain) *entry {
	const mostWork = 400_000
	floor := t.fuel - mostWork
	replace := func(from *entry, script *rig.Script, work int) bool {
		limit := min(longestScript, work+work/4)
		if t.fuel-work < floor {
			return false
		}
		run := t.play(from, script, limit)
		if run.Work > limit || run.Halted != e.halted || len(g.misses) > 0 && run.mode != e.mode || run.cost.assumed && !e.assumed ||
			slices.ContainsFunc(g.features, func(f feature) bool { return !t.has[f] }) ||
			slices.ContainsFunc(g.misses, func(m rig.Miss) bool { return !slices.Contains(run.Misses, m) }) {
			return false
		}
		e = t.entryOf(run)
		return true
	}
	for e.parent.parent != nil && replace(e.parent.parent, e.script, e.work) {
	}
	for i := len(e.script.Traps) - 1; i >= 0; i-- {
		s := *e.script
		s.Steps, s.Traps = inserted(s.Steps, len(s.Steps), s.Traps[i].Stimulus), removed(s.Traps, i, i+1)
		replace(e.parent, &s, e.work+1000)
	}
	for i := len(e.script.Background) - 1; i >= 0 && e.work > 2000; i-- {
		s := *e.script
		s.Background = removed(s.Background, i, i+1)
		replace(e.parent, &s, e.work*2/3)
	}
	// A script that needs the steps of the one before is of more use with them.
	if before := e.parent; len(e.script.Steps) > 0 && before.script != nil && len(before.script.Steps) > 0 && before.work < 10_000 {
		replace(before.parent, joined(before.script, e.script), before.work+e.work)
	}
	for part := parts(e.script) - 1; part >= 0; part-- {
		replace(e.parent, without(e.script, part), e.work)
	}
	return e
}

// limitFor returns how much work a variant of an entry may take, unless it shows something new.
func limitFor(e *entry) int { return min(longestScript, 2*e.work+briefScript) }

// follow plays the scripts of some entries from another. It returns nil if they do not get through.
func (t *tester) follow(from *entry, chain []*entry) *entry {
	for _, e := range chain {
		if from != nil {
			from = t.pass(from, t.borrowed(e, from), limitFor(e))
		}
	}
	return from
}
