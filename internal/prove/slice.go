package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/ir"
)

// slice is the part of a program that one exploration follows.
type slice struct {
	*goal
	cells    []*cell
	controls []controlBits
	handlers []*ir.Handler
	*marks
}

// slicer makes ever wider slices for one goal.
type slicer struct {
	*goal
	cells    []*cell
	frontier []*ir.Instr // whose influences come next
	counters []*ir.Instr // reads of cells that are no flags, and wait for their turn
	level    int
	// flagsOnly keeps to a few cells that serve as flags, where the states of any more would be too many.
	flagsOnly bool
	last      *slice
}

func newSlicer(g *goal) *slicer { return &slicer{goal: g, frontier: slices.Clone(g.instrs)} }

// widen adds cells that influence what the slice has so far, and reports whether there were any.
// Flags come first, since they cost the fewest states and make for most proofs.
func (c *slicer) widen() bool {
	known := len(c.cells)
	for {
		if !c.flagsOnly {
			for ; len(c.counters) > 0; c.counters = c.counters[1:] {
				c.add(c.counters[0])
			}
		}
		if len(c.cells) > known || c.level == c.limits.Widenings || c.level > 0 && c.last == nil {
			return len(c.cells) > known
		}
		if c.deepen(); len(c.cells) > known {
			return true
		}
	}
}

func (c *slicer) deepen() {
	if c.level++; c.last != nil {
		c.frontier = append(c.frontier, c.last.bystanders()...)
	}
	frontier := c.frontier[:min(len(c.frontier), c.limits.Frontier)]
	c.frontier = nil
	for _, instr := range frontier {
		c.follow(c.influencesOf(instr))
		if instr.Op == ir.Store && c.level > 1 {
			c.follow(readsAmong(c.graph.SliceOf(instr, instr.Args[1])))
		}
	}
}

func (c *slicer) follow(reads []*ir.Instr) {
	for _, read := range reads {
		if at := c.cellAt(read); at != nil && at.isFlag {
			c.add(read)
		} else if at != nil {
			c.counters = append(c.counters, read)
		}
	}
}

// add takes in the cell of a read, and those that make up its address.
func (c *slicer) add(read *ir.Instr) {
	at, room := c.cellAt(read), c.limits.Cells
	if c.flagsOnly {
		room = c.limits.Flags
	}
	if len(c.cells) == room || slices.ContainsFunc(c.cells, func(old *cell) bool { return old.Overlaps(at.Span) }) {
		return
	}
	c.cells, c.frontier = append(c.cells, at), append(c.frontier, at.writers[:min(len(at.writers), c.limits.Frontier)]...)
	if read.Args[0].Reg != 0 {
		c.follow(readsAmong(c.graph.SliceOf(read, read.Args[0])))
	}
}

// bystanders returns some instructions of a slice that are no part of the defect, but may prevent it.
func (s *slice) bystanders() (found []*ir.Instr) {
	for _, bits := range s.controls {
		changers := s.changersOf(bits)
		found = append(found, changers[:min(len(changers), s.limits.Frontier)]...)
	}
	if s.monitor.Start != defect.AtRegion {
		for _, t := range s.interference() {
			instrs := s.instrsOn(t)
			found = append(found, instrs[:min(len(instrs), s.limits.Frontier)]...)
		}
	}
	return found
}

func (c *slicer) slice() *slice {
	s := &slice{goal: c.goal, cells: c.cells, marks: newMarks()}
	s.mark(s.marks, acts, s.instrs)
	for _, t := range append(s.interference(), topic{general: exits}) {
		s.include(s.marksOn(t, observes))
	}
	for _, at := range s.cells {
		s.include(s.marksOn(topic{touching: at.Span}, observes))
		s.include(s.marksOn(topic{writing: at.Span}, acts))
	}
	for s.addControls() {
	}
	if s.spawns {
		s.include(s.marksOn(topic{general: scheduling}, observes))
	}
	for _, context := range s.Contexts {
		if h := context.Handler; h != nil && (s.roleOfFunction(h.Func) == acts || s.hardwareActs(h)) {
			s.handlers = append(s.handlers, h)
		}
	}
	c.last, c.spent = s, c.spent+workOfSlice
	return s
}

// addControls follows the bits that admit the contexts which act, and reports whether it found new ones.
func (s *slice) addControls() bool {
	before, spawned := slices.Clone(s.controls), s.spawns
	for _, context := range s.Contexts {
		if h := context.Handler; h != nil && s.roleOfFunction(h.Func) == acts {
			s.addGates(h.Gates)
			s.addFormula(h.Request)
			s.addFormula(h.Priority)
			s.addFormula(s.Program.Controller.Threshold)
		}
	}
	if s.spawns {
		s.addGates(s.Program.Scheduler.Gates)
	}
	for _, bits := range s.controls {
		s.include(s.marksOn(topic{changing: bits}, acts))
	}
	return !slices.Equal(before, s.controls) || s.spawns != spawned
}

func (s *slice) addGates(gates []ir.Bits) {
	for _, gate := range gates {
		s.addControl(controlBits{gate.Address, gate.Mask})
	}
}

func (s *slice) addFormula(f *ir.Formula) {
	for address, bits := range f.Reads() {
		s.addControl(controlBits{address, bits & s.Program.Controller.Bytes[address].Control})
	}
}

func (s *slice) addControl(bits controlBits) {
	if i := s.controlAt(bits.address); i >= 0 {
		s.controls[i].mask |= bits.mask
	} else if len(s.controls) < s.limits.Controls {
		s.controls = append(s.controls, bits)
	}
}

// controlAt returns the index in controls of a device byte, or -1.
func (s *slice) controlAt(address uint64) int {
	return slices.IndexFunc(s.controls, func(bits controlBits) bool { return bits.address == address })
}

// hardwareActs reports whether the very arrival of a handler writes a bit of the slice.
func (s *slice) hardwareActs(h *ir.Handler) bool {
	follows := func(w ir.Bits) bool {
		i := s.controlAt(w.Address)
		return i >= 0 && s.controls[i].mask&w.Mask != 0
	}
	return slices.ContainsFunc(h.OnEntry, follows) || slices.ContainsFunc(h.OnReturn, follows)
}
