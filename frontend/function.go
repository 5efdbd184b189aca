package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/ir"
)

// lowerer translates the file scope of a unit, or one function.
type lowerer struct {
	*Linked
	code
	unit  *unit
	scope *scope
	// limbo takes the instructions that nothing can reach.
	limbo *ir.Block

	function *Symbol
	// resultAt is where a struct result goes, and extraArgs where the arguments for "..." are.
	resultAt, extraArgs ir.Operand
	// variables counts the scalar variables so far, and escaped holds those whose address is taken.
	variables int32
	escaped   map[int32]bool
	lengths   map[int]ir.Operand // by ctype.Type.Bound
	guesses   []guess
	calls     []Call
	installs  [][]ir.Operand
	jumps
	// inlined is the nested function whose body is being lowered, if any.
	inlined     *nested
	nestedCalls int

	// atomicDepth counts the open sections of atomic operations.
	atomicDepth int
	// unused is the expression being lowered whose value nothing needs.
	unused cc.ExpressionNode
	// foldsLoads is set in a constant expression, where GNU C lets a const variable stand.
	foldsLoads bool
}

func (p *Linked) newLowerer(u *unit) *lowerer {
	return &lowerer{
		Linked: p, unit: u, scope: u.scope, limbo: &ir.Block{},
		code: code{regs: make([]ir.Register, 1, 32), sites: append(p.drafts[:0], draftSite{}), entry: newLabel(), block: newLabel()},
	}
}

func (u *unit) isModel() bool { return u.Role != source.Program }

// draft lowers a function. Every scalar variable starts out as a register; if the
// address of one turns out to be taken, the function is lowered again with it in memory.
func (p *Linked) draft(s *Symbol) *lowerer {
	if s.escaped == nil {
		s.escaped = map[int32]bool{}
	}
	for {
		l, known := p.newLowerer(s.unit), len(s.escaped)
		l.function, l.escaped, s.Locals = s, s.escaped, nil
		l.body()
		if p.drafts = l.sites; len(s.escaped) == known {
			return l
		}
	}
}

func (l *lowerer) body() {
	s, start := l.function, l.block
	outer := l.enterScope()
	args := l.receive(s.typ)
	l.callEach(s.first, s.token)
	switch {
	case s.generate != nil:
		s.generate(l)
		l.leave(l.void(), s.token)
	case s.body == nil:
		l.leave(l.guessCall(s, s.typ, args, s.token), s.token)
	default:
		for i, d := range s.params {
			l.bindParameter(d, args[i])
		}
		l.blockItems(s.body.BlockItemList)
		l.leaveScope(outer)
		l.leave(l.void(), &s.body.Token2)
		l.resolveJumps()
	}
	l.block = l.entry
	l.jump(start)
}

// receive declares the parameters of the ir function. A struct arrives as the address of a
// copy. The address for a struct result comes first, and that of the extra arguments last.
func (l *lowerer) receive(t *ctype.Type) []value {
	next := func(width int, name string) ir.Operand {
		op := l.newRegister(width, name)
		l.params = append(l.params, op.Reg)
		return op
	}
	if t.Elem.IsRecord() {
		l.resultAt = next(l.program.PointerBits, "result")
	}
	args := make([]value, len(t.Params))
	for i, param := range t.Params {
		if param.IsRecord() {
			args[i] = placeAt(param, next(l.program.PointerBits, "argument"), l.function.token)
		} else {
			args[i] = value{typ: param, op: next(param.Bits(), "argument")}
		}
	}
	if t.Variadic {
		l.extraArgs = next(l.program.PointerBits, "arguments")
	}
	return args
}

func (l *lowerer) bindParameter(d *declared, arg value) {
	switch {
	case d.name == "":
	case d.typ.IsRecord():
		l.bind(d, &binding{value: arg})
	case l.staysInRegister(d) && ctype.Compatible(d.typ, arg.typ):
		l.regs[arg.op.Reg].Name = d.name
		l.bindRegister(d, arg.op)
	default:
		l.store(l.newVariable(d), arg)
	}
}

// leave returns from the function. Without a value, a function that should give one gives any.
func (l *lowerer) leave(v value, at cc.Node) {
	var result []ir.Operand
	switch t := l.function.typ.Elem; {
	case t.Kind == ctype.Void:
	case v.typ.Kind == ctype.Void && l.function.Name == "main" && t.IsScalar():
		result = append(result, ir.Const(t.Bits(), 0))
	case v.typ.Kind == ctype.Void && t.IsScalar():
		result = append(result, l.input(at, "result of "+l.function.Name, t.Bits()))
	case v.typ.Kind == ctype.Void:
	case t.IsRecord():
		place := placeAt(t, l.resultAt, at)
		place.hidden = true
		l.store(place, v)
	default:
		result = append(result, l.convert(v, t, at).op)
	}
	l.runCleanups(l.cleanups, nil)
	l.callEach(l.function.last, at)
	l.terminate(ir.Return, 0, result)
}
