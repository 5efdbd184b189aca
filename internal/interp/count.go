package interp

import "github.com/irqcheck/irqcheck/ir"

const countsPerPage = 128

// counts says how often an activation has executed each instruction and allocated each object.
type counts struct {
	pages       []*[countsPerPage]int // by InstrID; nil unless the machine is counting
	allocations map[ir.ObjectID]int
	// skipped holds the stretches that it has passed over, which are added up only on demand.
	skipped []*stretch
	sums    map[ir.InstrID]partialSum
}

// partialSum is the executions of an instruction in the first so many skipped stretches.
type partialSum struct{ stretches, executions int }

func newCounts(p *ir.Program) counts {
	return counts{pages: make([]*[countsPerPage]int, len(p.Instrs)/countsPerPage+1), allocations: map[ir.ObjectID]int{}}
}

func (c *counts) add(id ir.InstrID) {
	page := &c.pages[uint32(id)/countsPerPage]
	if *page == nil {
		*page = new([countsPerPage]int)
	}
	(*page)[uint32(id)%countsPerPage]++
}

// executions says how often the activation has executed instr, if the machine is counting.
func (a *activation) executions(instr *ir.Instr) (n int) {
	c := &a.counts
	if c.pages == nil {
		return 0
	}
	if page := c.pages[instr.ID/countsPerPage]; page != nil {
		n = page[instr.ID%countsPerPage]
	}
	if len(c.skipped) == 0 {
		return n
	}
	sum := c.sums[instr.ID]
	if sum.stretches < len(c.skipped) {
		for _, s := range c.skipped[sum.stretches:] {
			sum.executions += s.executions.of(instr.ID)
		}
		if sum.stretches = len(c.skipped); c.sums == nil {
			c.sums = map[ir.InstrID]partialSum{}
		}
		c.sums[instr.ID] = sum
	}
	return n + sum.executions
}

// allocate counts one more instance of an object, and returns its number.
func (c *counts) allocate(object ir.ObjectID) int {
	c.allocations[object]++
	n := c.allocations[object]
	for _, s := range c.skipped {
		n += s.allocations.of(object)
	}
	return n
}

// count notes that an activation executes an instruction.
func (m *machine) count(a *activation, instr *ir.Instr) {
	if m.instructions++; !m.counting {
		return
	}
	a.counts.add(instr.ID)
	if d := m.skipper.recorded(); d != nil {
		if d.executions = append(d.executions, counted[ir.InstrID]{instr.ID, 1}); len(d.executions) > longestRecording {
			m.skipper.stations[d.from.index].misses += mostVariants
			m.skipper.abandon()
		}
	}
}
