package frontend

import (
	"slices"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/frontend/internal/abort"
	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/ir"
)

// Symbol is a function, a variable, a literal or a temporary.
type Symbol struct {
	Name string
	Pos  ir.Pos // of the chosen definition, or else of the first declaration
	// Declared is the file of the first declaration.
	Declared string

	Function, Static bool
	// Defined, Weak, Model, Inline and Alias describe the chosen definition.
	Defined, Weak, Model, Inline bool
	Alias                        string
	// Params is the number of parameters of a function.
	Params int
	// Attributes holds those of all declarations of a function. Of a variable, it holds the section.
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
	escaped  map[int32]bool
	survey   *Survey
	// generate stands for the body of a function that has no source. first and last are the calls that surround a body.
	generate    func(*lowerer)
	first, last []Callback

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

// Type returns the type of the chosen definition, or else of a declaration.
func (s *Symbol) Type() *ctype.Type { return s.typ }

// Resolve returns the symbol whose definition stands for s, which differs if s is an alias.
func (p *Linked) Resolve(s *Symbol) (chosen *Symbol) {
	chosen = s
	defer abort.Catch(new(error)) // Lower reports it, if the program gets there
	return p.resolve(s)
}

// Argument returns the first argument of an attribute, or "", and whether s has the attribute.
func (s *Symbol) Argument(attribute string) (string, bool) {
	i := slices.IndexFunc(s.Attributes, func(a Attribute) bool { return a.Name == attribute })
	if i < 0 || len(s.Attributes[i].Args) == 0 {
		return "", i >= 0
	}
	return s.Attributes[i].Args[0], true
}

// StartsAsZero reports whether s is a variable that other files can name, and to which the program gives no other value at reset.
func (s *Symbol) StartsAsZero() bool {
	return s.linked && !s.Static && s.Defined && !s.Function && !s.unset && !s.typ.Has(ctype.Const) &&
		(s.image == nil || len(s.image.pointers) == 0 && !slices.ContainsFunc(s.image.bytes, func(b byte) bool { return b != 0 }))
}

// IsPlaced reports whether s is a variable at an address that the source states.
func (s *Symbol) IsPlaced() bool { return s.fixed != nil }

func (s *Symbol) hasCode() bool { return s.body != nil || s.generate != nil }

// IsVolatile reports whether s is a variable of a volatile type.
func (s *Symbol) IsVolatile() bool { return !s.Function && s.typ.Has(ctype.Volatile) }

// readOnly reports whether s is data that nothing may change.
func (s *Symbol) readOnly() bool {
	constant := s.typ.Has(ctype.Const) && !s.typ.Has(ctype.Volatile)
	return s.literal || s.storage == ir.Static && s.Defined && constant
}
