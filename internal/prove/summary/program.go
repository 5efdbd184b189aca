package summary

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/prove/memo"
	"github.com/irqcheck/irqcheck/ir"
)

// contexts has a bit for each flow.Context.ID.
type contexts uint64

const mostContexts = 64

// program is what the static analysis knows, in the form that all questions share.
type program struct {
	*flow.Facts
	graph *depend.Graph
	roots [][]*routine // by context
	// accesses has, by object, those that may touch it, and unsupported what may change anything.
	accesses    [][]*operation
	unsupported []*operation
	// unruly has the objects that change by other means than plain stores, in the order of the program.
	unruly map[ir.ObjectID]bool
	ports  map[uint64][]uint64

	origins  memo.Table[operand, *origins]
	guards   memo.Table[*ir.Block, []*ir.Instr]
	touchers memo.Table[ir.Span, []*operation]
	tested   memo.Table[*routine, bool]
	fitness  memo.Table[location, fitness]
}

// routine stands for the instances of a function that differ only in which lines are open.
type routine struct {
	*ir.Function
	context   *flow.Context
	instances []*flow.Instance
	params    []value.Value
	sheltered bool          // nobody can run as it begins
	blocks    [][]operation // by index; empty if it is never entered
	callers   []*operation
}

type operation struct {
	*ir.Instr
	in *routine
	// effect is set for events and calls.
	*effect
}

type effect struct {
	reached         bool
	address, result value.Value
	others          contexts
	callees         []*routine
}

// newProgram returns nil if there are too many contexts, or a handler can end without returning.
func newProgram(facts *flow.Facts, graph *depend.Graph) *program {
	p := facts.Program
	if len(facts.Contexts) > mostContexts || slices.ContainsFunc(p.Instrs[1:], func(instr *ir.Instr) bool {
		return instr.Op == ir.Exit && slices.ContainsFunc(facts.Instances(instr.Block.Func), func(in *flow.Instance) bool { return in.Context.Handler != nil })
	}) {
		return nil
	}
	x := &program{Facts: facts, graph: graph, accesses: make([][]*operation, len(p.Objects)), unruly: map[ir.ObjectID]bool{p.Scheduler.Record: true}}
	x.ports = p.Controller.Ports()
	var all []*routine
	routines := map[*flow.Instance]*routine{}
	for _, f := range p.Functions {
		first := len(all)
		for _, in := range facts.Instances(f) {
			r := x.newRoutine(in)
			if i := slices.IndexFunc(all[first:], r.resembles); i >= 0 {
				r = all[first+i]
			} else {
				all = append(all, r)
			}
			routines[in], r.instances = r, append(r.instances, in)
		}
	}
	for _, r := range all {
		x.describe(r, routines)
	}
	for _, c := range facts.Contexts {
		x.roots = append(x.roots, withRoutines(nil, c.Roots, routines))
	}
	return x
}

func withRoutines(found []*routine, instances []*flow.Instance, routines map[*flow.Instance]*routine) []*routine {
	for _, in := range instances {
		if r := routines[in]; r != nil && !slices.Contains(found, r) {
			found = append(found, r)
		}
	}
	return found
}

func (x *program) newRoutine(in *flow.Instance) *routine {
	r := &routine{Function: in.Func, context: in.Context}
	entry := in.Before(in.Func.Blocks[0].Instrs[0])
	for _, param := range in.Func.Params {
		r.params = append(r.params, entry.Register(param).Set)
	}
	for instr := range in.Func.Instructions() {
		if instr.Op.IsEvent() || instr.Op == ir.Call {
			r.sheltered = x.EffectOf(in, instr).Others.Len() == 0
			break
		}
	}
	return r
}

func (r *routine) resembles(other *routine) bool {
	return r.context == other.context && r.sheltered == other.sheltered && slices.EqualFunc(r.params, other.params, value.Value.Equal)
}

func (x *program) describe(r *routine, routines map[*flow.Instance]*routine) {
	r.blocks = make([][]operation, len(r.Blocks))
	for _, block := range r.Blocks {
		if !slices.ContainsFunc(r.instances, func(in *flow.Instance) bool { return in.Reached(block) }) {
			continue
		}
		r.blocks[block.Index] = make([]operation, len(block.Instrs))
		for i, instr := range block.Instrs {
			o := &r.blocks[block.Index][i]
			if o.Instr, o.in = instr, r; instr.Op.IsEvent() || instr.Op == ir.Call {
				o.effect = x.effectOf(o, routines)
				x.file(o)
			}
		}
	}
}

func (x *program) effectOf(o *operation, routines map[*flow.Instance]*routine) *effect {
	all, someResult := &effect{}, true
	for _, in := range o.in.instances {
		e := x.EffectOf(in, o.Instr)
		if !e.Reached {
			continue
		}
		all.reached, all.address, all.result = true, all.address.Join(*e.Address), all.result.Join(*e.Result)
		all.callees, someResult = withRoutines(all.callees, in.Callees(o.Instr), routines), someResult && !e.Result.Empty()
		for id := range e.Others.All() {
			all.others |= 1 << id
		}
	}
	if !someResult {
		all.result = value.Value{}
	}
	return all
}

func (x *program) file(o *operation) {
	switch {
	case !o.reached:
	case o.Op == ir.Call:
		for _, callee := range o.callees {
			callee.callers = append(callee.callers, o)
		}
	case o.Op == ir.Unsupported:
		x.unsupported = append(x.unsupported, o)
	case o.Op.IsAccess():
		for _, part := range o.address.Parts {
			x.accesses[part.Object] = append(x.accesses[part.Object], o)
			x.unruly[part.Object] = x.unruly[part.Object] || x.Program.Sites[o.Site].Weak
		}
	default:
		for _, span := range x.Targets(o.Instr) {
			x.unruly[span.Object] = true
		}
	}
}

// at returns the operation of an instruction, or nil if its block is never entered.
func (r *routine) at(instr *ir.Instr) *operation {
	if ops := r.blocks[instr.Block.Index]; len(ops) > 0 {
		return &ops[instr.Index()]
	}
	return nil
}

func (r *routine) feasible(from, to *ir.Block) bool {
	return slices.ContainsFunc(r.instances, func(in *flow.Instance) bool { return in.Feasible(from, to) })
}

// location is one byte.
type location struct {
	object ir.ObjectID
	offset int64
}

func (l location) span() ir.Span { return ir.Span{Object: l.object, From: l.offset, To: l.offset + 1} }

// startOf returns the first byte of an access, if it always has the same and is valid.
func (x *program) startOf(o *operation) (location, bool) {
	if !o.address.Single() || len(o.address.Parts) == 0 {
		return location{}, false
	}
	part := o.address.Parts[0]
	offset := int64(x.offsetsOf(part).Start)
	return location{part.Object, offset}, offset >= int64(o.Before) && offset <= x.Lasting(part.Object)-int64(o.Size+o.After)
}

func (x *program) offsetsOf(part value.Part) value.Number {
	return part.Bits.Resize(x.Program.PointerBits).Plus(-x.Program.Objects[part.Object].Address)
}

// touching returns the accesses that may touch a byte of a span.
func (x *program) touching(span ir.Span) []*operation {
	return x.touchers.Get(span, func(span ir.Span) []*operation {
		return slices.DeleteFunc(slices.Clone(x.accesses[span.Object]), func(o *operation) bool { return !x.mayTouch(o, span) })
	})
}

func (x *program) mayTouch(o *operation, span ir.Span) bool {
	return slices.ContainsFunc(o.address.Parts, func(part value.Part) bool {
		return part.Object == span.Object && !x.offsetsOf(part).Within(uint64(max(span.From-int64(o.Size)+1, 0)), uint64(span.To-1)).Empty()
	})
}
