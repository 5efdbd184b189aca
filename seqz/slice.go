package seqz

import (
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// slicer closes a set of steps under dependence. What it leaves out cannot change whether a
// kept step happens, or what a valued one reads; a handler with no kept step need never arrive.
type slicer struct {
	*Library
	Options
	program *ir.Program

	parts   map[*Code]*part
	order   []*part // as they were included
	cast    map[*flow.Context]bool
	needed  map[need]bool
	swept   map[sweep]bool
	dynamic []ir.ObjectID
	work    []func()
	// size counts the kept steps, and looks the times that any has been looked at.
	size, looks int
	sampled     bool
	outcomes    map[*unroll.Trace]Outcome

	controls map[uint64]uint8 // the needed bits of each described device byte
	entered  map[*bracket]bool
	unneeded []enclosure // entered, but on gates that are not needed so far
	exposed  map[exposure]bool

	// everyPoint is set if where an activation stops matters beyond what it reads and writes.
	everyPoint bool
}

// part is the slice of one Code.
type part struct {
	*Code
	kept    map[int]Step
	walker  *term.Walker
	counted map[*ir.Instr]int // the runs of each tally that have been visited
	births  int               // and the births
}

// need asks for the values of some bytes; of a single device byte, for some bits only.
type need struct {
	span ir.Span
	bits uint8
}

const allBits = 0xFF

func slice(library *Library, options Options) *slicer {
	s := &slicer{
		Library: library, Options: options, program: library.facts.Program, everyPoint: options.AllPoints,
		parts: map[*Code]*part{}, needed: map[need]bool{}, swept: map[sweep]bool{},
		controls: map[uint64]uint8{}, entered: map[*bracket]bool{}, exposed: map[exposure]bool{},
	}
	if options.Alone {
		s.cast = castOf(options.Candidates)
	}
	for _, code := range s.bases() {
		s.include(code)
	}
	if options.Observed != nil {
		s.cast = map[*flow.Context]bool{options.Observed: true}
		s.observe()
	}
	for _, c := range options.Candidates {
		s.watch(c)
	}
	for _, code := range options.Cuts {
		s.keepKinds(code, Step{Watched: true}, unroll.Cut, unroll.Unsupported)
	}
	if options.NoSlicing {
		s.keepEverything()
	}
	for len(s.work) > 0 && !s.tooLong() {
		next := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		next()
	}
	return s
}

func (s *slicer) tooLong() bool { return s.MaxSteps > 0 && s.effort() > s.MaxSteps }

func (s *slicer) effort() int {
	const looksPerStep = 32
	return s.size + s.looks/looksPerStep
}

func castOf(candidates []*flow.Candidate) map[*flow.Context]bool {
	cast := map[*flow.Context]bool{}
	for _, c := range candidates {
		for _, pair := range c.Pairs {
			cast[pair.Victim], cast[pair.Intruder] = true, true
		}
	}
	return cast
}

func (s *slicer) bases() []*Code {
	if len(s.Start) > 0 {
		return s.Start
	}
	return []*Code{s.Code(s.facts.Contexts[0])}
}

// codes returns what a context can run in this program.
func (s *slicer) codes(c *flow.Context) (codes []*Code) {
	if c == nil {
		return nil
	}
	for _, code := range s.Start {
		if code.Context == c {
			codes = append(codes, code)
		}
	}
	takesPart := len(s.Start) == 0
	if c.Handler != nil {
		takesPart = (s.cast == nil || s.cast[c]) && (takesPart || s.interrupts(c, s.Start[0].Context))
	}
	if takesPart {
		codes = append(codes, s.Code(c))
	}
	return codes
}

// interrupts reports whether a handler can arrive while outer is active, if need be by way of another.
func (s *slicer) interrupts(inner, outer *flow.Context) bool {
	return s.facts.Preempts(inner, outer) || slices.ContainsFunc(s.facts.Contexts, func(c *flow.Context) bool {
		return c.Handler != nil && s.facts.Preempts(c, outer) && s.facts.Preempts(inner, c)
	})
}

func (s *slicer) keepEverything() {
	for _, c := range s.facts.Contexts {
		for _, code := range s.codes(c) {
			for i := range code.Steps {
				if !endsPath(&code.Steps[i]) {
					s.keep(code, i, Step{Valued: true})
				}
			}
		}
	}
}

// endsPath reports whether nothing can follow a step. Unless a candidate asks for it, the lane
// just stays before it, since a witness that took it could not go on with other lanes.
func endsPath(step *unroll.Step) bool {
	return step.Kind == unroll.Cut || step.Kind == unroll.Unsupported || step.Kind == unroll.Failure && step.Mark.Instr.Op == ir.Call
}

// include makes a context part of the program, with all that decides when it runs.
func (s *slicer) include(code *Code) *part {
	p := s.parts[code]
	if p != nil {
		return p
	}
	p = &part{Code: code, kept: map[int]Step{}, walker: term.NewWalker(code.Terms), counted: map[*ir.Instr]int{}}
	s.parts[code], s.order = p, append(s.order, p)
	for _, object := range s.dynamic {
		s.keepLives(code, object)
	}
	if handler := code.Context.Handler; handler != nil {
		s.keepKinds(code, Step{}, unroll.Finish)
		s.needGates(handler.Gates)
		s.needFormula(handler.Request)
		s.needFormula(handler.Priority)
		s.needFormula(s.program.Controller.Threshold)
	} else if scheduler := &s.program.Scheduler; scheduler.Policy != ir.NoTasks {
		s.keepKinds(code, Step{Valued: true}, unroll.Spawn, unroll.Approach, unroll.Wait, unroll.Lock, unroll.Unlock, unroll.Finish)
		s.needGates(scheduler.Gates)
		if slices.Contains(s.bases(), code) {
			s.need(RecordOf(s.facts, code.Context), allBits)
		}
	}
	return p
}

// RecordOf returns where the record of a task of a context lies, or one of the places.
func RecordOf(facts *flow.Facts, c *flow.Context) ir.Span {
	if c.ID != 0 {
		for _, instr := range facts.Program.Instrs[1:] {
			if instr.Op == ir.Spawn && slices.Contains(facts.Callees(instr), c.Func) && len(facts.Targets(instr)) > 0 {
				return facts.Targets(instr)[0]
			}
		}
	}
	return ir.Span{Object: facts.Program.Scheduler.Record, To: ir.TaskRecordSize}
}

// sweep is the keeping of all steps of a kind, which many candidates may ask for.
type sweep struct {
	code *Code
	kind unroll.Kind
	as   Step
}

func (s *slicer) keepKinds(code *Code, as Step, kinds ...unroll.Kind) {
	for _, kind := range kinds {
		all := sweep{code, kind, as}
		if len(code.kinds[kind]) == 0 || s.swept[all] {
			continue
		}
		s.swept[all] = true
		for _, i := range code.kinds[kind] {
			s.keep(code, i, as)
		}
	}
}

// keep adds step i to the slice, with the flags of as.
func (s *slicer) keep(code *Code, i int, as Step) {
	s.looks++
	p := s.include(code)
	old, had := p.kept[i]
	step := Step{Step: &code.Steps[i], Valued: old.Valued || as.Valued, Watched: old.Watched || as.Watched}
	step.Valued = step.Valued || !step.IsAccess()
	p.kept[i] = step
	if !had {
		s.size++
		s.work = append(s.work, func() {
			s.followControl(p, step.Step)
			s.enter(code, i)
		})
	}
	if step.Valued && !old.Valued {
		s.work = append(s.work, func() { s.followData(p, step.Step) })
	}
}

// followControl keeps what decides whether and where a step happens.
func (s *slicer) followControl(p *part, step *unroll.Step) {
	s.visit(p, step.Guard, step.Origin, step.Offset, step.Mask)
	s.count(p, step.Mark)
	if step.Section != 0 {
		for _, i := range p.sections[step.Section] {
			s.keep(p.Code, i, Step{})
		}
	}
	if step.Object != nil && step.Object.IsDynamic() && !slices.Contains(s.dynamic, step.Object.ID) {
		s.followLives(step.Object)
	}
	if step.Kind == unroll.Born {
		s.countBirths(p, len(p.Births))
	}
	if step.Kind == unroll.Spawn {
		for _, code := range s.codes(step.Task) {
			s.include(code)
		}
	}
}

// followData keeps what decides the values of a step.
func (s *slicer) followData(p *part, step *unroll.Step) {
	s.visit(p, step.Value.Bits, step.Value.Origin, step.Input)
	if step.Object != nil && step.Kind != unroll.Write && step.Kind != unroll.Born && step.Kind != unroll.Free {
		s.needRead(p.Context, step.Span)
	}
}

func (s *slicer) visit(p *part, terms ...term.Term) {
	for _, t := range terms {
		if t == 0 {
			continue
		}
		p.walker.Visit(t, func(variable term.Term) {
			switch v := p.Variables[variable]; v.Source {
			case unroll.Outcome:
				s.keep(p.Code, v.Index, Step{Valued: true})
			case unroll.Chosen:
				s.work = append(s.work, func() { s.count(p, v.Mark) })
			case unroll.Garbage:
				s.work = append(s.work, func() { s.countBirths(p, v.Index) })
			}
		})
	}
}

// count keeps what decides how often an instruction has been executed by a mark, which a witness must say.
func (s *slicer) count(p *part, mark unroll.Mark) {
	runs, done := p.Copies(mark.Instr), p.counted[mark.Instr]
	for ; done < len(runs) && (done == 0 || runs[done-1].Last < mark.Copy); done++ {
		s.visit(p, runs[done].Guard)
	}
	p.counted[mark.Instr] = done
}

func (s *slicer) countBirths(p *part, serial int) {
	for ; p.births < serial; p.births++ {
		s.visit(p, p.Births[p.births].Guard)
	}
}

// followLives keeps the births and deaths of an object's instances. Whoever makes one is in
// the slice already, by the pointer; anyone may free one on the heap.
func (s *slicer) followLives(object *ir.Object) {
	s.dynamic = append(s.dynamic, object.ID)
	for _, p := range s.order {
		s.keepLives(p.Code, object.ID)
	}
	if object.Storage != ir.Heap {
		return
	}
	for _, c := range s.facts.Contexts {
		for _, code := range s.codes(c) {
			s.keepLives(code, object.ID)
		}
	}
}

func (s *slicer) keepLives(code *Code, object ir.ObjectID) {
	if p := code.objects[object]; p != nil {
		for _, i := range p.lives {
			s.keep(code, i, Step{})
		}
	}
}

// steps returns the kept steps in order.
func (p *part) steps() []Step {
	steps := make([]Step, 0, len(p.kept))
	for _, i := range slices.Sorted(maps.Keys(p.kept)) {
		steps = append(steps, p.kept[i])
	}
	return steps
}
