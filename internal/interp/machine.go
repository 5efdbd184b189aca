package interp

import (
	"context"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// machine is the whole state of an execution.
type machine struct {
	ctx     context.Context
	program *ir.Program
	world   world
	*detector
	trace *trace // nil unless events are kept
	// counting is set if activations count their executions of each instruction.
	counting bool
	gates    func() gateValues
	known    func() map[*ir.Handler]bool // the handlers of the program
	skipper  *skipper                    // nil unless stretches may be skipped
	anchors  *anchoring                  // those of the skipper, which a Stepper keeps
	sparse   *sparse                     // nil unless the trace is sparse
	course   course
	// remarkable is set if the instruction in hand does what [machine.remark] says.
	remarkable bool

	memory    table[cell]
	base      *frozen                         // under memory, if not nil
	instances []instance                      // those that are not Static, Code or the device
	named     map[witness.Instance]instanceID // those of them that an Execution mentions

	tasks    []*activation // the entry context first
	handlers []*activation // the active ones, innermost last
	lastTask int           // index of the task that ran last
	atomic   *activation   // the one that is in an atomic section, if any
	ended    bool

	earlyReads table[[]note] // of bytes that nothing has written

	created, arrivals, switches, events, steps int
	instructions, passedOver                   int64
	assumptions                                []Assumption
}

// world makes the choices that the program leaves open.
type world interface {
	// input is the result of an Input, an invalid Load or a Load of the device, in which only
	// the free bits are open without an assumption. The default is usual.
	input(m *machine, a *activation, instr *ir.Instr, usual, free uint64) uint64
	// allocated may fill an instance that has just come to exist.
	allocated(m *machine, id instanceID)
	// uninitialised may fill bytes that are about to be read, some of which are still arbitrary.
	uninitialised(m *machine, at place, size int)
	// taskNumber numbers the activation that a Spawn creates.
	taskNumber(m *machine) int
}

// status says what an activation does next.
type status uint8

const (
	computing status = iota // private instructions
	poised                  // a step
	rejected                // nothing: an Assume fails
	spinning                // nothing: it is in a loop without steps
	stranded                // nothing: its assumed frames have returned
	finished
)

// activation is one arrival of a handler, one task, or the entry function.
type activation struct {
	number  int
	context *ir.Function
	handler *ir.Handler // nil for a task
	record  value
	status  status
	// partial is set if the outermost frame is assumed and is not a call of context.
	partial bool
	// overdue is set if looking ahead has failed to find its next step.
	overdue bool

	frames    []frame
	registers []value      // of all frames
	locals    []instanceID // likewise
	sections  int          // open atomic sections
	mutexes   []place      // locked, for the trace

	counts counts

	watch
}

// frame is one call.
type frame struct {
	block     *ir.Block
	index     int // of the next instruction, or of the Call that is under way
	registers int // where its own begin in the activation's
	locals    int
}

func (f *frame) instr() *ir.Instr { return f.block.Instrs[f.index] }

func (a *activation) top() *frame { return &a.frames[len(a.frames)-1] }

// next returns the instruction of the next step, or nil unless the activation is poised.
func (a *activation) next() *ir.Instr {
	if a.status != poised {
		return nil
	}
	return a.top().instr()
}

func (a *activation) operand(o ir.Operand) value { return operand(a.registers[a.top().registers:], &o) }

func operand(registers []value, o *ir.Operand) value {
	if o.Reg != 0 {
		return registers[o.Reg]
	}
	return value{o.Bits, instanceID(o.Origin)}
}

// set cuts v to the width of a register of the innermost frame, and puts it there.
func (a *activation) set(r ir.Reg, v value) {
	if r != 0 {
		f := a.top()
		v.bits &= ir.Mask(f.block.Func.Regs[r].Width)
		a.registers[f.registers+int(r)] = v
	}
}

func (m *machine) newActivation(number int, context *ir.Function) *activation {
	m.created++
	a := &activation{number: number, context: context}
	if m.counting {
		a.counts = newCounts()
	}
	if m.skipper != nil {
		m.skipper.equip(a)
	} else if m.anchors != nil {
		if spare, _ := m.anchors.spareRegisters.Get().(*[]value); spare != nil {
			a.registers = *spare
		}
	}
	return a
}

// push opens a frame at the start of f.
func (a *activation) push(f *ir.Function) {
	a.frames = append(a.frames, frame{block: f.Blocks[0], registers: len(a.registers), locals: len(a.locals)})
	a.registers = append(a.registers, make([]value, len(f.Regs))...)
}

// enter is push, at less cost for a long function: the registers that it is sure to write before
// it reads them keep whatever an earlier replay left there.
func (m *machine) enter(a *activation, f *ir.Function) {
	start := len(a.registers)
	if m.anchors != nil && start+len(f.Regs) <= cap(a.registers) {
		if live, isLong := m.anchors.entering[f]; isLong {
			a.frames = append(a.frames, frame{block: f.Blocks[0], registers: start, locals: len(a.locals)})
			a.registers = a.registers[:start+len(f.Regs)]
			for _, r := range live {
				a.registers[start+int(r)] = value{}
			}
			return
		}
	}
	a.push(f)
}

// reset starts the entry function.
func (m *machine) reset() *activation {
	a := m.newActivation(0, m.program.Entry)
	if record := m.program.Scheduler.Record; record != 0 {
		a.record = value{m.program.Objects[record].Address, instanceID(record)}
	}
	m.enter(a, a.context)
	m.tasks = append(m.tasks, a)
	return a
}

// live visits the activations that have not finished.
func (m *machine) live(yield func(*activation) bool) {
	for _, group := range [...][]*activation{m.tasks, m.handlers} {
		for _, a := range group {
			if a.status != finished && !yield(a) {
				return
			}
		}
	}
}

// fork copies a machine that is not counting. The original must not run afterwards.
func (m *machine) fork() *machine {
	c := *m
	c.memory, c.earlyReads = m.memory.fork(), m.earlyReads.fork()
	c.instances = slices.Clone(m.instances)
	c.tasks, c.handlers = c.forkAll(m.tasks), c.forkAll(m.handlers)
	return &c
}

func (m *machine) forkAll(originals []*activation) []*activation {
	copies := slices.Clone(originals)
	for i, a := range originals {
		if a.status == finished {
			continue
		}
		c := *a
		c.frames, c.registers, c.locals = slices.Clone(a.frames), slices.Clone(a.registers), slices.Clone(a.locals)
		c.watch = a.fork()
		if copies[i] = &c; m.atomic == a {
			m.atomic = &c
		}
	}
	return copies
}
