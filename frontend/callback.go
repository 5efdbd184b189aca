package frontend

import (
	"fmt"
	"slices"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// Callback is a call of one of the program's functions that the source does not show.
type Callback struct {
	Function *Symbol
	// Assumes, if not empty, is what an execution with that call takes for granted.
	Assumes string
	// Handed says that the caller got the function as an argument, so a call with another function does not mean it.
	Handed bool
	// Once says that one call of the caller makes it once at most.
	Once bool
}

// Installed is a function that an interrupt calls once the program has installed it.
type Installed struct {
	Callback
	// Handler is the function for the hardware to call.
	Handler *Symbol
	// Line is what __irq_install installs it on, if HasLine is set; else any line will do.
	Line    int64
	HasLine bool

	installed *Symbol   // a flag, or nil if it is installed from the start
	arguments []*Symbol // for each parameter that is a pointer to data
}

// MadeUp is the text of the inputs, and the name of the objects, that stand for what missing code hands the program.
const MadeUp = "the argument"

// sampleLength is the number of elements in a buffer that is made up for a callback.
const sampleLength = 256

// generated returns a function without parameters that stands at the place of another symbol.
func (p *Linked) generated(name string, at *Symbol, body func(*lowerer)) *Symbol {
	s := p.newLowerer(at.unit).newSymbol(name, at.token, &ctype.Type{Kind: ctype.Function, Elem: p.types.Void, Prototype: true}, ir.Code)
	s.Defined, s.Pos, s.generate = true, at.Pos, body
	return s
}

// Variable returns a new static byte that is declared at the place of another symbol.
func (p *Linked) Variable(name string, at *Symbol) *Symbol {
	return p.variable(name, at, p.types.Unsigned(p.types.Char))
}

func (p *Linked) variable(name string, at *Symbol, t *ctype.Type) *Symbol {
	s := p.newLowerer(at.unit).newSymbol(name, at.token, t, ir.Static)
	s.Defined, s.image = true, &image{}
	return s
}

func hiddenAt(t *ctype.Type, address ir.Operand, at cc.Node) value {
	place := placeAt(t.Unqualified(), address, at)
	place.hidden = true
	return place
}

func (l *lowerer) hiddenVariable(s *Symbol, at cc.Node) value {
	return hiddenAt(s.typ, l.address(s), at)
}

func isData(t *ctype.Type) bool { return t.Kind == ctype.Pointer && t.Elem.Kind != ctype.Function }

// Install returns a handler that calls back a function. Unless it is installed from the start, it does
// so only after a call whose Effect installs it, or after __irq_install if it is in Linked.Installed.
func (p *Linked) Install(c Callback, fromStart bool) *Installed {
	in, f := &Installed{Callback: c}, c.Function
	if !fromStart {
		in.installed = p.Variable("the installation of "+f.Name, f)
		for _, param := range f.typ.Params {
			if in.arguments = append(in.arguments, nil); isData(param) {
				in.arguments[len(in.arguments)-1] = p.variable("the argument of "+f.Name, f, param.Unqualified())
			}
		}
	}
	in.Handler = p.generated(f.Name, f, func(l *lowerer) { l.callInstalled(in, c.Assumes, nil, f.token) })
	return in
}

// InstallAt returns a handler that calls a function while a word of the program's own vector table points to it.
func (p *Linked) InstallAt(f *Symbol, word ir.Operand) *Symbol {
	return p.generated(f.Name, f, func(l *lowerer) {
		present := l.load(hiddenAt(l.voidPointer(), word, f.token))
		l.when(f.token, l.compare(ir.Same, present.op, l.address(f)), func() { l.callBack(f, nil, f.token) })
	})
}

// install lowers the installation of a function if a bit is set. It keeps those of the arguments that fit.
func (l *lowerer) install(in *Installed, bit ir.Operand, args []value, at cc.Node) {
	if in.installed == nil {
		return
	}
	l.when(at, bit, func() {
		for _, kept := range in.arguments {
			if kept == nil {
				continue
			}
			if arg, ok := fitting(kept.typ, args); ok {
				l.store(l.hiddenVariable(kept, at), arg)
			}
		}
		l.store(l.hiddenVariable(in.installed, at), l.boolean(true))
	})
}

// installIntrinsic lowers: __irq_install(line, function, argument)
func (l *lowerer) installIntrinsic(c builtinCall, replaces bool) {
	line, function := l.argAs(c, 0, l.types.Int), l.pointerArg(c, 1)
	argument := value{typ: l.voidPointer(), op: l.pointerArg(c, 2)}
	l.installs = append(l.installs, []ir.Operand{line, function})
	for _, in := range l.Installed {
		onLine := ir.Const(1, 1)
		if in.HasLine {
			onLine = l.compare(ir.Eq, line, like(line, uint64(in.Line)))
		}
		l.when(c.node, onLine, func() {
			same := l.compare(ir.Same, function, l.address(in.Function))
			if replaces && in.HasLine {
				l.when(c.node, l.not(same), func() { l.store(l.hiddenVariable(in.installed, c.node), l.boolean(false)) })
			}
			l.install(in, same, []value{argument}, c.node)
		})
	}
}

func (l *lowerer) callInstalled(in *Installed, assumes string, args []value, at cc.Node) {
	installed := ir.Const(1, 1)
	if in.installed != nil {
		installed = l.truth(l.hiddenVariable(in.installed, at), at)
	}
	l.when(at, installed, func() {
		l.assuming(assumes, at, func() {
			for _, kept := range in.arguments {
				if kept == nil {
					continue
				}
				pointer := l.load(l.hiddenVariable(kept, at))
				if kept.typ.Elem.Kind != ctype.Void {
					pointer.op = l.choose(l.truth(pointer, at), pointer.op, l.sample(kept.typ, at, 0).op)
				}
				args = append(slices.Clip(args), pointer)
			}
			l.callBack(in.Function, args, at)
		})
	})
}

// assumed returns an input that is zero unless something is taken for granted.
func (l *lowerer) assumed(what string, at cc.Node, width int) ir.Operand {
	return l.result(l.emit(ir.Input, l.newSite(at, ir.Site{Assumes: what})), width)
}

// assuming lowers what happens only on an assumption, or for certain if there is none.
func (l *lowerer) assuming(what string, at cc.Node, then func()) {
	if what == "" {
		then()
	} else {
		l.when(at, l.assumed(what, at, 1), then)
	}
}

// anyNumberOfTimes lowers a loop whose count is an input.
func (l *lowerer) anyNumberOfTimes(name string, at cc.Node, body func()) {
	head := &ir.Block{}
	l.enter(head)
	l.when(at, l.input(at, name, 1), func() {
		body()
		l.jump(head)
	})
}

// fitting returns the argument that is likeliest to be passed on for a parameter that points to data.
func fitting(param *ctype.Type, args []value) (value, bool) {
	for _, arg := range args {
		if isData(arg.typ) && arg.typ.Elem.String() == param.Elem.String() && arg.typ.Elem.Size() == param.Elem.Size() {
			return arg, true
		}
	}
	i := slices.IndexFunc(args, func(arg value) bool { return isData(arg.typ) && arg.typ.Elem.Kind == ctype.Void })
	if i < 0 {
		return value{}, false
	}
	return args[i], true
}

// callBack calls a function with those of some arguments that fit, and with any values for the rest.
func (l *lowerer) callBack(f *Symbol, offered []value, at cc.Node) {
	l.callPointer(value{typ: l.types.PointerTo(f.typ), op: l.address(f)}, offered, at)
}

func (l *lowerer) callPointer(function value, offered []value, at cc.Node) {
	params := function.typ.Elem.Params
	args, buffered := make([]value, len(params)), false
	for i, param := range params {
		found := false
		if isData(param) {
			args[i], found = fitting(param, offered)
		}
		switch {
		case found:
		case param.Kind == ctype.Pointer:
			args[i], buffered = l.sample(param, at, 0), buffered || !param.Elem.IsRecord()
		case buffered && param.Kind == ctype.Int && param.Size() > 1: // most likely the length of that buffer
			args[i] = l.convert(l.anyValue(l.types.Unsigned(l.types.Char), MadeUp, at), param, at)
		default:
			args[i] = l.anyValue(param, MadeUp, at)
		}
	}
	l.call(function, args, at)
}

// sample returns a pointer to a new object with any content, whose own pointers are valid too.
func (l *lowerer) sample(pointer *ctype.Type, at cc.Node, depth int) value {
	const deepest = 2
	t := pointer.Elem.Unqualified()
	switch {
	case t.Kind == ctype.Function:
		if l.idle == nil {
			l.idle = l.generated("a function of the caller", l.function, func(*lowerer) {})
		}
		return value{typ: pointer, op: l.address(l.idle)}
	case !t.IsComplete() || t.IsVariable():
		t = ctype.ArrayOf(l.types.Char, sampleLength)
	case t.IsArithmetic():
		t = ctype.ArrayOf(t, sampleLength)
	}
	object := l.allocate(l.newSymbol(MadeUp, firstToken(at), t, ir.Local))
	for _, m := range pointersIn(t, 0) {
		if depth < deepest {
			l.store(hiddenAt(m.Type, l.offset(object, m.Offset), at), l.sample(m.Type, at, depth+1))
		}
	}
	return value{typ: pointer, op: object}
}

// pointersIn lists the pointers that an object of some type holds outside arrays and unions.
func pointersIn(t *ctype.Type, offset int64) (members []ctype.Field) {
	switch t.Kind {
	case ctype.Pointer:
		return []ctype.Field{{Type: t, Offset: offset}}
	case ctype.Struct:
		for _, f := range t.Record.Fields {
			members = append(members, pointersIn(f.Type, offset+f.Offset)...)
		}
	}
	return members
}

// Surround makes a function start with some calls, and end with others.
func (s *Symbol) Surround(first, last []Callback) { s.first, s.last = first, last }

func (l *lowerer) callEach(callbacks []Callback, at cc.Node) {
	for _, c := range callbacks {
		l.assuming(c.Assumes, at, func() { l.callBack(c.Function, nil, at) })
	}
}

// Caller returns an entry function that calls some functions for ever, in any order. Parameters
// that point to one kind of struct get the same object. What it does before that is missing.
func (p *Linked) Caller(name string, functions []*Symbol) *Symbol {
	return p.generated(name, functions[0], func(l *lowerer) {
		var objects []value
		for _, f := range functions {
			for _, param := range f.typ.Params {
				if !isData(param) || !param.Elem.IsRecord() {
					continue
				}
				if _, made := fitting(param, objects); !made {
					objects = append(objects, l.sample(param, f.token, 0))
				}
			}
		}
		l.markMissing(name, l.function.token)
		head := &ir.Block{}
		l.enter(head)
		for _, f := range functions {
			l.assuming(fmt.Sprintf("%s calls %s", name, f.Name), f.token, func() { l.callBack(f, objects, f.token) })
		}
		l.jump(head)
	})
}

// Writer returns a function that may give each of some variables any value. Only the writes
// of those that race are accesses.
func (p *Linked) Writer(name string, variables []*Symbol, races func(*Symbol) bool) *Symbol {
	return p.generated(name, variables[0], func(l *lowerer) {
		for _, v := range variables {
			l.assuming("missing code writes "+v.Name, v.token, func() {
				place, first := placeAt(v.typ, l.address(v), v.token), len(l.sites)
				place.hidden = !races(v)
				l.overwrite(place, MadeUp)
				l.markGuesses(first)
			})
		}
	})
}

// Unknown returns a function that stands for something that is not modelled, and that holds nothing else up.
func (p *Linked) Unknown(what string, at *Symbol) *Symbol {
	return p.generated("unknown", at, func(l *lowerer) { l.unknownAside(what, at.token) })
}

// unknownAside lowers an Unsupported on a path of its own, so that all the rest is still checked.
func (l *lowerer) unknownAside(what string, at cc.Node) {
	l.when(at, l.input(at, "", 1), func() {
		l.emit(ir.AtomicBegin, l.siteAt(at, ""))
		l.unsupported(at, what)
		l.terminate(ir.Halt, 0, nil)
	})
}
