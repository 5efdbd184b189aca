package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// A handler that lets interrupts in again keeps itself out with a flag:
//
//	if (busy) return;
//	busy = 1; sei(); ... busy = 0;
//
// It holds that latch from its store until its next write there. An arrival of it in the meantime finds the
// flag set, provided that whoever else clears the flag has closed the handler's line for good.

type latch struct {
	cell
	holder *Context
	store  *ir.Instr
	// closed has the lines that were closed as the flag was cleared behind the holder's back.
	closed []ir.Bits
	broken bool
}

// latchSet has a bit for each of analysis.latches.
type latchSet uint8

const mostLatches = 8

// latching is how an activation stands to the latches.
type latching struct {
	held, mayHold     latchSet // by itself
	inside, mayInside latchSet // by one that it has interrupted
}

func (l latching) join(m latching) latching {
	return latching{l.held & m.held, l.mayHold | m.mayHold, l.inside & m.inside, l.mayInside | m.mayInside}
}

// nested returns the latching of a handler that arrives.
func (l latching) nested() latching {
	return latching{inside: l.held | l.inside, mayInside: l.mayHold | l.mayInside}
}

// actor is who makes an access, as far as that bears on whom it interrupts and who interrupts it.
type actor struct {
	context *Context
	guarded latchSet // whoever interrupts it is inside these
	within  latchSet // it may be inside these
	closed  bitset   // by Context.index: handlers whose lines are closed throughout the access
}

func (r *run) actor() actor {
	return actor{context: r.in.Context, guarded: r.machine.nested().inside, within: r.machine.mayInside}
}

func (a *analysis) mayCutIn(intruder, victim actor) bool {
	if c := intruder.context; c.line != nil && !c.reopened && victim.closed.has(c.index) {
		return false
	}
	return victim.guarded&^intruder.within == 0 && a.mayInterrupt(intruder.context, victim.context)
}

func (a *analysis) findLatches() {
	for _, c := range a.handlers {
		if !c.Handler.Reentrant || a.crowd != nil || len(a.latches) == mostLatches {
			continue
		}
		if store := a.latchingStore(c.Func); store != nil {
			o := a.objects[store.Args[0].Origin]
			a.latches = append(a.latches, latch{cell: cell{o.ID, bytesAt(int64(store.Args[0].Bits-o.Address), int64(store.Size))}, holder: c, store: store})
		}
	}
}

// latchingStore returns the last store of a number, to a variable that the function has read, before it first unmasks.
func (a *analysis) latchingStore(f *ir.Function) (store *ir.Instr) {
	var read []ir.Operand
	for instr := range f.Instructions() {
		switch {
		case !instr.Op.IsAccess() || instr.Args[0].Origin == 0 || instr.Before+instr.After > 0:
		case a.program.Sites[instr.Site].Action == ir.Unmasks:
			return store
		case instr.Op == ir.Load && a.objects[instr.Args[0].Origin].Storage == ir.Static:
			read = append(read, instr.Args[0])
		case instr.Op == ir.Store && instr.Args[1].Reg == 0 && instr.Args[1].Origin == 0 && slices.Contains(read, instr.Args[0]):
			store = instr
		}
	}
	return nil
}

func (l *latch) value() value.Value {
	return value.Of(value.Exactly(8*l.store.Size, l.store.Args[1].Bits))
}

// latched returns what a handler knows of its flag as it arrives.
func (a *analysis) latched(c *Context, inside latchSet) []recent {
	for i, l := range a.latches {
		if l.holder == c && inside>>i&1 != 0 && !l.broken {
			return []recent{{knowledge: &knowledge{cell: l.cell, value: l.value(), until: l.store.ID}}}
		}
	}
	return nil
}

// unlatch looks at any write to some bytes.
func (r *run) unlatch(id ir.ObjectID, p footprint) {
	for i := range r.latches {
		l, bit := &r.latches[i], latchSet(1)<<i
		if l.object != id || l.at.overlap(p) == apart {
			continue
		}
		// What is known of memory may rest on the latch.
		r.forget(func(*knowledge) bool { return true })
		if r.machine.held &^= bit; r.machine.mayInside&bit == 0 {
			continue
		}
		gates := l.holder.Handler.Gates
		closed := slices.IndexFunc(gates, func(gate ir.Bits) bool {
			return r.isLine(gate) && !r.hardware.outcomesAt(r.machine.control, gate.Address).opens(&gate)
		})
		if closed < 0 {
			r.breakLatch(l)
		} else {
			l.closed = union(l.closed, gates[closed:closed+1])
		}
	}
}

// relatch looks at a store that certainly goes to a cell, after unlatch has.
func (r *run) relatch(instr *ir.Instr, c cell) {
	for i, l := range r.latches {
		switch bit := latchSet(1) << i; {
		case l.cell != c:
		case l.store == instr && l.holder == r.in.Context:
			r.machine.held, r.machine.mayHold = r.machine.held|bit, r.machine.mayHold|bit
		default:
			r.machine.mayHold &^= bit
		}
	}
}

func (a *analysis) breakLatch(l *latch) {
	if !l.broken {
		l.broken = true
		a.reconsiderHandlers()
	}
}

// checkLatches breaks those whose holder's line a handler may open again, and reports whether there are any.
func (a *analysis) checkLatches() (broke bool) {
	for i := range a.latches {
		l := &a.latches[i]
		for _, gate := range l.closed {
			if !l.broken && slices.ContainsFunc(a.handlers, func(c *Context) bool { return a.hardware.outcomesAt(c.writes, gate.Address).opens(&gate) }) {
				a.breakLatch(l)
				broke = true
			}
		}
	}
	return broke
}
