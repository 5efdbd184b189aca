// Package simplify rewrites a program, in place, into a smaller one with the same behaviour,
// and annotates it with related objects, wake tests and rereads. Both engines work on the result.
//
// No pass adds, drops, merges or reorders an access that another context could observe.
// Functions are done once each, callees first, so that what is inlined is already small.
package simplify

import (
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/ir"
)

// Options switches optional passes off. None changes which defects a program has.
type Options struct {
	NoInlining     bool // of the program's own functions; models are always inlined
	NoFolding      bool
	NoPromotion    bool
	NoLoopSkipping bool
}

type pass struct {
	run func(*function)
	off bool
}

// passes lists what happens to each function, in order.
func (o Options) passes() []pass {
	return []pass{
		{run: (*function).markSpins},
		{run: (*function).inline},
		{run: (*function).relate}, // ahead of folding, which drops expressions that nothing uses
		{run: (*function).fold, off: o.NoFolding},
		{run: (*function).promote, off: o.NoPromotion},
		{run: (*function).skipLoops, off: o.NoLoopSkipping},
		{run: (*function).renumber},
	}
}

// Run simplifies a program whose entry and handlers are set, drops the functions that they
// cannot reach, and finishes it.
func Run(program *ir.Program, options Options) {
	s := &simplifier{
		program:   program,
		options:   options,
		functions: make(map[*ir.Function]*function, len(program.Functions)),
		related:   map[[2]ir.Span]bool{},
		variables: variables{numbers: map[ir.Span]variable{}, spans: make([]ir.Span, 1)},
	}
	program.Declared = program.Related
	for _, pair := range program.Related {
		s.related[pair] = true
	}
	s.simplifyReachable()
	s.relateNeighbours()
	program.Related = slices.SortedFunc(maps.Keys(s.related), comparePairs)
	program.Finish()
	graph := depend.New(program)
	program.WakeTests = wakeTests(program, graph)
	markRereads(program, graph)
}

type simplifier struct {
	program   *ir.Program
	options   Options
	functions map[*ir.Function]*function // those that are begun
	related   map[[2]ir.Span]bool
	variables variables
}

// function is a function that is being simplified. Between passes its blocks are in order.
type function struct {
	*ir.Function
	*simplifier
	live    ir.Liveness // nil if stale
	done    bool
	profile profile
	returns provenance
	proximity
	// transparent is set if it holds no barrier to a compiler.
	transparent bool
}

func (s *simplifier) simplifyReachable() {
	work := roots(s.program)
	reached := make(map[*ir.Function]bool, len(s.program.Functions))
	for len(work) > 0 {
		f := work[len(work)-1]
		if work = work[:len(work)-1]; f == nil || reached[f] {
			continue
		}
		reached[f] = true
		for instr := range s.simplified(f).Instructions() {
			for _, arg := range instr.Args {
				if arg.Origin > ir.Device && s.program.Objects[arg.Origin].Func != nil {
					work = append(work, s.program.Objects[arg.Origin].Func)
				}
			}
		}
	}
	s.program.Functions = slices.DeleteFunc(s.program.Functions, func(f *ir.Function) bool { return !reached[f] })
	for _, o := range s.program.Objects[1:] {
		if !reached[o.Func] {
			o.Func = nil
		}
	}
}

// roots returns the functions that the hardware calls, and those whose address is in memory at reset.
func roots(program *ir.Program) []*ir.Function {
	var pointedTo []ir.ObjectID
	for _, o := range program.Objects[1:] {
		for _, id := range o.Pointers {
			pointedTo = append(pointedTo, id)
		}
	}
	slices.Sort(pointedTo)
	var found []*ir.Function
	for _, id := range slices.Compact(pointedTo) {
		if id != 0 {
			found = append(found, program.Objects[id].Func)
		}
	}
	for _, h := range program.Controller.Handlers {
		found = append(found, h.Func)
	}
	return append(found, program.Entry)
}

// simplified runs the passes on a function, unless they have begun already.
func (s *simplifier) simplified(source *ir.Function) *function {
	if f := s.functions[source]; f != nil {
		return f
	}
	f := &function{Function: source, simplifier: s}
	s.functions[source] = f
	for _, pass := range s.options.passes() {
		if !pass.off {
			pass.run(f)
		}
	}
	f.profile, f.done = f.measure(), true
	return f
}

// reorder follows any change to the edges.
func (f *function) reorder() {
	f.Order()
	f.live = nil
}

func (f *function) liveness() ir.Liveness {
	if f.live == nil {
		f.live = f.Liveness()
	}
	return f.live
}
