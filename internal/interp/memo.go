package interp

import (
	"context"
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

const (
	// mostVariants limits the stretches of one level that begin at one anchor.
	mostVariants = 48
	// A memo starts afresh once it holds this many cells for each instruction of the program.
	cellsPerInstruction = 600
)

// Replayer replays many executions of one program. Where they run the same code on the same
// values, far from what is being watched, it applies the effect that it has seen that code have.
// Results are those of [Replay], whatever came before. It is safe for concurrent use.
type Replayer struct {
	program  *ir.Program
	anchors  func() *anchoring
	layout   func() *layout
	gates    func() gateValues
	handlers func() map[*ir.Handler]bool
	related  func() relation

	mutex sync.Mutex
	idle  []*memo
}

// NewReplayer returns a replayer. It does no work until it is asked.
func NewReplayer(program *ir.Program) *Replayer { return newReplayer(program, shortestStretch) }

func newReplayer(program *ir.Program, spacing int) *Replayer {
	return &Replayer{
		program:  program,
		anchors:  sync.OnceValue(func() *anchoring { return placeAnchors(program, spacing) }),
		layout:   sync.OnceValue(func() *layout { return layOut(program) }),
		handlers: sync.OnceValue(func() map[*ir.Handler]bool { return setOf(program.Controller.Handlers) }),
		gates:    sync.OnceValue(func() gateValues { return gateValuesOf(program) }),
		related:  sync.OnceValue(func() relation { return newRelation(program) }),
	}
}

// Skips reports whether replays of an execution can pass over code, given [Options.Spans].
// With many arrivals for the size of the program, there is too little between them.
func (r *Replayer) Skips(execution *witness.Execution) bool {
	const fewTurns, instructionsPerTurn = 16, 2_000
	return r.program.Scheduler.Policy == ir.NoTasks && len(execution.Start) == 0 &&
		len(execution.Turns) <= fewTurns+len(r.program.Instrs)/instructionsPerTurn && r.anchors().count > 0
}

// Replay is like the function of that name.
func (r *Replayer) Replay(ctx context.Context, execution *witness.Execution, options Options) (*Run, error) {
	m := r.newMachine(execution, options)
	if options.Spans != nil && (options.NoTrace || options.Sparse) && len(m.gateBits) == 0 && r.Skips(execution) {
		lent := r.borrow()
		defer r.giveBack(lent)
		lent.inUse.Lock()
		defer lent.inUse.Unlock()
		m.anchors, m.skipper = lent.anchors, &skipper{memo: lent, memory: lent.blank, inputs: execution.Inputs}
		defer m.skipper.reclaim(options.KeepMemory)
	}
	return m.replay(ctx, execution, options)
}

// reclaim gives the buffers of a replay that has ended to the next, but for those that its machine still needs.
func (s *skipper) reclaim(keepMemory bool) {
	for _, a := range slices.Backward(s.activations) {
		if !keepMemory || a.status == finished {
			s.spare = append(s.spare, equipment{a.registers[:0], a.counts.skipped[:0]})
		}
	}
	if s.blank = s.memory.emptied(); keepMemory {
		s.blank = sheets{shared: &s.archive}
	}
}

// equipment is room for an activation's registers, of which a long function has many, and for what it skips.
type equipment struct {
	registers []value
	skipped   []*stretch
}

func (s *skipper) equip(a *activation) {
	s.activations = append(s.activations, a)
	if last := len(s.spare) - 1; last >= 0 {
		a.registers, a.counts.skipped, s.spare = s.spare[last].registers, s.spare[last].skipped, s.spare[:last]
	}
}

func (r *Replayer) borrow() *memo {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if last := len(r.idle) - 1; last >= 0 {
		lent := r.idle[last]
		r.idle = r.idle[:last]
		return lent
	}
	m := &memo{anchors: r.anchors(), layout: r.layout(), pages: map[pageKey]address{}, archive: newArchive(), stations: make([]station, r.anchors().count)}
	m.blank.shared = &m.archive
	return m
}

func (r *Replayer) giveBack(lent *memo) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if lent.size+lent.archive.size() < cellsPerInstruction*len(r.program.Instrs) {
		r.idle = append(r.idle, lent)
	}
}

// memo holds the stretches that some replays have run. One replay uses it at a time.
type memo struct {
	anchors   *anchoring
	layout    *layout
	inUse     sync.Mutex
	pages     map[pageKey]address
	pagesLent bool      // to a frozen memory
	stations  []station // by anchor
	archive   archive
	size      int // of the stretches

	// These are buffers for the next replay.
	blank              sheets
	spare              []equipment
	recording, joining draft
}

// station holds the stretches that begin at one anchor, the last used first.
type station struct {
	variants [levels][]*stretch
	// diverse is set once the variants of a level have not all touched the same bytes.
	diverse      [levels]bool
	hits, misses int
}

// isHopeless reports whether the values at the anchor seem never to come again.
func (s *station) isHopeless() bool { return s.misses > 2*mostVariants+s.hits }

// add makes a variant of a draft.
func (m *memo) add(d *draft, patches []*patch, level int) *stretch {
	here := &m.stations[d.from.index]
	variants := &here.variants[level]
	s := d.finish(patches, *variants)
	here.diverse[level] = here.diverse[level] || len(*variants) > 0 && !slices.Equal(s.touched, (*variants)[0].touched)
	*variants = slices.Insert((*variants)[:min(len(*variants), mostVariants-1)], 0, s)
	m.size += s.size()
	return s
}

// join makes one stretch of some that follow each other.
func (m *memo) join(parts []*stretch, level int) *stretch {
	if len(parts) == 1 {
		return parts[0]
	}
	m.joining.restart(parts[0].from, parts[0].in)
	for _, part := range parts {
		m.joining.append(part)
	}
	return m.add(&m.joining, composed(m.joining.leaves), level)
}
