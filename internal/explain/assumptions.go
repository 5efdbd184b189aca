package explain

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

const mostAssumptions = 8 // of each sort; the witness has them all

// assumptions lists what a possible finding takes for granted, as far as it leads to the finding.
func (s *scene) assumptions(relevant relevance) []string {
	var all []string
	for number, start := range s.execution.Start {
		all = append(all, s.assumedPlace(number, start, relevant)...)
	}
	if len(s.execution.Start) > 0 {
		all = append(all, shortened(s.assumedValues(relevant))...)
	}
	return append(all, shortened(s.assumedReadings(relevant))...)
}

func shortened(texts []string) []string {
	var distinct []string
	for _, text := range texts {
		if len(distinct) == mostAssumptions {
			return append(distinct, "and more, which the witness lists")
		}
		if !slices.Contains(distinct, text) {
			distinct = append(distinct, text)
		}
	}
	return distinct
}

func shortPlace(pos ir.Pos) string { return fmt.Sprintf("%s:%d", filepath.Base(pos.File), pos.Line) }

// assumedPlace says where an activation starts, and what its variables that matter hold there.
func (s *scene) assumedPlace(number int, start witness.Activation, relevant relevance) []string {
	if len(start.Frames) == 0 {
		return nil
	}
	frame := start.Frames[len(start.Frames)-1]
	f := s.program.Instrs[frame.At].Block.Func
	pos := f.Pos
	if i := slices.IndexFunc(s.program.Instrs[frame.At:], func(instr *ir.Instr) bool { return instr.Site != 0 }); i >= 0 {
		if next := s.program.Instrs[int(frame.At)+i]; next.Block.Func == f {
			pos = s.program.Sites[next.Site].Pos
		}
	}
	used, values := s.registersUsed(number, f, relevant), []string{}
	for _, r := range slices.Sorted(maps.Keys(frame.Registers)) {
		value, register := frame.Registers[r], f.Regs[r]
		if register.Name == "" || !used[r] {
			continue
		}
		text := fmt.Sprint(value.Bits)
		if o := s.program.Objects[value.Origin.Object]; o != nil && !register.Integer {
			text = addressText(o, int64(value.Bits-o.Address))
		}
		values = append(values, register.Name+" is "+text)
	}
	return append([]string{fmt.Sprintf("%s has got to %s", start.Context.Name, shortPlace(pos))}, shortened(values)...)
}

// registersUsed marks the registers of f that go into the events of an activation that matter.
func (s *scene) registersUsed(activation int, f *ir.Function, relevant relevance) map[ir.Reg]bool {
	var uses []*ir.Instr
	for i, distance := range relevant.distance {
		if e := s.event(i); distance >= 0 && e.Activation == activation && e.Instr.Block.Func == f && !slices.Contains(uses, e.Instr) {
			uses = append(append(uses, e.Instr), s.graph.LocalGuards(e.Instr)...)
		}
	}
	used := map[ir.Reg]bool{}
	for _, instr := range append(s.graph.Slice(uses...), uses...) {
		for _, arg := range instr.Args {
			used[arg.Reg] = used[arg.Reg] || instr.Block.Func == f
		}
	}
	return used
}

// assumedValues says what the variables that matter hold at the start.
func (s *scene) assumedValues(relevant relevance) (texts []string) {
	for _, i := range relevant.initial {
		e := s.event(i)
		o, whole := s.program.Objects[e.Instance.Object], wholeSpan(e)
		if o.Storage == ir.Fixed || o.ReadOnly || e.Instance.Count > 0 || s.site(i).Hidden || whole.To-whole.From > 8 {
			continue
		}
		// A copy reads byte by byte what the reader knows as one variable.
		if o.Shape != nil && o.Storage != ir.Heap {
			if holder := o.Holder(whole); holder.To-holder.From <= 8 {
				if _, known := s.contentAt(0, e.Instance, holder); known {
					whole = holder
				}
			}
		}
		if value, ok := s.contentAt(0, e.Instance, whole); ok {
			texts = append(texts, s.nameAt(i)+" is "+s.formatAt(value, i, whole))
		}
	}
	return texts
}

// contentAt works out what some bytes held just ahead of an event, from the accesses that follow it.
func (s *scene) contentAt(from int, instance witness.Instance, span ir.Span) (datum, bool) {
	return s.content(from, 1, instance, span)
}

// contentAfter works out what they hold just after one, from that access and the earlier ones.
func (s *scene) contentAfter(from int, instance witness.Instance, span ir.Span) (datum, bool) {
	return s.content(from, -1, instance, span)
}

func (s *scene) content(from, direction int, instance witness.Instance, span ir.Span) (datum, bool) {
	d := datum{size: int(span.To - span.From)}
	var known uint64
	for i := from; i >= 0 && i < len(s.run.Events) && known != ir.Mask(8*d.size); i += direction {
		e := s.event(i)
		if !isAccess(e) || e.Invalid || e.Instance != instance {
			continue
		}
		value := e.Before
		if direction < 0 {
			value = e.After
		}
		for offset := max(span.From, e.Offset); offset < min(span.To, e.Offset+int64(e.Size)); offset++ {
			shift := s.shift(offset, span)
			if known>>shift&1 == 0 {
				d.Bits |= value.Bits >> s.shift(offset, spanOf(e)) & 0xff << shift
				known |= 0xff << shift
				d.Origin = value.Origin
			}
		}
	}
	return d, known == ir.Mask(8*d.size)
}

// shift returns how far up in the value of a span its byte at offset lies.
func (s *scene) shift(offset int64, span ir.Span) uint64 {
	return s.program.BitOffset(int(offset-span.From), int(span.To-offset-1))
}

// assumedReadings lists the registers that do not read back: those that matter, or else all.
func (s *scene) assumedReadings(relevant relevance) (texts []string) {
	made := slices.DeleteFunc(slices.Clone(s.run.Assumptions), func(a interp.Assumption) bool { return a.Event >= len(relevant.distance) })
	idle := func(a interp.Assumption) bool { return relevant.distance[a.Event] < 0 }
	if mattering := slices.DeleteFunc(slices.Clone(made), idle); len(mattering) > 0 {
		made = mattering
	}
	for _, a := range made {
		e := s.event(a.Event)
		stored := datum{e.After, e.Size}
		for _, other := range made {
			if other.Event == a.Event {
				stored.Bits ^= uint64(other.Stored^other.Read) << s.shift(int64(other.Address), spanOf(e))
			}
		}
		texts = append(texts, fmt.Sprintf("%s does not read back: at %s it gives %s, not %s", s.nameAt(a.Event),
			shortPlace(s.site(a.Event).Pos), s.format(datum{e.After, e.Size}, a.Event), s.format(stored, a.Event)))
	}
	return texts
}
