package interp

import (
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// sparse is what a trace needs to keep only the events that Options.Sparse names.
type sparse struct {
	instrs []ir.InstrID
	// shown holds the handlers whose gates matter.
	shown []*ir.Handler
	// masks holds the changes of control bits since the last event that was kept.
	masks []maskWrite
}

// mostHandlers is how many handlers a program may have for a sparse trace to show the gates of all.
const mostHandlers = 64

func newSparse(p *ir.Program, execution *witness.Execution, instrs []ir.InstrID) *sparse {
	s := &sparse{instrs: instrs, shown: p.Controller.Handlers}
	if len(s.shown) > mostHandlers {
		s.shown = nil
		for _, turn := range execution.Turns {
			if turn.Arrives != nil {
				s.shown = append(s.shown, turn.Arrives)
			}
		}
	}
	return s
}

// maskWrite is a write that changes a device byte with control bits.
type maskWrite struct {
	instr         *ir.Instr
	address       uint64
	before, after uint64
	// bit is the lowest one that changes, in the byte at bitAddress.
	bitAddress uint64
	bit        uint8
	gates      bool // whether it gates a handler
	closes     bool
}

// gateValues holds, for each device byte with gates, their bits and the values that open them.
type gateValues map[uint64]ir.Bits

func gateValuesOf(p *ir.Program) gateValues {
	values := gateValues{}
	for _, h := range p.Controller.Handlers {
		for _, gate := range h.Gates {
			old := values[gate.Address]
			values[gate.Address] = ir.Bits{Mask: old.Mask | gate.Mask, Value: old.Value | gate.Value}
		}
	}
	return values
}

// describe finds the direction of a write. Of one and its undoing, exactly one closes: that
// which shuts a gate, or else raises a threshold.
func (g gateValues) describe(p *ir.Program, instr *ir.Instr, address, before, after uint64) maskWrite {
	w := maskWrite{instr: instr, address: address, before: before, after: after, closes: after > before}
	lowest := bits.TrailingZeros64(before ^ after)
	w.bitAddress, w.bit = address+uint64(p.ByteShift(lowest/8, instr.Size)/8), 1<<(lowest%8)
	if gate := g[w.bitAddress]; gate.Mask&w.bit != 0 {
		w.gates, w.closes = true, (uint8(after>>(lowest&^7))^gate.Value)&w.bit != 0
	}
	return w
}

// pushMask appends a write, or drops the one that it undoes. It does not matter in which order
// parts of a list are so reduced.
func pushMask(masks []maskWrite, w maskWrite) []maskWrite {
	if !w.closes {
		for i := len(masks) - 1; i >= 0; i-- {
			if last := &masks[i]; last.address == w.address {
				if last.closes && last.before == w.after && last.after == w.before && last.instr.Size == w.instr.Size {
					return slices.Delete(masks, i, i+1)
				}
				break
			}
		}
	}
	return append(masks, w)
}

// push notes a write, unless it changes only the gate of a handler that is not shown.
func (s *sparse) push(w maskWrite) {
	if s == nil {
		return
	}
	if !w.gates || bits.OnesCount64(w.before^w.after) > 1 || slices.ContainsFunc(s.shown, func(h *ir.Handler) bool {
		return slices.ContainsFunc(h.Gates, func(gate ir.Bits) bool { return gate.Address == w.bitAddress && gate.Mask&w.bit != 0 })
	}) {
		s.masks = pushMask(s.masks, w)
	}
}

// noticeMask sees a write of the device that is not remarkable.
func (m *machine) noticeMask(instr *ir.Instr, o outcome) {
	w := m.gates().describe(m.program, instr, uint64(o.at.offset), o.before.bits, o.after.bits)
	m.sparse.push(w)
	if d := m.skipper.recorded(); d != nil {
		d.masks = pushMask(d.masks, w)
	}
}

// flushMasks makes events of the changes that have not been undone.
func (m *machine) flushMasks() {
	if m.sparse == nil {
		return
	}
	for _, w := range m.sparse.masks {
		a := m.course.runner
		m.events++
		m.trace.events = append(m.trace.events, Event{
			Turn: m.trace.turn, Activation: a.number, Context: a.context, Instr: w.instr, Size: w.instr.Size,
			Location: m.location(devicePlace(w.address)), Before: witness.Value{Bits: w.before}, After: witness.Value{Bits: w.after},
		})
	}
	m.sparse.masks = m.sparse.masks[:0]
}

// remark says that the instruction in hand does what no stretch may hold, and a sparse trace must.
func (m *machine) remark() {
	m.remarkable = true
	m.skipper.abandon()
	m.flushMasks()
}

// begin starts on an instruction that may be an event, and has been counted.
func (m *machine) begin(a *activation, instr *ir.Instr) {
	m.remarkable = false
	c := &m.course
	if instr == c.until && a == c.runner && a.executions(instr) == c.count || m.sparse != nil && slices.Contains(m.sparse.instrs, instr.ID) {
		m.remark()
	}
}

// weigh remarks on an access that is invalid or watched.
func (m *machine) weigh(instr *ir.Instr, o outcome) {
	whole := m.whole(instr, o.at)
	if o.invalid || m.watches(whole) {
		m.remark()
	} else if d := m.skipper.recorded(); d != nil {
		d.touched = append(d.touched, whole)
	}
}

// calls returns the calls that are under way, outermost first.
func (a *activation) calls() []*ir.Instr {
	var calls []*ir.Instr
	for i := range len(a.frames) - 1 {
		calls = append(calls, a.frames[i].instr())
	}
	return calls
}
