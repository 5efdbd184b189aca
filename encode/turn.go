package encode

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/seqz"
)

// runner takes one lane through one turn.
type runner struct {
	*Formula
	*lane
	// going holds while the lane has not stopped, and moved once it has taken a step.
	going, moved term.Term
	atomic       term.Term
	// mayStop and mayRun are what the controller and the scheduler say, as of a version of their state.
	mayStop, mayRun term.Term
	version         int
	moves           []move
}

// run lets a lane go on from where it stopped, through at most its first steps, if running holds.
// It returns when the lane took a step.
func (f *Formula) run(l *lane, running term.Term, steps int) term.Term {
	if running == term.False {
		return running
	}
	r := runner{Formula: f, lane: l, going: running, moved: term.False, atomic: term.False, version: -1}
	l.copier.Reset(f.b)
	blocked := l.blocked[:0:0]
	for i := range steps {
		step := &l.Steps[i]
		f.b.Abandoned = f.b.Abandoned || f.b.Len() > f.maxTerms
		if l.passed[i] == term.True || f.b.Abandoned {
			continue
		}
		r.take(i, step)
		if step.Kind == unroll.Wait || step.Kind == unroll.Lock {
			blocked = r.noteBlocking(blocked, i)
		}
	}
	l.blocked = blocked
	f.frozen = f.b.Or(f.frozen, r.atomic)
	f.turns = append(f.turns, turn{lane: l, round: f.round, arrives: l.arriving, number: l.activations[len(l.activations)-1], moves: r.moves})
	return r.moved
}

// take encodes step i: whether the turn gets past it, and what it then does.
func (r *runner) take(i int, step *seqz.Step) {
	b, f := r.b, r.Formula
	before := r.passed[i]
	guard, at := r.copy(step.Guard), r.placeOf(step.Place)
	var granted term.Term
	if step.Kind == unroll.Wait || step.Kind == unroll.Lock {
		w := r.waitOf(step, at)
		granted = f.grants(r.lane, w)
		r.going = b.And(r.going, b.Or(before, b.Or(b.Not(guard), b.Or(granted, f.givesUp(w)))))
	}
	if step.Kind == unroll.Spawn && r.child(step) == nil {
		r.going = f.unless(r.going, guard)
	}
	if opens := step.Kind == unroll.Begin || step.Kind == unroll.Wait; opens || step.Section == 0 {
		r.going = b.And(r.going, b.Or(before, b.Or(r.atomic, r.willing(step))))
	}
	here := f.unless(r.going, before)
	r.passed[i] = b.Or(r.passed[i], r.going)

	active := b.And(here, guard)
	if len(f.tasks) > 1 {
		r.moved = b.Or(r.moved, active)
	}
	result := r.perform(step, at, active, b.And(r.going, guard), granted)
	r.deliver(step, before, result)
	m := move{step: step, active: active, value: result.Bits}
	if step.Kind == unroll.Write && step.Valued {
		m.value = r.copy(step.Value.Bits)
	}
	r.moves = append(r.moves, m)
}

// willing returns when the lane may take a step, and chooses to.
func (r *runner) willing(step *seqz.Step) term.Term {
	if r.version != r.store.version {
		r.mayRun, r.version, r.mayStop = r.permits(r.lane, r.moved), r.store.version, 0
	}
	if !step.Point {
		return r.mayRun
	}
	if r.mayStop == 0 {
		r.mayStop = r.canBePreempted()
	}
	// A task that waits gives way even while the scheduler is held.
	if waits := step.Kind == unroll.Wait || step.Kind == unroll.Lock; r.mayStop == term.False && (!waits || r.alone()) {
		return r.mayRun
	}
	return r.b.And(r.mayRun, r.decide())
}

// alone reports whether no other task can exist yet.
func (r *runner) alone() bool {
	return !slices.ContainsFunc(r.tasks, func(other *lane) bool { return other != r.lane && other.live != term.False })
}

// canBePreempted returns False if it is plain that nothing else can run.
func (r *runner) canBePreempted() term.Term {
	can := term.False
	if r.handler == nil && !r.alone() {
		can = r.controller(r.going).Holds(r.program.Scheduler.Gates)
	}
	for _, other := range r.handlers {
		if other == r.lane || can != term.False {
			break
		}
		can = r.controller(r.going).Enables(other.handler)
	}
	return can
}

// perform applies a step that happens if active holds, and returns its result. That matters only
// where reached holds, which is weaker: a step passed in an earlier round keeps its old result.
func (r *runner) perform(step *seqz.Step, at place, active, reached, granted term.Term) (result memory.Value) {
	f := r.Formula
	e := event{lane: r.lane, step: step, active: active, place: at}
	switch step.Kind {
	case unroll.Read, unroll.Write:
		return r.access(e, reached)
	case unroll.Born:
		f.bear(r.lane, active, at, r.copy(step.Value.Bits))
	case unroll.Free:
		r.watchInstances(e)
		f.kill(active, at)
		return result
	case unroll.Check:
		e.mask = r.copy(step.Mask)
	case unroll.Begin:
		r.atomic = r.b.Or(r.atomic, active)
	case unroll.End:
		r.atomic = f.unless(r.atomic, active)
	case unroll.Spawn:
		f.spawn(r.child(step), active, at, r.copyValue(step.Value))
	case unroll.Wait:
		r.atomic = r.b.Or(r.atomic, active)
		result = f.plain(granted)
	case unroll.Lock:
		f.lock(r.lane, r.b.And(active, granted), r.waitOf(step, at))
		result = f.plain(granted)
	case unroll.Unlock:
		result = f.plain(f.unlock(r.lane, active, at))
		e.misuse = f.all(active, f.isValid(at), r.b.Not(result.Bits))
	case unroll.Finish:
		f.finish(r.lane, active, r.copyValue(step.Value))
	}
	r.watch(e)
	return result
}

// deliver binds the variables that stand for the result of a step.
func (r *runner) deliver(step *seqz.Step, before term.Term, result memory.Value) {
	if result.Bits == 0 {
		return
	}
	for _, variable := range step.Outcomes {
		if variable == 0 {
			continue
		}
		value := partOf(r.b, result, r.Trace.Variables[variable], r.Trace.Terms.Width(variable))
		if old, had := r.values[variable]; had {
			value = r.b.Ite(before, old, value)
		}
		r.values[variable] = value
	}
}

// access performs a Read or a Write.
func (r *runner) access(e event, reached term.Term) (result memory.Value) {
	f, step := r.Formula, e.step
	switch {
	case !step.Valued:
	case step.Kind == unroll.Read:
		result = f.read(reached, e.place, r.copy(step.Input))
	default:
		value, mask := r.copyValue(step.Value), r.copy(step.Mask)
		if step.Watched {
			e.before, e.after = f.peek(e.active, e.place).Bits, value.Bits
			if mask != 0 {
				e.after = symbolic.Blend(r.b, mask, value.Bits, e.before)
			}
		}
		f.write(e.active, e.place, value, mask)
	}
	e.mask = r.copy(step.Mask)
	r.watchInstances(e)
	return result
}

func (r *runner) watch(e event) {
	if e.step.Watched && e.active != term.False {
		r.note(new(e))
	}
}

// watchInstances records a step on memory as one event for each instance that it can touch.
func (r *runner) watchInstances(e event) {
	if !e.step.Watched {
		return
	}
	missed := e
	for _, in := range r.instancesAt(e.place) {
		hit := e
		hit.instance, hit.aimed = in.origin, r.b.And(e.active, r.names(e.place, in))
		hit.active = r.b.And(e.active, r.touches(e.place, in))
		missed.active = r.unless(missed.active, hit.active)
		if hit.aimed != term.False {
			r.note(new(hit))
		}
	}
	missed.invalid = true
	r.watch(missed)
}

func (r *runner) placeOf(p unroll.Place) place {
	return place{object: p.Object, origin: r.copy(p.Origin), offset: r.copy(p.Offset), size: p.Size, span: p.Span, stride: p.Stride}
}

// child returns the lane of the task that a step creates, or nil if there is none for it.
func (r *runner) child(step *seqz.Step) *lane {
	for _, l := range r.tasks {
		if l.Parent == r.Lane && l.Spawn == step.Step {
			return l
		}
	}
	return nil
}
