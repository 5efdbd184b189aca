package platform

import (
	"slices"

	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// content is what a store may leave in some bytes: a handle of a known kind or, if that is zero, anything.
type content struct {
	ir.Span
	kind uint64
}

// describeHandles tells each call of the kernel what its handle is, if that comes from a variable
// that only ever holds one kind. The model's test for a mutex then folds away, which shows the
// lock to the static analysis, and the copy of an item gets a constant length.
func (l *loader) describeHandles() {
	if l.kernel == nil || len(l.kernel.Makers) == 0 {
		return
	}
	contents, blocks := l.contents(), l.blocks()
	kinds, mutexes, unknown := map[*ir.Instr]uint64{}, 0, false
	for _, instr := range l.program.Instrs[1:] {
		f := l.program.Callee(instr)
		if f == nil || !f.Model || l.isBuiltIn(instr.Block.Func) {
			continue
		}
		if l.kernel.Makers[f.Name].Mutex {
			mutexes++
		}
		if len(f.Params) < 2 || f.Regs[f.Params[len(f.Params)-1]].Name != target.KnownParameter {
			continue
		}
		kinds[instr] = blocks[instr.Args[1]]
		if load := definition(instr.Args[1], instr); load != nil && load.Op == ir.Load && load.Args[0].Origin > ir.Device {
			kinds[instr] = soleKind(contents[load.Args[0].Origin], l.span(load))
		}
		unknown = unknown || kinds[instr] == 0
	}
	for call, kind := range kinds {
		if kind == target.KnownMutex && mutexes == 1 && !unknown {
			kind = target.SoleMutex
		}
		// The front end has filled in the argument that the call lacks.
		last := &call.Args[len(l.program.Callee(call).Params)]
		*last = ir.Const(int(last.Width), kind)
	}
}

// blocks returns the kind of each object that is made in place, if all those are at constant addresses.
func (l *loader) blocks() map[ir.Operand]uint64 {
	blocks := map[ir.Operand]uint64{}
	for _, instr := range l.program.Instrs[1:] {
		f := l.program.Callee(instr)
		if f == nil || !l.kernel.Makers[f.Name].InPlace {
			continue
		}
		block, kind := instr.Args[1], l.kindMade(instr)
		if block.Reg != 0 {
			return nil
		}
		if other, again := blocks[block]; again && other != kind {
			kind = 0
		}
		blocks[block] = kind
	}
	return blocks
}

func soleKind(contents []content, handle ir.Span) (kind uint64) {
	for _, c := range contents {
		if !c.Overlaps(handle) {
			continue
		}
		if c.kind == 0 || c.Span != handle || kind != 0 && kind != c.kind {
			return 0
		}
		kind = c.kind
	}
	return kind
}

// contents returns all that each static object may hold, other than zero.
func (l *loader) contents() map[ir.ObjectID][]content {
	contents := map[ir.ObjectID][]content{}
	anything := func(id ir.ObjectID) {
		contents[id] = []content{{Span: ir.Span{Object: id, To: l.program.Objects[id].Size}}}
	}
	for _, o := range l.program.Objects[ir.Device+1:] {
		if o.Arbitrary || len(o.Pointers) > 0 {
			anything(o.ID)
		}
		for _, pointee := range o.Pointers {
			if pointee > ir.Device {
				anything(pointee)
			}
		}
	}
	for _, instr := range l.program.Instrs[1:] {
		for i, arg := range instr.Args {
			switch {
			case arg.Origin <= ir.Device, i == 0 && instr.Op == ir.Load:
			case i > 0 || instr.Op != ir.Store:
				anything(arg.Origin)
			case instr.Args[1] != ir.Const(8*instr.Size, 0):
				contents[arg.Origin] = append(contents[arg.Origin], content{l.span(instr), l.kindMade(definition(instr.Args[1], instr))})
			}
		}
	}
	return contents
}

// kindMade returns the kind of the handle that an instruction creates, or zero.
func (l *loader) kindMade(call *ir.Instr) uint64 {
	if call == nil || l.program.Callee(call) == nil {
		return 0
	}
	switch maker, ok := l.kernel.Makers[l.program.Callee(call).Name]; {
	case !ok || maker.SizeArgument >= len(call.Args):
		return 0
	case maker.Mutex:
		return target.KnownMutex
	case maker.SizeArgument == 0:
		return target.KnownQueue
	case call.Args[maker.SizeArgument].Reg == 0:
		return target.KnownQueue + call.Args[maker.SizeArgument].Bits
	default:
		return 0
	}
}

// span returns the bytes that an access at a constant address touches.
func (l *loader) span(access *ir.Instr) ir.Span {
	o := l.program.Objects[access.Args[0].Origin]
	from := int64(access.Args[0].Bits - o.Address)
	return ir.Span{Object: o.ID, From: from, To: from + int64(access.Size)}
}

// isBuiltIn reports whether a function belongs to a built-in model, as opposed to one of the user's.
func (l *loader) isBuiltIn(f *ir.Function) bool {
	return f.Model && slices.ContainsFunc(l.models, func(u *source.Unit) bool { return u.Path == f.Pos.File })
}
