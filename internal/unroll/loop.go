package unroll

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// countedTurns bounds a loop that counts but may also leave early, such as a search.
const countedTurns = 32

// turn is what the tests of a loop have shown in its present turn.
type turn struct {
	loop *ir.Loop
	// undecided is set once some paths have left while others stayed.
	undecided bool
	// tested is set if the turn has had a chance to leave.
	tested bool
	// counters is a hash of what the decided tests looked at. It changes while a loop counts.
	counters uint64
}

// runLoop runs turns until no path goes round again, or until the loop is out of turns.
func (u *unroller) runLoop(f *frame, loop *ir.Loop) {
	t := &turn{loop: loop}
	f.turns = append(f.turns, t)
	var previous uint64
	for unknown, searching := 0, 0; ; {
		t.undecided, t.tested, t.counters = false, false, 0
		u.runBlocks(f, loop.First, loop.Last, loop)
		if f.waiting[loop.First].guard == 0 {
			break
		}
		switch counts := t.counters != previous; {
		case !counts:
			unknown++
		case t.undecided:
			searching++
		}
		previous = t.counters
		allowed := u.turnsAllowed(t)
		if unknown > allowed || searching > max(allowed, countedTurns) {
			u.giveUp(f, loop)
			break
		}
	}
	f.turns = f.turns[:len(f.turns)-1]
}

// giveUp deals with the paths that would go round a loop once too often.
func (u *unroller) giveUp(f *frame, loop *ir.Loop) {
	header := f.fn.Blocks[loop.First]
	u.resume(f, header)
	switch exit := firstExit(f.fn, loop); {
	case onlyWaits(f, loop):
		u.keep(term.False)
	case u.options.Hopeful && !loop.Endless && exit != nil:
		u.send(f, term.True, exit)
	default:
		u.cut(term.True, header.Terminator())
	}
}

// onlyWaits reports whether a turn of a loop leaves nothing behind. The turns that are unrolled then
// show all that more could.
func onlyWaits(f *frame, loop *ir.Loop) bool {
	for _, block := range f.fn.Blocks[loop.First : loop.Last+1] {
		for _, instr := range block.Instrs {
			looks := instr.Op.IsPure() || instr.Op == ir.Load || instr.Op == ir.Input || instr.Op == ir.Sleep || instr.Op.IsTerminator()
			if !looks || f.live.Has(f.fn.Blocks[loop.First], instr.Dst) {
				return false
			}
		}
	}
	return true
}

func firstExit(fn *ir.Function, loop *ir.Loop) *ir.Block {
	for _, block := range fn.Blocks[loop.First : loop.Last+1] {
		if i := slices.IndexFunc(block.Succs, func(to *ir.Block) bool { return to.Index > loop.Last }); i >= 0 {
			return block.Succs[i]
		}
	}
	return nil
}

// turnsAllowed returns how often a loop may go round for no known reason.
func (u *unroller) turnsAllowed(t *turn) int {
	if !t.tested {
		return u.options.Unwind - 1 // it needs no further test after its last turn
	}
	return u.options.Unwind
}

// noteExits tells the loops that the branch at the end of block can leave what it tests.
func (u *unroller) noteExits(f *frame, block *ir.Block, decided bool) {
	for _, t := range slices.Backward(f.turns) {
		if t.loop.Contains(block.Succs[0]) && t.loop.Contains(block.Succs[1]) {
			return
		}
		t.undecided, t.tested = t.undecided || !decided, true
		if decided {
			u.eachTested(f, block, func(constant uint64) { t.counters = (t.counters ^ constant + 1) * 0x9e3779b97f4a7c15 })
		}
	}
}

// eachTested visits the constants from which a block computes the condition of its branch.
func (u *unroller) eachTested(f *frame, block *ir.Block, visit func(uint64)) {
	var buffer [8]ir.Reg
	wanted := append(buffer[:0], block.Terminator().Args[0].Reg)
	for _, instr := range slices.Backward(block.Instrs) {
		if instr.Dst == 0 || !slices.Contains(wanted, instr.Dst) {
			continue
		}
		for _, arg := range instr.Args {
			wanted = append(wanted, arg.Reg)
			if constant, ok := u.b.Value(u.operand(f, arg).Bits); ok {
				visit(constant)
			}
		}
	}
}
