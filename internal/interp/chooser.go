package interp

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// chooser is the world of an exploration. It counts through the choices of one move like
// an odometer, whose wheels it discovers as the move runs.
type chooser struct {
	values  []uint64
	choices []int
	options []int              // how many there were for each choice made so far
	log     *witness.Execution // if not nil, takes the inputs and cells
}

func (c *chooser) begin(choices []int) { c.choices, c.options = choices, c.options[:0] }

// another moves on to the next combination, if there is one.
func (c *chooser) another() bool {
	for i, options := range slices.Backward(c.options) {
		if c.choices[i]++; c.choices[i] < options {
			c.begin(c.choices[:i+1])
			return true
		}
	}
	return false
}

// choose returns usual, or usual with its free bits taken from one of the values.
func (c *chooser) choose(usual, free uint64) uint64 {
	if free == 0 {
		return usual
	}
	candidates := []uint64{usual}
	for _, v := range c.values {
		if v = usual&^free | v&free; !slices.Contains(candidates, v) {
			candidates = append(candidates, v)
		}
	}
	wheel := len(c.options)
	if c.options = append(c.options, len(candidates)); wheel == len(c.choices) {
		c.choices = append(c.choices, 0)
	}
	return candidates[c.choices[wheel]]
}

func (c *chooser) input(_ *machine, a *activation, instr *ir.Instr, usual, free uint64) uint64 {
	if instr.Dst == 0 {
		return usual
	}
	bits := c.choose(usual, free&ir.Mask(instr.Block.Func.Regs[instr.Dst].Width))
	if c.log != nil && bits != usual {
		c.log.Inputs = append(c.log.Inputs, witness.Input{Activation: a.number, Instr: instr.ID, Count: a.executions(instr), Bits: bits})
	}
	return bits
}

func (c *chooser) allocated(*machine, instanceID) {}

// uninitialised puts off the choice of arbitrary bytes until they are first read.
func (c *chooser) uninitialised(m *machine, start place, size int) {
	var free uint64
	for i := range size {
		if !m.cell(start.plus(i)).set {
			free |= 0xff << m.program.ByteShift(i, size)
		}
	}
	bits := c.choose(0, free)
	for i := range size {
		at, shift := start.plus(i), m.program.ByteShift(i, size)
		if free>>shift&1 == 0 {
			continue
		}
		v := value{bits: bits >> shift & 0xff}
		if m.preset(at, 1, v); c.log != nil && v.bits != 0 {
			c.log.Memory = append(c.log.Memory, witness.Cell{Instance: m.name(at.instance), Offset: at.offset, Size: 1, Value: m.export(v)})
		}
	}
}

func (c *chooser) taskNumber(m *machine) int { return m.created }
