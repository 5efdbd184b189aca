package concolic

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// Index is what all runs know about one program. It is safe for concurrent use.
type Index struct {
	facts     *flow.Facts
	program   *ir.Program
	planner   *window.Planner
	unroller  *unroll.Unroller
	described []uint64         // the addresses of the controller's bytes
	records   []func() ir.Span // by context
	waits     func() map[*flow.Context][]ir.SiteID
	released  sync.Pool // *run, for the room that it has
	outlines  sync.Map  // *ir.Function → *outline
	writers   sync.Map  // ir.Span → *writers
	tracks    sync.Map  // door → func() *track
}

// New returns the index of a program, which is worked out as runs need it.
func New(facts *flow.Facts, planner *window.Planner, unroller *unroll.Unroller) *Index {
	t := &Index{facts: facts, program: facts.Program, planner: planner, unroller: unroller, described: facts.Program.Controller.Addresses()}
	for _, c := range facts.Contexts {
		t.records = append(t.records, sync.OnceValue(func() ir.Span { return seqz.RecordOf(facts, c) }))
	}
	t.waits = sync.OnceValue(t.findWaits)
	return t
}

// findWaits returns the sites at which each task may block.
func (t *Index) findWaits() map[*flow.Context][]ir.SiteID {
	waits := map[*flow.Context][]ir.SiteID{}
	for _, instr := range t.program.Instrs[1:] {
		if instr.Op != ir.Wait && instr.Op != ir.Lock {
			continue
		}
		for _, in := range t.facts.Instances(instr.Block.Func) {
			if in.Reached(instr.Block) && !slices.Contains(waits[in.Context], instr.Site) {
				waits[in.Context] = append(waits[in.Context], instr.Site)
			}
		}
	}
	return waits
}

// outline is the shape of a function.
type outline struct {
	joins *ir.DominatorTree
	// setters has, for each register, the blocks that set it.
	setters [][]*ir.Block
	loops   map[*ir.Loop]int
	// arms has two entries for each block.
	arms []atomic.Pointer[[]bool]
}

func (t *Index) outline(f *ir.Function) *outline {
	if known, ok := t.outlines.Load(f); ok {
		return known.(*outline)
	}
	o := &outline{
		joins: f.PostDominators(), setters: make([][]*ir.Block, len(f.Regs)),
		loops: map[*ir.Loop]int{}, arms: make([]atomic.Pointer[[]bool], 2*len(f.Blocks)),
	}
	for _, block := range f.Blocks {
		for loop := block.Loop; loop != nil; loop = loop.Parent {
			if _, seen := o.loops[loop]; !seen {
				o.loops[loop] = len(o.loops)
			}
		}
		for _, instr := range block.Instrs {
			if list := o.setters[instr.Dst]; instr.Dst != 0 && (len(list) == 0 || list[len(list)-1] != block) {
				o.setters[instr.Dst] = append(list, block)
			}
		}
	}
	t.outlines.Store(f, o)
	return o
}

// armHas reports whether one of some blocks can run after one way of a branch, before the ways join.
func (o *outline) armHas(branch *ir.Block, way int, blocks []*ir.Block) bool {
	if len(blocks) == 0 {
		return false
	}
	arm := o.arms[2*branch.Index+way].Load()
	if arm == nil {
		inside, join := make([]bool, len(branch.Func.Blocks)), o.joins.Parent(branch)
		for work := []*ir.Block{branch.Succs[way]}; len(work) > 0; work = work[1:] {
			if block := work[0]; block != join && !inside[block.Index] {
				inside[block.Index], work = true, append(work, block.Succs...)
			}
		}
		arm = &inside
		o.arms[2*branch.Index+way].Store(arm)
	}
	return slices.ContainsFunc(blocks, func(block *ir.Block) bool { return (*arm)[block.Index] })
}

// writers says who may change some bytes.
type writers struct {
	// blocks has those that hold a write, or a call that leads to one.
	blocks map[*flow.Instance][]*ir.Block
	// helpers has the writes of handlers, each site once.
	helpers []window.Point
}

// isWild reports whether a write may go to far more registers than any table of them has.
func isWild(write window.Point) bool {
	const most = 1 << 16
	return slices.ContainsFunc(write.Instance.Touches(write.Instr), func(span ir.Span) bool { return span.Object == ir.Device && span.To-span.From > most })
}

func (t *Index) writersOf(span ir.Span) *writers {
	if known, ok := t.writers.Load(span); ok {
		return known.(*writers)
	}
	w, stores := &writers{blocks: map[*flow.Instance][]*ir.Block{}}, t.planner.Stores(span)
	for _, at := range stores {
		same := func(other window.Point) bool {
			return other.Instr.Site == at.Instr.Site && other.Instance.Context == at.Instance.Context
		}
		if at.Instance.Context.Handler != nil && !slices.ContainsFunc(w.helpers, same) && !isWild(at) {
			w.helpers = append(w.helpers, at)
		}
	}
	for work := stores; len(work) > 0; work = work[1:] {
		in, block := work[0].Instance, work[0].Instr.Block
		if len(w.blocks[in]) == 0 {
			work = append(work, in.Callers...)
		}
		if !slices.Contains(w.blocks[in], block) {
			w.blocks[in] = append(w.blocks[in], block)
		}
	}
	t.writers.Store(span, w)
	return w
}
