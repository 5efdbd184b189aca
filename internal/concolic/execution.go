package concolic

import (
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// execution returns the present path, with a value for every unknown.
func (w *run) execution() *witness.Execution {
	e := &witness.Execution{Start: w.assumedActivations()}
	listed := map[ir.Span]bool{}
	for _, index := range w.read {
		if c := w.cells[index]; !listed[c.Span] {
			listed[c.Span] = true
			e.Memory = append(e.Memory, witness.Cell{
				Instance: witness.Instance{Object: c.Object}, Offset: c.From, Size: int(c.To - c.From), Value: symbolic.Assumed(w.model, c.Value),
			})
		}
	}
	counts := map[witness.Input]int{}
	for _, s := range w.steps[1:] {
		key := witness.Input{Activation: int(s.actor), Instr: s.instr.ID}
		switch event := s.instr.Op.IsEvent() || s.instr.Op == ir.AtomicEnd; {
		case s.role == arrives:
			e.Turns = append(e.Turns, witness.Turn{Activation: key.Activation, Arrives: s.frame.instance.Context.Handler, Idle: true})
		case s.role == returns:
			e.Extend(witness.Turn{Activation: key.Activation})
		case s.role == executes && (event || s.input != 0):
			if counts[key]++; event {
				e.Extend(witness.Turn{Activation: key.Activation, Until: key.Instr, Count: counts[key], Inclusive: true})
			}
			if s.input != 0 {
				e.Inputs = append(e.Inputs, witness.Input{Activation: key.Activation, Instr: key.Instr, Count: counts[key], Bits: w.value(s.input)})
			}
		}
	}
	return e
}

func (w *run) assumedActivations() []witness.Activation {
	if w.isReset() {
		return nil
	}
	start := make([]witness.Activation, 1, 2)
	if w.intruder.Handler == nil {
		start = start[:2]
	}
	// The latest is the outermost.
	for f := w.assumed; f != nil; f = f.inner {
		registers := map[ir.Reg]witness.Value{}
		for reg, v := range f.regs {
			registers[reg] = symbolic.Assumed(w.model, v)
		}
		a := &start[f.actor]
		a.Context, a.Record = f.at.Instance.Context.Func, symbolic.Assumed(w.model, f.record)
		a.Frames = append(a.Frames, witness.Frame{At: f.at.Instr.ID, Registers: registers})
	}
	return start
}
