package soak

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/soak/rig"
)

// Scripts are shared, so a change makes a new one, with a copy of the part that it changes.

const (
	mostSteps, mostTraps = 48, 6
	usualRounds          = 24
	usualPatience        = 40_000
)

func parts(s *rig.Script) int { return len(s.Steps) + len(s.Traps) + len(s.Settings) }

func removed[T any](list []T, from, to int) []T { return slices.Concat(list[:from], list[to:]) }

func inserted[T any](list []T, at int, more ...T) []T {
	return slices.Concat(list[:at], more, list[at:])
}

func without(script *rig.Script, part int) *rig.Script {
	s := *script
	switch trap, setting := part-len(s.Steps), part-len(s.Steps)-len(s.Traps); {
	case trap < 0:
		s.Steps = removed(s.Steps, part, part+1)
	case setting < 0:
		s.Traps = removed(s.Traps, trap, trap+1)
	default:
		s.Settings = removed(s.Settings, setting, setting+1)
	}
	return &s
}

// flipped returns a script in which one input has another value. That is for once, or else for all that its stimulus brings, or for ever.
func flipped(script *rig.Script, flip rig.Flip, once bool) *rig.Script {
	s := *script
	s.Settings = slices.DeleteFunc(slices.Clone(s.Settings), func(old rig.Setting) bool { return old.Instr == flip.Instr && old.Count == flip.Count })
	if background := flip.Cue - len(s.Steps); background >= 0 && background < len(s.Background) && !once {
		// What brings data is a step, so that it can be edited.
		step := rig.Stimulus{Actor: s.Background[background].Actor, Levels: []rig.Level{flip.Level}}
		s.Steps, s.Background = inserted(s.Steps, len(s.Steps), step), removed(s.Background, background, background+1)
		return &s
	}
	if flip.Cue < 0 || once {
		s.Settings = append(s.Settings, rig.Setting{Level: flip.Level, Count: flip.Count, Lasts: !once})
		return &s
	}
	s.Steps, s.Background, s.Traps = slices.Clone(s.Steps), slices.Clone(s.Background), slices.Clone(s.Traps)
	step := s.Cue(flip.Cue)
	step.Levels = rig.With(step.Levels, flip.Level)
	return &s
}

func (t *tester) eitherWay(script *rig.Script, flip rig.Flip) *rig.Script {
	return flipped(script, flip, t.dice.IntN(2) == 0 && (flip.Cue < 0 || flip.Again))
}

// following returns a short script in which one handler arrives after another script.
func following(s *rig.Script, actor int) *rig.Script {
	const fewRounds = 4
	return &rig.Script{Steps: []rig.Stimulus{{Actor: actor}}, Steady: s.Lasting(), Background: s.Background, Rounds: fewRounds, Patience: usualPatience}
}

// joined returns a script with the steps of another ahead of its own.
func joined(before, script *rig.Script) *rig.Script {
	s := *script
	s.Steps = slices.Concat(before.Steps, s.Steps)
	return &s
}

// lengthened returns scripts in which a digit comes twice, without and with a point between.
func lengthened(script *rig.Script, digit rig.Reading) []*rig.Script {
	twice, step := *script, script.Steps[digit.Cue]
	twice.Steps = inserted(script.Steps, digit.Cue, step)
	point := twice
	point.Steps = inserted(twice.Steps, digit.Cue, step)
	digit.Cue, digit.Bits = digit.Cue+1, digit.Bits&^0xff|'.'
	return []*rig.Script{&twice, flipped(&point, rig.Flip{Reading: digit}, false)}
}

// fresh returns a script of one stimulus, to follow an entry.
func (t *tester) stimulated(after *entry) *rig.Script {
	s := &rig.Script{Steady: after.script.Lasting(), Background: after.script.Background, Rounds: usualRounds, Patience: usualPatience}
	if stimulus := t.stimulus(after); t.dice.IntN(4) == 0 {
		s.Background = toggled(s.Background, stimulus)
	} else {
		s.Steps = []rig.Stimulus{stimulus}
	}
	return s
}

// continued returns a script that gives another more time.
func (t *tester) continued(s *rig.Script) *rig.Script {
	longer := t.dice.IntN(6)
	return &rig.Script{Steady: s.Lasting(), Background: s.Background, Rounds: usualRounds << longer, Patience: usualPatience << longer}
}

// borrowed returns the script of one entry, to follow another whose background it may take over.
func (t *tester) borrowed(from, after *entry) *rig.Script {
	s := *from.script
	if after.script != nil && t.dice.IntN(2) == 0 {
		s.Steady = merged(after.script.Lasting(), s.Steady)
	}
	if after.script != nil && t.dice.IntN(2) == 0 {
		for _, b := range after.script.Background {
			if !slices.ContainsFunc(s.Background, func(old rig.Stimulus) bool { return old.Actor == b.Actor }) {
				s.Background = append(slices.Clip(s.Background), b)
			}
		}
	}
	return &s
}

// merged returns some levels, with others in the place of those of the same inputs.
func merged(levels, others []rig.Level) []rig.Level {
	for _, level := range others {
		levels = rig.With(levels, level)
	}
	return levels
}

func toggled(background []rig.Stimulus, s rig.Stimulus) []rig.Stimulus {
	if i := slices.IndexFunc(background, func(old rig.Stimulus) bool { return old.Actor == s.Actor }); i >= 0 {
		return removed(background, i, i+1)
	}
	return append(slices.Clip(background), rig.Stimulus{Actor: s.Actor})
}

// stimulus returns one that some script has, or a bare one.
func (t *tester) stimulus(e *entry) rig.Stimulus {
	if other := oneOf(t.entries, t.dice).script; other.Cues() > 0 && t.dice.IntN(2) == 0 {
		return *other.Cue(t.dice.IntN(other.Cues()))
	}
	return rig.Stimulus{Actor: t.dice.IntN(t.code.Actors(e.end))}
}

// What commands are made of.
const digits, letters, signs = "0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", ".=-+,: \r\n"

func (t *tester) retyped(s rig.Stimulus) rig.Stimulus {
	return t.typed(s, oneOf([]string{digits, digits, digits, letters, letters, signs, signs, ""}, t.dice))
}

// typed returns a stimulus with one of some characters, or else any, as the low byte of one of its levels.
func (t *tester) typed(s rig.Stimulus, characters string) rig.Stimulus {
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
func (t *tester) mutated(e *entry, s rig.Script) *rig.Script {
	changes := 1 + t.dice.IntN(2)*t.dice.IntN(3)
	if len(e.flips) > 0 && len(s.Steps) == len(e.script.Steps) && s.Cues() == e.script.Cues() && t.dice.IntN(4) == 0 {
		s, changes = *t.eitherWay(&s, oneOf(e.flips, t.dice)), changes-1
	}
	for range changes {
		if len(s.Steps) > 0 && t.dice.IntN(3) > 0 {
			s.Steps = t.edited(s.Steps)
		} else {
			t.retime(&s, e)
		}
	}
	return &s
}

func (t *tester) edited(steps []rig.Stimulus) []rig.Stimulus {
	at, gap := t.dice.IntN(len(steps)), t.dice.IntN(len(steps)+1)
	if t.dice.IntN(3) == 0 {
		gap = len(steps) - 1 // the last often ends a command
	}
	other := oneOf(t.entries, t.dice).script.Steps
	switch choice := t.dice.IntN(12); {
	case choice < 1 || len(steps) > mostSteps:
		return removed(steps, at, min(len(steps), at+1+t.dice.IntN(3)))
	case choice < 3:
		return inserted(removed(steps, at, at+1), at, t.retyped(steps[at]))
	case choice < 6 || len(other) == 0:
		return inserted(steps, gap, t.retyped(steps[at]))
	case choice < 10:
		from := t.dice.IntN(len(other)) * t.dice.IntN(2)
		return inserted(steps, gap, other[from:from+1+t.dice.IntN(min(4, len(other)-from))]...)
	case choice < 11:
		return inserted(steps, len(steps)*t.dice.IntN(2), other...)
	default:
		repeated := steps[at]
		repeated.Again = t.few(256)
		return inserted(removed(steps, at, at+1), at, repeated)
	}
}

// few returns a number below a power of two, with each number of digits as likely as another.
func (t *tester) few(limit int) int {
	for limit > 1 && t.dice.IntN(4) > 0 {
		limit /= 2
	}
	return t.dice.IntN(limit)
}

// retime changes what comes when.
func (t *tester) retime(s *rig.Script, e *entry) {
	switch choice := t.dice.IntN(13); {
	case choice == 12:
		t.drift(s)
	case choice == 10 && len(s.Steady) > 0:
		i := t.dice.IntN(len(s.Steady))
		s.Steady = removed(s.Steady, i, i+1)
	case choice >= 10:
		s.Steady = merged(s.Steady, oneOf(t.entries, t.dice).script.Lasting())
	case choice < 2:
		s.Background, s.Rounds = toggled(s.Background, rig.Stimulus{Actor: t.dice.IntN(t.code.Actors(e.end))}), max(s.Rounds, usualRounds)
	case choice < 4:
		s.Rounds = t.few(256)
	case choice < 6:
		s.Steps = inserted(s.Steps, t.dice.IntN(len(s.Steps)+1), t.stimulus(e))
	case choice < 7 && parts(s) > 0:
		*s = *without(s, t.dice.IntN(parts(s)))
	default:
		if place := t.placeIn(e); place != nil {
			t.addTrap(s, place, t.stimulus(e), t.dice.IntN(2) == 0)
		}
	}
}

// drift sets one of the lasting levels of a script moving, or stops it.
func (t *tester) drift(s *rig.Script) {
	if levels := s.Lasting(); len(levels) > 0 {
		level := levels[len(levels)-1-t.dice.IntN(len(levels))*t.dice.IntN(2)]
		level.Drift = oneOf([]int64{0, 1, -1, 1, -1, 1 << t.few(16)}, t.dice)
		s.Steady, s.Settings = rig.With(s.Steady, level), slices.DeleteFunc(slices.Clone(s.Settings), func(old rig.Setting) bool { return old.Instr == level.Instr })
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

func (t *tester) addTrap(s *rig.Script, place *site, stimulus rig.Stimulus, after bool) {
	if len(place.instrs) == 0 {
		return
	}
	instr := oneOf(place.instrs, t.dice)
	trap := rig.Trap{Instr: instr.ID, Count: int32(t.few(8) * t.dice.IntN(2)), After: after, Stimulus: stimulus}
	s.Traps = inserted(s.Traps[max(0, len(s.Traps)+1-mostTraps):], 0, trap)
}
