package flow

import (
	"encoding/binary"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// A store through a pointer that may point at any element of an array replaces nothing for certain:
//
//	ep = &endpoints[n]; ep->length = 0; start(ep);
//
// A load through the same pointer reads it back all the same, in the call or in a callee that is given the pointer.

// anchor is an address as a register plus a constant.
type anchor struct {
	base   ir.Reg
	offset uint64
}

// pointee is what a call knows of the bytes at an anchor. The footprint of its cell holds all that they may be.
type pointee struct {
	anchor
	*knowledge
	exposed intruders // who may have run since
	changes uint8     // on a cycle
}

// anchorOf returns that of an operand of an instruction, as far as its segment tells. A constant has no base.
func (s *segment) anchorOf(arg ir.Operand, user *ir.Instr) anchor {
	before := s.instrs[:user.ID-s.instrs[0].ID]
	for i, instr := range slices.Backward(before) {
		if instr.Dst != arg.Reg || arg.Reg == 0 {
			continue
		}
		if instr.Op != ir.Add || instr.Args[0].Reg == 0 || instr.Args[1].Reg != 0 || instr.Args[1].Origin != 0 ||
			slices.ContainsFunc(before[i:], func(later *ir.Instr) bool { return later.Dst == instr.Args[0].Reg }) {
			break
		}
		return anchor{instr.Args[0].Reg, instr.Args[1].Bits}
	}
	return anchor{base: arg.Reg}
}

// findAnchors notes those of the stores whose pointer the function goes on to read through or to pass on.
func (l *layout) findAnchors() {
	var loaded map[anchor]bool
	var passed map[ir.Reg]bool
	for i := len(l.segments) - 1; i >= 0; i-- {
		s := &l.segments[i]
		for _, instr := range slices.Backward(l.steps[s.from:s.to]) {
			switch {
			case instr.Op == ir.Call:
				for _, arg := range instr.Args[1:] {
					if arg.Reg != 0 {
						setIn(&passed, arg.Reg, true)
					}
				}
			case !instr.Op.IsAccess() || instr.Args[0].Reg == 0 || instr.Before+instr.After > 0:
			case instr.Op == ir.Load:
				setIn(&loaded, s.anchorOf(instr.Args[0], instr), true)
			case instr.Op == ir.Store:
				if at := s.anchorOf(instr.Args[0], instr); loaded[at] || passed[at.base] {
					setIn(&l.anchors, instr, at)
				}
			}
		}
	}
}

// setIn adds to a map that is made only when it is needed.
func setIn[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}

// notePointee follows a store that has just been made, if it certainly goes to a Static object.
func (r *run) notePointee(instr *ir.Instr, address, data value.Value) {
	at, worthwhile := r.in.layout.anchors[instr]
	if !worthwhile || r.weak || len(r.pointees) >= r.Params.Flow.Forwarded || len(address.Parts) != 1 || !address.Plain.Empty() {
		return
	}
	o := r.objects[address.Parts[0].Object]
	if p, _, all := r.reach(address.Parts[0], instr.Size); all && o.Storage == ir.Static && !o.ReadOnly && !o.isRecord {
		r.pointees = append(r.pointees, pointee{anchor: at, knowledge: &knowledge{cell: cell{o.ID, p}, value: data.Loosen(anyObject)}})
	}
}

// loadPointee returns what a load gives, if it is of a pointee.
func (r *run) loadPointee(instr *ir.Instr) (value.Value, bool) {
	if len(r.pointees) == 0 || instr.Before+instr.After > 0 {
		return value.Value{}, false
	}
	at := r.segment.anchorOf(instr.Args[0], instr)
	i := slices.IndexFunc(r.pointees, func(m pointee) bool { return m.anchor == at && m.at.size == int64(instr.Size) })
	if i < 0 || r.recall(r.pointees[i].cell) >= 0 {
		return value.Value{}, false
	}
	m := r.pointees[i]
	if m.exposed == 0 {
		return m.value, true
	}
	since := r.watch(viewKey{
		object: m.object, footprint: m.at, reader: r.actor(), phases: r.machine.phases, intruders: m.exposed, intact: r.disciplined && r.isPointer(instr),
	})
	return m.value.Join(since.Value), !since.mixed
}

// unanchor drops the pointees of a register that has been given another value.
func (r *run) unanchor(reg ir.Reg) {
	if len(r.pointees) > 0 {
		r.pointees = slices.DeleteFunc(r.pointees, func(m pointee) bool { return m.base == reg })
	}
}

// handOn returns the pointees that a function finds at its parameters.
func (r *run) handOn(call *ir.Instr, f *ir.Function) (pointees []pointee) {
	for _, m := range r.pointees {
		for i, arg := range call.Args[1:min(len(call.Args), 1+len(f.Params))] {
			if arg.Reg == m.base && f.Regs[f.Params[i]].Width == r.fn.Regs[m.base].Width {
				pointees = append(pointees, pointee{anchor: anchor{f.Params[i], m.offset}, knowledge: m.knowledge, exposed: m.exposed})
			}
		}
	}
	return pointees
}

// constantsAt is constantsIn for pointees. Only zeros count, which is what a callee most often tests for.
func constantsAt(pointees []pointee) string {
	var text []byte
	for _, p := range pointees {
		if p.value.Single() && p.value.Plain.Is(0) {
			text = binary.AppendUvarint(binary.AppendUvarint(append(text, '*'), uint64(p.base)), p.offset)
		}
	}
	return string(text)
}

// keepPointees leaves a node with the pointees that it has on one more way into it, too. It must come before admit.
func (n *node) keepPointees(more []pointee, live []ir.Reg, cyclic bool) (changed bool) {
	if !n.reached {
		for _, m := range more {
			if m.changes = 0; slices.Contains(live, m.base) {
				n.pointees = append(n.pointees, m)
			}
		}
		return true
	}
	kept := n.pointees[:0]
	for _, old := range n.pointees {
		i := slices.IndexFunc(more, func(m pointee) bool {
			return m.anchor == old.anchor && m.object == old.object && m.at.size == old.at.size
		})
		joined, ok := old, i >= 0
		if ok {
			joined, ok = old.join(more[i], cyclic)
		}
		if changed = changed || !ok || joined != old; ok {
			kept = append(kept, joined)
		}
	}
	n.pointees = kept
	return changed
}

// join gives up on a value that keeps growing round a cycle.
func (m pointee) join(other pointee, cyclic bool) (pointee, bool) {
	const patience = 8
	m.exposed |= other.exposed
	all, at := value.Growing{Value: m.value}, m.at.hull(other.at)
	grew := all.Include(other.value)
	if grew && cyclic {
		m.changes++
	}
	if grew || at != m.at {
		m.knowledge = &knowledge{cell: cell{m.object, at}, value: all.Value}
	}
	return m, m.changes <= patience
}
