package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// machine runs instructions on sets of values. A search and a refinement differ in which they keep.
type tracer struct {
	*pursuit
	*routine
	// kept says which registers are, and is nil if none is.
	kept    []bool
	holding []word // by register
	cells   []*followed
	values  []word // by cell
	// current has the reads of the present block whose cells have not changed since.
	current []reading
	advance
}

type reading struct {
	load *ir.Instr
	cell int
}

// advance is how much of the defect has happened.
type advance struct {
	begun bool
	// within is set until the last piece of the first access.
	within    bool
	intruding bool
	// pending has a bit for each access that an intruder has yet to make.
	pending uint8
	// firstBytes and lastBytes hold the byte of the victim's first access, and that of its last.
	firstBytes, lastBytes ir.Span
}

func (m *tracer) keeps(reg ir.Reg) bool { return m.kept != nil && m.kept[reg] }

func (m *tracer) operand(arg ir.Operand) word {
	if arg.Reg != 0 {
		return m.holding[arg.Reg]
	}
	w, known := m.constants[arg]
	if !known {
		w = m.name(m.constant(arg))
		m.constants[arg] = w
	}
	return w
}

// static returns the result that a read or a call has on any path.
func (m *tracer) static(o *operation) word {
	result, known := m.statics[o.effect]
	if !known {
		result = m.name(*o.effect.Result)
		m.statics[o.effect] = result
	}
	return result
}

func (m *tracer) resized(w word, reg ir.Reg) word {
	return m.apply(ir.Copy, m.Func.Regs[reg].Width, w, w)
}

// compute returns the result of a pure instruction.
func (m *tracer) compute(instr *ir.Instr) word {
	x, last := m.operand(instr.Args[0]), m.operand(instr.Args[len(instr.Args)-1])
	if instr.Op == ir.Select {
		return m.selected(x, m.operand(instr.Args[1]), last)
	}
	return m.apply(instr.Op, m.Func.Regs[instr.Dst].Width, x, last)
}

// touched returns where an access points: as the path has it if that is sure, and else as any path may.
func (m *tracer) touched(o *operation) touch {
	static := o.static
	if reg := o.Args[0].Reg; static.exact || reg == 0 || m.holding[reg] == anything {
		return static
	}
	t := m.touchAt(&m.sets[m.holding[o.Args[0].Reg]], o.Instr)
	t.valid = t.valid || static.valid
	return t
}

func (o *operation) reaches(t touch, span ir.Span) bool {
	return o.mayTouch(span) && (!t.known || t.span.Overlaps(span))
}

func (m *tracer) cellOf(t touch) int {
	if !t.exact {
		return -1
	}
	return slices.IndexFunc(m.cells, func(c *followed) bool { return c.Span == t.span })
}

// load returns what a read gives, and false if it can give nothing.
func (m *tracer) load(o *operation, cell int) (word, bool) {
	result := m.static(o)
	if cell < 0 || m.Func.Regs[o.Dst].Width != 8*o.Size {
		return result, true
	}
	m.current = append(m.current, reading{o.Instr, cell})
	switch held := m.values[cell]; {
	case held == anything:
		return result, true
	case result == anything || len(m.sets[held].Parts)+len(m.sets[result].Parts) > 0:
		return held, true
	default:
		both := m.sets[held].Plain.Meet(m.sets[result].Plain)
		return m.name(value.Of(both)), !both.Empty()
	}
}

// store changes every cell that a write may touch, and reports whether there was one.
func (m *tracer) store(o *operation, t touch) (some bool) {
	for i, c := range m.cells {
		if !o.reaches(t, c.Span) {
			continue
		}
		now := anything
		if some = true; t.exact && t.span == c.Span {
			now = m.written(o.Instr, m.values[i], m.operand(o.Args[1]), m.operand(o.Args[len(o.Args)-1]))
		}
		m.change(i, m.reduced(c, now))
	}
	return some
}

func (m *tracer) change(cell int, now word) {
	m.values[cell] = now
	m.current = slices.DeleteFunc(m.current, func(r reading) bool { return r.cell == cell })
}

// disturb lets some contexts run.
func (m *tracer) disturb(others flow.ContextSet) {
	for i, c := range m.cells {
		if slices.ContainsFunc(c.changes, func(c change) bool { return others.Has(c.context) }) {
			m.change(i, m.disturbed(c, m.values[i], others))
		}
	}
}

// narrow notes that a branch, the last of some operations, goes one way. It tells what it is about to change.
func (m *tracer) narrow(ops []operation, way int, changing func(at *word, reg ir.Reg, cell int)) {
	reg := ops[len(ops)-1].Args[0].Reg
	if condition := m.holding[reg]; reg != 0 && condition != anything {
		m.narrowTo(ops, reg, m.sets[condition].Map(value.Exactly(1, uint64(1-way)).Meet), changing)
	}
}

func (m *tracer) narrowTo(ops []operation, reg ir.Reg, to value.Value, changing func(*word, ir.Reg, int)) {
	narrowed := m.name(to)
	if narrowed == anything || narrowed == m.holding[reg] {
		return
	}
	changing(&m.holding[reg], reg, -1)
	m.holding[reg] = narrowed
	sets := func(reg ir.Reg) func(operation) bool { return func(o operation) bool { return o.Dst == reg } }
	at := len(ops) - 1
	for at >= 0 && ops[at].Dst != reg {
		at--
	}
	if at < 0 {
		return
	}
	o := ops[at]
	if i := slices.IndexFunc(m.current, func(r reading) bool { return r.load == o.Instr }); i >= 0 {
		cell := m.current[i].cell
		changing(&m.values[cell], 0, cell)
		m.values[cell] = m.reduced(m.cells[cell], narrowed)
	}
	if !o.Op.IsPure() || o.Op == ir.Select || slices.ContainsFunc(o.Args, func(arg ir.Operand) bool {
		return arg.Reg != 0 && (m.holding[arg.Reg] == anything || slices.ContainsFunc(ops[at:], sets(arg.Reg)))
	}) {
		return
	}
	for i, arg := range o.Args {
		if arg.Reg != 0 {
			own, other := m.sets[m.operand(arg)], m.sets[m.operand(o.Args[len(o.Args)-1-i])]
			m.narrowTo(ops, arg.Reg, value.Causing(o.Op, to.Bits(), own, other, i == 1), changing)
		}
	}
}

// sighting is what an access means for the defect.
type sighting uint8

const (
	nothing     sighting = iota
	progress             // the advance has changed
	beginning            // it may be the victim's first access
	completion           // it may be the last
	frustration          // the defect can no longer happen
)

// concerns reports whether an operation can mean anything for the defect.
func (m *tracer) concerns(o *operation) bool {
	return o.Site == m.last || o.mayTouch(m.from) || o.mayTouch(m.to)
}

func (m *tracer) observe(o *operation, t touch) sighting {
	a := &m.advance
	switch {
	case a.intruding:
		return m.observeIntruder(o, t)
	case !a.begun:
		if o.Site == m.first && o.Before == 0 && (o.After > 0 && !t.valid || o.reaches(whole(o, t), m.from)) {
			return beginning
		}
		return nothing
	case m.kind == race.InvalidAccess:
		if o.Site == m.last && !t.valid {
			return completion
		}
		return nothing
	case a.within:
		a.within = o.After > 0
		return progress
	case o.Site == m.last && a.pending == 0 && o.reaches(t, a.lastBytes):
		return completion
	case !t.exact || m.site(o.Instr).Hidden || o.Site == 0 || m.kind == race.Order && o.Op != ir.Store:
		return nothing
	}
	if a.firstBytes, a.lastBytes = withoutSpan(a.firstBytes, t.span), withoutSpan(a.lastBytes, t.span); a.firstBytes.From >= a.firstBytes.To || a.lastBytes.From >= a.lastBytes.To {
		return frustration
	}
	return progress
}

func whole(o *operation, t touch) touch {
	t.span.To += int64(o.After)
	return t
}

// begin starts to watch the bytes of the victim's first access, the last of some operations. Its address is then no null pointer.
func (m *tracer) begin(ops []operation, t touch, changing func(at *word, reg ir.Reg, cell int)) {
	o := &ops[len(ops)-1]
	if reg := o.Args[0].Reg; reg != 0 && reg != o.Dst && m.holding[reg] != anything {
		m.narrowTo(ops, reg, value.Value{Parts: m.sets[m.holding[reg]].Parts}, changing)
	}
	m.advance = advance{begun: true, within: o.After > 0, pending: m.intrusions, firstBytes: m.from, lastBytes: m.to}
	if span := whole(o, t).span; t.valid && t.known {
		m.firstBytes.From, m.firstBytes.To = max(m.from.From, span.From), min(m.from.To, span.To)
	}
	if m.kind == race.AccessOrder {
		m.lastBytes = m.firstBytes
	}
}

func (m *tracer) observeIntruder(o *operation, t touch) sighting {
	before := m.pending
	for i, span := range [2]ir.Span{m.firstBytes, m.lastBytes} {
		role := 1 + i
		if m.kind == race.Order {
			role = 0
		}
		if m.HasSite(role, o.Site) && o.reaches(t, span) {
			m.pending &^= 1 << i
		}
	}
	if m.pending != before {
		return progress
	}
	return nothing
}

// without returns a span that holds all the bytes of one that are not in another.
func withoutSpan(span, other ir.Span) ir.Span {
	switch {
	case !span.Overlaps(other):
	case other.From <= span.From:
		span.From = other.To
	case other.To >= span.To:
		span.To = other.From
	}
	return span
}
