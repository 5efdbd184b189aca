package defect

import (
	"math/bits"

	"github.com/irqcheck/irqcheck/internal/machine"
)

// Event answers for one fact at a time.
type Event[B comparable] interface {
	machine.Logic[B]
	May(fact Facts) B
	Must(fact Facts) B
}

// State holds when each mark is set, lowest first.
type State[B comparable] [MostMarks]B

// Effect says when an event does each thing that it can do to a monitor.
type Effect[B comparable] struct {
	Completes, Drops B
	Sets             State[B]
}

// Observe returns the effect of an event on a state.
func Observe[B comparable, E Event[B]](m *Monitor, state *State[B], e E) Effect[B] {
	never := e.Bool(false)
	idle := State[B]{never, never, never, never, never}
	effect := Effect[B]{Completes: never, Drops: never, Sets: idle}
	for _, s := range m.Steps {
		fires := e.Bool(s.Then != Drop || *state != idle)
		for i := 0; s.After>>i != 0 && fires != never; i++ {
			if s.After>>i&1 != 0 {
				fires = e.And(fires, state[i])
			}
		}
		for rest := s.When | s.Unless; rest != 0 && fires != never; rest &= rest - 1 {
			switch fact := rest & -rest; {
			case s.Unless&fact != 0:
				fires = e.And(fires, e.Not(e.Must(fact)))
			case s.Then == Drop:
				fires = e.And(fires, e.Must(fact))
			default:
				fires = e.And(fires, e.May(fact))
			}
		}
		if fires != never {
			outcome := effect.Of(s.Then)
			*outcome = e.Or(*outcome, fires)
		}
	}
	return effect
}

// Of returns the part for one mark, Done or Drop.
func (e *Effect[B]) Of(mark Marks) *B {
	switch mark {
	case Done:
		return &e.Completes
	case Drop:
		return &e.Drops
	default:
		return &e.Sets[bits.TrailingZeros8(uint8(mark))]
	}
}

// Always returns the state in which exactly some marks are set.
func Always[B comparable](l machine.Logic[B], marks Marks) (state State[B]) {
	for i := range state {
		state[i] = l.Bool(marks>>i&1 != 0)
	}
	return state
}

// Known is an event of which each fact is plainly true or false, as far as is known.
type Known struct {
	machine.Truths
	Possible, Certain Facts
}

// May implements [Event].
func (k Known) May(fact Facts) bool { return (k.Possible|k.Certain)&fact != 0 }

// Must implements [Event].
func (k Known) Must(fact Facts) bool { return k.Certain&fact != 0 }

// Next is [Observe] for plain marks. The result may have Done and Drop.
func (m *Monitor) Next(marks Marks, k Known) (result Marks) {
	state := Always[bool](k, marks)
	effect := Observe[bool](m, &state, k)
	for mark := Begun; mark <= Drop; mark <<= 1 {
		if *effect.Of(mark) {
			result |= mark
		}
	}
	return result
}
