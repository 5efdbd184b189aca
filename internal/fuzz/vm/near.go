package vm

import (
	"github.com/irqcheck/irqcheck/ir"
)

// Miss is how near a run has come to an edge: the least difference between what its branch has compared.
type Miss struct {
	Edge     int32
	Distance uint64
}

// comparison returns the instruction that decides a branch, if that compares two numbers just before.
func comparison(branch *ir.Instr) *ir.Instr {
	instrs := branch.Block.Instrs
	if len(instrs) < 2 {
		return nil
	}
	test := instrs[len(instrs)-2]
	compares := test.Op >= ir.Eq && test.Op <= ir.SLe || test.Op >= ir.FEq && test.Op <= ir.FLe
	if !compares || test.Dst != branch.Args[0].Reg || test.Args[0].Width == 1 {
		return nil
	}
	return test
}

// Aim says whether to report misses of the edges of a branch.
func (r *Machine) Aim(branch *ir.Instr, aimed bool) {
	r.ops[r.at[branch.ID]].watched = aimed && comparison(branch) != nil
}

func (r *Machine) miss(edge int32, test *op) {
	x, y := r.regs[test.x].bits, r.regs[test.y].bits
	distance := min((x-y)&ir.Mask(int(test.from)), (y-x)&ir.Mask(int(test.from)))
	// Outside the present list, an index is left over from an earlier run.
	if i := r.missed[edge]; int(i) < len(r.misses) && r.misses[i].Edge == edge {
		r.misses[i].Distance = min(r.misses[i].Distance, distance)
	} else {
		r.missed[edge], r.misses = int32(len(r.misses)), append(r.misses, Miss{edge, distance})
	}
}
