package fuzz

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
)

// study tries each change of one input that takes a branch a new way, and each handler that may arrive next.
// It returns a sample of the changes, which if all is set include those to a known way.
func (t *tester) study(e *entry, all bool) []vm.Flip {
	const mostKept, mostDigits = 64, 2
	study := t.flip(e, e.script, all)
	// A number may need more digits, which no change of one input gives.
	numbers := slices.DeleteFunc(study.Deciding, func(r vm.Reading) bool { return r.Cue < 0 || r.Cue >= len(e.script.Steps) || byte(r.Bits)-'0' > 9 })
	for _, digit := range numbers[:min(len(numbers), mostDigits)] {
		for _, longer := range lengthened(e.script, digit) {
			t.flip(e, longer, false)
		}
	}
	for _, actor := range t.machine.Enabled(e.end) {
		if !e.halted {
			t.try(e, following(e.script, actor), briefScript)
		}
	}
	flips := study.Flips
	t.dice.Shuffle(len(flips), func(i, j int) { flips[i], flips[j] = flips[j], flips[i] })
	return slices.Clone(flips[:min(len(flips), mostKept)])
}

// flip studies a script in the place of an entry's.
func (t *tester) flip(e *entry, script *vm.Script, all bool) vm.Study {
	const mostForEdge = 3
	t.machine.Restore(e.parent.end)
	study := t.machine.Study(script, limitFor(e), func(edge int32) bool { return t.isNew(featureOf(edge)) }, all, t.dice)
	t.fuel -= study.Work
	tries := map[int32]int{}
	for _, flip := range study.Flips {
		if t.isNew(featureOf(flip.Edge)) && tries[flip.Edge] < mostForEdge {
			t.try(e.parent, flipped(script, flip, false), limitFor(e))
			if tries[flip.Edge]++; flip.Cue < 0 || flip.Again {
				t.try(e.parent, flipped(script, flip, true), limitFor(e))
			}
		}
	}
	return study
}

// vary changes the script of an entry, or adds one to it.
func (t *tester) vary(e *entry) {
	other := oneOf(t.entries, t.dice)
	t.choose(
		tactic{12, true, func() { t.try(e.parent, t.mutated(e, *e.script), limitFor(e)) }},
		tactic{1, e.parent.script != nil, func() { t.try(e.parent.parent, t.mutated(e, *joined(e.parent.script, e.script)), limitFor(e)) }},
		tactic{2, true, func() { t.try(other.resumable(), e.script, limitFor(e)) }},
		tactic{3, !e.halted, func() { t.try(e, t.borrowed(other, e), limitFor(other)) }},
		tactic{2, !e.halted, func() { t.try(e, t.stimulated(e), limitFor(e)) }},
		tactic{1, !e.halted && e.unfinished, func() { t.try(e, t.continued(e.script), longestScript) }},
		tactic{1, !e.halted, func() { t.nudge(e) }},
		tactic{1, !e.halted, func() { t.repeat(e) }},
	)
}

// nudge gives the program one more stimulus, and tries a few ways in which it may react.
func (t *tester) nudge(e *entry) {
	const mostTries = 4
	enabled := t.machine.Enabled(e.end)
	if len(enabled) == 0 {
		return
	}
	script := following(e.script, oneOf(enabled, t.dice))
	study := t.machine.Study(script, briefScript, func(int32) bool { return false }, true, t.dice)
	t.fuel -= study.Work
	for range min(len(study.Flips), mostTries) {
		t.try(e, t.eitherWay(script, oneOf(study.Flips, t.dice)), briefScript)
	}
}

// steer changes one input of an entry's script, or of one that has led up to it, so that it takes one of some edges.
func (t *tester) steer(e *entry, edges []feature) {
	const mostTries = 4
	chain := e.tail(t.dice.IntN(2) * t.dice.IntN(4))
	link := chain[0]
	wanted := func(edge int32) bool { return slices.Contains(edges, featureOf(edge)) && !link.has(featureOf(edge)) }
	t.machine.Restore(link.parent.end)
	study := t.machine.Study(link.script, limitFor(link), wanted, false, t.dice)
	t.fuel -= study.Work
	flips := slices.DeleteFunc(study.Flips, func(flip vm.Flip) bool { return !wanted(flip.Edge) })
	for range min(len(flips), mostTries) {
		script := t.eitherWay(link.script, oneOf(flips, t.dice))
		from := t.pass(link.parent, script, limitFor(link))
		for _, next := range chain[1:] {
			s := *next.script
			if t.dice.IntN(2) == 0 {
				s.Steady = merged(s.Steady, script.Lasting())
			}
			from = t.pass(from, &s, limitFor(next))
		}
	}
}

// repeat plays the script of an entry a few times over, as it takes to go round a ring buffer.
func (t *tester) repeat(e *entry) {
	const mostTimes = 8
	from, script := e.resumable(), t.borrowed(e, e)
	if t.dice.IntN(2) == 0 {
		t.drift(script)
	}
	if times := 1 + t.dice.IntN(mostTimes); t.dice.IntN(2) == 0 && len(script.Steps) < mostSteps/4 {
		script.Steps = slices.Repeat(script.Steps, times)
		t.try(from, script, 4*limitFor(e))
	} else {
		for range times {
			from = t.pass(from, script, limitFor(e))
		}
	}
}

// precede combines the script of an entry with that of another, which takes one of some edges.
func (t *tester) precede(e *entry, causes []feature) {
	cause := t.known.holder(oneOf(causes, t.dice), t.dice)
	if cause == nil {
		return
	}
	first, chain := cause.script, e.tail(t.dice.IntN(2))
	if t.dice.IntN(2) == 0 {
		first = t.mutated(cause, *first)
	}
	goOn := func(from *entry) {
		if from = t.follow(from, chain[:len(chain)-1]); from != nil {
			t.try(from, e.script, limitFor(e))
		}
	}
	t.choose(
		tactic{3, true, func() { goOn(t.pass(chain[0].parent, first, limitFor(cause))) }},
		tactic{1, true, func() { goOn(cause.resumable()) }},
		// Within one script, a study can tell which input would have to change.
		tactic{1, len(first.Steps) > 0, func() { t.flip(e, joined(first, e.script), false) }},
		tactic{1, len(first.Steps) > 0, func() { t.flip(e, joined(t.numbered(first), e.script), false) }},
		tactic{2, true, func() { t.try(e.parent, grafted(e.script, first), limitFor(e)+cause.work) }},
		tactic{2, true, func() {
			mixed := t.borrowed(cause, e)
			mixed.Traps, mixed.Rounds = slices.Concat(e.script.Traps, mixed.Traps[:min(len(mixed.Traps), 2)]), e.script.Rounds
			t.try(cause.parent, mixed, limitFor(e)+cause.work)
		}},
	)
}
