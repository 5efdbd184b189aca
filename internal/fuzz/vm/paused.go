package vm

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// Paused is a machine that has stopped just ahead of an event, while it was recording. It lasts until the next Restore.
type Paused struct{ r *Machine }

// PlayUntil plays a script up to the first event for which stops holds, and reports whether there was one.
func (r *Machine) PlayUntil(s *Script, limit int, stops func(*ir.Instr) bool) (Paused, bool) {
	r.recorder.stops = stops
	r.Play(s, limit)
	return Paused{r}, r.recorder.stopped
}

// Admits reports whether the handler with an entry function may arrive now.
func (r *Machine) Admits(h *ir.Handler) bool { return r.admits(h) }

// Calls returns the event, and then the calls of its activation that are under way, innermost first.
func (p Paused) Calls() []*ir.Instr {
	r, bottom := p.r, 0
	if n := len(r.nest); n > 0 {
		bottom = r.nest[n-1].depth
	}
	calls := []*ir.Instr{r.ops[r.pc].instr}
	for _, f := range slices.Backward(r.frames[bottom+1:]) {
		calls = append(calls, r.ops[f.back-1].instr)
	}
	return calls
}

// Register returns one of the call that lies so far from the innermost.
func (p Paused) Register(depth int, reg ir.Reg) witness.Value {
	return p.valueOf(p.r.regs[p.r.frames[len(p.r.frames)-1-depth].from+int32(reg)])
}

// Cell returns up to eight bytes. What the machine does not have is zero.
func (p Paused) Cell(span ir.Span) witness.Value {
	from, to := p.r.Slots(span)
	if from >= to {
		return witness.Value{}
	}
	return p.valueOf(p.r.read(from, int(to-from)))
}

func (p Paused) valueOf(v value) witness.Value {
	return witness.Value{Bits: v.bits, Origin: witness.Instance{Object: p.r.instance(v.origin).object}}
}

// Splice returns the execution from reset that goes on as a window does, which starts in this state.
func (p Paused) Splice(window *witness.Execution) *witness.Execution {
	r, whole := p.r, p.r.Execution()
	// The window's own activation has counted before, and its arrivals follow all that there have been.
	move := func(activation, count *int, instr ir.InstrID) {
		if *activation > 0 {
			*activation += int(r.activations) - 1
		} else if *activation = int(r.activation); *count > 0 {
			*count += r.recorder.counts[execution{r.activation, instr}]
		}
	}
	for _, input := range window.Inputs {
		move(&input.Activation, &input.Count, input.Instr)
		whole.Inputs = append(whole.Inputs, input)
	}
	for _, turn := range window.Turns {
		move(&turn.Activation, &turn.Count, turn.Until)
		whole.Extend(turn)
	}
	return whole
}
