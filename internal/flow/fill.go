package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// memset clears a structure a byte at a time. As with an access in pieces, only a context that comes in
// between can see a member half cleared, so the stores of such a fill count as one write of all its bytes.

// fill is the stores that put one value into size bytes from base on.
type fill struct {
	base ir.Operand
	size ir.Operand
	// stores has those of an unrolled one.
	stores []*ir.Instr
	last   *ir.Instr // the store after which, or the branch on whose way out, all bytes are written
}

// planFills finds the fills of a function, and notes them under each of their stores and their last branch.
func (l *layout) planFills(f *ir.Function) {
	note := func(instr *ir.Instr, one *fill) {
		if l.fills == nil {
			l.fills = map[*ir.Instr]*fill{}
		}
		l.fills[instr] = one
	}
	for _, b := range f.Blocks {
		if store, one := fillingLoop(b); one != nil {
			note(store, one)
			note(one.last, one)
		}
		for i := 0; i < len(b.Instrs); i++ {
			stores, one, end := fillingRun(b.Instrs[i:])
			if len(stores) > 1 {
				for _, store := range stores {
					note(store, one)
				}
				i += end - 1
			}
		}
	}
}

func storesByte(instr *ir.Instr) bool {
	return instr.Op == ir.Store && instr.Size == 1 && instr.Before+instr.After == 0 && instr.Args[1].Reg == 0 && instr.Args[1].Origin == 0
}

// fillingRun matches the turns of an unrolled memset at the start of some instructions, and returns how many those are.
func fillingRun(instrs []*ir.Instr) (stores []*ir.Instr, one *fill, end int) {
	if !storesByte(instrs[0]) {
		return nil, nil, 0
	}
	first := instrs[0]
	base := first.Args[0]
	for stores, end = []*ir.Instr{first}, 1; end < len(instrs)-1; end++ {
		next, want := end, base
		want.Bits += uint64(len(stores))
		if add := instrs[next]; base.Reg != 0 {
			if add.Op != ir.Add || add.Args[0] != base || add.Args[1] != ir.Const(int(base.Width), uint64(len(stores))) || add.Dst == base.Reg {
				break
			}
			next, want = next+1, first.Block.Func.Use(add.Dst)
		}
		if store := instrs[next]; !storesByte(store) || store.Site != first.Site || store.Args[0] != want || store.Args[1] != first.Args[1] {
			break
		}
		stores, end = append(stores, instrs[next]), next
	}
	return stores, &fill{stores: stores, base: base, size: ir.Const(int(base.Width), uint64(len(stores))), last: stores[len(stores)-1]}, end
}

// fillingLoop matches `for (i = 0; i < n; i++) base[i] = c` at the head of a loop.
func fillingLoop(head *ir.Block) (*ir.Instr, *fill) {
	if !head.IsHeader() || head.Loop.Last != head.Index+1 || len(head.Instrs) != 2 || len(head.Preds) != 2 {
		return nil, nil
	}
	body, before := head.Func.Blocks[head.Index+1], head.Preds[0].Instrs
	test, branch := head.Instrs[0], head.Instrs[1]
	if test.Op != ir.ULt || branch.Op != ir.Branch || branch.Args[0].Reg != test.Dst || head.Succs[0] != body ||
		len(body.Instrs) != 4 || len(body.Preds) != 1 || len(before) < 2 || head.Preds[0] == body {
		return nil, nil
	}
	i, n := test.Args[0], test.Args[1]
	start, address, store, next := before[len(before)-2], body.Instrs[0], body.Instrs[1], body.Instrs[2]
	if i.Reg == 0 || start.Op != ir.Copy || start.Dst != i.Reg || start.Args[0] != ir.Const(int(i.Width), 0) ||
		address.Op != ir.Add || address.Args[1] != i || !storesByte(store) || store.Args[0].Reg != address.Dst ||
		next.Op != ir.Add || next.Dst != i.Reg || next.Args[0] != i || next.Args[1] != ir.Const(int(i.Width), 1) || body.Instrs[3].Op != ir.Jump {
		return nil, nil
	}
	base := address.Args[0]
	for _, reg := range []ir.Reg{i.Reg, address.Dst, test.Dst} {
		if reg == base.Reg || reg == n.Reg || address.Dst == i.Reg {
			return nil, nil
		}
	}
	return store, &fill{base: base, size: n, last: branch}
}

// filled returns the bytes of the fill that an instruction belongs to, if they are certain.
func (r *run) filled(instr *ir.Instr) (*fill, value.Part, cell, bool) {
	one := r.in.layout.fills[instr]
	if one == nil || one.base.Reg != 0 && !r.segment.knows(one.base.Reg, instr) {
		return nil, value.Part{}, cell{}, false
	}
	base, size := r.operand(one.base), r.operand(one.size).Bits()
	if !size.Single() || size.Start < 2 || size.Start > 1<<30 {
		return nil, value.Part{}, cell{}, false
	}
	c, certain := r.cellAt(base, int(size.Start))
	if !certain || r.objects[c.object].isRecord {
		return nil, value.Part{}, cell{}, false
	}
	return one, base.Parts[0], c, true
}

// storeFilling does a store as part of its fill, if it can.
func (r *run) storeFilling(instr *ir.Instr, data value.Value) bool {
	one, part, c, ok := r.filled(instr)
	// One write of all the bytes would show those that a birth replaces.
	if !ok || slices.ContainsFunc(one.stores, func(store *ir.Instr) bool { return r.births[store] != 0 }) {
		return false
	}
	r.disturb(part, c.at)
	key := r.writeKey(part, footprint{c.at.first, c.at.end() - 1, 1, 1})
	key.fills, key.split, key.closed = true, r.gap.company() != 0, r.closedIn(r.gap)
	r.put(key, data)
	if instr == one.last {
		r.noteWritten(&r.machine, c, data)
	}
	return true
}

// finishFill notes, on the way out of a loop, that it has written all the bytes that it fills.
func (r *run) finishFill(m *machine) {
	if _, _, c, ok := r.filled(r.segment.last()); ok {
		r.noteWritten(m, c, value.Value{})
	}
}
