package frontend

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// Effect is what a call does beyond running a body: all of it, for a function that has none.
type Effect struct {
	// Missing says that its accesses are guesses, and Marked that the call leaves an ir.Site.Missing.
	Missing, Marked bool
	// Reads and Writes choose the arguments that it goes through. Texts chooses more to read, if they are strings.
	Reads, Writes, Texts Arguments
	// ReadsOf and WritesOf list variables, and Updates the state that it keeps from call to call.
	ReadsOf, WritesOf, Updates []*Symbol
	// Guard has the functions, if any, that it calls before and after those updates.
	Guard [2]*Symbol
	// Calls chooses the arguments that it calls, as it does Callbacks, any number of times.
	Calls     Arguments
	Callbacks []Callback
	// Installs lists what an interrupt may call from then on, and Serves what it calls if that is installed.
	Installs, Serves []*Installed
	// Unknown, if not empty, is something more that it may do, and that is not modelled.
	Unknown string
}

// Arguments is a set of positions, from 0. The last stands for all later ones too.
type Arguments uint64

// Has reports whether a position is in the set.
func (a Arguments) Has(i int) bool { return a>>min(i, 63)&1 != 0 }

// guess records that a block calls a function without a body.
type guess struct {
	name  string
	block *ir.Block
}

// effect returns what a call of s does, apart from any body.
func (l *lowerer) effect(s *Symbol) *Effect {
	switch {
	case l.Effects != nil && l.function != nil:
		return l.Effects(l.function, s)
	case s.hasCode():
		return nil
	default:
		return &Effect{Writes: ^Arguments(0)}
	}
}

// guessCall lowers a call of a function that has no body. It returns anything.
func (l *lowerer) guessCall(s *Symbol, t *ctype.Type, args []value, at cc.Node) value {
	if l.needsModel(s.Name) {
		l.unsupported(at, "call of "+s.Name+", which has no model", pointersAmong(args)...)
		return l.anyValue(t.Elem, s.Name, at)
	}
	l.noteCall(s, args)
	e := l.effect(s)
	if e.Missing || l.Effects == nil {
		l.guesses = append(l.guesses, guess{s.Name, l.block})
	}
	l.handOut(s.Name, args, at)
	if l.perform(e, s.Name, args, at); s.noReturn {
		l.terminate(ir.Halt, 0, nil)
	}
	return l.anyValue(t.Elem, s.Name, at)
}

func (l *lowerer) noteCall(callee *Symbol, args []value) {
	c := Call{Caller: l.function, Callee: callee, block: l.block}
	for _, arg := range args {
		c.Args, c.Types = append(c.Args, arg.op), append(c.Types, arg.typ)
	}
	l.calls = append(l.calls, c)
}

func (l *lowerer) markMissing(name string, at cc.Node) {
	l.result(l.emit(ir.Input, l.newSite(at, ir.Site{Text: name, Missing: name})), 1)
}

// perform lowers an effect, which may be nil.
func (l *lowerer) perform(e *Effect, name string, args []value, at cc.Node) {
	if e == nil {
		return
	}
	if e.Marked {
		l.markMissing(name, at)
	}
	if e.Unknown != "" {
		l.unknownAside(e.Unknown, at)
	}
	first := len(l.sites)
	l.performAccesses(e, name, args, at)
	if e.Missing {
		l.markGuesses(first)
	}
	l.performCalls(e, name, args, at)
}

func (l *lowerer) markGuesses(first int) {
	for i := first; i < len(l.sites); i++ {
		l.sites[i].Guessed = l.sites[i].Action != ir.Other
	}
}

func (l *lowerer) performAccesses(e *Effect, name string, args []value, at cc.Node) {
	guard := func(f *Symbol) {
		if f != nil {
			l.callBack(f, nil, at)
		}
	}
	for _, state := range e.Updates {
		guard(e.Guard[0])
		place, first := placeAt(state.typ.With(ctype.Volatile), l.address(state), at), len(l.sites)
		old := l.load(place)
		l.sites[first].Updates = true
		l.store(place, value{typ: state.typ, op: l.compute(ir.Add, old.op, like(old.op, 1))})
		l.nameAccesses(first, state.Name)
		guard(e.Guard[1])
	}
	through := func(pointer value, text string, access func(value, string, cc.Node)) {
		first := len(l.sites)
		access(pointer, name, at)
		l.nameAccesses(first, text)
	}
	variable := func(s *Symbol) value { return value{typ: l.types.PointerTo(s.typ), op: l.address(s), whole: s.typ} }
	for i, arg := range args {
		switch {
		case !l.mayChange(arg):
		case e.Missing:
			// On a path of their own, the reads do not come between the program's accesses.
			l.when(at, l.input(at, name, 1), func() {
				through(arg, l.pointeeText(arg), l.readThrough)
				through(arg, l.pointeeText(arg), l.reachBuffers)
			})
		case e.Reads.Has(i):
			through(arg, l.pointeeText(arg), l.readThrough)
		case e.Texts.Has(i) && arg.typ.Elem.Kind == ctype.Int && arg.typ.Elem.Size() == 1:
			through(arg, l.pointeeText(arg), l.readText)
		}
	}
	for _, s := range e.ReadsOf {
		through(variable(s), s.Name, l.readThrough)
	}
	for i, arg := range args {
		if e.Writes.Has(i) && l.mayChange(arg) && !arg.typ.Elem.Has(ctype.Const) {
			through(arg, l.pointeeText(arg), l.mayWrite)
		}
	}
	for _, s := range e.WritesOf {
		through(variable(s), s.Name, l.mayWrite)
	}
}

func (l *lowerer) performCalls(e *Effect, name string, args []value, at cc.Node) {
	var handed []*Symbol
	var pointers []value
	for i, arg := range args {
		if s := l.Pointee(arg.op); s != nil && s.Function {
			handed = append(handed, s)
		}
		if e.Calls.Has(i) && arg.typ.Kind == ctype.Pointer && !isData(arg.typ) && !isZero(arg.op) {
			pointers = append(pointers, arg)
		}
	}
	isOther := func(c Callback) bool { return c.Handed && len(handed) > 0 && !slices.Contains(handed, c.Function) }
	var callbacks []Callback
	for _, c := range slices.DeleteFunc(slices.Clone(e.Callbacks), isOther) {
		if c.Once {
			l.assuming(c.Assumes, at, func() { l.callBack(c.Function, args, at) })
		} else {
			callbacks = append(callbacks, c)
		}
	}
	if len(pointers)+len(callbacks)+len(e.Serves) > 0 {
		l.anyNumberOfTimes(name, at, func() {
			for _, pointer := range pointers {
				l.when(at, l.truth(pointer, at), func() { l.callPointer(pointer, args, at) })
			}
			for _, c := range callbacks {
				l.assuming(c.Assumes, at, func() { l.callBack(c.Function, args, at) })
			}
			for _, in := range e.Serves {
				l.callInstalled(in, name+" calls "+in.Function.Name, nil, at)
			}
		})
	}
	for _, in := range e.Installs {
		if !isOther(in.Callback) {
			l.install(in, ir.Const(1, 1), args, at)
		}
	}
}

// handOut notes that some values go to code outside the program. A call without any leaves a mark too.
func (l *lowerer) handOut(name string, args []value, at cc.Node) {
	isScalar := func(arg value) bool { return arg.typ.IsScalar() }
	for _, arg := range args {
		if isScalar(arg) {
			l.hand(name, arg.op, arg.typ.Shape(), at)
		}
	}
	if !slices.ContainsFunc(args, isScalar) {
		l.hand(name, ir.Const(1, 0), nil, at)
	}
}

func (l *lowerer) hand(name string, op ir.Operand, shape *ir.Shape, at cc.Node) {
	instr := l.emit(ir.Copy, l.newSite(at, ir.Site{Output: true, Text: name, Shape: shape}), op)
	instr.Output = true
	l.result(instr, int(op.Width))
}

// needsModel reports whether a function does more than a guess can stand for.
func (l *lowerer) needsModel(name string) bool {
	switch strings.TrimLeft(name, "_") {
	case "setjmp", "longjmp", "sigsetjmp", "siglongjmp", "setcontext", "swapcontext":
		return true
	}
	return isBuiltinName(name) || l.options.Kernel != nil && l.options.Kernel(name)
}

// anyValue returns an arbitrary value of a type.
func (l *lowerer) anyValue(t *ctype.Type, name string, at cc.Node) value {
	switch {
	case t.IsRecord():
		place := l.temporary(t, at)
		l.scramble(place, name)
		return place
	case t.Kind == ctype.Void:
		return l.void()
	case t.Kind == ctype.Bool:
		return value{typ: t, op: l.resize(l.input(at, name, 1), t.Bits(), false)}
	case t.Kind == ctype.Pointer:
		return value{typ: t, op: l.toPointer(l.input(at, name, t.Bits()))}
	default:
		return value{typ: t, op: l.input(at, name, t.Bits())}
	}
}
