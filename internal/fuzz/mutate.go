package fuzz

import (
	"math"
	"slices"

	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
	"github.com/irqcheck/irqcheck/ir"
)

func (t *tester) eitherWay(script *vm.Script, flip vm.Flip) *vm.Script {
	return flipped(script, flip, t.dice.IntN(2) == 0 && (flip.Cue < 0 || flip.Again))
}

// stimulated returns a script of one stimulus, to follow an entry.
func (t *tester) stimulated(after *entry) *vm.Script {
	s := &vm.Script{Steady: after.script.Lasting(), Background: after.script.Background, Rounds: usualRounds, Patience: usualPatience}
	if stimulus := t.stimulus(after); t.dice.IntN(4) == 0 {
		s.Background = toggled(s.Background, stimulus.Actor)
	} else {
		s.Steps = []vm.Stimulus{stimulus}
	}
	return s
}

// continued returns a script that gives another more time.
func (t *tester) continued(s *vm.Script) *vm.Script {
	longer := t.dice.IntN(6)
	return &vm.Script{Steady: s.Lasting(), Background: s.Background, Rounds: usualRounds << longer, Patience: usualPatience << longer}
}

// borrowed returns the script of one entry, to follow another whose background it may take over.
func (t *tester) borrowed(from, after *entry) *vm.Script {
	s := *from.script
	if after.script != nil && t.dice.IntN(2) == 0 {
		s.Steady = merged(after.script.Lasting(), s.Steady)
	}
	if after.script != nil && t.dice.IntN(2) == 0 {
		for _, b := range after.script.Background {
			if !slices.ContainsFunc(s.Background, func(old vm.Stimulus) bool { return old.Actor == b.Actor }) {
				s.Background = append(slices.Clip(s.Background), b)
			}
		}
	}
	return &s
}

// stimulus returns one that some script has, or a bare one.
func (t *tester) stimulus(e *entry) vm.Stimulus {
	if other := oneOf(t.entries, t.dice).script; other.Cues() > 0 && t.dice.IntN(2) == 0 {
		return *other.Cue(t.dice.IntN(other.Cues()))
	}
	return vm.Stimulus{Actor: t.dice.IntN(t.code.Actors(e.end))}
}

// What commands are made of.
const digits, letters, signs = "0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", ".=-+,: \r\n"

func (t *tester) retyped(s vm.Stimulus) vm.Stimulus {
	return t.typed(s, oneOf([]string{digits, digits, digits, letters, letters, signs, signs, ""}, t.dice))
}

// typed returns a stimulus with one of some characters, or else any, as the low byte of one of its levels.
func (t *tester) typed(s vm.Stimulus, characters string) vm.Stimulus {
	if len(s.Levels) == 0 {
		return s
	}
	s.Levels = slices.Clone(s.Levels)
	// The first to be needed are flags that announce the data.
	level, typed := &s.Levels[len(s.Levels)-1-t.dice.IntN(len(s.Levels))*t.dice.IntN(2)], t.dice.Uint64N(256)
	if characters != "" {
		typed = uint64(oneOf([]byte(characters), t.dice))
	}
	level.Bits = level.Bits&^0xff | typed
	return s
}

// mutated returns the script of an entry with a few changes.
func (t *tester) mutated(e *entry, s vm.Script) *vm.Script {
	changes := 1 + t.dice.IntN(2)*t.dice.IntN(3)
	if len(e.flips) > 0 && len(s.Steps) == len(e.script.Steps) && s.Cues() == e.script.Cues() && t.dice.IntN(4) == 0 {
		s, changes = *t.eitherWay(&s, oneOf(e.flips, t.dice)), changes-1
	}
	for range changes {
		if len(s.Steps) > 0 && t.dice.IntN(3) > 0 {
			t.edit(&s)
		} else {
			t.retime(&s, e)
		}
	}
	return &s
}

// numbered returns a script with a digit before its last step.
func (t *tester) numbered(script *vm.Script) *vm.Script {
	s, end := *script, len(script.Steps)-1
	s.Steps = inserted(s.Steps, end, t.typed(s.Steps[end], digits))
	return &s
}

func (t *tester) edit(s *vm.Script) {
	steps, other := s.Steps, oneOf(t.entries, t.dice).script.Steps
	at, gap, grows := t.dice.IntN(len(steps)), t.dice.IntN(len(steps)+1), len(steps) < mostSteps
	if t.dice.IntN(3) == 0 {
		gap = len(steps) - 1 // the last often ends a command
	}
	put := func(step vm.Stimulus) { s.Steps = inserted(removed(steps, at, at+1), at, step) }
	t.choose(
		tactic{1, true, func() { s.Steps = removed(steps, at, min(len(steps), at+1+t.dice.IntN(3))) }},
		tactic{2, true, func() { put(t.retyped(steps[at])) }},
		tactic{1, true, func() { put(vm.Stimulus{Actor: steps[at].Actor, Levels: steps[at].Levels, Again: t.few(mostAgain)}) }},
		tactic{4, grows, func() { s.Steps = inserted(steps, gap, t.retyped(steps[at])) }},
		tactic{1, grows && len(other) > 0, func() { s.Steps = inserted(steps, len(steps)*t.dice.IntN(2), other...) }},
		tactic{5, grows && len(other) > 0, func() {
			from := t.dice.IntN(len(other)) * t.dice.IntN(2)
			s.Steps = inserted(steps, gap, other[from:from+1+t.dice.IntN(min(4, len(other)-from))]...)
		}},
	)
}

// retime changes what comes when, or what stays.
func (t *tester) retime(s *vm.Script, e *entry) {
	t.choose(
		tactic{2, true, func() {
			s.Background, s.Rounds = toggled(s.Background, t.dice.IntN(t.code.Actors(e.end))), max(s.Rounds, usualRounds)
		}},
		tactic{2, len(s.Background) > 0, func() { s.Rounds = t.few(mostAgain) }},
		tactic{2, true, func() { s.Steps = inserted(s.Steps, t.dice.IntN(len(s.Steps)+1), t.stimulus(e)) }},
		tactic{1, parts(s) > 0, func() { *s = *without(s, t.dice.IntN(parts(s))) }},
		tactic{3, true, func() { t.addTrap(s, t.placeIn(e), t.stimulus(e), t.dice.IntN(2) == 0) }},
		tactic{1, true, func() { s.Steady = merged(s.Steady, oneOf(t.entries, t.dice).script.Lasting()) }},
		tactic{1, true, func() { t.drift(s) }},
		tactic{4, len(s.Settings)+len(s.Steady) > 0, func() { t.swapLevel(s) }},
		tactic{1, len(s.Steady) > 0, func() {
			i := t.dice.IntN(len(s.Steady))
			s.Steady = removed(s.Steady, i, i+1)
		}},
	)
}

// guessed returns a script in which an input has another value at some time.
func (t *tester) guessed(script *vm.Script, input *ir.Instr) *vm.Script {
	level := vm.Level{Instr: input.ID, Mask: math.MaxUint64, Bits: oneOf([]uint64{0, math.MaxUint64, t.dice.Uint64()}, t.dice)}
	if known := t.levels[input.ID]; len(known) > 0 && t.dice.IntN(2) == 0 {
		level = oneOf(known, t.dice)
	}
	return t.eitherWay(script, vm.Flip{Reading: vm.Reading{Level: level, Count: int32(t.dice.IntN(4)), Cue: -1}})
}

// swapLevel gives one input of a script a level that has gained something elsewhere.
func (t *tester) swapLevel(s *vm.Script) {
	s.Settings, s.Steady = slices.Clone(s.Settings), slices.Clone(s.Steady)
	var level *vm.Level
	if i := t.dice.IntN(len(s.Settings) + len(s.Steady)); i < len(s.Settings) {
		level = &s.Settings[i].Level
	} else {
		level = &s.Steady[i-len(s.Settings)]
	}
	if known := t.levels[level.Instr]; len(known) > 0 {
		*level = oneOf(known, t.dice)
	}
}

// drift sets one of the lasting levels of a script moving, or stops it.
func (t *tester) drift(s *vm.Script) {
	if levels := s.Lasting(); len(levels) > 0 {
		level := levels[len(levels)-1-t.dice.IntN(len(levels))*t.dice.IntN(2)]
		level.Drift = oneOf([]int64{0, 1, -1, 1, -1, 1 << t.few(16)}, t.dice)
		s.Steady, s.Settings = vm.With(s.Steady, level), slices.DeleteFunc(slices.Clone(s.Settings), func(old vm.Setting) bool { return old.Instr == level.Instr })
	}
}

// placeIn returns a site of the goals that an entry's script reaches, or nil.
func (t *tester) placeIn(e *entry) *site {
	first, _ := slices.BinarySearch(e.features, feature(t.code.Edges()+1))
	for try := 0; try < 8 && first < len(e.features); try++ {
		if place := t.reachedBy[oneOf(e.features[first:], t.dice)]; place != nil {
			return place
		}
	}
	return nil
}

func (t *tester) addTrap(s *vm.Script, place *site, stimulus vm.Stimulus, after bool) {
	if place == nil || len(place.instrs) == 0 {
		return
	}
	instr := oneOf(place.instrs, t.dice)
	trap := vm.Trap{Instr: instr.ID, Count: int32(t.few(8) * t.dice.IntN(2)), After: after, Stimulus: stimulus}
	s.Traps = inserted(s.Traps[max(0, len(s.Traps)+1-mostTraps):], 0, trap)
}
