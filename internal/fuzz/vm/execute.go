package vm

import "github.com/irqcheck/irqcheck/ir"

// compute runs until there is nothing to do, or the run has ended. It spells out the commonest instructions, for speed.
func (r *Machine) compute() {
	ops, regs, pc := r.ops, r.regs, r.pc
	for {
		o := &ops[pc]
		x, y := &regs[o.x], &regs[o.y]
		var v value
		switch o.code {
		case ir.Copy, ir.ZExt, ir.Trunc:
			v = value{bits: x.bits, origin: x.origin}
		case ir.Add:
			v = value{bits: x.bits + y.bits, origin: either(x, y)}
		case ir.And:
			v = value{bits: x.bits & y.bits, origin: either(x, y)}
		case ir.Or:
			v = value{bits: x.bits | y.bits, origin: either(x, y)}
		case ir.Shl:
			v = value{bits: x.bits << y.bits, origin: x.origin}
		case ir.LShr:
			v = value{bits: x.bits >> y.bits, origin: x.origin}
		case ir.Mul:
			v.bits = x.bits * y.bits
		case ir.Eq:
			v = truth(x.bits == y.bits)
		case ir.Ne:
			v = truth(x.bits != y.bits)
		case ir.ULt:
			v = truth(x.bits < y.bits)
		case ir.Select:
			if x.bits == 0 {
				y = &regs[o.z]
			}
			v = value{bits: y.bits, origin: y.origin}
		case ir.Jump:
			pc, r.work = o.dst, r.work+int(o.length)
			continue
		case ir.Branch:
			edge := o.edge
			if x.bits == 0 {
				edge++
			}
			if o.watched {
				r.miss(edge^1, &ops[pc-1])
			}
			if pc, r.work = o.dst, r.work+int(o.length); x.bits == 0 {
				pc = o.z
			}
			if !r.taken[edge] {
				r.take(edge)
			}
			if x.label != 0 {
				r.taint.test(x.label, edge)
			}
			continue
		default:
			if !o.code.IsPure() {
				if r.pc = pc; !r.perform(o, x, y) {
					return
				}
				pc = r.pc
				continue
			}
			v = pure(o, x, y)
		}
		if v.bits &= o.mask; x.label|y.label != 0 {
			v.label = r.taint.derive(o, x, &regs[o.y], &regs[o.z], v.bits)
		}
		regs[o.dst] = v
		pc++
	}
}

func either(x, y *value) origin {
	if x.origin != 0 {
		return x.origin
	}
	return y.origin
}

func truth(holds bool) (v value) {
	if holds {
		v.bits = 1
	}
	return v
}

func pure(o *op, x, y *value) value {
	v := value{bits: o.eval(x.bits, y.bits)}
	switch rule := o.code.OriginRule(); {
	case o.code == ir.Same:
		return truth(x.bits == y.bits && (x.origin == y.origin || x.origin == 0 || y.origin == 0))
	case o.code == ir.ToPointer && x.origin == 0 && v.bits != 0:
		v.origin = device
	case rule == ir.EitherOrigin:
		v.origin = either(x, y)
	case rule != ir.NoOrigin && y.origin == 0:
		v.origin = x.origin
	}
	return v
}

func (o *op) eval(x, y uint64) uint64 { return ir.Eval(o.code, int(o.from), int(o.to), x, y) }
