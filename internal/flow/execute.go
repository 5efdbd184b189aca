package flow

import (
	"math"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// frame is the registers of one call.
type frame struct {
	origins []*ir.Object
	fn      *ir.Function
	regs    []value.Value
	lawful  bool // the program is taken to keep to the rules of C
}

func (f *frame) operand(arg ir.Operand) value.Value {
	if arg.Reg != 0 {
		return f.regs[arg.Reg]
	}
	bits := value.Exactly(int(arg.Width), arg.Bits)
	if arg.Origin == 0 {
		return value.Of(bits)
	}
	return value.Into(f.origins[arg.Origin], bits)
}

func (f *frame) known(arg ir.Operand) known {
	n := f.operand(arg).Bits()
	return known{n.Zeros, n.Ones}
}

// compute evaluates a pure instruction or an Input.
func (f *frame) compute(instr *ir.Instr) value.Value {
	width := f.fn.Regs[instr.Dst].Width
	if instr.Op == ir.Input {
		return value.Of(value.Any(width))
	}
	x, last := f.operand(instr.Args[0]), f.operand(instr.Args[len(instr.Args)-1])
	if f.lawful && instr.Limit != 0 {
		return f.index(instr, width, x, last)
	}
	if f.lawful && instr.Op == ir.ToPointer && isNearNull(x.Plain) {
		return x.Resize(width)
	}
	if instr.Op != ir.Select {
		return value.Apply(instr.Op, width, x, last)
	}
	switch condition := x.Bits(); {
	case condition.Is(0):
		return last
	case condition.Is(1):
		return f.operand(instr.Args[1])
	default:
		return f.operand(instr.Args[1]).Join(last)
	}
}

// run executes one segment at a time.
type run struct {
	*analysis
	frame
	place     place
	in        *Instance
	segment   *segment
	machine   machine
	gap       *gap
	attempt   attempt
	transit   transit
	gathering bool // the load under way is of all the pieces of a wide one
	weak      bool // the store under way is an atomic one that orders nothing for certain
	recent    []recent
	pointees  []pointee
	tested    []testedCell
	heralds   []herald
	undo      []savedRegister
	// These two only save allocations.
	carried, unrefined []recent
}

func (r *run) execute(p place) {
	in := p.instance
	n := &in.nodes[p.segment]
	r.place, r.in, r.fn, r.segment = p, in, in.Func, &in.layout.segments[p.segment]
	r.machine, r.attempt, r.recent = n.entry, attempt{}, append(r.recent[:0], n.recent...)
	r.transit, r.tested, r.heralds = transit{}, r.tested[:0], r.heralds[:0]
	for i, reg := range r.segment.live {
		r.regs[reg] = n.regs[i].Value
	}
	r.pointees = append(r.pointees[:0], n.pointees...)
	r.resumeTests()
	r.beginTurn()
	r.work += len(r.segment.instrs) + len(r.segment.live)
	r.settle(false)
	if r.stack[len(r.stack)-1] != in {
		// Handlers are waiting to be analysed, and going on without their effects would be in vain.
		n.gap = r.gap // so that no sweep puts them to rest
		r.schedule(p)
		return
	}
	finished := r.executeBody()
	n.gap, n.control, n.phases = r.gap, r.machine.control, r.machine.phases
	if finished {
		r.transfer(n)
	}
}

// executeBody reports whether the end of the segment can be reached.
func (r *run) executeBody() bool {
	next := r.segment.from
	for _, instr := range r.segment.instrs {
		if instr.Dst == r.attempt.result {
			r.attempt = attempt{}
		}
		var result value.Value
		switch {
		case r.transit.wide != nil && r.transit.joiner == instr:
			result = r.transit.value
		case instr.Op.IsPure() || instr.Op == ir.Input:
			if instr.Dst == 0 {
				continue
			}
			result = r.compute(instr)
		case isStep(instr.Op):
			s := &r.in.steps[next]
			next++
			if !r.executeStep(instr, s) {
				return false
			}
			result = s.result
		case instr.Op == ir.AtomicEnd && r.machine.atomic > 0:
			r.machine.atomic--
			r.settle(false)
		}
		if instr.Dst != 0 && instr.Op != ir.Call {
			r.unanchor(instr.Dst)
			if r.regs[instr.Dst] = result; result.Empty() {
				return false
			}
		}
	}
	return true
}

// executeStep records and performs one step, and reports whether execution can go on.
func (r *run) executeStep(instr *ir.Instr, s *step) bool {
	if instr.Op == ir.Wait || instr.Op == ir.Lock {
		s.patience = patiences(r.operand(instr.Args[1]).Bits())
		r.settle(s.patience != 1<<ir.NoWait)
	}
	r.noteSave(instr, s)
	s.reached, s.machine, s.gap = true, r.machine, r.gap
	if instr.Op.IsEvent() && r.machine.atomic == 0 {
		r.machine.yielding = false
	}
	if isKnown := s.address.Single() && instr.Op.IsAccess() && instr.Args[0].Reg == 0; len(instr.Args) > 0 && !isKnown {
		s.address = r.operand(instr.Args[0])
	}
	if instr.Op.IsAccess() {
		s.address = r.tame(s.address)
		r.beginWide(instr, s)
	}
	passes := r.perform(instr, s)
	if r.synchronises(instr, s) {
		r.machine.may = r.machine.may.minus(only(starting))
	}
	if r.machine != s.machine || s.gap != nil && s.gap.mode == blocked {
		r.settle(false)
	}
	r.expose(r.gap.company())
	return passes
}

func (r *run) perform(instr *ir.Instr, s *step) bool {
	switch instr.Op {
	case ir.Load:
		if r.transit.wide != nil {
			s.result = r.pieceOf(instr).Resize(r.widthOf(instr.Dst))
		} else {
			s.result = r.loadStep(instr, s, instr.Size).Resize(r.widthOf(instr.Dst))
		}
	case ir.Store, ir.SetBits:
		r.store(instr, s)
	case ir.Alloc:
		s.result = r.allocate(instr)
	case ir.Free:
		r.free(s.address)
	case ir.Extent:
		s.result = r.extent(s.address, r.widthOf(instr.Dst))
	case ir.Assert:
		s.data = r.known(instr.Args[0])
	case ir.Unsupported:
		s.result = value.Of(value.Any(r.widthOf(instr.Dst)))
		r.havoc(instr, s)
	case ir.AtomicBegin:
		r.openAtomic()
	case ir.Self:
		s.result = r.self()
	case ir.Spawn:
		r.spawn(instr, s)
	case ir.Wait:
		return r.wait(s)
	case ir.Lock:
		r.lock(instr, s)
	case ir.Unlock:
		r.unlock(s)
	}
	return true
}

func (r *run) widthOf(reg ir.Reg) int {
	if reg == 0 {
		return 64
	}
	return r.fn.Regs[reg].Width
}

func (r *run) openAtomic() {
	if r.machine.atomic < math.MaxUint8 {
		r.machine.atomic++
	}
}

// transfer follows the last instruction of the segment.
func (r *run) transfer(n *node) {
	switch last := r.segment.last(); last.Op {
	case ir.Branch:
		r.noteBounds()
		r.follow(0, 1)
		r.follow(1, 0)
	case ir.Assume:
		r.follow(0, 1)
	case ir.Call:
		r.call(last, n)
	case ir.Return, ir.Exit:
		result := value.Of(value.Exactly(64, 0))
		if len(last.Args) > 0 {
			result = r.operand(last.Args[0]).Resize(64)
		}
		r.end(last.Op, result)
	case ir.Halt:
	default:
		r.leave(0, r.machine)
	}
}

// leave carries the live registers and a machine to a successor.
func (r *run) leave(edge int, m machine) {
	to := r.segment.succs[edge]
	r.in.nodes[r.place.segment].edges |= 1 << edge
	next, n, backward := &r.in.layout.segments[to], &r.in.nodes[to], to <= r.place.segment
	r.enterLoop(&m, next.block)
	defer r.rollBack(len(r.undo))
	r.pace(next)
	changed := n.keepPointees(r.pointees, next.live, backward)
	changed = r.admit(n, m, r.carry(next, backward), len(next.live), backward) || changed
	for i, reg := range next.live {
		if !backward {
			changed = n.regs[i].Include(r.regs[reg]) || changed
		} else {
			changed = r.grow(&n.regs[i], r.regs[reg], r.Params.Flow.LoopDelay, r.in.layout.thresholds) || changed
		}
	}
	if changed {
		r.schedule(place{r.in, to})
	}
}
