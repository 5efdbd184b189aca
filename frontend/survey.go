package frontend

import (
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/frontend/internal/abort"
	"github.com/irqcheck/irqcheck/ir"
)

// Survey is what one function mentions, or what the initial value of one variable does.
// Its operands are in terms of the function's own registers, and mean something only to [Linked.Evaluate].
type Survey struct {
	// Reads and Writes list static variables, and Sets those that may get another value than zero.
	// A variable whose address is taken is in all three.
	Reads, Writes, Sets []*Symbol
	// Refers lists every function and variable that it names, and Takes the functions that it does not just call.
	Refers, Takes []*Symbol
	Calls         []Call
	// Indirect has the number of arguments of each call through a pointer.
	Indirect []int
	// Stores has the address and the value of each store that may be of a pointer.
	Stores [][]ir.Operand
	// Registers has the constant addresses of the device that it reads.
	Registers []uint64
	// Installs has the line and the function of each __irq_install.
	Installs [][]ir.Operand
	// Endless is set if it loops for ever, Halts if it fails to return in another way, Spawns if it creates a task, and Accesses if it touches memory.
	Endless, Halts, Spawns, Accesses bool

	params      []ir.Reg
	definitions map[ir.Reg]*ir.Instr // nil for a register that is set twice
}

// Call is a direct call.
type Call struct {
	Caller, Callee *Symbol
	Args           []ir.Operand
	Types          []*ctype.Type
	block          *ir.Block
}

// Precedes reports whether every way to a later call in the same function leads through c.
func (c Call) Precedes(later Call) bool {
	return c.block.Func.Dominators().Dominates(c.block, later.block)
}

// Survey looks at a symbol without adding it to the program. A body with an error in it mentions nothing.
func (p *Linked) Survey(s *Symbol) (v *Survey) {
	if s.survey != nil {
		return s.survey
	}
	v = &Survey{}
	s.survey = v
	var ignored error
	defer abort.Catch(&ignored)
	if s.hasCode() {
		l := p.draft(s)
		l.survey(s.survey)
		return s.survey
	}
	for _, slot := range p.Slots(s) {
		if s.survey.Refers = append(s.survey.Refers, slot.Symbol); slot.Symbol.Function {
			s.survey.Takes = append(s.survey.Takes, slot.Symbol)
		} else {
			s.survey.touch(slot.Symbol, true, true, true)
		}
	}
	return s.survey
}

func (v *Survey) touch(s *Symbol, reads, writes, sets bool) {
	if s.storage != ir.Static || s.readOnly() || s.unit.isModel() {
		return
	}
	if reads {
		v.Reads = append(v.Reads, s)
	}
	if writes {
		v.Writes = append(v.Writes, s)
	}
	if sets {
		v.Sets = append(v.Sets, s)
	}
}

func (l *lowerer) survey(v *Survey) {
	f := &ir.Function{Blocks: []*ir.Block{l.entry}}
	f.Order()
	v.Calls = slices.DeleteFunc(l.calls, func(c Call) bool { return c.block.Func != f })
	v.Installs, v.params, v.definitions = l.installs, l.params, map[ir.Reg]*ir.Instr{}
	v.Endless = slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return b.MainLoop() != nil })
	for instr := range f.Instructions() {
		if _, again := v.definitions[instr.Dst]; again || slices.Contains(l.params, instr.Dst) {
			v.definitions[instr.Dst] = nil
		} else {
			v.definitions[instr.Dst] = instr
		}
		l.surveyInstr(v, instr)
	}
	noReturn := func(c Call) bool { return c.Callee.noReturn && c.block == f.Blocks[min(1, len(f.Blocks)-1)] }
	returns := slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return b.Terminator().Op == ir.Return }) && !slices.ContainsFunc(v.Calls, noReturn)
	v.Endless, v.Halts = v.Endless && !returns, !v.Endless && !returns
}

func (l *lowerer) surveyInstr(v *Survey, instr *ir.Instr) {
	v.Spawns, v.Accesses = v.Spawns || instr.Op == ir.Spawn, v.Accesses || instr.Op.IsAccess()
	switch {
	case instr.Op == ir.Call && instr.Args[0].Reg != 0:
		v.Indirect = append(v.Indirect, len(instr.Args)-1)
	case instr.Op == ir.Load && instr.Args[0].Origin == ir.Device:
		v.Registers = append(v.Registers, instr.Args[0].Bits)
	case instr.Op == ir.Store && int(instr.Args[1].Width) == l.program.PointerBits && (instr.Args[1].Reg != 0 || instr.Args[1].Origin != 0):
		v.Stores = append(v.Stores, instr.Args)
	}
	for i, arg := range instr.Args {
		s := l.Pointee(arg)
		if s == nil {
			continue
		}
		switch v.Refers = append(v.Refers, s); {
		case s.Function && (instr.Op != ir.Call || i > 0):
			v.Takes = append(v.Takes, s)
		case i == 0 && instr.Op.IsAccess():
			v.touch(s, instr.Op == ir.Load, instr.Op != ir.Load, instr.Op != ir.Load && !isZero(instr.Args[len(instr.Args)-1]))
		default:
			v.touch(s, true, !instr.Output, true)
		}
	}
}

// Pointee returns the function or variable that a constant of a survey points into, or nil.
func (p *Linked) Pointee(address ir.Operand) *Symbol {
	if s := p.symbolAt(address); s != nil {
		return p.resolve(s)
	}
	return nil
}

// Slot is a pointer in the initial value of a variable.
type Slot struct {
	Index int // its offset, in pointers
	// Symbol is what it points into, after aliases, and Name is what the source calls that.
	Symbol *Symbol
	Name   string
}

// Slots lists the pointers to functions and variables that a variable starts with.
func (p *Linked) Slots(s *Symbol) (slots []Slot) {
	if s.image == nil {
		return nil
	}
	for _, offset := range slices.Sorted(maps.Keys(s.image.pointers)) {
		if named := p.symbolAt(s.image.pointers[offset]); named != nil {
			slots = append(slots, Slot{int(offset) * 8 / p.program.PointerBits, p.resolve(named), named.Name})
		}
	}
	return slots
}

// maxEvaluation limits the calls and the operations that Evaluate looks through for one operand.
const maxEvaluation = 8

// Evaluate lists the values that some operands of a function's survey have together, one list for
// each chain of direct calls that decides them. An operand that is no constant comes out with a register.
func (p *Linked) Evaluate(s *Symbol, operands []ir.Operand, callers map[*Symbol][]Call) (all [][]ir.Operand) {
	budget := 1 << maxEvaluation
	var climb func(chain []Call, top *Symbol)
	climb = func(chain []Call, top *Symbol) {
		e := evaluation{p, false}
		values := make([]ir.Operand, len(operands))
		for i, op := range operands {
			values[i] = e.value(s, op, chain, maxEvaluation)
		}
		if budget--; !e.needsCaller || len(callers[top]) == 0 || len(chain) == maxEvaluation || budget <= 0 {
			all = append(all, values)
			return
		}
		for _, c := range callers[top] {
			climb(append(slices.Clip(chain), c), c.Caller)
		}
	}
	climb(nil, s)
	return all
}

type evaluation struct {
	*Linked
	needsCaller bool
}

func (e *evaluation) value(s *Symbol, op ir.Operand, chain []Call, depth int) ir.Operand {
	if op.Reg == 0 || depth == 0 {
		return op
	}
	v := e.Survey(s)
	instr, isSet := v.definitions[op.Reg]
	if i := slices.Index(v.params, op.Reg); i >= 0 && !isSet {
		if e.needsCaller = e.needsCaller || len(chain) == 0; len(chain) == 0 || i >= len(chain[0].Args) {
			return op
		}
		arg := e.value(chain[0].Caller, chain[0].Args[i], chain[1:], maxEvaluation)
		if arg.Reg == 0 && chain[0].Types[i].Signed {
			arg.Bits = uint64(ir.Signed(arg.Bits, int(arg.Width)))
		}
		arg.Width, arg.Bits = op.Width, arg.Bits&ir.Mask(int(op.Width))
		return arg
	}
	if instr == nil || !instr.Op.IsPure() || instr.Op == ir.Select {
		return op
	}
	x := e.value(s, instr.Args[0], chain, depth-1)
	y := x
	if len(instr.Args) > 1 {
		y = e.value(s, instr.Args[1], chain, depth-1)
	}
	if x.Reg != 0 || y.Reg != 0 {
		return op
	}
	if instr.Op == ir.Copy || instr.Op == ir.ToPointer {
		return x
	}
	result := ir.Const(int(op.Width), ir.Eval(instr.Op, int(x.Width), int(op.Width), x.Bits, y.Bits))
	if instr.Op.OriginRule() != ir.NoOrigin {
		result.Origin = max(x.Origin, y.Origin)
	}
	return result
}
