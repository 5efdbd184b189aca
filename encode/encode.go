// Package encode executes a sequential program symbolically, and asks a SAT solver for runs
// of it in which a defect happens.
//
// The formula is a circuit from the free choices (inputs, arrivals, where each lane stops) to
// what happens, so every assignment is a legal execution and a query is one assumption. Rounds
// are added one at a time, to the same solver. A model becomes a witness of the original program.
package encode

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// Options adjust a formula.
type Options struct {
	// Unstable lets device registers not read back what the program wrote to them.
	Unstable bool
	// MaxTerms is where to stop building. See Formula.Overflowed.
	MaxTerms int
	// Start, if not nil, is the one state in which a window starts.
	Start State
}

// Formula describes all runs of the first rounds of a sequential program.
type Formula struct {
	seq     *seqz.Program
	start   State
	program *ir.Program
	b       *term.Builder
	none    term.Term // the origin of a plain number

	handlers, tasks []*lane
	lanesOf         map[*flow.Context][]*lane
	store           store
	device          device

	round, maxTerms int
	// legal must hold in a run; it is true but for what is cheaper to exclude than to construct.
	legal term.Term
	// eventful holds if no round is wasted. One in which nothing arrives is only for a switch.
	eventful term.Term
	// frozen holds once a lane is stuck in an atomic section, so that no other may run.
	frozen term.Term
	// preempted holds while a handler is active.
	preempted term.Term
	// arrivals[n] holds if more than n handlers have arrived.
	arrivals []term.Term

	activations []activation
	turns       []turn
	decisions   []decision
	history
	stuck *stalemate // nil until it is needed
	// offsets holds the variables of anyOffset, and role says which of an object's is meant.
	offsets map[choice]term.Term
	role    int
}

// lane is a lane of the sequential program, as the rounds so far have left it.
type lane struct {
	*seqz.Lane
	handler *ir.Handler // nil for a task
	rank    int         // among the tasks and then the handlers
	// passed[i] holds if the lane is beyond step i.
	passed []term.Term
	// live holds from the start of an activation to its end.
	live term.Term
	// values gives the variables of the trace their terms.
	values map[term.Term]term.Term
	// arriving holds if a handler arrives in this round, and suspended if an earlier one can resume.
	arriving, suspended term.Term
	number              term.Term // of the present activation
	activations         []int
	copier              *term.Copier
	// interruptible is set if the lane has a point to stop at.
	interruptible bool

	laneHistory
	task
}

// activation is one that may exist: a task, or the arrival in a lane at the start of a round.
type activation struct {
	lane   *lane
	begins term.Term
	// resumes holds if the lane still runs an earlier activation instead.
	resumes term.Term
	values  map[term.Term]term.Term // as of its last round
}

// turn is one lane's part of one round.
type turn struct {
	lane    *lane
	round   int
	arrives term.Term
	number  int // of the activation that arrives
	moves   []move
}

// move is a step that a turn takes if active holds.
type move struct {
	step   *seqz.Step
	active term.Term
	value  term.Term // that a Read gives or a Write stores, if it is valued
}

// New returns the formula of the first round, in which nothing arrives.
func New(seq *seqz.Program, options Options) *Formula {
	b := term.New()
	f := &Formula{
		seq: seq, start: options.Start, maxTerms: options.MaxTerms, program: seq.Facts.Program, b: b, none: symbolic.Origin(0).Term(b),
		legal: term.True, eventful: term.True, frozen: term.False, preempted: term.False, offsets: map[choice]term.Term{},
		lanesOf: map[*flow.Context][]*lane{},
	}
	f.history = history{bySite: map[ir.SiteID][]*event{}, objects: map[ir.ObjectID]*objectHistory{}}
	f.store.init()
	f.initDevice(options)
	for _, l := range seq.Handlers {
		f.handlers = append(f.handlers, f.newLane(l))
	}
	for _, l := range seq.Tasks {
		f.tasks = append(f.tasks, f.newLane(l))
	}
	for rank, l := range slices.Concat(f.tasks, f.handlers) {
		l.rank, f.lanesOf[l.Trace.Context] = rank, append(f.lanesOf[l.Trace.Context], l)
	}
	f.initTasks()
	if f.start != nil {
		f.startInState()
	}
	f.runTasks()
	return f
}

func (f *Formula) newLane(source *seqz.Lane) *lane {
	l := &lane{
		Lane: source, handler: source.Trace.Context.Handler, passed: make([]term.Term, len(source.Steps)),
		live: term.False, arriving: term.False, values: map[term.Term]term.Term{},
	}
	for i, step := range source.Steps {
		l.passed[i] = term.False
		l.interruptible = l.interruptible || step.Point
	}
	l.copier = term.NewCopier(source.Trace.Terms, f.b, func(v term.Term) term.Term { return f.variable(l, v) })
	return l
}

// AddRound extends the formula by a round, and reports whether the program had another.
func (f *Formula) AddRound() bool {
	if f.round == f.seq.Rounds {
		return false
	}
	f.round, f.stuck = f.round+1, nil
	f.arrive()
	f.runHandlers()
	f.runTasks()
	return true
}

// Round returns the number of rounds after the first.
func (f *Formula) Round() int { return f.round }

// Overflowed reports whether the formula has outgrown Options.MaxTerms, and so is of no use.
func (f *Formula) Overflowed() bool { return f.b.Abandoned }

// Terms returns the size of the formula in terms.
func (f *Formula) Terms() int { return f.b.Len() }

// Release gives up the memory of the formula. Neither it nor its probers and runs may be used afterwards.
func (f *Formula) Release() { f.b.Release() }

// variable returns the term that a variable of a lane's trace stands for.
func (f *Formula) variable(l *lane, variable term.Term) term.Term {
	if t, ok := l.values[variable]; ok {
		return t
	}
	v, width := l.Trace.Variables[variable], l.Trace.Terms.Width(variable)
	var t term.Term
	switch v.Source {
	case unroll.Activation:
		return l.number
	case unroll.Argument:
		t = partOf(f.b, l.argument, v, width)
	case unroll.Record:
		t = partOf(f.b, l.record.address, v, width)
	case unroll.Initial:
		t = partOf(f.b, f.initialCell(symbolic.Origin(v.Span.Object), v.Span.From), v, width)
	default:
		t = f.b.Var(width)
	}
	l.values[variable] = t
	return t
}

func partOf(b *term.Builder, value memory.Value, v unroll.Variable, width int) term.Term {
	if v.Origin {
		return value.Origin
	}
	return b.Resize(value.Bits, width)
}

// copy returns the term that one of a lane's trace, which may be missing, has in this round.
func (l *lane) copy(t term.Term) term.Term {
	if t == 0 {
		return 0
	}
	return l.copier.Copy(t)
}

func (l *lane) copyValue(v memory.Value) memory.Value {
	return memory.Value{Bits: l.copy(v.Bits), Origin: l.copy(v.Origin)}
}

func (f *Formula) all(terms ...term.Term) term.Term {
	result := term.True
	for _, t := range terms {
		result = f.b.And(result, t)
	}
	return result
}

// unless returns x ∧ ¬y.
func (f *Formula) unless(x, y term.Term) term.Term { return f.b.And(x, f.b.Not(y)) }

func (f *Formula) isZero(t term.Term) term.Term { return f.b.Eq(t, f.b.Const(f.b.Width(t), 0)) }

func (f *Formula) plain(bits term.Term) memory.Value { return memory.Value{Bits: bits, Origin: f.none} }

func (f *Formula) number(width int, bits uint64) memory.Value { return f.plain(f.b.Const(width, bits)) }

func (f *Formula) choose(when term.Term, then, otherwise memory.Value) memory.Value {
	return memory.Choose(f.b, when, then, otherwise)
}
