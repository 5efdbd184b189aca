package unroll

import (
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// maxCallDepth stops a recursion that is known to go on.
const maxCallDepth = 500

// frame is one call. Its blocks run in order, each once for all the paths that reach it.
type frame struct {
	fn      *ir.Function
	live    ir.Liveness
	regs    []memory.Value
	waiting []paths // by block
	turns   []*turn // of the loops under way, outermost first
	locals  []*instance
	guide   Guide
	// horizon is where its paths end, unless it begins there.
	horizon *ir.Instr
	begins  bool

	// pending counts the blocks at which paths wait. When none did last, the present ones had
	// the guard together, and lost was the unroller's.
	pending  int
	together term.Term
	lost     int

	entered    term.Term
	returned   term.Term
	result     memory.Value
	inMainLoop bool
	// callerInMainLoop is what inMainLoop is outside the function's own loops.
	callerInMainLoop bool
}

// paths is what waits at the entry of a block.
type paths struct {
	guard   term.Term      // zero if nothing does
	values  []memory.Value // of the live registers
	section section
}

// Liveness is fn.Liveness, remembered.
func (r *Unroller) Liveness(fn *ir.Function) ir.Liveness {
	live, ok := r.liveness.Load(fn)
	if !ok {
		live, _ = r.liveness.LoadOrStore(fn, fn.Liveness())
	}
	return live.(ir.Liveness)
}

func (u *unroller) push(fn *ir.Function, guide Guide) *frame {
	f := &frame{
		fn: fn, live: u.Liveness(fn), guide: guide, entered: u.guard, returned: term.False,
		regs: make([]memory.Value, len(fn.Regs)), waiting: make([]paths, len(fn.Blocks)),
	}
	if len(u.stack) > 0 {
		f.callerInMainLoop = u.stack[len(u.stack)-1].inMainLoop
	}
	u.stack = append(u.stack, f)
	return f
}

// call runs fn on the present paths, and leaves those that return from it.
func (u *unroller) call(fn *ir.Function, args []memory.Value, guide Guide) memory.Value {
	f, lost, section := u.push(fn, guide), u.lost, u.section
	for i, param := range fn.Params[:min(len(args), len(fn.Params))] {
		f.regs[param] = u.resize(args[i], fn.Regs[param].Width)
	}
	f.together, f.lost = u.guard, lost
	u.runFrom(f, fn.Blocks[0], 0)
	u.drain(f)
	// Saying so outright keeps the callee's branches out of every later guard.
	if u.section = section; u.lost == lost {
		u.guard = f.entered
	}
	return f.result
}

// drain runs the waiting blocks of the innermost call, and leaves it.
func (u *unroller) drain(f *frame) {
	u.runBlocks(f, 0, len(f.fn.Blocks)-1, nil)
	for _, local := range f.locals {
		local.dead = term.True
	}
	u.stack = u.stack[:len(u.stack)-1]
	u.guard = f.returned
}

// mayRecurse reports whether one more call of fn is within the bounds.
func (u *unroller) mayRecurse(fn *ir.Function) bool {
	undecided, guard := 0, u.guard
	for i := len(u.stack) - 1; i >= 0; i-- {
		if f := u.stack[i]; f.fn == fn && f.entered != guard {
			undecided, guard = undecided+1, f.entered
		}
	}
	return undecided <= u.options.Unwind && len(u.stack) < maxCallDepth
}

// runBlocks runs what waits at blocks first to last, which lie in loop.
func (u *unroller) runBlocks(f *frame, first, last int, loop *ir.Loop) {
	for i := first; i <= last; i++ {
		block := f.fn.Blocks[i]
		switch {
		case block.Loop != loop:
			u.runLoop(f, block.Loop)
			i = block.Loop.Last
		case f.waiting[i].guard != 0:
			u.resume(f, block)
			u.runFrom(f, block, 0)
		}
	}
}

// resume makes the paths that wait at block the present ones.
func (u *unroller) resume(f *frame, block *ir.Block) {
	w := &f.waiting[block.Index]
	u.guard, u.section, w.guard = w.guard, w.section, 0
	// Paths that have all met again have the guard that they parted with, however many ways they went.
	if f.pending--; f.pending == 0 {
		if f.together != 0 && f.lost == u.lost {
			u.guard = f.together
		}
		f.together, f.lost = u.guard, u.lost
	}
	for i, reg := range f.live[block.Index] {
		f.regs[reg] = w.values[i]
	}
}

// runFrom runs the rest of a block.
func (u *unroller) runFrom(f *frame, block *ir.Block, index int) {
	if !u.spend(block) {
		u.cut(term.True, block.Terminator())
		return
	}
	f.inMainLoop = f.callerInMainLoop || block.MainLoop() != nil
	for _, instr := range block.Instrs[index:] {
		if instr == f.horizon && !f.begins {
			u.stop(f)
		}
		if f.begins = false; u.guard == term.False {
			return
		}
		u.execute(f, instr)
	}
}

// send lets the present paths on which when holds wait at a block.
func (u *unroller) send(f *frame, when term.Term, to *ir.Block) {
	guard := u.b.And(u.guard, when)
	if guard == term.False {
		return
	}
	w, live := &f.waiting[to.Index], f.live[to.Index]
	if w.guard == 0 {
		f.pending++
		w.guard, w.section, w.values = guard, u.section, w.values[:0]
		for _, reg := range live {
			w.values = append(w.values, u.register(f, reg))
		}
		return
	}
	for i, reg := range live {
		w.values[i] = u.choose(guard, u.register(f, reg), w.values[i])
	}
	w.guard = u.b.Or(w.guard, guard)
}

func (u *unroller) branch(f *frame, instr *ir.Instr) {
	block := instr.Block
	condition := u.b.Under(u.guard, u.operand(f, instr.Args[0]).Bits)
	ways := [2]term.Term{condition, u.b.Not(condition)}
	for i, way := range ways {
		if u.b.Implies(u.guard, way) {
			ways[i], ways[1-i] = term.True, term.False
			break
		}
	}
	decided := ways[0] == term.True || ways[1] == term.True
	u.noteExits(f, block, decided)
	followed := 0
	for i, to := range block.Succs {
		if ways[i] != term.False && f.guide != nil && !f.guide.Follow(block, to, decided) {
			u.lost++
			continue
		}
		followed++
		u.send(f, ways[i], to)
	}
	if !decided && followed == 2 {
		u.forks++
	}
}

// leave executes a Return or an Exit.
func (u *unroller) leave(f *frame, instr *ir.Instr) {
	f.together = 0
	var result memory.Value
	if len(instr.Args) > 0 {
		result = u.operand(f, instr.Args[0])
	}
	if f == u.outermost || instr.Op == ir.Exit {
		u.observe(result)
	}
	ending := u.stack[len(u.stack)-1:]
	if instr.Op == ir.Exit {
		ending = u.stack
	}
	finishes := instr.Op == ir.Exit || len(u.stack) == 1 && f.fn == u.Context.Func
	if finishes && instr.Op == ir.Return && u.Context.ID == 0 && u.program.Scheduler.Policy == ir.FreeThreads {
		return // nothing happens after this, so no execution needs it
	}
	mark := u.mark(instr)
	for _, call := range ending {
		u.bury(call.locals, mark)
	}
	if finishes {
		u.emit(term.True, Step{Kind: Finish, Mark: mark, Value: u.resize(result, u.program.PointerBits)})
	}
	if instr.Op == ir.Exit {
		u.lost++
		return
	}
	f.result = u.merge(u.guard, result, f.result)
	f.returned = u.b.Or(f.returned, u.guard)
}

// dispatch executes a Call: each function that it may reach runs on its share of the paths.
func (u *unroller) dispatch(f *frame, instr *ir.Instr) {
	args := make([]memory.Value, len(instr.Args)-1)
	for i := range args {
		args[i] = u.operand(f, instr.Args[i+1])
	}
	callees, valid := u.callees(f, instr)
	u.emit(u.b.Not(valid), Step{Kind: Failure, Mark: u.mark(instr)})
	u.keep(valid)
	var result memory.Value
	guard, lost, returned := u.guard, u.lost, term.False
	for _, callee := range callees {
		if u.guard = u.b.And(guard, callee.when); u.guard == term.False {
			continue
		}
		if !u.mayRecurse(callee.fn) {
			u.cut(term.True, instr)
			continue
		}
		var guide Guide
		if f.guide != nil {
			guide = f.guide.Enter(instr, callee.fn)
		}
		value := u.call(callee.fn, args, guide)
		if instr.Dst != 0 {
			result = u.merge(u.guard, u.resize(value, f.fn.Regs[instr.Dst].Width), result)
		}
		returned = u.b.Or(returned, u.guard)
	}
	if u.guard = returned; u.lost == lost {
		u.guard = guard
	}
	f.regs[instr.Dst] = result
}

type callee struct {
	fn   *ir.Function
	when term.Term
}

// callees splits the paths by the function that Args[0] is, and says on which it is one at all.
func (u *unroller) callees(f *frame, instr *ir.Instr) (callees []callee, valid term.Term) {
	address := u.operand(f, instr.Args[0])
	functions := u.facts.Callees(instr)
	if origin, known := u.b.Value(address.Origin); known {
		functions = nil
		if object := u.program.Objects[symbolic.Origin(origin).Object()]; object != nil && object.Func != nil {
			functions = []*ir.Function{object.Func}
		}
	}
	valid = term.False
	for _, fn := range functions {
		entry := u.addressOf(u.program.Objects[fn.Object], symbolic.Origin(fn.Object).Term(u.b))
		when := u.b.And(u.b.Eq(address.Origin, entry.Origin), u.b.Eq(address.Bits, entry.Bits))
		callees, valid = append(callees, callee{fn, when}), u.b.Or(valid, when)
	}
	return callees, valid
}
