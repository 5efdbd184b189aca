package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// Limits of a slice.
const (
	mostCells    = 10
	mostFlags    = 3
	mostControls = 12
	mostLevels   = 3
	// mostLeads is how many instructions one level asks for their influences.
	mostLeads = 48
)

// slice is the part of a program that one exploration follows.
type slice struct {
	*goal
	cells    []*cell
	controls []controlBits
	handlers []*ir.Handler
	*marks
}

// cutter makes ever wider slices for one goal.
type cutter struct {
	*goal
	cells    []*cell
	leads    []*ir.Instr // whose influences come next
	counters []*ir.Instr // reads of cells that are no flags, and wait for their turn
	level    int
	// flagsOnly keeps to a few cells that serve as flags, where the states of any more would be too many.
	flagsOnly bool
	last      *slice
}

func newCutter(g *goal) *cutter { return &cutter{goal: g, leads: slices.Clone(g.instrs)} }

// widen adds cells that influence what the slice has so far, and reports whether there were any.
// Flags come first, since they cost the fewest states and make for most proofs.
func (c *cutter) widen() bool {
	known := len(c.cells)
	for {
		if !c.flagsOnly {
			for ; len(c.counters) > 0; c.counters = c.counters[1:] {
				c.add(c.counters[0])
			}
		}
		if len(c.cells) > known || c.level == mostLevels || c.level > 0 && c.last == nil {
			return len(c.cells) > known
		}
		if c.deepen(); len(c.cells) > known {
			return true
		}
	}
}

func (c *cutter) deepen() {
	if c.level++; c.last != nil {
		c.leads = append(c.leads, c.last.bystanders()...)
	}
	leads := c.leads[:min(len(c.leads), mostLeads)]
	c.leads = nil
	for _, lead := range leads {
		c.follow(c.influencesOf(lead))
		if lead.Op == ir.Store && c.level > 1 {
			c.follow(readsAmong(c.graph.SliceOf(lead, lead.Args[1])))
		}
	}
}

func (c *cutter) follow(reads []*ir.Instr) {
	for _, read := range reads {
		if at := c.cellAt(read); at != nil && at.isFlag {
			c.add(read)
		} else if at != nil {
			c.counters = append(c.counters, read)
		}
	}
}

// add takes in the cell of a read, and those that make up its address.
func (c *cutter) add(read *ir.Instr) {
	at, room := c.cellAt(read), mostCells
	if c.flagsOnly {
		room = mostFlags
	}
	if len(c.cells) == room || slices.ContainsFunc(c.cells, func(old *cell) bool { return old.Overlaps(at.Span) }) {
		return
	}
	c.cells, c.leads = append(c.cells, at), append(c.leads, at.writers[:min(len(at.writers), mostLeads)]...)
	if read.Args[0].Reg != 0 {
		c.follow(readsAmong(c.graph.SliceOf(read, read.Args[0])))
	}
}

// bystanders returns some instructions of a slice that are no part of the defect, but may prevent it.
func (s *slice) bystanders() (found []*ir.Instr) {
	for _, bits := range s.controls {
		changers := s.changersOf(bits)
		found = append(found, changers[:min(len(changers), mostLeads)]...)
	}
	if s.Key.Kind != race.DataRace {
		for _, t := range s.interference() {
			instrs := s.instrsOn(t)
			found = append(found, instrs[:min(len(instrs), mostLeads)]...)
		}
	}
	return found
}

func (c *cutter) slice() *slice {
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
	c.last = s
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
	} else if len(s.controls) < mostControls {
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
