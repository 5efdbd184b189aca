package harm

import (
	"context"
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// Judge judges the executions of one program. Several goroutines may use it.
type Judge struct {
	program  *ir.Program
	facts    *flow.Facts
	replayer *interp.Replayer
	modules  func() *modules
}

// New returns a judge.
func New(facts *flow.Facts, replayer *interp.Replayer) *Judge {
	return &Judge{facts.Program, facts, replayer, sync.OnceValue(func() *modules { return divide(facts) })}
}

// Judges reports whether a kind of defect has serial orders to compare with.
func Judges(p *ir.Program, key race.Key) bool {
	return key.Kind == race.AccessOrder || key.Kind == race.MultiVariable || key.Kind == race.Torn ||
		key.Kind == race.Order && p.Sites[key.Sites[0]].Action == ir.Reads
}

// trial is the window of an execution in which a race happens, and what its runs have in common.
type trial struct {
	*Judge
	key       race.Key
	execution *witness.Execution
	// first and last are the victim's accesses, and between is the intruder's first. An Order has only one of each.
	first, between, last *interp.Event
	raced                []interp.Span
	needed               []module

	// origin is the state after the turns of prefix. From there the turns of window lead to the last access.
	origin         *interp.Stepper
	prefix, window []witness.Turn

	inputs   map[witness.Input]uint64   // that the execution lists
	plain    map[witness.Input]bool     // that it leaves at their default
	contents map[interp.Location]uint64 // of the raced registers, until they are written
	// opening is the part of the work that it took to get to the origin. No replay of the execution gets to limit.
	work, opening, limit int64
	played               uint64 // the course of the interleaving
}

// open finds the window. The trial has no origin if the execution does not show the candidate.
func (j *Judge) open(ctx context.Context, c *flow.Candidate, execution *witness.Execution, limit int64) *trial {
	t := &trial{Judge: j, key: c.Key, execution: execution}
	run, _ := j.replayer.Replay(ctx, execution, interp.Options{Limit: limit, Keys: []race.Key{c.Key}, Sparse: true, Spans: []ir.Span{c.Span, c.Other}})
	if run == nil {
		return t
	}
	t.work, t.limit = run.Work, run.Instructions+lookAhead
	seen := run.Find(c.Key)
	if seen == nil {
		return t
	}
	t.first, t.between, t.last = &run.Events[seen.Events[0]], &run.Events[seen.Events[1]], &run.Events[seen.Events[len(seen.Events)-1]]
	if c.Key.Kind == race.Order {
		t.between = t.first
	}
	t.raced = []interp.Span{whole(t.first), whole(t.last)}
	t.inputs, t.plain, t.contents = map[witness.Input]uint64{}, map[witness.Input]bool{}, map[interp.Location]uint64{}
	for _, in := range execution.Inputs {
		t.inputs[keyOf(in)] = in.Bits
	}
	t.rewind(ctx, run.Events[:t.start(run.Events, seen)+1])
	stops := []*ir.Instr{t.first.Instr, t.between.Instr, t.last.Instr}
	for _, turn := range t.window {
		if turn.Until != 0 {
			stops = append(stops, t.program.Instrs[turn.Until])
		}
	}
	t.needed, t.opening = j.modules().needed(stops), t.work
	return t
}

func keyOf(in witness.Input) witness.Input {
	in.Bits = 0
	return in
}

// whole returns the bytes of the access of which an event is a piece.
func whole(e *interp.Event) interp.Span {
	return interp.Span{Instance: e.Instance, From: e.Offset - int64(e.Instr.Before), To: e.Offset + int64(e.Size+e.Instr.After)}
}

func holds(span interp.Span, at interp.Location) bool {
	return span.Instance == at.Instance && span.From <= at.Offset && at.Offset < span.To
}

func (t *trial) isRaced(at interp.Location) bool {
	return holds(t.raced[0], at) || holds(t.raced[1], at)
}

// start returns the event with which the race begins: the first piece of the first access, the write
// that it reads again, or the read with which another task has begun an update of its own.
func (t *trial) start(events []interp.Event, seen *interp.Observation) int {
	previous := func(i int) int {
		e := &events[i]
		for at := i - 1; at >= 0; at-- {
			if p := &events[at]; p.Activation == e.Activation && p.Count > 0 && p.Instr.Op.IsAccess() && holds(whole(e), p.Location) {
				return at
			}
		}
		return i
	}
	firstPiece := func(i int) int {
		for events[i].Instr.Before > 0 && previous(i) != i {
			i = previous(i)
		}
		return i
	}
	start := firstPiece(seen.Events[0])
	if t.program.Sites[t.first.Instr.Site].Rereads {
		start = firstPiece(previous(start))
	}
	own := firstPiece(seen.Events[1])
	if read := previous(own); t.key.Kind != race.Order && t.between.Instr.Op != ir.Load && events[read].Instr.Op == ir.Load {
		own = firstPiece(read)
	}
	return min(start, own)
}

// rewind sets the origin just before the last of some events, or before the critical section that holds it.
func (t *trial) rewind(ctx context.Context, events []interp.Event) {
	const mostSections = 3
	start, h := &events[len(events)-1], t.intruder()
	if h != nil && start.Activation == t.between.Activation {
		t.pause(ctx, slices.IndexFunc(t.execution.Turns, func(turn witness.Turn) bool { return turn.Activation == start.Activation }), nil)
		return
	}
	before := func(e *interp.Event, count int) bool {
		if !t.pause(ctx, e.Turn, &witness.Turn{Activation: e.Activation, Until: e.Instr.ID, Count: count}) {
			return false
		}
		return h != nil && t.origin.Admits(h) || h == nil && (e.Protection == nil || len(e.Protection.Mutexes) <= ownLock(e))
	}
	if before(start, start.Count) || t.origin == nil {
		return
	}
	inside := *t
	thread, _ := t.origin.Thread(start.Activation)
	for i, tries := len(events)-2, 0; i >= 0 && tries < mostSections; i-- {
		e := &events[i]
		if e.Activation != start.Activation || e.Kind != interp.Executed || h != nil && e.Turn != start.Turn ||
			e.Instr.Op != ir.Lock && (e.Instr.Op == ir.Load || !t.program.TouchesControl(e.Instr)) {
			continue
		}
		// A sparse trace does not count the change of a mask. The last such is the one in force.
		count := e.Count
		if count == 0 {
			count = thread.Executions(e.Instr)
		}
		if tries++; before(e, count) {
			return
		}
	}
	inside.work = t.work
	*t = inside
}

// ownLock is the number of mutexes that an event takes, which its protection already shows.
func ownLock(e *interp.Event) int {
	if e.Instr.Op == ir.Lock {
		return 1
	}
	return 0
}

// pause sets the origin ahead of a turn, or at a stop within it.
func (t *trial) pause(ctx context.Context, turn int, stop *witness.Turn) bool {
	turns := t.execution.Turns
	t.prefix, t.window = slices.Clone(turns[:turn]), slices.Clone(turns[turn:t.last.Turn+1])
	if stop != nil {
		stop.Arrives, t.window[0].Arrives = t.window[0].Arrives, nil
		t.prefix = append(t.prefix, *stop)
	}
	origin, work := t.replayer.Pause(ctx, t.execution, t.prefix, t.limit)
	t.origin, t.work = origin, t.work+work
	return t.origin != nil
}

// intruder returns the handler that comes between, or nil if a task does.
func (t *trial) intruder() *ir.Handler {
	for _, turn := range t.execution.Turns {
		if turn.Activation == t.between.Activation && turn.Arrives != nil {
			return turn.Arrives
		}
	}
	return nil
}

// others returns the first turn that each activation but the victim has in the window.
func (t *trial) others() (turns []witness.Turn) {
	for _, turn := range t.window {
		if turn.Activation != t.last.Activation && !slices.ContainsFunc(turns, func(o witness.Turn) bool { return o.Activation == turn.Activation }) {
			turns = append(turns, turn)
		}
	}
	return turns
}

// choose gives every run the same input at the same point. Where the execution says nothing, the values
// vary, so that a wait for the hardware ends and one datum can be told from the next.
func (r *run) choose(c interp.Choice) (bits uint64) {
	listed, isListed := r.inputs[c.Input]
	if !isListed && r.follows {
		r.plain[c.Input] = true
	}
	switch {
	case isListed:
		bits = listed
	case r.plain[c.Input]:
		bits = c.Usual
	default:
		bits = c.Usual&^c.Free | mix(uint64(c.Instr), uint64(c.Count), uint64(c.Activation))&c.Free
	}
	if c.Instance.Object == ir.Device && r.isRaced(c.Location) {
		bits = r.readBack(c, bits)
	}
	c.Bits = bits
	r.chosen = append(r.chosen, c)
	return bits
}

// readBack makes a raced register behave like memory, but for the bits that hardware drives.
func (t *trial) readBack(c interp.Choice, bits uint64) uint64 {
	var driven uint64
	size := t.program.Instrs[c.Instr].Size
	for i := range size {
		driven |= uint64(t.program.Controller.Bytes[uint64(c.Offset)+uint64(i)].Driven) << t.program.ByteShift(i, size)
	}
	if _, known := t.contents[c.Location]; !known {
		t.contents[c.Location] = bits
	}
	return c.Usual&^c.Free | t.contents[c.Location]&c.Free&^driven | bits&c.Free&driven
}

// mix hashes some words.
func mix(words ...uint64) (hash uint64) {
	for _, w := range words {
		hash = (hash ^ w + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
		hash ^= hash >> 29
	}
	return hash
}
