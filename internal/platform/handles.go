package platform

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// pinMutexes turns each take or give of a variable that only ever holds a mutex into a plain Lock
// or Unlock. A kernel's own call tests the kind of the object, which would hide the lock from
// the static analysis.
func (l *loader) pinMutexes() {
	if l.kernel == nil || len(l.kernel.MutexForms) == 0 {
		return
	}
	forms := map[string]*ir.Function{}
	for _, f := range l.program.Functions {
		forms[f.Name] = f
	}
	others := l.otherValues()
	for _, instr := range l.program.Instrs[1:] {
		f := l.program.Callee(instr)
		if f == nil || len(instr.Args) < 2 || forms[l.kernel.MutexForms[f.Name]] == nil {
			continue
		}
		load := definition(instr.Args[1], instr)
		if load == nil || load.Op != ir.Load || load.Args[0].Origin <= ir.Device {
			continue
		}
		if handle := l.span(load); !slices.ContainsFunc(others[handle.Object], handle.Overlaps) {
			instr.Args[0] = l.address(forms[l.kernel.MutexForms[f.Name]].Object, 0)
		}
	}
}

// otherValues returns the bytes of each static object that may hold something other than a mutex or null.
func (l *loader) otherValues() map[ir.ObjectID][]ir.Span {
	others := map[ir.ObjectID][]ir.Span{}
	anything := func(id ir.ObjectID) { others[id] = []ir.Span{{Object: id, To: l.program.Objects[id].Size}} }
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
			case !l.storesMutex(instr):
				others[arg.Origin] = append(others[arg.Origin], l.span(instr))
			}
		}
	}
	return others
}

func (l *loader) storesMutex(store *ir.Instr) bool {
	if call := definition(store.Args[1], store); call != nil {
		f := l.program.Callee(call)
		return f != nil && slices.Contains(l.kernel.MutexMakers, f.Name)
	}
	return store.Args[1] == ir.Const(8*store.Size, 0)
}

// span returns the bytes that an access at a constant address touches.
func (l *loader) span(access *ir.Instr) ir.Span {
	o := l.program.Objects[access.Args[0].Origin]
	from := int64(access.Args[0].Bits - o.Address)
	return ir.Span{Object: o.ID, From: from, To: from + int64(access.Size)}
}
