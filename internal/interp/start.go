package interp

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// script is the world of a replay: it makes the choices that an Execution lists.
type script struct {
	inputs   map[witness.Input]uint64 // by Input without Bits
	listed   map[ir.InstrID]bool      // the instructions of inputs
	cells    map[instanceID][]preset
	arrivals map[int]bool // the activations that are handlers
	lastTask int
}

type preset struct {
	offset int64
	size   int
	value  value
}

func (s *script) input(m *machine, a *activation, instr *ir.Instr, usual, _ uint64) uint64 {
	if !s.listed[instr.ID] {
		return usual
	}
	if bits, listed := s.inputs[witness.Input{Activation: a.number, Instr: instr.ID, Count: a.executions(instr)}]; listed {
		m.remark()
		return bits
	}
	return usual
}

func (s *script) allocated(m *machine, id instanceID) {
	for _, p := range s.cells[id] {
		m.preset(place{id, p.offset}, p.size, p.value)
	}
}

func (s *script) uninitialised(*machine, place, int) {}

// taskNumber skips the numbers of arrivals, which an altered schedule may have moved.
func (s *script) taskNumber(*machine) int {
	for s.lastTask++; s.arrivals[s.lastTask]; {
		s.lastTask++
	}
	return s.lastTask
}

// start brings the machine to the state in which an execution begins.
func (m *machine) start(e *witness.Execution) error {
	s := &script{
		inputs: make(map[witness.Input]uint64, len(e.Inputs)), cells: map[instanceID][]preset{},
		listed: map[ir.InstrID]bool{}, arrivals: map[int]bool{}, lastTask: max(len(e.Start)-1, 0),
	}
	m.world, m.named = s, map[witness.Instance]instanceID{}
	for _, in := range e.Inputs {
		s.inputs[witness.Input{Activation: in.Activation, Instr: in.Instr, Count: in.Count}] = in.Bits
		s.listed[in.Instr] = true
	}
	for _, turn := range e.Turns {
		if turn.Arrives != nil {
			s.arrivals[turn.Activation] = true
		}
	}
	for i, c := range e.Memory {
		if err := m.placeCell(s, c, len(e.Start) > 0); err != nil {
			return fmt.Errorf("cell %d: %w", i, err)
		}
	}
	if len(e.Start) == 0 {
		m.reset()
	}
	for i, assumed := range e.Start {
		if err := m.assume(assumed, i); err != nil {
			return fmt.Errorf("assumed activation %d: %w", i, err)
		}
	}
	return nil
}

func (m *machine) placeCell(s *script, c witness.Cell, assumed bool) error {
	id, err := m.mention(c.Instance)
	if err != nil {
		return err
	}
	v, err := m.bring(c.Value)
	switch {
	case err != nil:
		return err
	case id == 0 || c.Size < 1 || c.Size > 8:
		return errors.New("it must be 1 to 8 bytes of an object")
	case !assumed && (!startsArbitrary(m.object(id)) || v.origin != 0):
		return fmt.Errorf("%s cannot start with that value at reset", m.object(id).Name)
	case m.dynamic(id) != nil && c.Instance.Count > 0:
		s.cells[id] = append(s.cells[id], preset{c.Offset, c.Size, v})
	default:
		m.preset(place{id, c.Offset}, c.Size, v)
	}
	return nil
}

// mention returns the instance of a name, which may be allocated only later. An assumed
// Heap instance of no known size reaches as far as addresses do.
func (m *machine) mention(name witness.Instance) (instanceID, error) {
	if name.Object < 0 || int(name.Object) >= len(m.program.Objects) {
		return 0, fmt.Errorf("there is no object %d", name.Object)
	}
	o := m.program.Objects[name.Object]
	if o == nil || !hasInstances(o) {
		return instanceID(name.Object), nil
	}
	id, known := m.named[name]
	if !known {
		id = m.newInstance(name)
		m.named[name] = id
		in := m.dynamic(id)
		if in.alive, in.size = name.Count == 0, o.Size; o.Storage == ir.Heap && o.Size == 0 {
			in.size = int64(ir.Mask(m.program.PointerBits - 1))
		}
	}
	return id, nil
}

func (m *machine) bring(v witness.Value) (value, error) {
	origin, err := m.mention(v.Origin)
	return value{v.Bits, origin}, err
}

func (m *machine) assume(assumed witness.Activation, number int) error {
	if assumed.Context == nil {
		return errors.New("it has no context")
	}
	a := m.newActivation(number, assumed.Context)
	handlers := m.program.Controller.Handlers
	if i := slices.IndexFunc(handlers, func(h *ir.Handler) bool { return h.Func == a.context }); number == 0 && i >= 0 {
		a.handler, m.handlers = handlers[i], append(m.handlers, a)
	} else {
		var err error
		if a.record, err = m.bring(assumed.Record); err != nil {
			return err
		}
		m.tasks = append(m.tasks, a)
	}
	if len(assumed.Frames) == 0 {
		a.push(a.context)
	}
	for _, f := range assumed.Frames {
		if err := m.assumeFrame(a, f); err != nil {
			return err
		}
	}
	a.partial = a.frames[0].block.Func != a.context
	return nil
}

func (m *machine) assumeFrame(a *activation, assumed witness.Frame) error {
	if assumed.At < 1 || int(assumed.At) >= len(m.program.Instrs) {
		return fmt.Errorf("there is no instruction %d", assumed.At)
	}
	if len(a.frames) > 0 && a.top().instr().Op != ir.Call {
		return fmt.Errorf("an outer frame stands at instruction %d, which is no call", a.top().instr().ID)
	}
	block := m.program.Instrs[assumed.At].Block
	a.push(block.Func)
	a.top().block, a.top().index = block, int(assumed.At-block.Instrs[0].ID)
	for _, r := range slices.Sorted(maps.Keys(assumed.Registers)) {
		v, err := m.bring(assumed.Registers[r])
		if err != nil {
			return err
		}
		if r < 1 || int(r) >= len(block.Func.Regs) {
			return fmt.Errorf("%s has no register %d", block.Func.Name, r)
		}
		a.set(r, v)
	}
	return nil
}
