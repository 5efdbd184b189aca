package platform

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// handler is a function that the target or the user says is one.
type handler struct {
	target.Vector
	symbol *frontend.Symbol
	stated int // the priority that the user gives it, or zero
	// inKernel is set on a hook that the kernel's own handler calls.
	inKernel bool
	// assumed is set if it only stands for an interrupt of missing code, and byName if only its being uncalled suggests that.
	assumed, byName bool
	gates           []ir.Bits
}

func (l *loader) findHandlers() error {
	l.identifyHandlers()
	for _, spec := range l.named.handlers {
		if err := l.addNamedHandler(spec); err != nil {
			return err
		}
	}
	for _, m := range l.named.masks {
		if m.hasLine && !slices.ContainsFunc(l.handlers, func(h *handler) bool { return h.HasLine && h.Line == m.line }) {
			return fmt.Errorf("--%s %s=%d: no handler has that line; state it with --isr NAME:PRIORITY:%[3]d", m.flag(), m.name, m.line)
		}
	}
	l.handlers = append(l.handlers, l.kernelHandlers()...)
	return nil
}

func (l *loader) identifyHandlers() {
	for _, s := range l.linked.Functions() {
		if !s.Defined || s.Model || s == l.entry {
			continue
		}
		if v, ok := l.identify(s); ok {
			l.handlers = append(l.handlers, &handler{Vector: v, symbol: s})
		}
	}
}

// identify asks the target whether a function is a handler.
func (l *loader) identify(s *frontend.Symbol) (target.Vector, bool) {
	if l.machine.Identify == nil {
		return target.Vector{}, false
	}
	f := target.Function{Name: s.Name, Params: s.Params, Static: s.Static, Weak: s.Weak, Attributes: map[string][]string{}}
	for _, a := range s.Attributes {
		f.Attributes[a.Name] = append(f.Attributes[a.Name], a.Args...)
	}
	v, ok := l.machine.Identify(f, constants{l})
	v.Name = cmp.Or(v.Name, s.Name)
	return v, ok
}

func (l *loader) handlerNamed(name string) *handler {
	for _, h := range l.handlers {
		if h.Name == name || h.symbol.Name == name {
			return h
		}
	}
	return nil
}

func (l *loader) addNamedHandler(spec contextSpec) error {
	h := l.handlerNamed(spec.name)
	if h == nil {
		s, err := l.function("isr", spec.name)
		if err != nil {
			return l.unknownHandler(spec.name)
		}
		if s == l.entry {
			return fmt.Errorf("--isr: %s is the entry function", spec.name)
		}
		l.handlers = slices.DeleteFunc(l.handlers, func(h *handler) bool { return h.symbol == s })
		h = &handler{symbol: s}
		if !l.machine.Numbered {
			h.Vector = l.vector(target.NoLine)
		}
		if v, ok := l.identify(s); ok {
			h.Vector = v
		} else {
			h.HasLine = false
		}
		h.Name = spec.name
		l.handlers = append(l.handlers, h)
	}
	if spec.hasLine {
		v := l.vector(spec.line)
		v.Name, v.Open = h.Name, h.Open
		h.Vector = v
	}
	h.stated, h.Guessed = spec.priority, false
	return nil
}

// unknownHandler says what is wrong with a name, with the handlers found so far among the suggestions.
func (l *loader) unknownHandler(name string) error {
	var found []string
	for _, other := range l.handlers {
		found = append(found, other.Name)
	}
	_, err := l.function("isr", name, found...)
	return err
}

// vector describes the handler of a line, as far as the target knows it.
func (l *loader) vector(line int) target.Vector {
	if l.machine.Vector == nil {
		return target.Vector{Line: line, HasLine: true}
	}
	return l.machine.Vector(line, constants{l})
}

// dropCalledGuesses forgets the functions that are named like handlers but that the program calls.
func (l *loader) dropCalledGuesses() {
	if !slices.ContainsFunc(l.handlers, func(h *handler) bool { return h.Guessed }) {
		return
	}
	called := map[*ir.Function]bool{}
	for _, instr := range l.program.Instrs[1:] {
		called[l.program.Callee(instr)] = true
	}
	l.handlers = slices.DeleteFunc(l.handlers, func(h *handler) bool { return h.Guessed && called[h.symbol.Func] })
}
