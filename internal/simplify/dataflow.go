package simplify

import "github.com/irqcheck/irqcheck/ir"

// dataflow is a forward analysis of a run of blocks, with a fact of type T for each register.
// It keeps facts only for live registers, so its cost follows that of liveness.
type dataflow[T comparable] struct {
	live     ir.Liveness
	facts    []T // by register, at the point in hand
	join     func(a, b T) T
	transfer func(*ir.Block) (next []*ir.Block) // updates facts across a block

	first   int
	atEntry [][]T // by block index less first, beside live; nil if the block is not reached
}

// solve starts at the first block with the present facts, and goes on until nothing changes.
// transfer must name only blocks of the run.
func (d *dataflow[T]) solve(blocks []*ir.Block) {
	d.first, d.atEntry = blocks[0].Index, make([][]T, len(blocks))
	pending := make([]bool, len(blocks))
	pending[0] = d.flowInto(blocks[0])
	for at := 0; at < len(blocks); {
		b, wanted := blocks[at], pending[at]
		pending[at] = false
		if at++; !wanted {
			continue
		}
		d.enter(b)
		for _, next := range d.transfer(b) {
			if d.flowInto(next) {
				pending[next.Index-d.first] = true
				at = min(at, next.Index-d.first)
			}
		}
	}
}

// enter sets the facts to those at the entry of b, and reports whether it is reached.
func (d *dataflow[T]) enter(b *ir.Block) bool {
	known := d.atEntry[b.Index-d.first]
	for i, fact := range known {
		d.facts[d.live[b.Index][i]] = fact
	}
	return known != nil
}

func (d *dataflow[T]) flowInto(b *ir.Block) bool {
	return d.merge(&d.atEntry[b.Index-d.first], d.live[b.Index])
}

// merge joins the present facts about regs into known, and reports whether that changed it.
func (d *dataflow[T]) merge(known *[]T, regs []ir.Reg) (changed bool) {
	if *known == nil {
		*known = make([]T, len(regs))
		for i, r := range regs {
			(*known)[i] = d.facts[r]
		}
		return true
	}
	for i, r := range regs {
		if old := (*known)[i]; old != d.facts[r] {
			(*known)[i] = d.join(old, d.facts[r])
			changed = changed || (*known)[i] != old
		}
	}
	return changed
}
