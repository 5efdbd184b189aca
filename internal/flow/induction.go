package flow

import (
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// In `while (n--) *p++ = 0` no test bounds p. But n bounds the turns, and they bound p.

// induction is a register that a loop changes only by adding, or shifting right by, a constant, in one place.
type induction struct {
	reg    ir.Reg
	step   int64
	block  *ir.Block
	shifts bool
	always bool // in every turn that comes back to the head
}

// stride is the inductions of a loop that has several, and that is entered only at its head.
type stride struct {
	*ir.Loop
	inductions []induction
}

// strider is a stride in one instance.
type strider struct {
	starts []value.Growing // by induction: its values as the loop is entered
	users  watchers        // of starts
	atEnd  watchers        // of the values at the head: its last segment, if it has several
}

// planStrides looks only at loops of so many blocks, which keeps the cost linear.
func (l *layout) planStrides(f *ir.Function, longest int) {
	for _, head := range f.Blocks {
		loop := head.Loop
		if loop == nil || loop.First != head.Index || loop.Last-loop.First >= longest {
			continue
		}
		live := l.segments[l.firstOf[head.Index]].live
		inductions := slices.DeleteFunc(inductionsOf(f, loop), func(i induction) bool { return !slices.Contains(live, i.reg) })
		if len(inductions) > 1 {
			if l.strides == nil {
				l.strides = map[*ir.Block]*stride{}
			}
			l.strides[head] = &stride{loop, inductions}
		}
	}
}

func inductionsOf(f *ir.Function, loop *ir.Loop) (found []induction) {
	blocks, settings := f.Blocks[loop.First:loop.Last+1], map[ir.Reg]int{}
	for _, b := range blocks {
		if b != blocks[0] && slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return !loop.Contains(pred) }) {
			return nil
		}
		for _, instr := range b.Instrs {
			settings[instr.Dst]++
			if b.Loop != loop || !slices.Contains([]ir.Op{ir.Add, ir.Sub, ir.LShr}, instr.Op) || instr.Dst != instr.Args[0].Reg || instr.Args[1].Reg != 0 || instr.Args[1].Origin != 0 {
				continue
			}
			step := ir.Signed(instr.Args[1].Bits, int(instr.Args[1].Width))
			if instr.Op == ir.Sub {
				step = -step
			}
			if shifts := instr.Op == ir.LShr; step != 0 && max(step, -step)>>20 == 0 && (!shifts || step > 0) {
				found = append(found, induction{instr.Dst, step, b, shifts, !isBypassed(blocks, b)})
			}
		}
	}
	return slices.DeleteFunc(found, func(i induction) bool { return settings[i.reg] > 1 })
}

// isBypassed reports whether an edge of a loop leads past one of its blocks, forward or back to the head.
func isBypassed(blocks []*ir.Block, b *ir.Block) bool {
	head := blocks[0]
	return slices.ContainsFunc(blocks[:b.Index-head.Index], func(earlier *ir.Block) bool {
		return slices.ContainsFunc(earlier.Succs, func(succ *ir.Block) bool { return succ == head || succ.Index > b.Index && head.Loop.Contains(succ) })
	})
}

func (r *run) strider(s *stride) *strider {
	if r.in.striders[s] == nil {
		if r.in.striders == nil {
			r.in.striders = map[*stride]*strider{}
		}
		r.in.striders[s] = &strider{starts: make([]value.Growing, len(s.inductions))}
	}
	return r.in.striders[s]
}

// pace looks at the way from the running segment to another. Into a loop, it notes where the inductions
// start. On from the head of one, it narrows them, as r.undo records.
func (r *run) pace(to *segment) {
	if r.in.layout.strides == nil || !r.segment.last().Op.IsTerminator() {
		return
	}
	from := r.segment.block
	if s := r.in.layout.strides[from]; s != nil && s.Contains(to.block) {
		r.narrowInductions(s, to, from)
	}
	if s := r.in.layout.strides[to.block]; s != nil && !s.Contains(from) {
		state := r.strider(s)
		for k, i := range s.inductions {
			if r.grow(&state.starts[k], r.regs[i.reg], r.Params.Flow.CallDelay, r.in.layout.thresholds) {
				r.wake(&state.users)
			}
		}
	}
}

// beginTurn narrows the inductions, if the running segment is the first of a loop.
func (r *run) beginTurn() {
	if s := r.in.layout.strides[r.segment.block]; s != nil && r.in.layout.firstOf[s.First] == r.place.segment {
		r.wake(&r.strider(s).atEnd)
		r.narrowInductions(s, r.segment, nil)
		r.undo = r.undo[:0]
	}
}

// narrowInductions bounds the inductions that are live in a segment by the counter that allows the fewest
// turns. If head is not nil, one more turn has come as far as its end.
func (r *run) narrowInductions(s *stride, to *segment, head *ir.Block) {
	state, counter, turns := r.strider(s), -1, uint64(1<<20)
	if state.users.add(r.place); r.in.layout.firstOf[s.First] != r.place.segment {
		state.atEnd.add(r.place)
	}
	for k, i := range s.inductions {
		if n, ok := r.turnsBy(s, k, to, i.block == head); ok && n < turns {
			counter, turns = k, n
		}
	}
	for k, i := range s.inductions {
		if counter < 0 || k == counter || i.shifts || !slices.Contains(to.live, i.reg) {
			continue
		}
		steps, width := turns, r.fn.Regs[i.reg].Width
		if i.block == head {
			steps++
		}
		moved := value.Compute(ir.Mul, width, value.Between(64, 0, steps).Resize(width), value.Exactly(width, uint64(i.step)))
		if reach := r.regs[i.reg].Meet(value.Apply(ir.Add, width, state.starts[k].Value, value.Of(moved))); !reach.Empty() {
			r.narrow(r.fn.Use(i.reg), reach)
		}
	}
}

// turnsBy returns how many turns the loop has completed at most, going by one induction, which may have moved once more.
func (r *run) turnsBy(s *stride, k int, to *segment, moved bool) (uint64, bool) {
	i, first := s.inductions[k], r.in.layout.firstOf[s.First]
	if !i.always || !slices.Contains(to.live, i.reg) {
		return 0, false
	}
	now, start := r.regs[i.reg].Bits(), r.in.striders[s].starts[k].Bits()
	if _, most := start.Bounds(); i.shifts {
		// As long as a bit is left, no more have been shifted out than lay below the highest.
		return uint64(max(bits.Len64(most), 1)-1) / uint64(i.step), !start.Empty() && !now.Has(0)
	}
	// All its values lie on one arc, and no step leaps the rest of the circle: so it has not wrapped.
	at := slices.Index(r.in.layout.segments[first].live, i.reg)
	arc := r.in.nodes[first].regs[at].Bits().Join(start).Join(now)
	size, mask := uint64(max(i.step, -i.step)), ir.Mask(arc.Width)
	if start.Empty() || size > mask || arc.Span > mask-size {
		return 0, false
	}
	lo, hi := start.Plus(-arc.Start), now.Plus(-arc.Start)
	if i.step < 0 {
		lo, hi = hi, lo
	}
	least, _ := lo.Bounds()
	_, most := hi.Bounds()
	steps := (max(most, least) - least) / size
	if moved && steps > 0 {
		steps--
	}
	return steps, true
}
