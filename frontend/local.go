package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// staysInRegister reports whether the variable that is declared next needs no memory.
func (l *lowerer) staysInRegister(d *declared) bool {
	isShared := l.target.ABI.StaticLocals && d.typ.Has(ctype.Volatile)
	return d.typ.IsScalar() && !d.typ.Exotic && !l.escaped[l.variables] && !d.attributes.has("cleanup") && !isShared
}

func (l *lowerer) bindRegister(d *declared, register ir.Operand) value {
	l.regs[register.Reg].Integer = d.typ.IsInteger()
	return l.bindVariable(d, value{typ: d.typ, class: inRegister, op: register, node: d.token})
}

func (l *lowerer) bindVariable(d *declared, place value) value {
	place.variable = l.variables
	l.variables++
	l.bind(d, &binding{value: place})
	return place
}

// newVariable declares an automatic variable of a complete type, and returns its place.
func (l *lowerer) newVariable(d *declared) value {
	switch {
	case !d.typ.IsComplete():
		panic(l.unit.errorAt(d.token, "%s has the incomplete type %s", d.name, d.typ))
	case l.staysInRegister(d):
		return l.bindRegister(d, l.newRegister(d.typ.Bits(), d.name))
	case d.typ.IsVariable():
		address := l.newRegister(l.program.PointerBits, d.name)
		l.copyTo(address, l.allocateHeap(d.name, d.token, l.sizeOf(d.typ, d.token)))
		l.cleanups = &cleanup{outer: l.cleanups, variable: value{op: address}, at: d.token}
		return l.bindVariable(d, placeAt(d.typ, address, d.token))
	default:
		return l.bindVariable(d, placeAt(d.typ, l.allocate(l.newLocal(d)), d.token))
	}
}

// newLocal returns the symbol of an automatic variable in memory.
func (l *lowerer) newLocal(d *declared) *Symbol {
	s := l.newSymbol(d.name, d.token, d.typ, ir.Local)
	s.aligned = max(d.alignas, l.alignment(d.attributes))
	// The guard of __critical has a cleanup, and SDCC keeps its state on the stack.
	if !d.attributes.has("cleanup") {
		l.function.Locals = append(l.function.Locals, s)
	}
	return s
}

// allocateHeap returns the address of size new bytes.
func (l *lowerer) allocateHeap(name string, n cc.Node, size ir.Operand) ir.Operand {
	instr := l.emit(ir.Alloc, l.siteAt(n, name), l.resize(size, l.program.PointerBits, false))
	instr.Object = l.newSymbol(name, firstToken(n), l.types.Void, ir.Heap).id
	return l.result(instr, l.program.PointerBits)
}

// localVariable lowers: int x = 1, a[] = {1, 2}, y;
func (l *lowerer) localVariable(d *declared, init *cc.Initializer) {
	var place value
	switch {
	case init == nil:
		if place = l.newVariable(d); place.class == inRegister {
			l.emit(ir.Input, l.siteAt(d.token, d.name)).Dst = place.op.Reg
		}
	case d.typ.IsVariable():
		l.fail(d.token, "%s has a variable length and cannot be initialised", d.name)
	case d.typ.Kind == ctype.Array && !d.typ.IsComplete():
		// The array is in scope in its own initialiser, which also gives its length.
		s := l.newLocal(d)
		place = l.bindVariable(d, placeAt(d.typ, l.allocate(s), d.token))
		contents := l.initializer(d.typ, init, d.token)
		s.typ, place.typ, l.scope.names[d.name].typ = contents.typ, contents.typ, contents.typ
		l.initialize(place, contents)
	default:
		place = l.newVariable(d)
		l.initialize(place, l.initializer(d.typ, init, d.token))
	}
	if a := d.attributes.find("cleanup"); a != nil {
		function := l.read(l.callee(l.argument(a, 0)))
		l.cleanups = &cleanup{outer: l.cleanups, function: function, variable: l.addressOf(place, d.token), at: d.token}
	}
}

// initialize stores the contents of an initialiser in an automatic object.
func (l *lowerer) initialize(place value, c *contents) {
	if place.typ.IsScalar() {
		v := l.number(l.types.Int, 0)
		if len(c.items) > 0 {
			v = c.items[0].value
		}
		l.store(place, v)
		return
	}
	if !c.coversAll() {
		l.zero(place)
	}
	for _, item := range c.items {
		if item.offset+item.size() > place.typ.Size() {
			l.fail(place.node, "a flexible array member can be initialised only in a static object")
		}
		part := l.part(place, item.typ, l.bytes(item.offset))
		part.field = item.field
		switch {
		case item.value.typ == nil:
			l.zero(part)
		case item.typ.Kind == ctype.Array:
			l.storeString(part, item.value)
		default:
			l.store(part, item.value)
		}
	}
}

// storeString writes the characters of a literal, as many as fit, to an array.
func (l *lowerer) storeString(array, literal value) {
	text := l.symbolAt(literal.op).image.bytes
	if array.typ.Size() > maxRun {
		literal.hidden = true
		l.copyAggregate(array, literal)
		return
	}
	l.fill(array, func(width int) ir.Operand {
		bits := getInteger(text[:width/8], l.program.BigEndian)
		text = text[width/8:]
		return ir.Const(width, bits)
	})
}

// compoundLiteral lowers: (struct point){1, 2}
func (l *lowerer) compoundLiteral(n *cc.PostfixExpression) value {
	const name = "compound literal"
	t, init := l.typeName(n.TypeName), &cc.Initializer{Case: cc.InitializerInitList, InitializerList: n.InitializerList}
	if l.atFileScope() || l.foldsLoads {
		s := l.newSymbol(name, &n.Token, t, ir.Static)
		s.image, s.typ = l.staticInitializer(t, init, &n.Token)
		s.Defined, s.unnamed = true, true
		return placeAt(s.typ, l.address(s), n)
	}
	contents := l.initializer(t, init, &n.Token)
	place := placeAt(contents.typ, l.allocate(l.newSymbol(name, &n.Token, contents.typ, ir.Local)), n)
	l.initialize(place, contents)
	return place
}
