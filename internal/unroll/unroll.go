package unroll

import (
	"context"
	"sync"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// Options bound a trace.
type Options struct {
	// Unwind limits the turns of a loop, and the depth of a recursion, whose end is not known.
	Unwind int
	// Hopeful lets the paths on which a loop is out of turns leave it, so that no later guard depends
	// on the loop. The trace then has paths that the program does not.
	Hopeful bool
	// Forks limits the branches that are taken both ways. Each block that is met for the first time earns one more, so code
	// that branches little is unrolled whole at any size. The others limit instructions and terms in proportion.
	Forks, InstructionsPerFork, TermsPerFork int
	// Terms, if not zero, is a limit that nothing raises.
	Terms int
	// Lazy leaves accesses at unknown offsets to the sequential program, where slicing drops most.
	// It costs a step for every write, which concrete code would not otherwise need.
	Lazy bool
	// Plain switches off the folding of reads of shared memory, for tests.
	Plain bool
}

// Limits returns the options for code that starts at reset.
func Limits(facts *flow.Facts, unwind int) Options {
	p := &facts.Params.Search
	return Options{
		Unwind: unwind, Forks: p.ForksFromReset, InstructionsPerFork: p.InstructionsPerFork, TermsPerFork: p.TermsPerFork,
		Lazy: len(facts.Program.Instrs) > p.LazyFrom, Plain: facts.Params.Off(tuning.FoldedReads),
	}
}

// Unroller makes traces of one program. It is safe for concurrent use.
type Unroller struct {
	// Meter, if not nil, is told of all work.
	Meter *tuning.Meter

	facts   *flow.Facts
	program *ir.Program
	// kernel holds the objects that the scheduler itself reads and writes.
	kernel map[ir.ObjectID]bool
	tasks  map[*ir.Function]*flow.Context

	liveness, knownOffsets sync.Map
}

// New prepares to unroll the program that facts describe.
func New(facts *flow.Facts) *Unroller {
	p := facts.Program
	r := &Unroller{facts: facts, program: p, kernel: map[ir.ObjectID]bool{}, tasks: map[*ir.Function]*flow.Context{}}
	r.kernel[p.Scheduler.Record] = true
	for _, instr := range p.Instrs[1:] {
		if instr.Op >= ir.Spawn && instr.Op <= ir.Unlock {
			for _, span := range facts.Targets(instr) {
				r.kernel[span.Object] = true
			}
		}
	}
	for _, c := range facts.Contexts[1:] {
		if c.Handler == nil {
			r.tasks[c.Func] = c
		}
	}
	return r
}

// Activation returns the trace of an activation of c, from its beginning.
func (r *Unroller) Activation(ctx context.Context, c *flow.Context, options Options) *Trace {
	u := r.begin(ctx, c, options)
	u.alone = c.ID == 0
	var args []memory.Value
	if c.ID != 0 && c.Handler == nil {
		args = append(args, u.pointerVariable(Argument))
	}
	u.call(c.Func, args, nil)
	return u.finish()
}

func (u *unroller) finish() *Trace {
	u.Meter.Add(tuning.Unrolled, u.instructions)
	u.Meter.Add(tuning.Terms, u.b.Len())
	return u.Trace
}

// unroller is the state of making one trace.
type unroller struct {
	*Unroller
	*Trace
	ctx     context.Context
	options Options
	b       *term.Builder

	guard     term.Term // holds on the paths that are being followed
	section   section
	stack     []*frame
	outermost *frame // of a window
	// forks and instructions count the work, and seen has the blocks that have earned some.
	forks, instructions int
	seen                map[*ir.Block]bool
	lost                int // how many times paths have ended short of a return

	// alone is set if no other activation of the context exists, before or after this one.
	alone      bool
	window     bool
	none       term.Term // the origin of a plain number
	activation term.Term
	record     memory.Value
	instances  []*instance
	private    map[ir.ObjectID][]*instance
	statics    map[ir.ObjectID]*static
	sections   int
}

// section is the atomic section that a path is in.
type section struct{ number, depth int }

func (r *Unroller) begin(ctx context.Context, c *flow.Context, options Options) *unroller {
	b := term.New()
	u := &unroller{
		Unroller: r, ctx: ctx, options: options, b: b, guard: term.True, none: symbolic.Origin(0).Term(b),
		Trace: &Trace{
			Context: c, Terms: b, Variables: map[term.Term]Variable{},
			tallies: map[*ir.Instr]*tally{}, executed: map[ir.SiteID]bool{},
		},
		seen: map[*ir.Block]bool{}, private: map[ir.ObjectID][]*instance{}, statics: map[ir.ObjectID]*static{},
	}
	u.activation = u.variable(symbolic.ActivationBits, Variable{Source: Activation})
	u.record = u.number(r.program.PointerBits, 0)
	switch record := r.program.Scheduler.Record; {
	case c.ID == 0:
		u.activation = b.Const(symbolic.ActivationBits, 0)
		if record != 0 {
			u.record = u.addressOf(r.program.Objects[record], symbolic.Origin(record).Term(b))
		}
	case c.Handler == nil:
		u.record = u.pointerVariable(Record)
	}
	return u
}

func (u *unroller) variable(width int, v Variable) term.Term {
	t := u.b.Var(width)
	u.Variables[t] = v
	return t
}

func (u *unroller) pointerVariable(source Source) memory.Value {
	return memory.Value{
		Bits:   u.variable(u.program.PointerBits, Variable{Source: source}),
		Origin: u.variable(symbolic.OriginBits, Variable{Source: source, Origin: true}),
	}
}

func (u *unroller) number(width int, bits uint64) memory.Value {
	return u.plain(u.b.Const(width, bits))
}

func (u *unroller) plain(bits term.Term) memory.Value {
	return memory.Value{Bits: bits, Origin: u.none}
}

func (u *unroller) addressOf(object *ir.Object, origin term.Term) memory.Value {
	return memory.Value{Bits: u.b.Const(u.program.PointerBits, object.Address), Origin: origin}
}

// emit appends a step that happens on the present paths if when holds.
func (u *unroller) emit(when term.Term, step Step) {
	if step.Guard = u.b.And(u.guard, when); step.Guard == term.False {
		return
	}
	step.Section = u.section.number
	step.InMainLoop = len(u.stack) > 0 && u.stack[len(u.stack)-1].inMainLoop
	u.Steps = append(u.Steps, step)
}

// keep ends the present paths on which condition fails.
func (u *unroller) keep(condition term.Term) {
	if guard := u.b.And(u.guard, condition); guard != u.guard {
		u.guard = guard
		u.lost++
	}
}

// cut ends the present paths on which when holds, because of a bound met at instr.
func (u *unroller) cut(when term.Term, instr *ir.Instr) {
	u.emit(when, Step{Kind: Cut, Mark: Mark{Instr: instr}})
	u.keep(u.b.Not(when))
}

// spend charges the budget for a block, and reports whether it was there.
func (u *unroller) spend(block *ir.Block) bool {
	const between, instructionsPerTerm, forksPerBlock = 1 << 10, 4, 4 // between is for looks at the clock
	before, o := u.instructions, &u.options
	u.instructions, u.seen[block] = before+len(block.Instrs), true
	size := o.Forks + len(u.seen)
	isTooLarge := o.Terms > 0 && max(u.b.Len(), u.instructions/instructionsPerTerm) > o.Terms ||
		u.forks > o.Forks+forksPerBlock*len(u.seen) || u.instructions > size*o.InstructionsPerFork || u.b.Len() > size*o.TermsPerFork
	if isTooLarge || u.b.Abandoned || before/between != u.instructions/between && u.ctx.Err() != nil {
		u.Exhausted = true
	}
	return !u.Exhausted
}
