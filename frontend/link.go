// Package frontend lowers the syntax trees of C files to one ir.Program.
//
// [Link] reads the declarations of every unit and chooses one definition for each name.
// [Linked.Lower] then gives a body to each function that the roots reach. Types, layout and
// constants follow the target's ABI; nothing is taken from the parser but syntax.
//
// Each access in the source becomes one Load or Store, or one run of pieces, in left to right
// order; none is merged or dropped. A program that breaks the rules of C gives an error with
// its place. Valid C that has no model becomes ir.Unsupported where it stands.
package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/frontend/internal/abort"
	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// Options says how models attach to the program.
type Options struct {
	// Kernel reports whether a function must not be guessed at when it has no body.
	Kernel func(name string) bool
	// Tasks says that there may be several. Without them, a thread-local variable is like any other.
	Tasks bool
}

// Linked is a program whose names are resolved.
type Linked struct {
	// Effects, which may be set before Lower, says what a direct call does beyond running the callee's body.
	// It may return nil only if there is a body. Without it, a function that has none just writes through its arguments.
	Effects func(caller, callee *Symbol) *Effect
	// Installed lists, likewise, the functions that __irq_install may be given.
	Installed []*Installed

	target  *target.Target
	types   *ctype.Machine
	options Options
	units   []*unit

	// symbols is indexed by the provisional ObjectID that operands have until they are published.
	symbols  []*Symbol
	external map[string]*Symbol
	named    []*Symbol            // those at file scope, in order of declaration
	byName   map[string][]*Symbol // the first indexed of named
	indexed  int
	literals map[literalKey]*Symbol
	idle     *Symbol // a function that does nothing
	bounds   int     // how many arrays of variable length there have been

	instrs   slab[ir.Instr]
	lists    slab[*ir.Instr]
	drafts   []draftSite // the memory of the last function's sites, for the next
	operands slab[ir.Operand]

	output
}

// unit is a translation unit with its file scope.
type unit struct {
	*source.Unit
	scope *scope
	// definitions has its functions by name, once declareAhead has needed one.
	definitions map[string]*cc.FunctionDefinition
}

// Link reads the declarations of the units.
func Link(t *target.Target, units []*source.Unit, options Options) (linked *Linked, err error) {
	defer abort.Catch(&err)
	p := &Linked{
		target: t, types: ctype.NewMachine(t.ABI), options: options,
		symbols:  make([]*Symbol, ir.Device+1),
		external: map[string]*Symbol{},
		literals: map[literalKey]*Symbol{},
	}
	p.output = newOutput(t)
	for _, parsed := range units {
		u := &unit{Unit: parsed, scope: &scope{}}
		p.units = append(p.units, u)
		l := p.newLowerer(u)
		for list := parsed.AST.TranslationUnit; list != nil; list = list.TranslationUnit {
			l.externalDeclaration(list.ExternalDeclaration)
		}
	}
	return p, nil
}

// Functions lists the functions that are declared or defined, in the order of the source.
func (p *Linked) Functions() []*Symbol {
	return p.filter(func(s *Symbol) bool { return s.Function })
}

// Variables lists the variables at file scope, in the order of the source.
func (p *Linked) Variables() []*Symbol {
	return p.filter(func(s *Symbol) bool { return !s.Function })
}

// Undefined lists the variables and functions that are declared, but defined in no unit.
func (p *Linked) Undefined() []*Symbol {
	return p.filter(func(s *Symbol) bool { return !s.Defined })
}

// Lookup lists the functions and file-scope variables with a name. Static ones may be several.
func (p *Linked) Lookup(name string) []*Symbol {
	for ; p.indexed < len(p.named); p.indexed++ {
		s := p.named[p.indexed]
		if p.byName == nil {
			p.byName = make(map[string][]*Symbol, len(p.named))
		}
		p.byName[s.Name] = append(p.byName[s.Name], s)
	}
	return append([]*Symbol(nil), p.byName[name]...)
}

func (p *Linked) filter(keep func(*Symbol) bool) []*Symbol {
	var kept []*Symbol
	for _, s := range p.named {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// Enumerator returns the value of the first enumeration constant at file scope with a name.
func (p *Linked) Enumerator(name string) (int64, bool) {
	for _, u := range p.units {
		if b := u.scope.names[name]; b != nil && b.isEnumerator() {
			return b.integer(), true
		}
	}
	return 0, false
}

// Lower returns the finished program of the roots and all that they refer to, without Entry,
// Controller and Scheduler. Calling it again adds more roots to the same program.
func (p *Linked) Lower(roots ...*Symbol) (program *ir.Program, err error) {
	defer abort.Catch(&err)
	for _, root := range roots {
		p.publish(root)
	}
	for i := 0; i < len(p.pending); i++ {
		p.define(p.pending[i])
	}
	p.pending = nil
	return p.finish(), nil
}
