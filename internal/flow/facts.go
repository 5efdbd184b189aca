package flow

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// Options adjusts [Analyze].
type Options struct {
	// DataRaces asks for race.DataRace between any two contexts. Free threads always get it.
	DataRaces bool
	// NoPruning leaves open the candidates that would be listed as refuted.
	NoPruning bool
	// Causes is for a check that decides causes. It lists few refuted candidates, and bundles open ones early.
	Causes bool
	// Lines, if not nil, holds line numbers, in any file, of which every candidate that matters has one. Those
	// come first within each quota, and race.MultiVariable is left out on objects that none of them accesses.
	Lines map[int]bool
	// Params has the limits and switches of this and every later stage. Nil is tuning.Default.
	Params *tuning.Params
}

// Facts is what holds in every execution. It is read-only, and safe for many goroutines.
type Facts struct {
	Program *ir.Program
	// Contexts has the entry, then each handler that can ever arrive, then each task function.
	Contexts []*Context
	// Candidates is in source order.
	Candidates []*Candidate
	// Omissions stands for whatever else may happen.
	Omissions []Omission

	*analysis
	callers map[*ir.Function][]*Instance // the instances of each function
	spans   [][]ir.Span                  // by InstrID
	usage   []usage                      // by ObjectID
	escapes []bool                       // by ObjectID
	masked  sync.Map                     // control → the names of handlers
	trust
	missingCalls
	exposures

	// The rest serves the enumeration, which WhyNot repeats for one object at a time.
	mutex    sync.Mutex
	tracer   tracer
	sites    map[ir.SiteID][]*ir.Instr
	listings map[race.Key]listing
}

// Analyze interprets the program abstractly and lists its candidates. It fails only if ctx ends.
func Analyze(ctx context.Context, program *ir.Program, options Options) (*Facts, error) {
	if options.Params == nil {
		options.Params = new(tuning.Default())
	}
	options.NoPruning = options.NoPruning || options.Params.Off(tuning.Pruning)
	a := newAnalysis(program, options)
	err := a.converge(ctx)
	if errors.Is(err, errStray) {
		stray := a.stray
		a = newAnalysis(program, options)
		a.discipline, a.run.lawful = discipline{disciplined: true, stray: stray}, true
		err = a.converge(ctx)
	}
	if err != nil {
		return nil, err
	}
	f := &Facts{Program: program, analysis: a, listings: map[race.Key]listing{}}
	f.survey()
	if err := f.enumerate(ctx); err != nil {
		return nil, err
	}
	return f, nil
}

// Work returns the steps that the analysis has taken.
func (f *Facts) Work() int { return f.work }

// Preempts reports whether the handler inner can arrive while outer is the running context.
func (f *Facts) Preempts(inner, outer *Context) bool { return outer.preemptedBy.has(inner.ID) }

// RunsWithin reports whether the handler inner can run while the handler outer is active, if need be inside another.
func (f *Facts) RunsWithin(inner, outer *Context) bool {
	return slices.ContainsFunc(outer.Roots, func(root *Instance) bool { return root.handlers.has(inner.ID) })
}

// Targets returns the bytes that the whole of an access may validly touch in any context, or
// those that a Wait, Lock, Unlock, Free, Extent or Spawn names. They are sorted, with one span
// for each object but the device.
func (f *Facts) Targets(instr *ir.Instr) []ir.Span { return f.spans[instr.ID] }

// Offsets returns the offsets into an object that the address of an access may have, in any context.
func (f *Facts) Offsets(instr *ir.Instr, object *ir.Object) (offsets value.Number) {
	for _, in := range f.callers[instr.Block.Func] {
		for _, part := range in.stepOf(instr).address.Parts {
			if part.Object == object.ID {
				offsets = offsets.Join(part.Bits.Resize(f.Program.PointerBits).Plus(-object.Address))
			}
		}
	}
	return offsets
}

// Callees returns the functions that a Call or a Spawn may start.
func (f *Facts) Callees(instr *ir.Instr) []*ir.Function {
	var all []*ir.Function
	for _, in := range f.callers[instr.Block.Func] {
		if s := in.stepOf(instr); s.reached {
			all = append(all, f.startedBy(instr, s)...)
		}
		if len(all) > 0 && instr.Args[0].Reg == 0 {
			break
		}
	}
	slices.SortFunc(all, func(a, b *ir.Function) int { return int(a.Object - b.Object) })
	return slices.Compact(all)
}

func (a *analysis) startedBy(instr *ir.Instr, s *step) []*ir.Function {
	address := s.address
	if instr.Op == ir.Spawn {
		address = s.result
	}
	functions, _ := a.functionsAt(address)
	return functions
}

// Writers returns the contexts that may change a byte of the span: by any access, by a
// mutex operation or a Free, or through the scheduler or the interrupt hardware.
func (f *Facts) Writers(span ir.Span) ContextSet { return f.usage[span.Object].written.contexts(span) }

// Readers returns the contexts that may read a byte of the span, in the same wide sense.
func (f *Facts) Readers(span ir.Span) ContextSet { return f.usage[span.Object].read.contexts(span) }

// Escapes reports whether an activation may reach an instance of the object that it did not make.
func (f *Facts) Escapes(id ir.ObjectID) bool { return f.escapes[id] }

// Instances returns the instances of a function, in all contexts.
func (f *Facts) Instances(fn *ir.Function) []*Instance { return f.callers[fn] }
