package encode

import (
	"cmp"
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// Run is one model of a formula.
type Run struct {
	*Formula
	model *term.Evaluator
	// actors holds the activations that exist in the run, by their number in the formula.
	actors map[int]*actor
}

// actor is an activation that exists, with the values of its trace.
type actor struct {
	*lane
	number int // in the witness
	values map[term.Term]term.Term
	model  *term.Evaluator
}

// Meets reports whether the run meets a goal.
func (r *Run) Meets(goal Goal) bool { return r.holds(goal.term) }

func (r *Run) holds(t term.Term) bool { return r.model.Eval(t) != 0 }

func (a *actor) holds(guard term.Term) bool { return a.model.Eval(guard) != 0 }

func (a *actor) count(mark unroll.Mark) int { return a.Trace.Count(mark, a.holds) }

// Execution returns the run as one of the original program.
func (r *Run) Execution() *witness.Execution {
	r.actors = map[int]*actor{}
	for i, l := range r.tasks {
		if l.Parent == nil {
			r.enter(i)
		}
	}
	execution := &witness.Execution{}
	inputs := map[witness.Input]uint64{}
	running := map[*lane]*actor{}
	for _, t := range r.turns {
		arrives := r.holds(t.arrives)
		if arrives {
			running[t.lane] = r.enter(t.number)
		}
		who := running[t.lane]
		if who == nil {
			who = r.actors[t.number]
		}
		if turn, ok := r.turn(t, who, arrives, inputs); ok {
			execution.Turns = append(execution.Turns, turn)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(r.actors)) {
		r.choices(r.actors[number], execution, inputs)
	}
	execution.Inputs = sortedInputs(inputs)
	r.assumptions(execution)
	return execution
}

// enter makes an activation exist.
func (r *Run) enter(number int) *actor {
	l := r.activations[number].lane
	a := &actor{lane: l, number: len(r.actors), values: r.activations[number].values}
	// It keeps its lane, and carries its values from round to round, until the next one arrives.
	for _, later := range l.activations[slices.Index(l.activations, number)+1:] {
		if r.holds(r.activations[later].begins) || !r.holds(r.activations[later].resumes) {
			break
		}
		a.values = r.activations[later].values
	}
	a.model = term.NewEvaluator(l.Trace.Terms, func(variable term.Term) uint64 {
		switch source := l.Trace.Variables[variable].Source; {
		case source == unroll.Activation:
			return uint64(number)
		case a.values[variable] != 0:
			return r.model.Eval(a.values[variable])
		case source == unroll.Initial || source == unroll.Argument || source == unroll.Record:
			return r.model.Eval(r.variable(l, variable))
		default:
			return 0
		}
	})
	r.actors[number] = a
	return a
}

// turn says how far a turn goes, and notes what the device gave meanwhile.
func (r *Run) turn(t turn, who *actor, arrives bool, inputs map[witness.Input]uint64) (witness.Turn, bool) {
	var last *unroll.Step
	for _, m := range t.moves {
		if !r.holds(m.active) {
			continue
		}
		last = m.step.Step
		if last.Kind == unroll.Read && last.Object.Storage == ir.Fixed && m.value != 0 {
			inputs[who.input(last.Mark)] = r.model.Eval(m.value)
		}
		if last.Kind == unroll.Spawn {
			r.enter(slices.IndexFunc(r.tasks, func(l *lane) bool { return l.Parent == t.lane.Lane && l.Spawn == last }))
		}
	}
	if last == nil && !arrives {
		return witness.Turn{}, false
	}
	turn := witness.Turn{Activation: who.number, Idle: last == nil}
	if arrives {
		turn.Arrives = t.lane.handler
	}
	if last != nil && last.Kind != unroll.Finish {
		turn.Until, turn.Count, turn.Inclusive = last.Mark.Instr.ID, who.count(last.Mark), last.Kind != unroll.Approach
	}
	return turn, true
}

func (a *actor) input(mark unroll.Mark) witness.Input {
	return witness.Input{Activation: a.number, Instr: mark.Instr.ID, Count: a.count(mark)}
}

// choices adds the inputs of an activation, and what its own instances held at birth.
func (r *Run) choices(a *actor, execution *witness.Execution, inputs map[witness.Input]uint64) {
	for _, variable := range slices.Sorted(maps.Keys(a.values)) {
		v := a.Trace.Variables[variable]
		if v.Source != unroll.Chosen && v.Source != unroll.Garbage {
			continue
		}
		bits := a.model.Eval(variable)
		switch {
		case bits == 0:
		case v.Source == unroll.Chosen && a.holds(a.Trace.GuardOf(v.Mark)):
			if _, read := inputs[a.input(v.Mark)]; !read {
				inputs[a.input(v.Mark)] = bits
			}
		case v.Source == unroll.Garbage && a.holds(a.Trace.Births[v.Index-1].Guard):
			execution.Memory = append(execution.Memory, witness.Cell{
				Instance: a.instance(v.Span.Object, v.Index), Offset: v.Span.From, Size: 1, Value: witness.Value{Bits: bits},
			})
		}
	}
}

func (a *actor) instance(object ir.ObjectID, serial int) witness.Instance {
	return witness.Instance{Object: object, Activation: a.number, Count: a.Trace.BirthCount(serial, a.holds)}
}

func sortedInputs(values map[witness.Input]uint64) (inputs []witness.Input) {
	for input, bits := range values {
		input.Bits = bits
		inputs = append(inputs, input)
	}
	slices.SortFunc(inputs, func(a, b witness.Input) int {
		return cmp.Or(a.Activation-b.Activation, int(a.Instr-b.Instr), a.Count-b.Count)
	})
	return inputs
}

// assumptions adds the state that the run starts from.
func (r *Run) assumptions(execution *witness.Execution) {
	for _, cell := range r.store.cells {
		instance := witness.Instance{Object: cell.origin.Object()}
		if serial := cell.origin.Serial(); serial > 0 {
			maker := r.actors[cell.origin.Activation()]
			if maker == nil || !maker.holds(maker.Trace.Births[serial-1].Guard) {
				continue
			}
			instance = maker.instance(instance.Object, serial)
		}
		execution.Memory = append(execution.Memory, witness.Cell{
			Instance: instance, Offset: cell.Offset, Size: cell.Size, Value: symbolic.Assumed(r.model, cell.Value),
		})
	}
	for i, l := range r.tasks {
		if l.Trace.Frames == nil {
			continue
		}
		start := witness.Activation{Context: l.Trace.Context.Func, Record: symbolic.Assumed(r.model, l.record.address)}
		for _, frame := range l.Trace.Frames {
			registers := map[ir.Reg]witness.Value{}
			for _, register := range frame.Registers {
				registers[register.Reg] = symbolic.Assumed(r.actors[i].model, register.Value)
			}
			start.Frames = append(start.Frames, witness.Frame{At: frame.At.ID, Registers: registers})
		}
		execution.Start = append(execution.Start, start)
	}
}
