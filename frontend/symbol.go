package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/ir"
)

// Symbol is a function, a variable, a literal or a temporary.
type Symbol struct {
	Name string
	Pos  ir.Pos // of the chosen definition, or else of the first declaration

	Function, Static bool
	// Defined, Weak, Model, Inline and Alias describe the chosen definition.
	Defined, Weak, Model, Inline bool
	Alias                        string
	// Params is the number of parameters of a function.
	Params int
	// Attributes holds those of all declarations of a function.
	Attributes []Attribute

	// Object, and Func for a function, are set once Lower has reached the symbol.
	Object *ir.Object
	Func   *ir.Function
	// Locals lists, from then on, the variables that a function declares and that need memory.
	Locals []*Symbol

	id       ir.ObjectID // provisional
	storage  ir.Storage
	typ      *ctype.Type
	aligned  int64
	unit     *unit
	token    *cc.Token
	strength strength
	body     *cc.CompoundStatement
	params   []*declared
	image    *image     // nil without an initialiser
	fixed    *placement // nil unless the source says where it is

	noReturn, threadLocal bool
	// literal marks a string literal, and unnamed a compound one.
	literal, unnamed bool
	// linked marks one that has linkage.
	linked bool
	// unset marks a variable that the start-up code does not clear.
	unset bool
}

// strength orders the definitions of one name. The strongest is chosen.
type strength uint8

const (
	undefined  strength = iota
	inlineHint          // GNU extern inline, which stands for a library's function
	weakFallback
	fallback
	inlined
	weak
	tentative
	strong
	weakOverride
	override
)

// inRole returns the strength that a definition has in a unit with the given role.
func (s strength) inRole(role source.Role) strength {
	switch {
	case role == source.Override && s < strong:
		return weakOverride
	case role == source.Override:
		return override
	case role == source.Fallback && s < strong:
		return weakFallback
	case role == source.Fallback:
		return fallback
	default:
		return s
	}
}

// newSymbol makes a symbol that is declared at a token.
func (l *lowerer) newSymbol(name string, at *cc.Token, t *ctype.Type, storage ir.Storage) *Symbol {
	s := &Symbol{
		Name: name, Function: storage == ir.Code, Params: len(t.Params),
		id: ir.ObjectID(len(l.symbols)), storage: storage, typ: t, unit: l.unit, token: at,
	}
	l.symbols = append(l.symbols, s)
	return s
}

// offer puts forward a definition of s, and reports whether it is the best so far.
func (l *lowerer) offer(s *Symbol, d *declared, st strength) bool {
	isWeak := st == weak
	st = st.inRole(l.unit.Role)
	switch {
	case st == s.strength && st == strong:
		l.fail(d.token, "%s is defined twice; the first definition is at %s", s.Name, s.Pos)
	case st < s.strength, st == s.strength && d.typ.Size() <= s.typ.Size():
		return false
	}
	s.Defined, s.Weak, s.Model, s.Alias = true, isWeak, l.unit.Role != source.Program, ""
	s.strength, s.typ, s.unit, s.token, s.Pos = st, d.typ, l.unit, d.token, l.unit.position(d.token)
	s.Params, s.Inline, s.body, s.image = len(d.typ.Params), d.inline, nil, nil
	return true
}

// resolve returns the symbol whose definition stands for s.
func (p *Linked) resolve(s *Symbol) *Symbol {
	for range maxAliases {
		next := p.replacement(s)
		if next == nil || next == s {
			return s
		}
		s = next
	}
	panic(s.unit.errorAt(s.token, "the aliases of %s form a cycle", s.Name))
}

const maxAliases = 64

func (p *Linked) replacement(s *Symbol) *Symbol {
	if s.Static && s.Function && !s.Model {
		if other := p.external[s.Name]; other != nil && other.Function && (other.strength >= weakOverride || !s.Defined) {
			return other
		}
	}
	if s.Alias == "" {
		return nil
	}
	if b := s.unit.scope.names[s.Alias]; b != nil && b.symbol != nil && b.symbol.Function == s.Function {
		return b.symbol
	}
	panic(s.unit.errorAt(s.token, "%s is an alias of %s, which this file does not define", s.Name, s.Alias))
}

// definition returns the function that is defined under an external name, or nil.
func (p *Linked) definition(name string) *Symbol {
	if s := p.external[name]; s != nil && s.Function && s.Defined {
		return s
	}
	return nil
}

// address returns the constant that points to s. Its bits are an offset until it is published.
func (p *Linked) address(s *Symbol) ir.Operand {
	return ir.Operand{Width: uint8(p.program.PointerBits), Origin: s.id}
}

// symbolAt returns the symbol that a constant points into, or nil.
func (p *Linked) symbolAt(address ir.Operand) *Symbol { return p.symbols[address.Origin] }

// IsVolatile reports whether s is a variable of a volatile type.
func (s *Symbol) IsVolatile() bool { return !s.Function && s.typ.Has(ctype.Volatile) }

// readOnly reports whether s is data that nothing may change.
func (s *Symbol) readOnly() bool {
	constant := s.typ.Has(ctype.Const) && !s.typ.Has(ctype.Volatile)
	return s.literal || s.storage == ir.Static && s.Defined && constant
}
