package witness

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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
		Turns: convert(f.execution.Turns, func(t savedTurn) Turn {
			return Turn{t.Activation, b.handlers.find(t.Arrives, &b.missing), b.instr(t.Until), t.Count, t.Inclusive, t.Idle}
		}),
	}
	if b.missing != "" {
		return race.Key{}, nil, fmt.Errorf("the program has no %q", b.missing)
	}
	// A model that has changed may lack an input or a variable that it had. The execution may well do without it.
	for _, c := range f.execution.Memory {
		b.missing = ""
		if cell := (Cell{b.instance(c.Instance), c.Offset, c.Size, b.value(c.Value)}); b.missing == "" {
			e.Memory = append(e.Memory, cell)
		}
	}
	for _, in := range f.execution.Inputs {
		if instr := b.instr(in.Instr); instr != 0 {
			e.Inputs = append(e.Inputs, Input{in.Activation, instr, in.Count, in.Bits})
		}
	}
	return key, e, nil
}

// Variables returns the names of the objects of the defect, whatever program they are of.
func (f *File) Variables() (names []string) {
	for _, object := range slices.Compact([]string{f.defect.Object, f.defect.Other}) {
		if rest, ok := strings.CutPrefix(object, "object "); ok {
			name, _, _ := strings.Cut(rest, " at ")
			names = append(names, name)
		}
	}
	return names
}

// Accesses returns, in order, the indices in Steps of the operations of the defect, as far as they can be told.
func (f *File) Accesses() (indices []int) {
	steps := f.Steps
	for _, place := range slices.Backward(f.defect.Places) {
		place, _, _ = strings.Cut(place, " #")
		op, _, _ := strings.Cut(place, " at ")
		for i, s := range slices.Backward(steps) {
			if at(op, ir.Pos{File: s.File, Line: s.Line, Column: s.Column}) == place && (op == ir.Load.String()) == (s.Op == "read") {
				indices, steps = slices.Insert(indices, 0, i), steps[:i]
				break
			}
		}
	}
	return indices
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
