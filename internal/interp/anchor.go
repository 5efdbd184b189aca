package interp

import (
	"maps"
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/ir"
)

const (
	// shortestStretch is about how many instructions lie between two anchors.
	shortestStretch = 40
	// A stretch of each level joins about fanOut of the level below.
	fanOut = 4
	levels = 8
	// A function is long if it has more instructions than longEnough stretches.
	longEnough = 16
)

// anchor is an instruction at which stretches begin and end. Any choice of anchors is right;
// a good one lets different executions cut the code at the same places.
type anchor struct {
	index int
	level int // the highest of the stretches that end here
	instr *ir.Instr
	live  []ir.Reg
}

// anchoring cuts up the functions that are long, with all that they call.
type anchoring struct {
	program *ir.Program
	spacing int
	weights map[*ir.Function]int
	at      []*anchor // by InstrID
	count   int
	// entering holds, for each function that is cut, the registers that are live at its start.
	entering map[*ir.Function][]ir.Reg
	// spareRegisters has room for those of such functions, from activations that a Stepper has finished.
	spareRegisters sync.Pool
}

func placeAnchors(p *ir.Program, spacing int) *anchoring {
	g := &anchoring{program: p, spacing: spacing, weights: map[*ir.Function]int{}, at: make([]*anchor, len(p.Instrs)), entering: map[*ir.Function][]ir.Reg{}}
	for _, f := range p.Functions {
		if g.isLong(f) {
			g.cut(f)
		}
	}
	return g
}

func (g *anchoring) isLong(f *ir.Function) bool { return g.weight(f) > longEnough*g.spacing }

// weight counts the instructions of a function and its direct calls, until it is sure to be long.
func (g *anchoring) weight(f *ir.Function) int {
	weight, known := g.weights[f]
	if known || f == nil {
		return weight
	}
	g.weights[f] = 0 // ends a recursion
	for instr := range f.Instructions() {
		if weight += 1 + g.weight(g.callee(instr)); weight > longEnough*g.spacing {
			break
		}
	}
	g.weights[f] = weight
	return weight
}

func (g *anchoring) callee(instr *ir.Instr) *ir.Function {
	if instr.Op != ir.Call {
		return nil
	}
	return g.program.Callee(instr)
}

// cut places anchors at even distances, around long calls, at returns, and where a branch that
// has jumped over some comes down again.
func (g *anchoring) cut(f *ir.Function) {
	const top = levels - 1
	lastIn := make([][levels]int, len(f.Blocks)) // the number of anchors of each level up to the end of a block
	var placed [levels]int
	distance, ordinal, due := 0, 0, top
	for _, b := range f.Blocks {
		for _, pred := range b.Preds {
			for level := range levels {
				if pred.Index < b.Index && lastIn[pred.Index][level] < placed[level] {
					due = max(due, level)
				}
			}
		}
		for _, instr := range b.Instrs {
			callee := g.callee(instr)
			if distance >= g.spacing {
				distance, ordinal = 0, ordinal+1
				due = max(due, levelOf(ordinal))
			}
			if instr.Op == ir.Return || g.isLong(callee) {
				due = top
			}
			if distance += 1 + g.weight(callee); due < 0 || instr.Op.IsPure() {
				continue
			}
			g.at[instr.ID] = &anchor{index: g.count, level: due, instr: instr}
			g.count++
			if placed[due]++; g.isLong(callee) {
				continue
			}
			due = -1
		}
		lastIn[b.Index] = placed
	}
	g.findLive(f)
}

func levelOf(ordinal int) (level int) {
	for ; ordinal%fanOut == 0 && level < levels-1; ordinal /= fanOut {
		level++
	}
	return level
}

// findLive lists the registers that can still be read from each anchor on.
func (g *anchoring) findLive(f *ir.Function) {
	entering := f.Liveness()
	g.entering[f] = entering[0]
	live := map[ir.Reg]bool{}
	for _, b := range f.Blocks {
		clear(live)
		for _, succ := range b.Succs {
			for _, r := range entering[succ.Index] {
				live[r] = true
			}
		}
		for _, instr := range slices.Backward(b.Instrs) {
			delete(live, instr.Dst)
			for _, arg := range instr.Args {
				if arg.Reg != 0 {
					live[arg.Reg] = true
				}
			}
			if at := g.at[instr.ID]; at != nil {
				at.live = slices.Sorted(maps.Keys(live))
			}
		}
	}
}
