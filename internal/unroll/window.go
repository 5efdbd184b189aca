package unroll

import (
	"context"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// Call is one call on the stack at the start of a window.
type Call struct {
	Instance *flow.Instance
	// At is the instruction that comes next in the innermost call, and the Call under way in the others.
	At    *ir.Instr
	Guide Guide // may be nil
	// Horizon, if not nil, is where the paths of the outermost call end, once they have left At.
	Horizon *ir.Instr
}

// Guide keeps one call to the paths that are worth following.
type Guide interface {
	// Follow reports whether to take an edge; forced is set if the paths have no other.
	Follow(from, to *ir.Block, forced bool) bool
	// Enter returns the guide for a callee, or nil.
	Enter(call *ir.Instr, callee *ir.Function) Guide
}

// Window returns the trace of an activation from a stack of calls, outermost first, and from
// any state that the static analysis allows there. It ends when the outermost call returns.
func (r *Unroller) Window(ctx context.Context, stack []Call, options Options) *Trace {
	options.Lazy = true
	u := r.begin(ctx, stack[0].Instance.Context, options)
	u.window, u.alone = true, !u.Context.Many
	u.AtEntry = stack[0].At == r.program.Entry.Blocks[0].Instrs[0] && r.program.Scheduler.Policy == ir.NoTasks
	for _, call := range stack {
		u.assume(u.push(call.At.Block.Func, call.Guide), call)
	}
	u.outermost = u.stack[0]
	u.outermost.horizon = stack[0].Horizon
	var callee *frame
	for i, call := range slices.Backward(stack) {
		f, block := u.stack[i], call.At.Block
		next := slices.Index(block.Instrs, call.At)
		if callee != nil {
			next++
			if dst := call.At.Dst; dst != 0 {
				f.regs[dst] = u.resize(callee.result, f.fn.Regs[dst].Width)
			}
		}
		f.begins = callee == nil
		u.runFrom(f, block, next)
		u.drain(f)
		callee = f
	}
	u.HidesState = u.hidesState()
	return u.finish()
}

// assume gives any allowed value to each register that a call may read before it writes it.
func (u *unroller) assume(f *frame, call Call) {
	assumed := AssumedFrame{At: call.At, State: call.Instance.Before(call.At)}
	for _, reg := range f.live.At(call.At) {
		f.regs[reg] = symbolic.AnyOf(u.b, u.program, f.fn.Regs[reg].Width, assumed.State.Register(reg).Set, func(width int) term.Term {
			return u.variable(width, Variable{Source: Assumed})
		})
		assumed.Registers = append(assumed.Registers, AssumedRegister{reg, f.regs[reg]})
	}
	u.Frames = append(u.Frames, assumed)
}
