// Package unroll executes one context symbolically, on its own, and records what other
// contexts could observe.
//
// Calls are inlined, loops unwound, and everything private to the activation is folded into
// terms. What is left is a Trace: a straight list of guarded steps on shared memory, in an
// order that every path agrees with. A read of shared memory gives a variable; a path that
// meets a bound ends in a Cut. A finished trace is never written again.
package unroll

import (
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// Trace is all that one activation of a context can do within the bounds.
type Trace struct {
	Context *flow.Context
	Terms   *term.Builder
	Steps   []Step
	// Variables says where each variable of Terms gets its value.
	Variables map[term.Term]Variable
	// Frames is the call stack that a window assumes, outermost first; nil from the start.
	Frames []AssumedFrame
	// AtEntry is set if that is the first instruction of the entry function, in a program without tasks.
	AtEntry bool
	// Births gives the Alloc of each instance, by serial number less one.
	Births []Birth
	// Observations has the arguments of missing functions, and what a window hands on at its end.
	// HidesState is set if it may also leave something in memory that has no steps.
	Observations []Observation
	HidesState   bool
	// Exhausted is set if the budget ran out, so that the trace is only a beginning.
	Exhausted bool

	tallies  map[*ir.Instr]*tally
	executed map[ir.SiteID]bool
}

// Kind says what a step does.
type Kind uint8

const (
	Read        Kind = iota + 1 // has Outcomes, unless the value was known without it
	Write                       // of Value; only the bits of Mask, if there is one
	Born                        // an instance of Value.Bits bytes comes to exist
	Free                        // the instance dies
	Begin                       // an atomic section opens
	End                         // and closes
	Sleep                       // see ir.Sleep
	Spawn                       // of Task with argument Value; Place is its record
	Approach                    // the activation comes up to the Wait or Lock that follows
	Wait                        // with patience Value.Bits; has Outcomes and opens a section
	Lock                        // with patience Value.Bits, shared if Mask; has Outcomes
	Unlock                      // has Outcomes
	Finish                      // the activation ends with result Value
	Check                       // the program asserts Mask
	Failure                     // an access or call is invalid
	Unsupported                 // the path ends at something that is not modelled
	Cut                         // the path ends at a bound
)

// Step is one thing that happens if Guard holds.
type Step struct {
	Kind  Kind
	Guard term.Term
	Mark  Mark
	Place
	Value memory.Value
	Mask  term.Term
	// Outcomes are the variables that stand for the result: for its bits and its origin, or zero.
	Outcomes [2]term.Term
	// Input is what a Read gives if it turns out invalid, or if hardware decides.
	Input term.Term
	Task  *flow.Context
	// Section numbers the atomic section around the step from 1; zero is none.
	Section int
	// InMainLoop is set if one of the calls under way stands in an endless loop.
	InMainLoop bool
}

// Site returns where the step stands in the source.
func (s *Step) Site() ir.SiteID { return s.Mark.Instr.Site }

// IsAccess reports whether the step is a Read or a Write.
func (s *Step) IsAccess() bool { return s.Kind == Read || s.Kind == Write }

// Changes reports whether the step can change the memory at its place.
func (s *Step) Changes() bool { return s.Object != nil && s.Kind != Read && s.Kind != Wait }

// Whole returns the bytes that the step can touch, with those of the other pieces of its access.
func (s *Step) Whole() ir.Span {
	span := s.Span
	span.From -= int64(s.Mark.Instr.Before)
	span.To += int64(s.Mark.Instr.After)
	return span
}

// Place is the memory that a step works on. Object is nil if there is none.
type Place struct {
	Object *ir.Object
	// Origin picks the instance of a Local or Heap object. Whether that is alive, and large
	// enough, is not known here. For other objects the step's guard implies validity.
	Origin term.Term
	Offset term.Term
	Size   int
	// Span holds every byte that the step can touch.
	Span ir.Span
	// Stride, unless it is zero, divides the distance from the start of Span to Offset.
	Stride int64
}

// IsFixed reports whether the offset can have only one value, the start of Span.
func (p *Place) IsFixed() bool { return p.Span.To-p.Span.From == int64(p.Size) }

// Birth is the Alloc that made an instance.
type Birth struct {
	Object *ir.Object
	Guard  term.Term
}

// Source says what kind of value a variable stands for.
type Source uint8

const (
	Outcome    Source = iota + 1 // part of the result of step Index
	Chosen                       // the input at Mark
	Garbage                      // what instance number Index holds at birth, in Span
	Initial                      // what a Static or assumed instance holds at the start, in Span
	Assumed                      // any value: part of a register of a window
	Argument                     // of a task
	Record                       // the address of the task's own record
	Activation                   // 16 bits that tell the activation from all others
)

// Variable describes one variable. It stands for the origin of the value if Origin is set,
// and else for as many of its low bits as it has.
type Variable struct {
	Source Source
	Origin bool
	Index  int
	Mark   Mark
	Span   ir.Span
}

// AssumedFrame is one call of a window's stack, with the registers that it went on to use.
type AssumedFrame struct {
	At        *ir.Instr
	State     flow.State
	Registers []AssumedRegister
}

// AssumedRegister is the value that a window assumes a register to start with.
type AssumedRegister struct {
	Reg   ir.Reg
	Value memory.Value
}
