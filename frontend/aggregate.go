package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// maxRun is the size in bytes of the largest aggregate that is accessed as one run of pieces.
// A loop goes over a larger one.
const maxRun = 128

// allocate gives a symbol one instance in each call of the function, and returns its address.
func (l *lowerer) allocate(s *Symbol) ir.Operand {
	block := l.block
	l.block = l.entry
	instr := l.emit(ir.Alloc, l.siteAt(s.token, s.Name))
	instr.Object, l.block = s.id, block
	return l.result(instr, l.program.PointerBits)
}

// temporary returns a new place that only the lowered code knows.
func (l *lowerer) temporary(t *ctype.Type, n cc.Node) value {
	l.sizeOf(t, n)
	place := placeAt(t.Unqualified(), l.allocate(l.newSymbol("temporary", firstToken(n), t, ir.Local)), n)
	place.hidden = true
	return place
}

// snapshot reads a struct or union now, into a temporary.
func (l *lowerer) snapshot(v value, n cc.Node) value {
	place := l.temporary(v.typ, n)
	l.copyAggregate(place, v)
	return place
}

// inRuns calls visit for the whole of a small place, or in a loop for each stride of a large one.
func (l *lowerer) inRuns(place value, visit func(t *ctype.Type, offset ir.Operand)) {
	size := place.typ.Size()
	if size <= maxRun {
		visit(place.typ, l.bytes(0))
		return
	}
	unit := l.types.Integer(l.types.Stride(place.typ), false)
	if place.typ.Has(ctype.Volatile) {
		unit = unit.With(ctype.Volatile)
	}
	l.sweep(place.node, l.bytes(size), unit.Size(), func(offset ir.Operand) { visit(unit, offset) })
}

// copyAggregate reads all of src and then writes all of dst.
func (l *lowerer) copyAggregate(dst, src value) {
	l.sizeOf(dst.typ, dst.node)
	l.atomicallyIf(dst.isAtomic() || src.isAtomic(), dst.node, func() {
		l.inRuns(dst, func(t *ctype.Type, offset ir.Operand) {
			sizes := l.types.Pieces(t, min(l.widest(dst), l.widest(src)))
			if l.movesWhole(dst, src) {
				sizes = []int64{t.Size()}
			}
			parts := l.access(ir.Load, l.part(src, t.Unqualified(), offset), sizes, nil)
			l.access(ir.Store, l.part(dst, t, offset), sizes, parts)
		})
	})
}

// movesWhole reports whether one load and one store copy an aggregate, because it is as small and as aligned as a
// word. Unless it is volatile, the compiler is free to move only the members that are used, one by one.
func (l *lowerer) movesWhole(dst, src value) bool {
	size := dst.typ.Size()
	return l.target.ABI.CopiesWords && (dst.typ.Has(ctype.Volatile) || src.typ.Has(ctype.Volatile)) &&
		size > 0 && size <= min(l.widest(dst), l.widest(src), dst.typ.Align(), src.typ.Align()) && size&(size-1) == 0
}

// readAggregate reads all of a place for the sake of the access alone.
func (l *lowerer) readAggregate(place value) {
	l.inRuns(place, func(t *ctype.Type, offset ir.Operand) {
		run := l.part(place, t, offset)
		l.access(ir.Load, run, l.pieces(run), nil)
	})
}

// fill writes all of a place with what next gives for each piece.
func (l *lowerer) fill(place value, next func(width int) ir.Operand) {
	l.inRuns(place, func(t *ctype.Type, offset ir.Operand) {
		run := l.part(place, t, offset)
		sizes := l.pieces(run)
		parts := make([]ir.Operand, len(sizes))
		for i, size := range sizes {
			parts[i] = next(int(size) * 8)
		}
		l.access(ir.Store, run, sizes, parts)
	})
}

func (l *lowerer) zero(place value) {
	l.fill(place, func(width int) ir.Operand { return ir.Const(width, 0) })
}
