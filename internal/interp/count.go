package interp

import "github.com/irqcheck/irqcheck/ir"

const countsPerPage = 32

// counts says how often an activation has executed each instruction and allocated each object.
type counts struct {
	pages       map[ir.InstrID]*countPage // by their first InstrID; nil unless the machine is counting
	recent      [8]*countPage
	allocations map[ir.ObjectID]int
	// skipped holds the stretches that it has passed over, which are added up only on demand.
	skipped []*stretch
	sums    map[ir.InstrID]partialSum
}

type countPage struct {
	first  ir.InstrID
	counts [countsPerPage]int
}

// partialSum is the executions of an instruction in the first so many skipped stretches.
type partialSum struct{ stretches, executions int }

func newCounts() counts {
	return counts{pages: map[ir.InstrID]*countPage{}, allocations: map[ir.ObjectID]int{}}
}

// of returns the count of the instruction's executions outside skipped stretches.
func (c *counts) of(id ir.InstrID) *int {
	first, page := id&^(countsPerPage-1), &c.recent[uint32(id)/countsPerPage%uint32(len(c.recent))]
	if *page == nil || (*page).first != first {
		if *page = c.pages[first]; *page == nil {
			*page = &countPage{first: first}
			c.pages[first] = *page
		}
	}
	return &(*page).counts[id&(countsPerPage-1)]
}

// executions says how often the activation has executed instr, if the machine is counting.
func (a *activation) executions(instr *ir.Instr) (n int) {
	c := &a.counts
	if c.pages == nil {
		return 0
	}
	n = *c.of(instr.ID)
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
	*a.counts.of(instr.ID)++
	if d := m.skipper.recorded(); d != nil {
		if d.executions = append(d.executions, counted[ir.InstrID]{instr.ID, 1}); len(d.executions) > longestRecording {
			m.skipper.stations[d.from.index].misses += mostVariants
			m.skipper.abandon()
		}
	}
}
