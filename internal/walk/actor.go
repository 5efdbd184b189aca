package walk

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
	"github.com/irqcheck/irqcheck/witness"
)

// actor is one activation.
type actor struct {
	number  int
	context *flow.Context
	stack   []*frame
	record  memory.Value
	atomic  int
	counts  map[*ir.Instr]int
	// last is its latest event, and arrived is set until its first turn is over.
	last    *ir.Instr
	arrived bool
	// assumed holds its frames as they were at the start.
	assumed []assumedFrame
}

type frame struct {
	instance *flow.Instance
	block    *ir.Block
	next     int
	regs     []memory.Value
	compass  window.Compass
	steered  bool
	visits   map[*ir.Block]int
}

type assumedFrame struct {
	at   *ir.Instr
	regs map[ir.Reg]memory.Value
}

func newFrame(in *flow.Instance) *frame {
	return &frame{instance: in, block: in.Func.Blocks[0], regs: make([]memory.Value, len(in.Func.Regs))}
}

func (f *frame) at() *ir.Instr { return f.block.Instrs[f.next] }

func (w *walk) newActor(c *flow.Context) *actor {
	a := &actor{number: len(w.actors), context: c, counts: map[*ir.Instr]int{}, record: w.number(w.program.PointerBits, 0)}
	w.actors = append(w.actors, a)
	return a
}

// assume returns an activation that is under way.
func (w *walk) assume(stack []window.Point) *actor {
	a := w.newActor(stack[0].Instance.Context)
	if a.context.Handler == nil && w.program.Scheduler.Policy != ir.NoTasks {
		span := seqz.RecordOf(w.facts, a.context)
		address := w.program.Objects[span.Object].Address + uint64(span.From)
		a.record = symbolic.Constant(w.b, ir.Operand{Width: uint8(w.program.PointerBits), Origin: span.Object, Bits: address})
	}
	for _, at := range stack {
		f, state := newFrame(at.Instance), at.Instance.Before(at.Instr)
		f.block, f.next = at.Instr.Block, slices.Index(at.Instr.Block.Instrs, at.Instr)
		assumed := assumedFrame{at.Instr, map[ir.Reg]memory.Value{}}
		for _, reg := range w.unroller.Liveness(at.Instance.Func).At(at.Instr) {
			f.regs[reg] = symbolic.AnyOf(w.b, w.program, at.Instance.Func.Regs[reg].Width, state.Register(reg).Set, w.b.Var)
			assumed.regs[reg] = f.regs[reg]
		}
		a.stack, a.assumed = append(a.stack, f), append(a.assumed, assumed)
	}
	return a
}

// arrive returns a new activation of a handler.
func (w *walk) arrive(c *flow.Context) *actor {
	a := w.newActor(c)
	w.setBits(c.Handler.OnEntry)
	a.arrived, a.stack = true, []*frame{newFrame(c.Roots[w.Attempt%len(c.Roots)])}
	return a
}

// steer points an actor at the end of a route.
func (w *walk) steer(a *actor, route window.Route) {
	points := make([]window.Point, len(a.stack))
	for i, f := range a.stack {
		points[i] = window.Point{Instance: f.instance, Instr: f.at()}
	}
	if len(points) == 0 {
		return
	}
	for i, compass := range w.router.Toward(points, route) {
		a.stack[i].compass, a.stack[i].steered, a.stack[i].visits = compass, true, nil
	}
}

// endTurn stops an actor after its latest event, or after its return.
func (w *walk) endTurn(a *actor) {
	turn := witness.Turn{Activation: a.number}
	if len(a.stack) > 0 {
		turn.Until, turn.Count, turn.Inclusive = a.last.ID, a.counts[a.last], true
	}
	if a.arrived {
		turn.Arrives, a.arrived = a.context.Handler, false
	}
	w.execution.Turns = append(w.execution.Turns, turn)
}

// advance runs an actor up to its next event, and returns that. It returns nil if there is none.
func (w *walk) advance(a *actor) *ir.Instr {
	for ; len(a.stack) > 0 && w.fuel > 0; w.fuel-- {
		f := a.stack[len(a.stack)-1]
		instr := f.at()
		if instr.Op.IsEvent() || instr.Op == ir.AtomicEnd {
			return instr
		}
		if !w.execute(a, f, instr) {
			break
		}
	}
	return nil
}

func (w *walk) operand(f *frame, arg ir.Operand) memory.Value {
	if arg.Reg == 0 || f.regs[arg.Reg].Bits == 0 {
		return symbolic.Constant(w.b, arg)
	}
	return f.regs[arg.Reg]
}

func (w *walk) assign(f *frame, reg ir.Reg, v memory.Value) {
	if reg != 0 && v.Bits != 0 {
		f.regs[reg] = memory.Value{Bits: w.b.Resize(v.Bits, f.instance.Func.Regs[reg].Width), Origin: v.Origin}
	}
}

// execute runs an instruction that is no event, and reports whether the actor can go on.
func (w *walk) execute(a *actor, f *frame, instr *ir.Instr) bool {
	var args [3]memory.Value
	for i, arg := range instr.Args[:min(len(args), len(instr.Args))] {
		args[i] = w.operand(f, arg)
	}
	width := f.instance.Func.Regs[instr.Dst].Width
	switch instr.Op {
	case ir.Jump:
		f.block, f.next = f.block.Succs[0], 0
		return true
	case ir.Branch:
		return w.branch(f, args[0].Bits)
	case ir.Call:
		return w.call(a, f, instr, args[0])
	case ir.Return:
		if a.stack = a.stack[:len(a.stack)-1]; len(a.stack) > 0 {
			caller := a.stack[len(a.stack)-1]
			w.assign(caller, caller.at().Dst, args[0])
			caller.next++
		}
		return true
	case ir.Exit, ir.Halt:
		return false
	case ir.Assume:
		if !w.want(args[0].Bits) {
			return false
		}
	case ir.Input:
		a.counts[instr]++
		f.regs[instr.Dst] = w.input(a, instr, w.b.Var(width))
	case ir.Alloc:
		f.regs[instr.Dst] = w.alloc(w.program.Objects[instr.Object])
	case ir.Extent:
		f.regs[instr.Dst] = w.number(width, w.extent(args[0]))
	case ir.Self:
		f.regs[instr.Dst] = a.record
	default:
		f.regs[instr.Dst] = symbolic.Compute(w.b, instr.Op, width, args)
	}
	f.next++
	return true
}

// detour is how many instructions longer a way may be before it is worth changing the state to avoid it.
const detour = 12

// branch takes the way to the goal, if the state can be chosen so.
func (w *walk) branch(f *frame, condition term.Term) bool {
	ways, block := [2]term.Term{condition, w.b.Not(condition)}, f.block
	taken := 1 - int(w.value(condition))
	var distances [2]int
	for i, to := range block.Succs {
		if f.steered {
			distances[i] = f.compass.Distance(block, to)
		}
	}
	if _, fixed := w.b.Value(condition); !fixed {
		other := 1 - taken
		if f.visits == nil {
			f.visits = map[*ir.Block]int{}
		}
		f.visits[block]++
		// A branch that is met again and again is a loop that leads nowhere, whatever the compass says.
		restless := f.visits[block] > 3 && w.random.IntN(2) == 0 || w.Attempt > 1 && w.random.IntN(6) == 0
		if distances[other] < window.Far && (distances[other]+detour < distances[taken]) != restless && w.want(ways[other]) {
			taken = other
		} else {
			w.keep(ways[taken])
		}
	}
	f.block, f.next = block.Succs[taken], 0
	return distances[taken] < window.Far
}

func (w *walk) call(a *actor, f *frame, instr *ir.Instr, address memory.Value) bool {
	var callee *frame
	nearest := window.Far + 1
	for _, in := range f.instance.Callees(instr) {
		next, distance := newFrame(in), 0
		if next.steered = f.steered; f.steered {
			next.compass = f.compass.Into(instr, in)
			distance = next.compass.FromEntry()
		}
		if distance < nearest && w.b.Eq(address.Origin, originOf(in.Func.Object).Term(w.b)) != term.False {
			callee, nearest = next, distance
		}
	}
	if callee == nil || !w.want(w.b.Eq(address.Origin, originOf(callee.instance.Func.Object).Term(w.b))) {
		return false
	}
	for i, param := range callee.instance.Func.Params[:min(len(callee.instance.Func.Params), len(instr.Args)-1)] {
		w.assign(callee, param, w.operand(f, instr.Args[i+1]))
	}
	a.stack = append(a.stack, callee)
	return true
}
