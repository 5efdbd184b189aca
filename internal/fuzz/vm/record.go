package vm

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// recorder writes down the choices of a run from reset. A nil one does nothing.
type recorder struct {
	witness.Execution
	counts map[execution]int
	// stops, if not nil, tells the event ahead of which to end the run.
	stops   func(*ir.Instr) bool
	stopped bool
}

type execution struct {
	activation int32
	instr      ir.InstrID
}

// Record begins to write down what a machine does, which must be at reset. The next Restore ends that.
func (r *Machine) Record() { r.recorder = &recorder{counts: map[execution]int{}} }

// Execution returns what has been recorded so far.
func (r *Machine) Execution() *witness.Execution {
	return &witness.Execution{Inputs: slices.Clip(r.recorder.Inputs), Turns: slices.Clone(r.recorder.Turns)}
}

// count lets the present turn end after an instruction, if the interpreter can stop there.
func (c *recorder) count(activation int32, o *op) {
	stops := o.step || o.code == ir.AtomicEnd
	if !stops && o.code != ir.Input {
		return
	}
	key := execution{activation, o.instr.ID}
	if c.counts[key]++; stops {
		c.Extend(witness.Turn{Activation: int(activation), Until: key.instr, Count: c.counts[key], Inclusive: true})
	}
}

func (c *recorder) input(activation int32, instr *ir.Instr, bits uint64) {
	c.Inputs = append(c.Inputs, witness.Input{Activation: int(activation), Instr: instr.ID, Count: c.counts[execution{activation, instr.ID}], Bits: bits})
}

func (c *recorder) arrive(activation int32, h *ir.Handler) {
	if c != nil {
		c.Turns = append(c.Turns, witness.Turn{Activation: int(activation), Arrives: h, Idle: true})
	}
}

func (c *recorder) end(activation int32) {
	if c != nil {
		c.Extend(witness.Turn{Activation: int(activation)})
	}
}
