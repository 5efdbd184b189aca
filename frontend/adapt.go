package frontend

import "github.com/irqcheck/irqcheck/frontend/ctype"

// unwrapArguments lets a model take a struct of one number as that number, since programs
// declare such types as Zephyr's k_timeout_t in either way.
func (l *lowerer) unwrapArguments(s *Symbol, args []value) {
	for i, arg := range args[:min(len(args), len(s.typ.Params))] {
		if !s.Model || !arg.typ.IsRecord() || !s.typ.Params[i].IsArithmetic() || len(arg.typ.Record.Fields) != 1 {
			continue
		}
		if t := arg.typ.Record.Fields[0].Type; t.IsArithmetic() && t.Size() == arg.typ.Size() {
			args[i] = l.load(l.part(arg, t, l.bytes(0)))
		}
	}
}

// PointeeSize returns the size of what the last parameter of a function points to, or zero if that is not known.
func (s *Symbol) PointeeSize() int64 {
	if params := s.typ.Params; len(params) > 0 {
		if last := params[len(params)-1]; last.Kind == ctype.Pointer && last.Elem.IsScalar() {
			return last.Elem.Size()
		}
	}
	return 0
}
