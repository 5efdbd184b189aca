package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Limits of a slice.
const (
	mostCells    = 10
	mostControls = 12
	mostLevels   = 3
	// mostLeads is how many instructions one level asks for their influences.
	mostLeads = 48
)

// role is how much an instruction or a function matters to a slice.
type role uint8

const (
	ignored  role = iota
	observes      // it reads the state, or can only end a watch of the monitor
	acts          // it changes the state, so a context that gets there must be run
)

// slice is the part of a program that one exploration follows.
type slice struct {
	*goal
	cells    []*cell
	controls []controlBits
	handlers []*ir.Handler

	roles     map[*ir.Instr]role
	functions map[*ir.Function]role
	size      int // of those functions
	spawns    bool
}

// cutter makes ever wider slices for one goal.
type cutter struct {
	*goal
	cells []*cell
	leads []*ir.Instr // whose influences come next
	level int
	last  *slice
}

func newCutter(g *goal) *cutter { return &cutter{goal: g, leads: slices.Clone(g.instrs)} }

// widen adds the cells that influence what the slice has so far, and reports whether there were any.
func (c *cutter) widen() bool {
	for known := len(c.cells); c.level < mostLevels; {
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
		if len(c.cells) > known || c.last == nil {
			return len(c.cells) > known
		}
	}
	return false
}

func (c *cutter) follow(reads []*ir.Instr) {
	for _, read := range reads {
		at := c.cellAt(read)
		if at == nil || len(c.cells) == mostCells || slices.ContainsFunc(c.cells, func(old *cell) bool { return old.Overlaps(at.Span) }) {
			continue
		}
		c.cells, c.leads = append(c.cells, at), append(c.leads, at.writers...)
		if read.Args[0].Reg != 0 {
			c.follow(readsAmong(c.graph.SliceOf(read, read.Args[0])))
		}
	}
}

// bystanders returns the instructions of a slice that are no part of the defect, but may prevent it.
func (s *slice) bystanders() (found []*ir.Instr) {
	for _, bits := range s.controls {
		found = append(found, s.changersOf(bits)...)
	}
	return append(found, s.interferers...)
}

func (c *cutter) slice() *slice {
	s := &slice{goal: c.goal, cells: c.cells, roles: map[*ir.Instr]role{}, functions: map[*ir.Function]role{}}
	s.mark(acts, s.instrs)
	s.mark(observes, s.interferers)
	s.mark(observes, s.byOp[ir.Exit])
	for _, at := range s.cells {
		s.mark(observes, at.touchers)
		s.mark(acts, at.writers)
	}
	for s.addControls() {
	}
	if s.spawns {
		s.mark(observes, slices.Concat(s.byOp[ir.Wait], s.byOp[ir.Lock], s.byOp[ir.Unlock], s.suspenders))
	}
	for _, context := range s.Contexts {
		if h := context.Handler; h != nil && (s.functions[h.Func] == acts || s.hardwareActs(h)) {
			s.handlers = append(s.handlers, h)
		}
	}
	c.last = s
	return s
}

// mark gives instructions a role, and with them all that leads there.
func (s *slice) mark(r role, instrs []*ir.Instr) {
	for _, instr := range instrs {
		if s.roles[instr] >= r || instr.Op == ir.Spawn && r == observes && s.Key.Kind != dataRace {
			continue
		}
		s.roles[instr], s.spawns = r, s.spawns || instr.Op == ir.Spawn && r == acts
		f := instr.Block.Func
		if before := s.functions[f]; before < r {
			if s.functions[f] = r; before == ignored {
				s.size += int(f.Blocks[len(f.Blocks)-1].Terminator().ID - f.Blocks[0].Instrs[0].ID)
			}
			s.mark(r, s.starters[f])
		}
	}
}

// addControls follows the bits that admit the contexts which act, and reports whether it found new ones.
func (s *slice) addControls() bool {
	before := slices.Clone(s.controls)
	for _, context := range s.Contexts {
		if h := context.Handler; h != nil && s.functions[h.Func] == acts {
			s.addGates(h.Gates)
			s.addFormula(h.Priority)
			s.addFormula(s.Program.Controller.Threshold)
		}
	}
	if s.spawns {
		s.addGates(s.Program.Scheduler.Gates)
	}
	for _, bits := range s.controls {
		s.mark(acts, s.changersOf(bits))
	}
	return !slices.Equal(before, s.controls)
}

func (s *slice) addGates(gates []ir.Bits) {
	for _, gate := range gates {
		s.addControl(controlBits{gate.Address, gate.Mask})
	}
}

func (s *slice) addFormula(f *ir.Formula) {
	if f == nil {
		return
	}
	if f.Op == ir.Load {
		s.addControl(controlBits{f.Address, s.Program.Controller.Bytes[f.Address].Control})
	}
	for _, arg := range f.Args {
		s.addFormula(arg)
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
