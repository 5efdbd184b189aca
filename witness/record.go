package witness

import (
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// Recorder makes the Files of one program. It is safe for concurrent use.
type Recorder struct {
	names   *names
	config  config.Config
	sources []Source
}

// NewRecorder hashes the sources of a finished program that was built with a configuration.
func NewRecorder(program *ir.Program, c config.Config, sources []string) (*Recorder, error) {
	hashed, err := hashAll(sources)
	if err != nil {
		return nil, err
	}
	return &Recorder{namesOf(program), forReplay(c), hashed}, nil
}

// File returns the witness of an execution that shows a defect.
func (r *Recorder) File(key race.Key, e *Execution, steps []Step) *File {
	n := r.names
	defect := savedDefect{Object: n.objects.names[key.Object], Other: n.objects.names[key.Other]}
	for _, site := range key.Sites {
		if site != 0 {
			defect.Places = append(defect.Places, n.sites.names[site])
		}
	}
	return &File{r.config, r.sources, key.Kind, steps, defect, savedExecution{
		Start: convert(e.Start, n.activation),
		Memory: convert(e.Memory, func(c Cell) savedCell {
			return savedCell{n.instance(c.Instance), c.Offset, c.Size, n.value(c.Value)}
		}),
		Inputs: convert(e.Inputs, func(in Input) savedInput {
			return savedInput{in.Activation, n.instrs.names[in.Instr], in.Count, in.Bits}
		}),
		Turns: convert(e.Turns, func(t Turn) savedTurn {
			return savedTurn{t.Activation, n.handlers.names[t.Arrives], n.instrs.names[t.Until], t.Count, t.Inclusive, t.Idle}
		}),
	}}
}

func (n *names) instance(in Instance) savedInstance {
	return savedInstance{n.objects.names[in.Object], in.Activation, in.Count}
}

func (n *names) value(v Value) savedValue { return savedValue{v.Bits, n.instance(v.Origin)} }

func (n *names) activation(a Activation) savedActivation {
	frames := convert(a.Frames, func(f Frame) savedFrame {
		registers := map[ir.Reg]savedValue{}
		for r, v := range f.Registers {
			registers[r] = n.value(v)
		}
		return savedFrame{n.instrs.names[f.At], registers}
	})
	return savedActivation{n.functions.names[a.Context], frames, n.value(a.Record)}
}
