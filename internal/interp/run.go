package interp

import (
	"errors"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// Options adjust a replay. The zero value records and detects everything.
type Options struct {
	// NoTrace leaves Run.Events empty. Events are numbered as if they were kept, unless there are Spans.
	NoTrace bool
	// Spans, if not nil, replaces Objects: only these bytes are watched.
	Spans []ir.Span
	// KeepMemory must be set for Run.Load to be used if there are Spans.
	KeepMemory bool
	// Sparse keeps in the trace only the accesses to Spans, the executions of Instrs, listed inputs,
	// faults, the ends of turns, and the changes of masks that are still in force at one of those.
	// Such a change has no Count and no Protection; that of the others is as the event leaves it.
	Sparse bool
	Instrs []ir.InstrID
	// Each of Kinds, Objects and Keys, unless it is empty, restricts what is observed.
	// Objects does not restrict the keys that have no object.
	Kinds   []race.Kind
	Objects []ir.ObjectID
	Keys    []race.Key
	// Limit is the number of instructions after which the replay fails with ErrLimit.
	// Zero is DefaultLimit.
	Limit int64
	// Lenient is for schedules that have been altered. A turn that breaks a rule is listed
	// in Run.Illegal and runs as far as it can: to its stop, the end of its activation, or
	// TurnLimit instructions. Arrivals may come in any order and keep their numbers.
	Lenient bool
	// TurnLimit applies if Lenient. Zero is DefaultTurnLimit.
	TurnLimit int64
}

// The default limits, in instructions.
const (
	DefaultLimit     = 2_000_000_000
	DefaultTurnLimit = 1_000_000
)

// ErrLimit says that a replay was given up, not that its execution is illegal.
var ErrLimit = errors.New("the replay is given up")

// Run is what happened in one execution.
type Run struct {
	Observations []Observation // the first occurrence of each key, in order
	Events       []Event
	Assumptions  []Assumption
	Illegal      []*TurnError // if Options.Lenient
	Instructions int64
	// Work is what it cost, in instructions. Those that were skipped do not count.
	Work int64

	machine *machine
}

// Observation is one occurrence of a defect.
type Observation struct {
	Key race.Key
	// Events are indices of Run.Events, in execution order: one for each site of Key, except
	// that Torn has the first piece, the other access, and the last piece.
	Events []int
	// Spans are the bytes that the accesses have in common: in Key.Object, and for
	// MultiVariable then in Key.Other.
	Spans    []Span
	Arrivals int  // up to then
	Assumed  bool // whether one of Run.Assumptions came before
}

// Location is one byte of an instance.
type Location struct {
	Instance witness.Instance
	Offset   int64
}

// Span is the bytes of an instance from offset From up to, but without, To.
type Span struct {
	Instance witness.Instance
	From, To int64
}

// EventKind says what an Event is.
type EventKind uint8

// The kinds of Event.
const (
	Executed EventKind = iota // Instr is an ir event, an Input, a Call or a Halt
	Arrived                   // a handler arrives; Instr is nil
	Returned                  // the activation ends at Instr
	Blocked                   // the activation cannot pass Instr; recorded for an Observation
)

// Event is one line of the trace.
type Event struct {
	Kind       EventKind
	Turn       int // index in Execution.Turns
	Activation int
	Context    *ir.Function // the activation's entry function
	Instr      *ir.Instr
	Count      int          // this is the activation's Count-th execution of Instr
	Callee     *ir.Function // of a Call or Spawn
	Calls      []*ir.Instr  // under way, outermost first; only in a sparse trace

	// Location is where an access, Free, Wait, Lock or Unlock aims, valid or not.
	Location
	Size    int
	Invalid bool
	// Before and After are the bytes around a write. For a Load both are the value read. For
	// Input, Wait, Lock and Unlock After is the result, and for Assert the condition.
	Before, After witness.Value

	Protection *Protection // just before the event; shared between events
}

// Protection is what keeps other contexts away.
type Protection struct {
	Closed    []ir.Bits // the gates of handlers and of the scheduler that do not hold
	Threshold uint16
	Mutexes   []Location // that the activation has locked
}

// Assumption is a read of a device byte that did not give what the program had written.
type Assumption struct {
	Event        int
	Instr        *ir.Instr
	Address      uint64
	Stored, Read uint8
}

// Find returns the observation of key, or nil.
func (r *Run) Find(key race.Key) *Observation {
	for i := range r.Observations {
		if r.Observations[i].Key == key {
			return &r.Observations[i]
		}
	}
	return nil
}

// Load returns what 1 to 8 bytes hold at the end, and false unless they are in a live instance.
func (r *Run) Load(at Location, size int) (witness.Value, bool) {
	m := r.machine
	if m.skipper != nil {
		m.skipper.inUse.Lock() // for its numbering of pages
		defer m.skipper.inUse.Unlock()
	}
	where := place{m.lookUp(at.Instance), at.Offset}
	if !m.accessible(where, size, false) {
		return witness.Value{}, false
	}
	return m.export(m.read(where, size)), true
}
