package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/prove/memo"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// index is what the proofs of one program share.
type index struct {
	*flow.Facts
	graph  *depend.Graph
	limits *tuning.Prove

	bySite   [][]*ir.Instr                // by SiteID
	byObject [][]*ir.Instr                // by ObjectID: what may read or change its bytes
	byOp     map[ir.Op][]*ir.Instr        // the instructions that slices look for by their kind
	starters map[*ir.Function][]*ir.Instr // the calls and spawns of each function
	callees  map[*ir.Instr][]*ir.Function
	makers   map[ir.ObjectID][]*ir.Function // of each Local
	// aliases has the device bytes whose writes change a byte, itself included.
	aliases map[uint64][]uint64
	// records are the bytes that the scheduler reads and writes.
	records []ir.Span
	tasks   bool // there is more than the entry function and handlers

	outlines          memo.Table[*ir.Function, *outline]
	influences        memo.Table[*ir.Instr, []*ir.Instr]
	cells             memo.Table[ir.Span, *cell]
	admissions        memo.Table[*ir.Block, []*ir.Instr]
	trends            memo.Table[counter, trend]
	topics            memo.Table[topicRole, *marks]
	touchers, writers memo.Table[ir.Span, []*ir.Instr]
	contents          memo.Table[ir.Span, flow.Value]
	rivals            memo.Table[*flow.Context, []*flow.Context]
	mustAliases       memo.Table[aliasQuery, *ir.Instr]
	leading           memo.Table[ir.SiteID, *marks]
	controlWriters    memo.Table[controlBits, []*ir.Instr]
}

func newIndex(facts *flow.Facts) *index {
	p := facts.Program
	x := &index{
		Facts: facts, graph: depend.New(p), limits: &facts.Params.Prove,
		bySite: make([][]*ir.Instr, len(p.Sites)), byObject: make([][]*ir.Instr, len(p.Objects)),
		byOp: map[ir.Op][]*ir.Instr{}, starters: map[*ir.Function][]*ir.Instr{},
		callees: map[*ir.Instr][]*ir.Function{}, aliases: p.Controller.Ports(), makers: map[ir.ObjectID][]*ir.Function{},
	}
	for _, instr := range p.Instrs[1:] {
		if !instr.Op.IsPure() {
			x.add(instr)
		}
	}
	x.findRecords()
	return x
}

func (x *index) add(instr *ir.Instr) {
	if instr.Site != 0 && !instr.Op.IsTerminator() {
		x.bySite[instr.Site] = append(x.bySite[instr.Site], instr)
	}
	for _, span := range x.Targets(instr) {
		if list := x.byObject[span.Object]; len(list) == 0 || list[len(list)-1] != instr {
			x.byObject[span.Object] = append(list, instr)
		}
	}
	switch instr.Op {
	case ir.Call, ir.Spawn:
		x.callees[instr] = x.Callees(instr)
		for _, f := range x.callees[instr] {
			x.starters[f] = append(x.starters[f], instr)
		}
		if instr.Op == ir.Spawn {
			x.byOp[ir.Spawn] = append(x.byOp[ir.Spawn], instr)
		}
	case ir.Alloc:
		if x.Program.Objects[instr.Object].Storage == ir.Local {
			x.makers[instr.Object] = append(x.makers[instr.Object], instr.Block.Func)
		}
	case ir.Exit, ir.Unsupported, ir.Sleep, ir.AtomicBegin, ir.Wait, ir.Lock, ir.Unlock:
		x.byOp[instr.Op] = append(x.byOp[instr.Op], instr)
	}
}

func (x *index) findRecords() {
	if id := x.Program.Scheduler.Record; id != 0 {
		x.records = append(x.records, ir.Span{Object: id, To: ir.TaskRecordSize})
	}
	for _, spawn := range x.byOp[ir.Spawn] {
		x.records = append(x.records, x.Targets(spawn)...)
		x.tasks = x.tasks || len(x.callees[spawn]) > 0
	}
}

func (x *index) site(instr *ir.Instr) *ir.Site { return &x.Program.Sites[instr.Site] }

// touchersOf returns the instructions that may read or change a byte of a span.
func (x *index) touchersOf(span ir.Span) []*ir.Instr {
	return x.touchers.Get(span, func(span ir.Span) (found []*ir.Instr) {
		for _, instr := range x.byObject[span.Object] {
			if slices.ContainsFunc(x.Targets(instr), span.Overlaps) {
				found = append(found, instr)
			}
		}
		return found
	})
}

func (x *index) writersOf(span ir.Span) []*ir.Instr {
	return x.writers.Get(span, func(span ir.Span) []*ir.Instr {
		return slices.DeleteFunc(slices.Clone(x.touchersOf(span)), func(instr *ir.Instr) bool { return !writes(instr) })
	})
}

// contentOf returns what some bytes may ever hold, or an empty set if that may be anything.
func (x *index) contentOf(span ir.Span) flow.Value {
	return x.contents.Get(span, func(span ir.Span) flow.Value {
		switch whole, content := x.Content(span.Object, span.From); {
		case whole == span:
			return content
		case whole.From == span.From && len(content.Targets) == 0:
			width := int(8 * (span.To - span.From))
			return flow.Value{Hi: ir.Mask(width), Plain: true, Set: value.Of(value.Any(width))}
		default:
			return flow.Value{}
		}
	})
}

func writes(instr *ir.Instr) bool {
	return instr.Op != ir.Load && instr.Op != ir.Wait && instr.Op != ir.Extent
}

// outline is what does not depend on the slice about a function.
type outline struct {
	live        ir.Liveness
	dominators  *ir.DominatorTree
	definitions [][]*ir.Instr // by register
	feasible    [][2]bool     // by block and successor: some instance takes the edge
}

func (x *index) outline(f *ir.Function) *outline {
	return x.outlines.Get(f, func(f *ir.Function) *outline {
		o := &outline{
			live: f.Liveness(), dominators: f.Dominators(),
			definitions: make([][]*ir.Instr, len(f.Regs)), feasible: make([][2]bool, len(f.Blocks)),
		}
		for instr := range f.Instructions() {
			if instr.Dst != 0 {
				o.definitions[instr.Dst] = append(o.definitions[instr.Dst], instr)
			}
		}
		for _, b := range f.Blocks {
			for i, next := range b.Succs {
				o.feasible[b.Index][i] = slices.ContainsFunc(x.Instances(f), func(in *flow.Instance) bool { return in.Feasible(b, next) })
			}
		}
		return o
	})
}

// changes reports whether a loop sets a register.
func (o *outline) changes(loop *ir.Loop, reg ir.Reg) bool {
	return slices.ContainsFunc(o.definitions[reg], func(instr *ir.Instr) bool { return loop.Contains(instr.Block) })
}
