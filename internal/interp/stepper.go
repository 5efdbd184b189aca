package interp

import (
	"context"
	"maps"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// Stepper is a machine that its user drives one instruction at a time. It detects no defect, and
// leaves it to the user which activation runs, so that it can also play orders that never happen.
type Stepper struct {
	// Choose gives the result of an Input, of an invalid Load or of a Load of the device.
	Choose func(Choice) uint64

	m      *machine
	script script
}

// Choice is an open result. Only its Free bits can differ from Usual without an assumption.
type Choice struct {
	witness.Input // without Bits
	Location      // of a Load
	Usual, Free   uint64
}

// Step is what one instruction did.
type Step struct {
	Instr *ir.Instr
	Depth int              // of its frame, from 1
	Args  [2]witness.Value // its first operands
	// Result is that of a pure instruction or a Load, or what a write leaves in place of Before.
	Result, Before witness.Value
	Location
	Invalid bool
	Callee  *ir.Function // of a Call
	Caller  *ir.Instr    // the Call that a Return completes
	Repeats *ir.Loop     // to whose head it jumps back
}

// Pause replays the given turns in place of those of an execution, within a limit, and stops there. It also
// returns the work. The Stepper is nil if the turns are illegal.
func (r *Replayer) Pause(ctx context.Context, execution *witness.Execution, turns []witness.Turn, limit int64) (*Stepper, int64) {
	prefix := *execution
	prefix.Turns = turns
	run, err := r.Replay(ctx, &prefix, Options{Limit: limit, NoTrace: true, KeepMemory: true, Spans: []ir.Span{}, Kinds: []race.Kind{race.Unsupported}})
	if run == nil {
		return nil, setUp
	} else if err != nil {
		return nil, run.Work
	}
	s := &Stepper{m: run.machine, script: *run.machine.world.(*script)}
	s.m.leaveMemo()
	for _, turn := range execution.Turns {
		if turn.Arrives != nil {
			s.script.arrivals[turn.Activation] = true
		}
	}
	return s, run.Work
}

// leaveMemo makes what a replay with a memo has written the base of the machine's own memory.
func (m *machine) leaveMemo() {
	s := m.skipper
	if s == nil {
		return
	}
	s.inUse.Lock()
	defer s.inUse.Unlock()
	m.base = &frozen{s.memory, s.layout, s.pages}
	m.base.shared, s.pagesLent = new(s.archive), true
	m.skipper = nil
}

// Fork returns a copy. The original must not take a step afterwards.
func (s *Stepper) Fork() *Stepper {
	c := &Stepper{m: s.m.fork(), script: s.script}
	c.script.arrivals, c.m.world = maps.Clone(s.script.arrivals), steered{&c.script, c}
	for a := range c.m.live {
		own := newCounts()
		own.allocations, own.skipped, own.sums = maps.Clone(a.counts.allocations), a.counts.skipped, maps.Clone(a.counts.sums)
		for first, page := range a.counts.pages {
			own.pages[first] = new(*page)
		}
		a.counts = own
	}
	return c
}

// steered is the world of a Stepper.
type steered struct {
	*script
	stepper *Stepper
}

func (w steered) input(m *machine, a *activation, instr *ir.Instr, usual, free uint64) uint64 {
	c := Choice{Input: witness.Input{Activation: a.number, Instr: instr.ID, Count: a.executions(instr)}, Usual: usual, Free: free}
	if instr.Op == ir.Load {
		c.Location = m.location(m.resolve(a.operand(instr.Args[0])))
	}
	return w.stepper.Choose(c)
}

// Instructions returns how many have run since the start of the execution.
func (s *Stepper) Instructions() int64 { return s.m.instructions }

// Created returns the number of the next activation.
func (s *Stepper) Created() int { return s.m.created }

// Admits reports whether a handler may arrive now.
func (s *Stepper) Admits(h *ir.Handler) bool { return s.m.objectToArrival(h) == "" }

// Arrive starts a handler, whether or not it may arrive.
func (s *Stepper) Arrive(h *ir.Handler, number int) {
	s.script.arrivals[number] = true
	s.m.arrive(h, number)
}

// Load returns what 1 to 8 bytes hold, or zero unless they are in a live instance.
func (s *Stepper) Load(at Location, size int) witness.Value {
	v, _ := (&Run{machine: s.m}).Load(at, size)
	return v
}

// Thread is an activation of a Stepper.
type Thread struct {
	m *machine
	a *activation
}

// Thread returns the activation of that number, and whether it is live.
func (s *Stepper) Thread(number int) (Thread, bool) {
	for a := range s.m.live {
		if a.number == number {
			return Thread{s.m, a}, true
		}
	}
	return Thread{}, false
}

// Context returns its entry function.
func (t Thread) Context() *ir.Function { return t.a.context }

// Handler returns nil for a task.
func (t Thread) Handler() *ir.Handler { return t.a.handler }

// Finished reports whether it has returned.
func (t Thread) Finished() bool { return t.a.status == finished }

// Executions says how often it has executed an instruction.
func (t Thread) Executions(instr *ir.Instr) int { return t.a.executions(instr) }

// Stack returns the calls that are under way, outermost first, and then its next instruction.
func (t Thread) Stack() []*ir.Instr { return append(t.a.calls(), t.a.top().instr()) }

// Registers returns a hash of those of its innermost frame.
func (t Thread) Registers() uint64 {
	var d digest
	for _, v := range t.a.registers[t.a.top().registers:] {
		d = d.value(v)
	}
	return uint64(d)
}

// Next returns its next instruction, or nil if it has ended or is blocked. If timesOut is set, it
// gets past that instruction only by giving up a wait.
func (t Thread) Next() (instr *ir.Instr, timesOut bool) {
	a := t.a
	if t.m.ended || a.status > poised || len(a.frames) > maxDepth {
		return nil, false
	}
	if instr = a.top().instr(); !instr.Op.IsEvent() {
		return instr, false
	}
	a.status = poised
	patience, blocked := t.m.blocked(a)
	if blocked && patience != ir.Timed || a.handler == nil && a.sections == 0 && t.m.field(a, ir.TaskHeld, 1) != 0 {
		return nil, false
	}
	return instr, blocked
}

// SkipTo makes an instruction of its innermost function the next.
func (t Thread) SkipTo(instr *ir.Instr) {
	f := t.a.top()
	f.block, f.index, t.a.status = instr.Block, instr.Index(), computing
}

// Step executes the instruction that [Thread.Next] has returned.
func (t Thread) Step() Step {
	m, a := t.m, t.a
	f := a.top()
	instr := f.instr()
	s := Step{Instr: instr, Depth: len(a.frames)}
	for i, arg := range instr.Args[:min(len(instr.Args), len(s.Args))] {
		s.Args[i] = m.export(a.operand(arg))
	}
	switch {
	case instr.Op.IsPure():
		a.set(instr.Dst, compute(instr, f.block.Func.Regs[instr.Dst].Width, a.registers[f.registers:]))
		s.Result = m.export(a.operand(ir.Operand{Reg: instr.Dst}))
		m.retire(a, f, instr)
	case instr.Op == ir.Jump || instr.Op == ir.Branch:
		m.retire(a, f, instr)
		if f.block, f.index = instr.Block.Succs[0], 0; instr.Op == ir.Branch && s.Args[0].Bits == 0 {
			f.block = instr.Block.Succs[1]
		}
		if f.block.Index <= instr.Block.Index {
			s.Repeats = f.block.Loop
		}
	case instr.Op.IsAccess():
		t.access(&s)
	default:
		t.other(&s)
	}
	if m.atomic == a && a.sections == 0 {
		m.atomic = nil
	}
	if a.status == finished && m.anchors != nil {
		m.anchors.spareRegisters.Put(new(a.registers[:0]))
		a.registers = nil
	}
	return s
}

func (t Thread) access(s *Step) {
	m, instr := t.m, s.Instr
	at := m.resolve(t.a.operand(instr.Args[0]))
	if s.Location, s.Invalid = m.location(at), !m.accessible(at, instr.Size, instr.Op != ir.Load); !s.Invalid {
		s.Before = m.export(m.read(at, instr.Size))
	}
	if m.step(t.a); instr.Op == ir.Load {
		s.Result = m.export(t.a.operand(ir.Operand{Reg: instr.Dst}))
	} else if !s.Invalid {
		s.Result = m.export(m.read(at, instr.Size))
	}
}

func (t Thread) other(s *Step) {
	a := t.a
	if s.Instr.Op == ir.Call {
		s.Callee = t.m.function(a.operand(s.Instr.Args[0]))
		s.Invalid = s.Callee == nil
	} else if s.Instr.Op == ir.Return && s.Depth > 1 {
		s.Caller = a.frames[s.Depth-2].instr()
	}
	if a.status == computing {
		t.m.runPrivate(a, s.Instr)
	}
	if a.status == poised {
		t.m.step(a)
	}
}
