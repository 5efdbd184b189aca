package unroll

import (
	"math/bits"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

func (u *unroller) load(f *frame, instr *ir.Instr) {
	mark := u.mark(instr)
	places, valid := u.resolve(instr, u.operand(f, instr.Args[0]), instr.Size)
	var input term.Term
	choice := func() term.Term {
		if input == 0 {
			input = u.input(instr.Size*8, mark)
		}
		return input
	}
	var value memory.Value
	if !u.b.Implies(u.guard, valid) {
		u.emit(u.b.Not(valid), Step{Kind: Failure, Mark: mark})
		value = u.plain(choice())
	}
	for _, p := range places {
		value = u.merge(p.when, u.read(p, mark, choice), value)
	}
	f.regs[instr.Dst] = u.resize(value, f.fn.Regs[instr.Dst].Width)
}

// read returns the value at one place.
func (u *unroller) read(p pointee, mark Mark, input func() term.Term) memory.Value {
	guard := u.b.And(u.guard, p.when)
	if p.private != nil {
		return p.private.content.Load(guard, p.Offset, p.Size)
	}
	step, s := Step{Kind: Read, Mark: mark, Place: p.Place}, u.static(p.Object)
	value, known := u.recall(s, p, guard)
	if !known {
		value, step.Outcomes = u.narrow(p.Size*8, u.possibleValues(p), Variable{Source: Outcome, Index: len(u.Steps)})
		u.remember(s, p, guard, value)
		if p.Object.Storage != ir.Static {
			step.Input = input()
		}
	}
	if !known || s.observed {
		u.emit(p.when, step)
	}
	return value
}

// possibleValues returns what the static analysis allows a read to give.
func (u *unroller) possibleValues(p pointee) flow.Value {
	if p.Object.Storage == ir.Static && p.IsFixed() && !u.options.Plain {
		if cell, values := u.facts.Content(p.Object.ID, p.Span.From); cell == p.Span {
			return values
		}
	}
	values := flow.Value{Hi: ir.Mask(p.Size * 8), Plain: true}
	if p.Object.Storage != ir.Fixed {
		values.Targets = []ir.Span{{}} // some origin
	}
	return values
}

func (u *unroller) store(f *frame, instr *ir.Instr) {
	mark := u.mark(instr)
	places, valid := u.resolve(instr, u.operand(f, instr.Args[0]), instr.Size)
	value := u.resize(u.operand(f, instr.Args[len(instr.Args)-1]), instr.Size*8)
	var mask term.Term
	if instr.Op == ir.SetBits {
		mask = u.b.Resize(u.operand(f, instr.Args[1]).Bits, instr.Size*8)
	}
	u.emit(u.b.Not(valid), Step{Kind: Failure, Mark: mark})
	for _, p := range places {
		guard := u.b.And(u.guard, p.when)
		if p.private != nil {
			symbolic.Update(u.b, p.private.content, guard, p.Offset, p.Size, value, mask)
			continue
		}
		s := u.static(p.Object)
		if s != nil {
			u.overwrite(s, p, guard, value, mask)
		}
		if s == nil || s.observed {
			u.emit(p.when, Step{Kind: Write, Mark: mark, Place: p.Place, Value: value, Mask: mask})
		}
	}
}

// narrow returns a value of a width whose only variables are the parts that values leaves open.
func (u *unroller) narrow(width int, values flow.Value, v Variable) (value memory.Value, variables [2]term.Term) {
	value = u.number(width, values.Lo)
	if values.Lo != values.Hi {
		variables[0] = u.variable(min(width, bits.Len64(values.Hi)), v)
		value.Bits = u.b.Resize(variables[0], width)
	}
	if len(values.Targets) > 0 {
		v.Origin = true
		variables[1] = u.variable(symbolic.OriginBits, v)
		value.Origin = variables[1]
	}
	return value, variables
}
