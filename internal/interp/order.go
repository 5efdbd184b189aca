package interp

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// anyHandler stands for the activation of an early read in a handler, which is never the A that initialises.
const anyHandler = -1

func needsInitialising(o *ir.Object) bool {
	return o.Storage == ir.Heap || o.Storage == ir.Static && !o.Initialised && !o.Arbitrary
}

func (m *machine) noticeEarlyRead(a *activation, instr *ir.Instr, start place) {
	if !m.order || instr.Op != ir.Load || m.program.Sites[instr.Site].Updates || !needsInitialising(m.object(start.instance)) || !m.visible(instr, start) {
		return
	}
	for i := range instr.Size {
		at := start.plus(i)
		if m.stored(at).written || !m.watchesByte(at) {
			continue
		}
		n := m.note(a, instr, start)
		if a.handler != nil {
			n.activation = anyHandler
		}
		reads := m.earlyReads.edit(at)
		if !slices.ContainsFunc(*reads, func(old note) bool { return old.site == n.site && old.activation == n.activation }) {
			*reads = m.extend(*reads, &n)
		}
	}
}

// noticeFirstWrite must see the memory as it is before the write.
func (m *machine) noticeFirstWrite(a *activation, instr *ir.Instr, start place, v value) {
	if len(m.earlyReads.pages) == 0 {
		return
	}
	for i := range instr.Size {
		at := start.plus(i)
		found := m.earlyReads.find(at)
		if found == nil || len(*found) == 0 {
			continue
		}
		reads := *found
		*m.earlyReads.edit(at) = nil
		if m.cell(at).written || instr.Op != ir.Store || v.bits == 0 || !m.visible(instr, start) || !a.initialises() {
			continue
		}
		for _, read := range reads {
			if int(read.activation) != a.number {
				m.notice(race.Order, at.instance, read, m.note(a, instr, start))
			}
		}
	}
}

// initialises reports whether a is a task that is not in its main loop.
func (a *activation) initialises() bool {
	for _, f := range a.frames {
		if f.block.MainLoop() != nil {
			return false
		}
	}
	return a.handler == nil
}

func (m *machine) noticeUseAfterFree(a *activation, instr *ir.Instr, at place) {
	in := m.dynamic(at.instance)
	if in == nil || in.freed.site == 0 || int(in.freed.activation) == a.number || !m.visible(instr, at) {
		return
	}
	free, use := in.freed, m.note(a, instr, at)
	free.from, free.to = use.from, use.to
	m.notice(race.Order, at.instance, free, use)
}
