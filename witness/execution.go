package witness

import "github.com/irqcheck/irqcheck/ir"

// Execution fixes every choice of one run of a program. Whatever it leaves out is zero,
// except that a device byte reads as it was stored.
//
// Activations are numbered in the order in which they come to exist: first the entry
// function (or each of Start), then each arrival and each Spawn.
type Execution struct {
	// Start, if not empty, replaces reset: these activations exist already. If the first is
	// a handler it is active; all the others are tasks.
	Start  []Activation
	Memory []Cell
	Inputs []Input
	Turns  []Turn
}

// Turn lets one activation run.
type Turn struct {
	Activation int
	// Arrives, if not nil, is the handler that arrives now as that activation.
	Arrives *ir.Handler
	// The turn ends just before the activation executes Until for the Count-th time, counted
	// from 1, or just after if Inclusive. With no Until, it ends when the activation does.
	// With Idle, it ends at once.
	Until     ir.InstrID
	Count     int
	Inclusive bool
	Idle      bool
}

// Input is the result of the Count-th execution, by one activation, of an Input, or of a
// Load that is invalid or reads the device. Control bits ignore it.
type Input struct {
	Activation int
	Instr      ir.InstrID
	Count      int
	Bits       uint64
}

// Instance names one instance of an object: the one made by the Count-th Alloc of it in
// an activation. With Count zero it is the only instance of a Static or Code object or of the
// device, or else one that is assumed to be alive at Start.
type Instance struct {
	Object     ir.ObjectID
	Activation int
	Count      int
}

// Value is the content of a register or of a memory cell.
type Value struct {
	Bits   uint64
	Origin Instance
}

// Cell is what some bytes hold when their instance comes to exist. From reset, only Arbitrary,
// Local and Heap objects have cells.
type Cell struct {
	Instance Instance
	Offset   int64
	Size     int
	Value    Value
}

// Activation is an assumed activation.
type Activation struct {
	// Context is its entry function. Frames need not begin there: the activation stays
	// put for ever once Frames[0] returns, unless that is a call of Context.
	Context *ir.Function
	Frames  []Frame
	Record  Value // the address of a task's record
}

// Frame is an assumed call, outermost first. The innermost is about to execute At; in
// the others At is the Call that is under way.
type Frame struct {
	At        ir.InstrID
	Registers map[ir.Reg]Value
}

// Arrivals counts the handlers that arrive.
func (e *Execution) Arrivals() (n int) {
	for _, turn := range e.Turns {
		if turn.Arrives != nil {
			n++
		}
	}
	return n
}

// Extend lets the last turn go on to where another ends, or adds that if it is of another activation.
func (e *Execution) Extend(turn Turn) {
	if last := len(e.Turns) - 1; last >= 0 && e.Turns[last].Activation == turn.Activation {
		turn.Arrives, e.Turns = e.Turns[last].Arrives, e.Turns[:last]
	}
	e.Turns = append(e.Turns, turn)
}
