package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// TurnError says why a turn is illegal or cannot be finished.
type TurnError struct {
	Turn int // index in Execution.Turns
	Err  error
}

func (e *TurnError) Error() string { return fmt.Sprintf("turn %d: %v", e.Turn, e.Err) }
func (e *TurnError) Unwrap() error { return e.Err }

// maxKept bounds the things that a replay holds on to, and so its memory.
const maxKept = 1 << 21

// maxTasks bounds the cost of a step, before which the scheduler looks at every task.
const maxTasks = 256

// setUp is what it costs to begin a replay, in instructions.
const setUp = 500

// fewEvents is about the length of a sparse trace.
const fewEvents = 16

type replay struct {
	*machine
	options   Options
	activated map[int]*activation
	turn      int
	illegal   []*TurnError
}

// Replay runs the turns of an execution, which ends after the last. If a turn is illegal
// or cannot be finished the error is a *TurnError, and the Run holds what came before.
func Replay(ctx context.Context, program *ir.Program, execution *witness.Execution, options Options) (*Run, error) {
	return NewReplayer(program).Replay(ctx, execution, options)
}

func (r *Replayer) newMachine(execution *witness.Execution, options Options) *machine {
	m := &machine{program: r.program, detector: newDetector(r.program, options, r.related), counting: true, gates: r.gates, known: r.handlers}
	if !options.NoTrace {
		m.trace = &trace{}
	}
	if !options.NoTrace && options.Sparse {
		m.sparse, m.trace.events = newSparse(r.program, execution, options.Instrs), make([]Event, 0, fewEvents)
	}
	return m
}

func (m *machine) replay(ctx context.Context, execution *witness.Execution, options Options) (*Run, error) {
	options.Limit = cmp.Or(options.Limit, DefaultLimit)
	options.TurnLimit = cmp.Or(options.TurnLimit, DefaultTurnLimit)
	if err := m.start(execution); err != nil {
		return nil, err
	}
	m.ctx = ctx
	r := &replay{machine: m, options: options, activated: map[int]*activation{}}
	m.lookAhead()
	err := r.run(execution.Turns)
	run := &Run{Observations: m.observations, Assumptions: m.assumptions, Illegal: r.illegal, Instructions: m.instructions, machine: m}
	if run.Work = setUp + m.instructions - m.passedOver; m.trace != nil {
		run.Events = m.trace.events
	}
	return run, err
}

func (r *replay) run(turns []witness.Turn) error {
	for i, turn := range turns {
		if r.turn = i; r.trace != nil {
			r.trace.turn = i
		}
		err := r.take(turn)
		if r.ctx.Err() != nil {
			return r.ctx.Err()
		}
		if err != nil && (errors.Is(err, ErrLimit) || !r.tolerate(err)) {
			return &TurnError{i, err}
		}
	}
	return nil
}

// tolerate lists the first fault of each turn of a lenient replay.
func (r *replay) tolerate(err error) bool {
	if n := len(r.illegal); r.options.Lenient && (n == 0 || r.illegal[n-1].Turn != r.turn) {
		r.illegal = append(r.illegal, &TurnError{r.turn, err})
	}
	return r.options.Lenient
}

func (r *replay) take(turn witness.Turn) error {
	for a := range r.live {
		r.activated[a.number] = a
	}
	if turn.Arrives != nil {
		if err := r.admit(turn.Arrives, turn.Activation); err != nil {
			return err
		}
	}
	a := r.activated[turn.Activation]
	switch {
	case turn.Idle:
		return nil
	case a == nil:
		return fmt.Errorf("activation %d does not exist", turn.Activation)
	case turn.Until < 0 || int(turn.Until) >= len(r.program.Instrs) || turn.Until != 0 && turn.Count < 1:
		return fmt.Errorf("there is no execution %d of an instruction %d", turn.Count, turn.Until)
	}
	if err := r.runUntil(a, stop{r.program.Instrs[turn.Until], turn.Count, turn.Inclusive}); err != nil {
		return fmt.Errorf("%s (activation %d) %w", a.context.Name, a.number, err)
	}
	return nil
}

func (r *replay) admit(h *ir.Handler, number int) error {
	switch {
	case !r.known()[h]:
		return errors.New("what arrives is no handler of the program")
	case r.activated[number] != nil, number != r.created && !r.options.Lenient:
		return fmt.Errorf("%s arrives as activation %d, but the next number is %d", h.Func.Name, number, r.created)
	}
	if why := r.objectToArrival(h); why != "" {
		if err := r.explainArrival(h, why); why == hasEnded || !r.tolerate(err) {
			return err
		}
	}
	r.activated[number] = r.arrive(h, number)
	return nil
}

// stop is where a turn ends: with its activation, if until is nil.
type stop struct {
	until     *ir.Instr
	count     int
	inclusive bool
}

func (s stop) reached(a *activation) bool {
	if s.until == nil {
		return a.status == finished || a.status == stranded
	}
	if a.status == poised && a.next() == s.until && !s.inclusive && a.executions(s.until) == s.count-1 {
		return true
	}
	if s.until.Op.IsEvent() {
		return s.inclusive && s.passed(a)
	}
	// A private instruction may have run ahead of time, or be the one that it is stuck at.
	stuck := a.status == rejected && !s.inclusive && a.top().instr() == s.until && a.executions(s.until) == s.count-1
	return stuck || s.passed(a) || a.status == spinning && a.top().block.Func == s.until.Block.Func && a.top().block.Loop.Contains(s.until.Block)
}

func (s stop) passed(a *activation) bool { return s.until != nil && a.executions(s.until) >= s.count }

// course is the turn that is under way, which may last up to a deadline in instructions.
type course struct {
	runner *activation
	stop
	deadline int64
}

func (m *machine) endCourse() {
	m.remark()
	m.course = course{}
}

func (r *replay) runUntil(a *activation, s stop) error {
	began := r.instructions
	if r.course = (course{a, s, r.options.Limit}); r.options.Lenient {
		r.course.deadline = min(r.options.Limit, began+r.options.TurnLimit)
	}
	defer r.endCourse()
	if !s.reached(a) && s.passed(a) {
		return fmt.Errorf("has already passed %s", r.describe(s))
	}
	for !s.reached(a) {
		if err := r.withinLimits(a, began); err != nil {
			return err
		}
		switch a.status {
		case computing:
			r.advance(a)
		case poised:
			if err := r.permit(a); err != nil {
				return err
			}
			r.step(a)
		default:
			return fmt.Errorf("%s before it reaches %s", r.fate(a), r.describe(s))
		}
		r.lookAhead()
	}
	if next := a.next(); next != nil && next == s.until && next.Op == ir.Unsupported {
		r.noticeBlocked(race.Unsupported, a)
	}
	return nil
}

func (r *replay) withinLimits(a *activation, began int64) error {
	switch {
	case r.instructions > r.options.Limit:
		return fmt.Errorf("runs more than %d instructions: %w", r.options.Limit, ErrLimit)
	case len(a.frames) > maxDepth:
		return fmt.Errorf("nests more than %d calls: %w", maxDepth, ErrLimit)
	case len(r.instances) > maxKept || r.trace != nil && r.events > maxKept:
		return fmt.Errorf("makes more than %d allocations or lines of trace: %w", maxKept, ErrLimit)
	case r.options.Lenient && r.instructions-began > r.options.TurnLimit:
		return fmt.Errorf("is still running after %d instructions", r.options.TurnLimit)
	case len(r.tasks) > maxTasks:
		return fmt.Errorf("starts more than %d tasks: %w", maxTasks, ErrLimit)
	default:
		return r.ctx.Err()
	}
}

// permit fails if a may not take its step. A lenient replay overrides what rules it can.
func (r *replay) permit(a *activation) error {
	why := r.objectToStep(a)
	if why == "" {
		return nil
	}
	err := fmt.Errorf("may not run at %s: %s", r.where(a.next()), why)
	if why == hasEnded || r.cannotPass(a) || !r.tolerate(err) {
		return err
	}
	return nil
}

func (r *replay) fate(a *activation) string {
	switch {
	case a.status == rejected:
		return "fails an assumption at " + r.where(a.top().instr())
	case a.status == spinning:
		return "spins for ever in " + a.top().block.Func.Name
	case a.status == stranded && r.ended:
		return "ends the execution"
	default:
		return "returns"
	}
}

func (r *replay) describe(s stop) string {
	if s.until == nil {
		return "its end"
	}
	return fmt.Sprintf("execution %d of %s", s.count, r.where(s.until))
}

func (r *replay) where(instr *ir.Instr) string {
	if instr.Site == 0 {
		return fmt.Sprintf("instruction %d in %s", instr.ID, instr.Block.Func.Name)
	}
	return fmt.Sprintf("instruction %d (%s)", instr.ID, r.sites[instr.Site].Pos)
}
