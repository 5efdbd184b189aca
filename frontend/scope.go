package frontend

import (
	"github.com/irqcheck/irqcheck/frontend/ctype"
)

// scope holds the names that one file, block or parameter list declares.
type scope struct {
	outer  *scope
	names  map[string]*binding
	tags   map[string]*ctype.Type
	labels map[string]*label // those declared with __label__
}

// binding is what a name means: a type, a symbol, or else the value or place itself.
type binding struct {
	value
	isType bool
	symbol *Symbol
	fixed  *placement
	nested *nested
	// prototypeFrom is the number of the token from which a function has a prototype. Bodies
	// are lowered when the whole file has been read, so they see later declarations too.
	prototypeFrom int
	// weak is set once a declaration in this unit has said so.
	weak bool
	// implicit marks a function that was called without a declaration.
	implicit bool
}

func (b *binding) isEnumerator() bool { return !b.isType && b.symbol == nil && b.class == computed }

func (s *scope) lookup(name []byte) *binding {
	for ; s != nil; s = s.outer {
		if b := s.names[string(name)]; b != nil {
			return b
		}
	}
	return nil
}

func (s *scope) lookupTag(tag string) *ctype.Type {
	for ; s != nil; s = s.outer {
		if t := s.tags[tag]; t != nil {
			return t
		}
	}
	return nil
}

// put stores into a map that is made on first use, since most scopes stay empty.
func put[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}

// enterScope opens a scope, and returns what leaveScope needs.
func (l *lowerer) enterScope() *cleanup {
	l.scope = &scope{outer: l.scope}
	return l.cleanups
}

// leaveScope closes the innermost scope and runs the cleanups of its variables.
func (l *lowerer) leaveScope(outer *cleanup) {
	l.runCleanups(l.cleanups, outer)
	l.scope, l.cleanups = l.scope.outer, outer
}

func (l *lowerer) atFileScope() bool { return l.scope.outer == nil }
