package fuzz

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
)

// Scripts are shared, so a change makes a new one, with a copy of the part that it changes.

const (
	mostSteps, mostTraps = 48, 6
	mostAgain            = 256
	usualRounds          = 24
	usualPatience        = 40_000
)

func parts(s *vm.Script) int { return len(s.Steps) + len(s.Traps) + len(s.Settings) }

func removed[T any](list []T, from, to int) []T { return slices.Concat(list[:from], list[to:]) }

func inserted[T any](list []T, at int, more ...T) []T {
	return slices.Concat(list[:at], more, list[at:])
}

func without(script *vm.Script, part int) *vm.Script {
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
func flipped(script *vm.Script, flip vm.Flip, once bool) *vm.Script {
	s := *script
	s.Settings = slices.DeleteFunc(slices.Clone(s.Settings), func(old vm.Setting) bool { return old.Instr == flip.Instr && old.Count == flip.Count })
	if background := flip.Cue - len(s.Steps); background >= 0 && background < len(s.Background) && !once {
		// What brings data is a step, so that it can be edited.
		step := vm.Stimulus{Actor: s.Background[background].Actor, Levels: []vm.Level{flip.Level}}
		s.Steps, s.Background = inserted(s.Steps, len(s.Steps), step), removed(s.Background, background, background+1)
		return &s
	}
	if flip.Cue < 0 || once {
		s.Settings = append(s.Settings, vm.Setting{Level: flip.Level, Count: flip.Count, Lasts: !once})
		return &s
	}
	s.Steps, s.Background, s.Traps = slices.Clone(s.Steps), slices.Clone(s.Background), slices.Clone(s.Traps)
	step := s.Cue(flip.Cue)
	step.Levels = vm.With(step.Levels, flip.Level)
	return &s
}

// following returns a short script in which one handler arrives after another script.
func following(s *vm.Script, actor int) *vm.Script {
	const fewRounds = 4
	return &vm.Script{Steps: []vm.Stimulus{{Actor: actor}}, Steady: s.Lasting(), Background: s.Background, Rounds: fewRounds, Patience: usualPatience}
}

// joined returns a script with the steps of another ahead of its own.
func joined(before, script *vm.Script) *vm.Script {
	s := *script
	s.Steps = slices.Concat(before.Steps, s.Steps)
	return &s
}

// grafted returns a script that goes on with the last steps of another, under its levels.
func grafted(script, scion *vm.Script) *vm.Script {
	s, tail := *script, len(scion.Steps)
	for tail > 0 && len(scion.Steps[tail-1].Levels) == 0 {
		tail--
	}
	s.Steps, s.Steady = slices.Concat(s.Steps, scion.Steps[tail:]), merged(scion.Lasting(), s.Steady)
	s.Background, s.Rounds = scion.Background, max(s.Rounds, scion.Rounds)
	return &s
}

// lengthened returns scripts in which a digit comes twice, without and with a point between.
func lengthened(script *vm.Script, digit vm.Reading) []*vm.Script {
	twice, step := *script, script.Steps[digit.Cue]
	twice.Steps = inserted(script.Steps, digit.Cue, step)
	point := twice
	point.Steps = inserted(twice.Steps, digit.Cue, step)
	digit.Cue, digit.Bits = digit.Cue+1, digit.Bits&^0xff|'.'
	return []*vm.Script{&twice, flipped(&point, vm.Flip{Reading: digit}, false)}
}

// merged returns some levels, with others in the place of those of the same inputs.
func merged(levels, others []vm.Level) []vm.Level {
	for _, level := range others {
		levels = vm.With(levels, level)
	}
	return levels
}

func toggled(background []vm.Stimulus, actor int) []vm.Stimulus {
	if i := slices.IndexFunc(background, func(old vm.Stimulus) bool { return old.Actor == actor }); i >= 0 {
		return removed(background, i, i+1)
	}
	return append(slices.Clip(background), vm.Stimulus{Actor: actor})
}
