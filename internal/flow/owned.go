package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// An activation follows the instance of a Local or Heap object that it made last, as long as it never holds
// pointers to two: which bytes it has written, whether it has freed it, and whether it has stored its address.

// ownership is the part of an object that serves this.
type ownership struct {
	several bool   // an activation may hold private pointers to two instances at once
	facts   bitset // the numbers in machine.own that concern it
	// whenShared has the cells that are written whenever the address of an instance is stored, if shared is set.
	whenShared bitset
	shared     bool
}

// Two cells of no bytes stand for the facts that a Heap instance has not been freed, and that its address has not been stored.
var (
	alive    = footprint{first: -1}
	unshared = footprint{first: -2}
)

// isPrivate reports whether a pointer can only be to an instance that the running activation made.
func isPrivate(part value.Part) bool { return part.Allocated && !part.Loose }

func (a *analysis) isLatest(part value.Part) bool {
	return isPrivate(part) && !a.objects[part.Object].several
}

// fact returns the set of alive or unshared for an object. It is empty if that has no number.
func (a *analysis) fact(o *object, which footprint) bitset {
	if number, ok := a.marks.numbers[cell{o.ID, which}]; ok {
		return only(number)
	}
	return ""
}

func (a *analysis) knows(m *machine, part value.Part, which footprint) bool {
	number, ok := a.marks.numbers[cell{part.Object, which}]
	return ok && !a.objects[part.Object].several && m.own.has(number)
}

// renew begins to follow a new instance.
func (r *run) renew(alloc *ir.Instr, o *object) {
	o.lifetime.add(r.place)
	held := r.keepsAcross(alloc, o.ID)
	r.forget(func(k *knowledge) bool { return k.object == o.ID })
	r.machine.own = r.machine.own.minus(o.facts)
	if o.Storage == ir.Heap {
		number, numbered := r.mark(cell{o.ID, alive}, true)
		if held = held || !numbered; numbered {
			r.marks.heaps[number] = o
		}
		r.mark(cell{o.ID, unshared}, true)
		r.machine.own = r.machine.own.union(r.fact(o, alive)).union(r.fact(o, unshared))
		r.in.conduct.write(r, ir.Span{Object: o.ID, To: largestObject})
		r.in.conduct.handle(r, "", r.fact(o, alive))
	}
	if held || r.passedIn(o.ID) {
		r.multiply(o)
	}
}

// keepsAcross reports whether a private pointer to an object may be used after an instruction of the running segment.
func (r *run) keepsAcross(at *ir.Instr, id ir.ObjectID) bool {
	set := []ir.Reg{0, at.Dst}
	isKept := func(reg ir.Reg) bool { return !slices.Contains(set, reg) && holds(r.regs[reg], id) }
	for _, later := range r.segment.instrs[at.ID-r.segment.instrs[0].ID+1:] {
		if slices.ContainsFunc(later.Args, func(arg ir.Operand) bool { return isKept(arg.Reg) }) {
			return true
		}
		set = append(set, later.Dst)
	}
	return slices.ContainsFunc(r.segment.succs, func(next int32) bool { return slices.ContainsFunc(r.in.layout.segments[next].live, isKept) })
}

func holds(v value.Value, id ir.ObjectID) bool {
	return slices.ContainsFunc(v.Parts, func(part value.Part) bool { return part.Object == id && part.Own })
}

func (a *analysis) multiply(o *object) {
	if !o.several {
		o.several = true
		a.wake(&o.lifetime)
	}
}

// share notes that a value goes where the private pointers in it are no longer followed.
func (r *run) share(v value.Value) {
	for _, part := range v.Parts {
		if !part.Own {
			continue
		}
		o := r.objects[part.Object]
		o.lifetime.add(r.place)
		r.lose(r.fact(o, unshared))
		if o.discarded && !o.freed && !r.knows(&r.machine, part, alive) {
			o.freed = true
			r.wake(&o.lifetime)
		}
		written := r.machine.own.intersect(o.facts)
		if o.several {
			written = ""
		}
		if o.shared {
			written = written.intersect(o.whenShared)
		}
		if !o.shared || written != o.whenShared {
			o.shared, o.whenShared = true, written
			r.wake(&o.lifetime)
		}
	}
}

func (r *run) lose(facts bitset) {
	r.machine.own = r.machine.own.minus(facts)
	r.in.conduct.handle(r, facts, "")
}

// lend returns the facts about the instances to which a callee gets pointers.
func (r *run) lend(args []value.Value) (facts bitset) {
	if r.machine.own == "" {
		return ""
	}
	for _, arg := range args {
		for _, part := range arg.Parts {
			if part.Own {
				facts = facts.union(r.objects[part.Object].facts)
			}
		}
	}
	return facts.intersect(r.machine.own)
}

// takeBack returns the facts that a call leaves as they were.
func (r *run) takeBack(call *ir.Instr, own bitset, callee *conduct) bitset {
	own = own.minus(callee.handles)
	for number := range callee.allocates.all() {
		o := r.marks.heaps[number]
		o.lifetime.add(r.place)
		own = own.minus(o.facts)
		if r.keepsAcross(call, o.ID) {
			r.multiply(o)
		}
	}
	return own
}

// release frees an instance behind the back of the other pointers to it.
func (r *run) release(part value.Part, o *object) {
	before := o.deaths
	o.lifetime.add(r.place)
	switch {
	case part.Loose:
		o.freed, o.freedLoosely = true, true
	case r.knows(&r.machine, part, unshared):
		o.discarded = true
	default:
		o.freed = true
	}
	if r.lose(r.fact(o, alive)); o.deaths != before {
		r.wake(&o.lifetime)
	}
}
