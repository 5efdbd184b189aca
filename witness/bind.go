package witness

import (
	"fmt"
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// binder turns names back into the parts of a program.
type binder struct {
	*names
	missing string
}

// Bind returns the defect and the execution in terms of the program that Config builds. It
// does not check that the execution can happen: a replay does.
func (f *File) Bind(program *ir.Program) (race.Key, *Execution, error) {
	b := &binder{names: namesOf(program)}
	key := race.Key{Kind: f.Kind, Object: b.object(f.defect.Object), Other: b.object(f.defect.Other)}
	copy(key.Sites[:], convert(f.defect.Places, func(name string) ir.SiteID { return b.sites.find(name, &b.missing) }))
	e := &Execution{
		Start: convert(f.execution.Start, b.activation),
		Memory: convert(f.execution.Memory, func(c savedCell) Cell {
			return Cell{b.instance(c.Instance), c.Offset, c.Size, b.value(c.Value)}
		}),
		Inputs: convert(f.execution.Inputs, func(in savedInput) Input {
			return Input{in.Activation, b.instr(in.Instr), in.Count, in.Bits}
		}),
		Turns: convert(f.execution.Turns, func(t savedTurn) Turn {
			return Turn{t.Activation, b.handlers.find(t.Arrives, &b.missing), b.instr(t.Until), t.Count, t.Inclusive, t.Idle}
		}),
	}
	if b.missing != "" {
		return race.Key{}, nil, fmt.Errorf("the witness does not fit the program, which has no %q; run the check again", b.missing)
	}
	return key, e, nil
}

func (b *binder) object(name string) ir.ObjectID { return b.objects.find(name, &b.missing) }
func (b *binder) instr(name string) ir.InstrID   { return b.instrs.find(name, &b.missing) }

func (b *binder) instance(in savedInstance) Instance {
	return Instance{b.object(in.Object), in.Activation, in.Count}
}

func (b *binder) value(v savedValue) Value { return Value{v.Bits, b.instance(v.Origin)} }

func (b *binder) activation(a savedActivation) Activation {
	frames := convert(a.Frames, func(f savedFrame) Frame {
		registers := map[ir.Reg]Value{}
		for _, r := range slices.Sorted(maps.Keys(f.Registers)) {
			registers[r] = b.value(f.Registers[r])
		}
		return Frame{b.instr(f.At), registers}
	})
	return Activation{b.functions.find(a.Context, &b.missing), frames, b.value(a.Record)}
}
