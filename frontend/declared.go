package frontend

import "github.com/irqcheck/irqcheck/frontend/ctype"

// PointeeSize returns the size of what the last parameter of a function points to, or zero if that is not known.
func (s *Symbol) PointeeSize() int64 {
	if params := s.typ.Params; len(params) > 0 {
		if last := params[len(params)-1]; last.Kind == ctype.Pointer && last.Elem.IsScalar() {
			return last.Elem.Size()
		}
	}
	return 0
}

// TakesNothing reports whether a function is declared as f(void).
func (s *Symbol) TakesNothing() bool { return s.typ.Prototype && len(s.typ.Params) == 0 }
