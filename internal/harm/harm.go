// Package harm judges a race by what it does. From an execution in which a candidate happens, it plays
// the interleaving beside the serial orders, in which the intruder comes just before the victim's first
// access or just after its last. All get the same inputs and go on for a bounded stretch. What only the
// interleaving leads to is the harm. The same execution always gets the same [Outcome].
package harm

import (
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// Effect is what an interleaving leads to, and no serial order does.
type Effect uint8

// The effects, by rising gravity.
const (
	Unjudged      Effect = iota // the orders could not be played
	None                        // it ends like a serial order
	Discarded                   // likewise, although a value is torn
	OtherState                  // a variable ends with another value
	OtherOutput                 // a context's outputs are others
	ClearedWakeup               // the victim erases an event and then waits for it
	Starved                     // the intruder does nothing any more
	LostEvent                   // the victim overwrites what it has not seen
	LostUpdate                  // the variable ends with another value
	Overwritten                 // the victim gets back another value than it has kept in scratch memory
	TornValue                   // a mixture of two values is used
	Underflow                   // a difference below zero is used as a large number
	DivisionByZero
	InvalidAccess
	FailedAssertion
)

// Grade returns how much the effect matters, unless an idiom explains it.
func (e Effect) Grade() race.Grade {
	switch {
	case e >= Starved:
		return race.Harmful
	case e >= OtherState:
		return race.Visible
	default:
		return race.Unproven
	}
}

// Loses reports whether the effect is a loss of data in the raced variable itself.
func (e Effect) Loses() bool { return e >= LostEvent && e <= TornValue }

// The runs of which an Outcome gives values.
const (
	Interleaved = iota
	IntruderFirst
	IntruderLast
)

// Outcome is the judgement of one execution.
type Outcome struct {
	Effect Effect
	// Execution is the interleaving as it was played, up to the last access or to the fault.
	Execution *witness.Execution
	Length    int64 // of it, in instructions, at most
	// First and Last are the victim's accesses, or the calls that lead to them, in the innermost call
	// that spans both. Lapped is set if a new turn of a main loop begins between them.
	First, Last *ir.Instr
	Lapped      bool
	// HandsOver is set if the victim writes another shared variable between them.
	HandsOver bool
	// Telling is set if the race could have made a difference: the writes in it change the raced bytes.
	Telling bool

	// Witness is the instruction at which the effect shows, and Context what executes it.
	Witness *ir.Instr
	Context *ir.Function
	// Values are those that the Witness reads, leaves or hands out in each run, in Size bytes at Location.
	// An Underflow has its operands and its result instead, and a LostEvent what is read and what is erased.
	Values [3][]witness.Value
	interp.Location
	Size int

	Work int64 // that it took to judge, in instructions of a replay
}

// The bounds of a judgement, in instructions.
const (
	longestWindow  = 1 << 16
	longestStretch = 1 << 12 // past the last access
	searchWork     = 1 << 17 // after which no further variation is tried
	stepWork       = 3       // of an instruction that is stepped and noted
	lookAhead      = 1 << 12 // by which a replay may run past its last turn
)
