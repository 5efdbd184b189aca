package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// run follows a state to the end of its block, or to a call that matters.
func (s *search) run(id nodeID) {
	n := s.restore(id)
	s.now = id
	ops := s.blocks[n.block.Index][min(int(n.index), len(s.blocks[n.block.Index])):]
	// A gap is like the last one, until the contexts that it admits or the state is another.
	var admitted flow.ContextSet
	for i := range ops {
		o := &ops[i]
		switch {
		case o.effect == nil && !o.Op.IsTerminator():
			if s.keeps(o.Dst) {
				s.assign(o.Dst, s.resultOf(o))
			}
			continue
		case o.effect == nil:
			s.transfer(n.call, ops)
			return
		case !o.effect.Reached:
			return
		case o.Op == ir.Call && !s.call(n.call, o):
			return
		}
		if others := o.effect.Others; others != admitted && others.Len() > 0 {
			s.disturb(others)
			s.intrude(n.call, o)
			admitted = others
		} else if others.Len() > 0 {
			s.current = s.current[:0]
		}
		changed, goesOn := s.perform(n.call, ops[:i+1])
		if !goesOn {
			return
		}
		if changed {
			admitted = flow.ContextSet{}
		}
	}
}

func (m *tracer) resultOf(o *operation) word {
	if o.Op.IsPure() {
		return m.compute(o.Instr)
	}
	return anything
}

// perform does the last of some operations: an event, or a call that does not matter. It reports whether that has used the state, and whether the run goes on.
func (s *search) perform(call *invocation, ops []operation) (used, goesOn bool) {
	o := &ops[len(ops)-1]
	matters := o.Site == s.last || slices.ContainsFunc(o.targets, func(span ir.Span) bool { return s.touches[span.Object] })
	if !matters || !o.Op.IsAccess() {
		if s.keeps(o.Dst) && o.Dst != 0 {
			s.assign(o.Dst, s.staticResult(o))
		}
		if matters && s.kind == race.InvalidAccess {
			s.found = &origin{parent: s.now, at: o.Instr}
		}
		return false, true
	}
	t := s.touched(o)
	if o.Op != ir.Load {
		used = s.store(o, t)
		for i, held := range s.values {
			if used && held != anything && !s.stored[i].admits(held, wordsOfMemory) {
				s.values[i] = anything
			}
		}
	} else if s.keeps(o.Dst) {
		cell := s.cellOf(t)
		result, some := s.load(o, cell)
		if s.assign(o.Dst, result); !some {
			return true, false
		}
		used = cell >= 0
	}
	if !s.tracer.concerns(o) {
		return used, true
	}
	switch before := s.advance; s.observe(o, t) {
	case beginning:
		s.begin(ops, t, s.remember)
		s.push(call, o.Block, o.Index()+1, origin{parent: s.now, at: o.Instr})
		s.advance = before
		s.widen()
	case completion:
		s.found = &origin{parent: s.now, at: o.Instr}
		return true, false
	case frustration:
		return true, false
	}
	return true, true
}

func (m *tracer) staticResult(o *operation) word {
	if o.Op != ir.Load && o.Op != ir.Call {
		return anything
	}
	return m.resized(m.static(o), o.Dst)
}

// transfer follows the terminator that ends some operations.
func (s *search) transfer(call *invocation, ops []operation) {
	o := &ops[len(ops)-1]
	from := origin{parent: s.now, at: o.Instr}
	switch o.Op {
	case ir.Return:
		s.leave(call, o)
	case ir.Jump:
		s.push(call, o.Block.Succs[0], 0, from)
	case ir.Branch:
		for way, next := range o.Block.Succs {
			if !s.Feasible(o.Block, next) || !s.mayBe(s.operand(o.Args[0]), uint64(1-way)) {
				continue
			}
			s.narrow(ops, way, s.remember)
			s.push(call, next, 0, from)
			s.widen()
		}
	}
}

func (s *search) remember(at *word, _ ir.Reg, _ int) {
	s.narrowed = append(s.narrowed, narrowing{at, *at})
}

// widen takes back what has been narrowed for one successor.
func (s *search) widen() {
	for _, n := range slices.Backward(s.narrowed) {
		*n.at = n.before
	}
	s.narrowed = s.narrowed[:0]
}

// call enters the callees that matter, and reports whether there is one that does not.
func (s *search) call(caller *invocation, o *operation) (skips bool) {
	if s.kind == race.InvalidAccess && o.Site == s.last {
		return true
	}
	var args []word
	var waiter nodeID
	for _, in := range s.Callees(o.Instr) {
		if !s.enters(in) {
			skips = true
			continue
		}
		if waiter == 0 {
			for _, arg := range o.Args[1:] {
				args = append(args, s.operand(arg))
			}
			waiter = s.wait(caller, o, waitsForCall)
		}
		s.await(waiter, in, args)
	}
	return skips
}

// What a state can be waiting for.
const (
	waitsForCall = -1 - iota
	waitsForArrival
)

// wait returns a state of the machine that stands before an operation and is not run.
func (s *search) wait(call *invocation, o *operation, reason int32) nodeID {
	s.waiting = reason
	id, _ := s.add(call, o.Block, o.Index(), origin{parent: s.now, at: o.Instr})
	s.waiting = 0
	return id
}

// await has a state go on whenever an instance returns that it starts. The machine is that of the state before and after.
func (s *search) await(waiter nodeID, in *flow.Instance, args []word) {
	w, current := s.nodes[waiter], slices.Clone(s.current)
	defer func() {
		s.restore(waiter)
		s.current = current
	}()
	s.intruding = s.intruding || s.isArrival(waiter)
	callee := &invocation{routine: s.routineOf(in), number: int32(len(s.summaries)), length: s.nodes[s.now].length}
	for i := range s.values {
		if s.passesBy(in, i) {
			s.values[i] = anything
		}
	}
	s.enter(callee, args)
	s.row = append(append(s.row[:0], s.numberOf(in), s.advanceNumber()), s.values...)
	for _, param := range s.Func.Params {
		s.row = append(s.row, s.holding[param])
	}
	if number, fresh := s.entries.number(s.row); !fresh {
		callee = s.summaries[number]
	} else {
		if s.summaries = append(s.summaries, callee); !s.intruding {
			callee.compass = w.call.compass.Into(w.block.Instrs[w.index], in)
		}
		s.push(callee, in.Func.Blocks[0], 0, origin{})
	}
	if slices.Contains(callee.waiters, waiter) {
		return
	}
	callee.waiters = append(callee.waiters, waiter)
	for _, end := range callee.ends {
		s.resume(waiter, end)
	}
}

// passesBy reports whether nothing can touch a cell during a call. Calls that differ only in such cells share a summary.
func (s *search) passesBy(in *flow.Instance, cell int) bool {
	return s.private[cell] != nil && !s.private[cell][in]
}

func (s *search) isArrival(waiter nodeID) bool {
	return s.rows.row(waiter)[rowWaiting] == waitsForArrival
}

func (s *search) numberOf(in *flow.Instance) int32 {
	if s.numbers[in] == 0 {
		s.numbers[in] = int32(len(s.numbers) + 1)
	}
	return s.numbers[in]
}

// leave returns to each state that waits for a call. One that was under way at the start returns to any caller.
func (s *search) leave(call *invocation, o *operation) {
	end := &exit{node: s.now, at: o.Instr, advance: s.advance}
	if len(o.Args) > 0 {
		end.result = s.operand(o.Args[0])
	}
	s.row = append(append(s.row[:0], call.number, s.advanceNumber(), end.result), s.values...)
	if _, fresh := s.exits.number(s.row); !fresh {
		return
	}
	end.values = slices.Clone(s.values)
	call.ends = append(call.ends, end)
	for _, waiter := range call.waiters {
		s.resume(waiter, end)
	}
	if !call.open || !end.begun || s.first == 0 {
		return
	}
	for _, at := range call.Callers {
		caller := s.openCall(at.Instance)
		s.use(caller)
		copy(s.values, end.values)
		s.returned(caller, at.Instr, end, origin{parent: s.now, at: o.Instr})
	}
}

func (s *search) resume(waiter nodeID, end *exit) {
	w := s.restore(waiter)
	instr, before := w.block.Instrs[w.index], s.advance
	from := origin{parent: waiter, at: instr, callee: end}
	for i, held := range end.values {
		if !s.passesBy(s.nodes[end.node].call.Instance, i) {
			s.values[i] = held
		}
	}
	if !s.isArrival(waiter) {
		s.returned(w.call, instr, end, from)
		return
	}
	if end.pending == before.pending {
		return
	}
	s.pending = end.pending
	s.push(w.call, w.block, int(w.index), from)
	// The other access may have been made by an arrival within that one, from a state that neither order shows.
	if s.pending != 0 && s.nests() {
		s.pending, from.granted = 0, true
		s.push(w.call, w.block, int(w.index), from)
	}
}

func (s *search) nests() bool {
	return slices.ContainsFunc(s.intruders, func(inner *flow.Context) bool {
		return slices.ContainsFunc(s.intruders, func(outer *flow.Context) bool {
			return inner.Func == outer.Func && outer.Handler != nil && s.RunsWithin(inner, outer)
		})
	})
}

func (s *search) returned(caller *invocation, call *ir.Instr, end *exit, from origin) {
	if s.advance = end.advance; call.Dst != 0 && s.keeps(call.Dst) {
		s.assign(call.Dst, s.resultAfter(&s.blocks[call.Block.Index][call.Index()], end.result))
	}
	s.push(caller, call.Block, call.Index()+1, from)
}

func (m *tracer) resultAfter(call *operation, result word) word {
	if result == anything {
		return m.staticResult(call)
	}
	return m.resized(result, call.Dst)
}

// intrude lets each intruder that is admitted make its accesses before an operation.
// A handler is followed. A task can stand anywhere, so it is taken to make them.
func (s *search) intrude(call *invocation, o *operation) {
	if s.pending == 0 || s.intruding {
		return
	}
	for _, c := range s.intruders {
		switch pending := s.pending; {
		case !o.effect.Others.Has(c.ID):
		case c.Handler == nil || len(s.byOp[ir.Exit]) > 0:
			s.pending = 0
			s.push(call, o.Block, o.Index(), origin{parent: s.now, at: o.Instr, granted: true})
			s.pending = pending
		default:
			waiter := s.wait(call, o, waitsForArrival)
			for _, root := range c.Roots {
				s.await(waiter, root, nil)
			}
		}
	}
}
