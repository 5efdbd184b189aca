package vm

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Script is what the outside world does for a while. It names no time, so it makes sense from any snapshot.
type Script struct {
	// Steps come one by one, each when the program is idle.
	Steps []Stimulus
	// Background follows, for so many Rounds or until it changes nothing.
	Background []Stimulus
	Rounds     int
	Traps      []Trap
	// Steady has the levels of inputs for which nothing else is said.
	Steady   []Level
	Settings []Setting
	// Patience is after how many instructions a program that is never idle gets its next stimulus.
	Patience int
}

// Cue returns a stimulus by its index among the steps, the background and the traps.
func (s *Script) Cue(index int) *Stimulus {
	switch background, trap := index-len(s.Steps), index-len(s.Steps)-len(s.Background); {
	case background < 0:
		return &s.Steps[index]
	case trap < 0:
		return &s.Background[background]
	default:
		return &s.Traps[trap].Stimulus
	}
}

// Lasting returns the steady levels as the script leaves them, if all its settings have had their turn.
func (s *Script) Lasting() []Level {
	levels := s.Steady
	for _, setting := range s.Settings {
		if setting.Lasts {
			levels = With(levels, setting.Level)
		}
	}
	return levels
}

// With returns a copy of some levels, with one more or one replaced.
func With(levels []Level, level Level) []Level {
	return append(slices.DeleteFunc(slices.Clone(levels), func(old Level) bool { return old.Instr == level.Instr }), level)
}

// Cues returns the number of stimuli.
func (s *Script) Cues() int { return len(s.Steps) + len(s.Background) + len(s.Traps) }

// Stimulus makes a handler arrive or wakes a task, once and then Again so many times.
type Stimulus struct {
	// Actor numbers the handlers, and after them the tasks.
	Actor int
	// Levels are what a handler reads.
	Levels []Level
	Again  int
}

// Level is some bits of what an instruction takes from outside. The others are as stored, or zero.
type Level struct {
	Instr      ir.InstrID
	Mask, Bits uint64
	// Drift is added for each reading of a drifting level since reset, as for a counter or a moving axis.
	Drift int64
}

// Trap gives a stimulus, as soon as it can be had, before or After an event that has run Count times in the script.
type Trap struct {
	Instr ir.InstrID
	Count int32
	After bool
	Stimulus
}

// Setting is a level for an instruction that has run Count times in the script: for once, or if it Lasts from then on.
type Setting struct {
	Level
	Count int32
	Lasts bool
}
