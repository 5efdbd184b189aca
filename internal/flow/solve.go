package flow

import (
	"context"
	"math/bits"
	"sync"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// analysis is the fixed-point computation, and afterwards its result.
type analysis struct {
	// Params has the limits and switches of this and every later stage.
	Params *tuning.Params

	program  *ir.Program
	options  Options
	hardware *hardware

	objects []*object
	writes  map[writeKey]*write
	views   map[viewKey]*view
	stored  sync.Map            // storedKey → Value, once the analysis is done
	changed []*object           // written in this round
	births  map[*ir.Instr]uint8 // stores that fill a new instance, with a bit for each byte that nobody sees

	layouts       map[*ir.Function]*layout
	callSites     map[*ir.Function][]*ir.Instr // direct calls
	instances     map[instanceKey]*Instance
	everyInstance []*Instance
	clones        map[quotaKey]int
	budget        int // instructions that may still be cloned

	entry     *Context
	handlers  []*Context // by Controller.Handlers
	gaps      map[gapKey]*gap
	everyGap  []*gap
	staleGaps []*gap
	crowd     *crowd // nil unless there are very many handlers
	tasking
	reached
	effort
	discipline
	enablings
	marks   marks
	latches []latch

	stack []*Instance // those with dirty segments
	run   run
}

// place is a segment of an instance.
type place struct {
	instance *Instance
	segment  int32
}

// watchers is the places to run again when something changes.
type watchers []place

func (w *watchers) add(p place) {
	if n := len(*w); n == 0 || (*w)[n-1] != p {
		*w = append(*w, p)
	}
}

func newAnalysis(p *ir.Program, options Options) *analysis {
	a := &analysis{
		Params: options.Params, program: p, options: options, hardware: newHardware(p), objects: newObjects(p),
		writes: map[writeKey]*write{}, views: map[viewKey]*view{}, births: map[*ir.Instr]uint8{},
		layouts: map[*ir.Function]*layout{}, callSites: map[*ir.Function][]*ir.Instr{},
		instances: map[instanceKey]*Instance{}, clones: map[quotaKey]int{}, gaps: map[gapKey]*gap{},
		marks: marks{numbers: map[cell]int{}, heaps: map[int]*object{}},
	}
	a.enablings = enablings{map[int][]*Context{}, map[int][]*Context{}, map[[2]*Context]bool{}}
	a.effort = newEffort(p, a.hardware, &a.Params.Flow)
	a.refund()
	a.entry = a.newContext(p.Entry, nil)
	for _, handler := range p.Controller.Handlers {
		a.handlers = append(a.handlers, a.newContext(handler.Func, handler))
	}
	registers := 0
	for _, f := range p.Functions {
		registers = max(registers, len(f.Regs))
	}
	a.run = run{analysis: a, frame: frame{origins: p.Objects, regs: make([]value.Value, registers)}}
	for _, instr := range p.Instrs[1:] {
		if callee := p.Callee(instr); callee != nil {
			a.callSites[callee] = append(a.callSites[callee], instr)
		}
	}
	a.gatherCrowd()
	if a.uses(tuning.Enabling) {
		a.findLines()
	}
	if a.uses(tuning.ReentryGuards) {
		a.findLatches()
	}
	if a.uses(tuning.FreshObjects) {
		a.findBirths()
	}
	for _, o := range a.objects[1:] {
		o.several = !a.uses(tuning.Recency)
	}
	a.startTasking()
	return a
}

func (a *analysis) uses(rule tuning.Switch) bool { return !a.Params.Off(rule) }

// converge finds a fixed point that relies on nothing false.
func (a *analysis) converge(ctx context.Context) error {
	for again := true; again; again = a.unsettle() {
		if err := a.solve(ctx); err != nil {
			return err
		}
	}
	return nil
}

// solve runs segments until nothing changes. A callee settles before its caller goes on,
// and stores become visible in rounds, so that few segments run more than a few times.
func (a *analysis) solve(ctx context.Context) error {
	for turn := 0; ; turn++ {
		if turn%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		switch {
		case a.isSwamped():
			return errStray
		case a.work > a.nextSweep:
			a.sweep()
		case len(a.staleGaps) > 0:
			g := a.staleGaps[len(a.staleGaps)-1]
			a.staleGaps = a.staleGaps[:len(a.staleGaps)-1]
			if !g.dormant {
				a.refreshGap(g)
			}
		case len(a.stack) > 0:
			in := a.stack[len(a.stack)-1]
			if segment, ok := in.takeDirty(); ok {
				a.run.execute(place{in, segment})
			} else {
				in.stacked, a.stack = false, a.stack[:len(a.stack)-1]
			}
		case a.crowd != nil && a.crowd.stale:
			a.refreshCrowd()
		case len(a.changed) > 0:
			a.refreshViews()
		case !a.sweep() && !a.findGarbage():
			return nil
		}
	}
}

func (a *analysis) schedule(p place) {
	in, word := p.instance, int(p.segment/64)
	in.dirty[word] |= 1 << (p.segment % 64)
	in.lowest = min(in.lowest, word)
	a.push(in)
}

func (a *analysis) push(in *Instance) {
	if !in.stacked && !in.dormant {
		in.stacked, a.stack = true, append(a.stack, in)
	}
}

func (a *analysis) wake(w *watchers) {
	for _, p := range *w {
		a.schedule(p)
	}
	*w = (*w)[:0]
}

func (in *Instance) takeDirty() (int32, bool) {
	for ; !in.dormant && in.lowest < len(in.dirty); in.lowest++ {
		if word := in.dirty[in.lowest]; word != 0 {
			in.dirty[in.lowest] &= word - 1
			return int32(in.lowest*64 + bits.TrailingZeros64(word)), true
		}
	}
	return 0, false
}

// scheduleAll runs every segment again, after a change to something that any of them may assume.
func (a *analysis) scheduleAll() {
	for _, in := range a.everyInstance {
		for i := range in.nodes {
			if in.nodes[i].reached {
				a.schedule(place{in, int32(i)})
			}
		}
	}
}
