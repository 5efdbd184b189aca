// Package harm judges a race by what it does. From an execution in which a candidate happens, it plays
// the interleaving beside the serial orders, in which the intruder comes just before the victim's first
// access or just after its last. All get the same inputs and go on for a bounded stretch. What only the
// interleaving leads to is the harm. The same execution always gets the same [Outcome].
package harm

import (
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// Grade orders executions by the harm that they show.
type Grade uint8

// The grades.
const (
	Harmless Grade = iota // a note
	Unproven              // a warning: the race happens, though this execution is none the worse for it
	Visible               // a warning: the outcome is that of no serial order
	Harmful               // an error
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
	TornValue                   // a mixture of two values makes a difference
	Underflow                   // a difference below zero is used as a large number
	DivisionByZero
	InvalidAccess
	FailedAssertion
)

// Grade returns how much the effect matters, unless an idiom explains it.
func (e Effect) Grade() Grade {
	switch {
	case e >= Starved:
		return Harmful
	case e >= OtherState:
		return Visible
	default:
		return Unproven
	}
}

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
	// First and Last are the victim's accesses, or the calls that lead to them, in the innermost call
	// that spans both. Lapped is set if a new turn of a main loop begins between them.
	First, Last *ir.Instr
	Lapped      bool

	// Witness is the instruction at which the effect shows, and Context what executes it.
	Witness *ir.Instr
	Context *ir.Function
	// Values are those that the Witness reads, leaves or hands out in each run, in Size bytes at Location.
	// An Underflow has its operands and its result instead, and a LostEvent what is read and what is erased.
	Values [3][]witness.Value
	interp.Location
	Size int

	Instructions int64 // that it took to judge
}

// The bounds of a judgement, in instructions.
const (
	longestWindow  = 1 << 18
	longestStretch = 1 << 13 // past the last access
	searchWork     = 1 << 19 // after which no further variation is tried
)
