package simplify

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// provenance says where a value comes from.
type provenance struct {
	// loaded holds the variables that went into it, then zeros. Further ones are forgotten.
	loaded [8]ir.ObjectID
	// pointee is the object that it points into, or the Device if it is some other pointer.
	pointee ir.ObjectID
}

func (p provenance) variables() []ir.ObjectID {
	if end := slices.Index(p.loaded[:], 0); end >= 0 {
		return p.loaded[:end]
	}
	return p.loaded[:]
}

func joinProvenance(a, b provenance) provenance {
	for _, id := range b.variables() {
		if known := a.variables(); len(known) < len(a.loaded) && !slices.Contains(known, id) {
			a.loaded[len(known)] = id
		}
	}
	if a.pointee != b.pointee {
		a.pointee = ir.Device
	}
	return a
}

// relation finds the variables whose values meet in one expression.
type relation struct {
	dataflow[provenance]
	f *function
}

// relate adds to the program's related pairs, and notes which variables go into the result.
func (f *function) relate() {
	r := &relation{f: f}
	r.live, r.facts, r.join = f.liveness(), make([]provenance, len(f.Regs)+1), joinProvenance
	r.transfer = func(b *ir.Block) []*ir.Block {
		for _, instr := range b.Instrs {
			if instr.Dst != 0 {
				r.facts[instr.Dst] = r.result(instr)
			}
		}
		if end := b.Terminator(); end.Op == ir.Return && len(end.Args) > 0 {
			f.returns = joinProvenance(r.of(end.Args[0]), f.returns)
			f.returns.pointee = r.of(end.Args[0]).pointee
		}
		return b.Succs
	}
	r.solve(f.Blocks)
}

func (r *relation) of(o ir.Operand) provenance {
	if o.Reg != 0 {
		return r.facts[o.Reg]
	}
	return provenance{pointee: o.Origin}
}

func (r *relation) result(instr *ir.Instr) provenance {
	switch {
	case instr.Op == ir.Load:
		return r.load(instr)
	case instr.Op == ir.Alloc:
		return provenance{pointee: ir.Device}
	case instr.Op == ir.Call && r.f.functions[r.f.program.Callee(instr)] != nil:
		return r.f.functions[r.f.program.Callee(instr)].returns
	case !instr.Op.IsPure():
		return provenance{}
	case instr.Op == ir.Select:
		return joinProvenance(r.of(instr.Args[1]), r.of(instr.Args[2]))
	case len(instr.Args) == 1:
		return r.of(instr.Args[0])
	default:
		return r.meet(instr.Op, r.of(instr.Args[0]), r.of(instr.Args[1]))
	}
}

func (r *relation) load(instr *ir.Instr) (p provenance) {
	site, o := &r.f.program.Sites[instr.Site], r.f.program.Objects[r.of(instr.Args[0]).pointee]
	if o != nil && o.Storage == ir.Static && !o.ReadOnly && !site.Hidden {
		p.loaded[0] = o.ID
	}
	if site.Shape != nil && site.Shape.Kind == ir.Pointer {
		p.pointee = ir.Device
	}
	return p
}

func (r *relation) meet(op ir.Op, x, y provenance) provenance {
	// An index is not related to its array.
	if op == ir.Add && y.pointee != 0 {
		return y
	}
	if (op == ir.Add || op == ir.Sub) && x.pointee != 0 && y.pointee == 0 {
		return x
	}
	for _, a := range x.variables() {
		for _, b := range y.variables() {
			if a != b {
				r.f.related[[2]ir.ObjectID{min(a, b), max(a, b)}] = true
			}
		}
	}
	both := joinProvenance(x, y)
	if rule := op.OriginRule(); rule == ir.NoOrigin || rule == ir.OffsetOrigin {
		both.pointee = 0
	}
	return both
}
