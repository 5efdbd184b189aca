package summary

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/prove/bdd"
	"github.com/irqcheck/irqcheck/ir"
)

// operand is one of an instruction.
type operand struct {
	instr *ir.Instr
	index int
}

// origins is what goes into an operand within its function. It only guides the choice of what to keep.
type origins struct {
	computations, calls []*ir.Instr
	reads               []read
	params              []ir.Reg
	// counts is set if there is arithmetic among the computations, and obscure if a part cannot be computed.
	counts, obscure bool
}

// read is some bits of the result of a load.
type read struct {
	load *ir.Instr
	bits uint64
}

func (x *program) originsOf(instr *ir.Instr, index int) *origins {
	return x.origins.Get(operand{instr, index}, func(operand) *origins {
		o := &origins{}
		x.trace(o, map[*ir.Instr]uint64{}, instr, instr.Args[index].Reg, ^uint64(0))
		return o
	})
}

func (x *program) trace(o *origins, asked map[*ir.Instr]uint64, use *ir.Instr, reg ir.Reg, bits uint64) {
	const farthest = 200
	if reg == 0 || bits == 0 {
		return
	}
	definitions, fromEntry := x.graph.Definitions(use, reg)
	if fromEntry && slices.Contains(use.Block.Func.Params, reg) {
		o.params = append(o.params, reg)
	}
	for _, instr := range definitions {
		if asked[instr]&bits == bits {
			continue
		}
		switch asked[instr] |= bits; {
		case instr.Op == ir.Load:
			o.reads = append(o.reads, read{instr, bits})
		case instr.Op == ir.Call:
			o.calls = append(o.calls, instr)
		case !bdd.Computes(instr) || len(asked) > farthest:
			o.obscure = true
		default:
			o.computations, o.counts = append(o.computations, instr), o.counts || instr.Op >= ir.Add && instr.Op <= ir.Mul
			for i, arg := range instr.Args {
				x.trace(o, asked, instr, arg.Reg, bdd.Needs(instr, i, bits))
			}
		}
	}
}

// isLocal reports whether the operand is made of constants and parameters alone.
func (o *origins) isLocal() bool { return len(o.reads)+len(o.calls) == 0 && !o.obscure }

func (o *origins) hasPieces() bool {
	return slices.ContainsFunc(o.reads, func(r read) bool { return r.load.Before+r.load.After > 0 })
}

// guardsOf returns the branches of its function that decide whether a block is entered.
func (x *program) guardsOf(block *ir.Block) []*ir.Instr {
	return x.guards.Get(block, func(block *ir.Block) []*ir.Instr { return x.graph.LocalGuards(block.Terminator()) })
}
