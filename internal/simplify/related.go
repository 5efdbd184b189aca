package simplify

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// variable numbers, from 1, a static object or a member of a structure. An array or a union is one variable.
type variable int32

type variables struct {
	numbers map[ir.Span]variable
	spans   []ir.Span
}

// around returns the least variable that holds some bytes of an object.
func (v *variables) around(o *ir.Object, from, to int64) variable {
	span := ir.Span{Object: o.ID, To: o.Size}
	for shape := o.Shape; shape != nil && shape.Kind == ir.Struct; {
		i := slices.IndexFunc(shape.Members, func(m ir.Member) bool {
			return m.Shape != nil && span.From+m.Offset <= from && to <= span.From+m.Offset+m.Shape.Size
		})
		if i < 0 {
			break
		}
		span.From, shape = span.From+shape.Members[i].Offset, shape.Members[i].Shape
		span.To = span.From + shape.Size
	}
	return v.number(span)
}

func (v *variables) number(span ir.Span) variable {
	if v.numbers[span] == 0 {
		v.numbers[span], v.spans = variable(len(v.spans)), append(v.spans, span)
	}
	return v.numbers[span]
}

// aim is how well it is known where in its object a pointer points.
type aim uint8

const (
	anywhere aim = iota
	atOffset
	inArray // the one that begins at the offset
)

// provenance says where a value comes from.
type provenance struct {
	// loaded holds the variables that went into it, then zeros. Further ones are forgotten.
	loaded [12]variable
	// pointee is the object that it points into, or the Device if it is some other pointer.
	pointee ir.ObjectID
	aim     aim
	offset  int64
}

func (p provenance) variables() []variable {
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
	aimed := a.aim
	if a.pointee != b.pointee {
		a.pointee = ir.Device
	}
	if a.aim = max(a.aim, b.aim); a.pointee == ir.Device || a.offset != b.offset || min(aimed, b.aim) == anywhere {
		a.aim, a.offset = anywhere, 0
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
			f.returns.pointee, f.returns.aim, f.returns.offset = r.of(end.Args[0]).pointee, anywhere, 0
		}
		return b.Succs
	}
	r.solve(f.Blocks)
	r.findNeighbours()
}

func (r *relation) of(o ir.Operand) provenance {
	if o.Reg != 0 {
		return r.facts[o.Reg]
	}
	if o.Origin == 0 || o.Origin == ir.Device {
		return provenance{pointee: o.Origin}
	}
	return provenance{pointee: o.Origin, aim: atOffset, offset: int64(o.Bits - r.f.program.Objects[o.Origin].Address)}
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
		return r.meet(instr)
	}
}

func (r *relation) load(instr *ir.Instr) (p provenance) {
	if shape := r.f.program.Sites[instr.Site].Shape; shape != nil && shape.Kind == ir.Pointer {
		p.pointee = ir.Device
	}
	p.loaded[0] = r.accessed(instr)
	return p
}

// accessed returns the variable that an access touches, or zero if that is not known or is no variable.
func (r *relation) accessed(instr *ir.Instr) variable {
	address := r.of(instr.Args[0])
	o := r.f.program.Objects[address.pointee]
	if o == nil || o.Storage != ir.Static || o.ReadOnly || r.f.program.Sites[instr.Site].Hidden || r.f.program.Sites[instr.Site].Scratch {
		return 0
	}
	if address.aim == anywhere {
		return r.f.variables.around(o, address.offset, o.Size)
	}
	return r.f.variables.around(o, address.offset, address.offset+int64(instr.Size))
}

func (r *relation) meet(instr *ir.Instr) provenance {
	op, x, y := instr.Op, r.of(instr.Args[0]), r.of(instr.Args[1])
	// An index is not related to its array.
	if op == ir.Add && y.pointee != 0 {
		return y.moved(instr, instr.Args[0])
	}
	if (op == ir.Add || op == ir.Sub) && x.pointee != 0 && y.pointee == 0 {
		return x.moved(instr, instr.Args[1])
	}
	for _, a := range x.variables() {
		for _, b := range y.variables() {
			switch p, q := r.f.variables.spans[a], r.f.variables.spans[b]; {
			case p.Object < q.Object:
				r.f.related[[2]ir.Span{p, q}] = true
			case p.Object > q.Object:
				r.f.related[[2]ir.Span{q, p}] = true
			}
		}
	}
	both := joinProvenance(x, y)
	both.aim, both.offset = anywhere, 0
	if rule := op.OriginRule(); rule == ir.NoOrigin || rule == ir.OffsetOrigin {
		both.pointee = 0
	}
	return both
}

// moved returns a pointer after a distance is added or subtracted.
func (p provenance) moved(instr *ir.Instr, distance ir.Operand) provenance {
	switch {
	case p.aim != atOffset:
	case instr.Limit != 0:
		p.aim = inArray
	case instr.Op == ir.Add && distance.Reg == 0:
		p.offset += ir.Signed(distance.Bits, int(distance.Width))
	default:
		p.aim, p.offset = anywhere, 0
	}
	return p
}
