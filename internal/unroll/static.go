package unroll

import (
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// static is what an activation knows by itself of a Static object. A read that it can
// answer is folded, which is how loops over global counters and tables stay concrete.
type static struct {
	// mirror holds the initial content with this activation's own writes applied.
	mirror *memory.Object
	// lapsed holds the bytes that mirror has not kept up with.
	lapsed ir.Span
	// seen holds values last read or written, by offset.
	seen map[int64]sighting
	// observed is set if accesses need steps: another activation may touch the object.
	observed bool
}

type sighting struct {
	guard term.Term
	size  int
	value memory.Value
}

// static returns what is known of an object, or nil if only the sequential program can know.
func (u *unroller) static(object *ir.Object) *static {
	s, ok := u.statics[object.ID]
	if ok || object.Storage != ir.Static || u.kernel[object.ID] || u.options.Plain {
		return s
	}
	all := ir.Span{Object: object.ID, To: object.Size}
	writers := u.facts.Writers(all)
	initial := symbolic.AtReset(u.b, object)
	if object.Arbitrary || u.window && symbolic.Varies(u.facts, object, u.AtEntry) {
		initial = symbolic.Cells(u.facts, object, object.Size, func(span ir.Span, values flow.Value) memory.Value {
			value, _ := u.narrow(int(span.To-span.From)*8, values, Variable{Source: Initial, Span: span})
			return value
		})
	}
	s = &static{
		mirror:   memory.New(u.b, object.Size, u.program.BigEndian, initial),
		observed: writers.Len() > 0 && (u.options.Lazy || !u.onlyHere(writers) || !u.onlyHere(u.facts.Readers(all))),
	}
	u.statics[object.ID] = s
	return s
}

// onlyHere reports whether contexts has no activation but this one.
func (u *unroller) onlyHere(contexts flow.ContextSet) bool {
	return contexts.Len() == 0 || u.alone && contexts.Len() == 1 && contexts.Has(u.Context.ID)
}

// recall returns the value at a place if no other activation can have changed it.
func (u *unroller) recall(s *static, p pointee, guard term.Term) (memory.Value, bool) {
	if s == nil {
		return memory.Value{}, false
	}
	offset, fixed := u.b.Value(p.Offset)
	if (fixed || !u.options.Lazy) && !s.lapsed.Overlaps(p.Span) && (!s.observed || u.onlyHere(u.facts.Writers(p.Span))) {
		return s.mirror.Load(guard, p.Offset, p.Size), true
	}
	last, ok := s.seen[int64(offset)]
	if !fixed || !ok || last.size != p.Size || !u.b.Implies(guard, last.guard) {
		return memory.Value{}, false
	}
	return memory.Value{Bits: u.b.Under(guard, last.value.Bits), Origin: u.b.Under(guard, last.value.Origin)}, true
}

// remember notes the value at a place, if it stays there until this activation changes it.
func (u *unroller) remember(s *static, p pointee, guard term.Term, value memory.Value) {
	offset, fixed := u.b.Value(p.Offset)
	if s == nil || !fixed || u.alone || !u.undisturbed(p.Span) {
		return
	}
	if s.seen == nil {
		s.seen = map[int64]sighting{}
	}
	s.seen[int64(offset)] = sighting{guard, p.Size, value}
}

// overwrite applies one of this activation's own writes to what it knows.
func (u *unroller) overwrite(s *static, p pointee, guard term.Term, value memory.Value, mask term.Term) {
	switch _, fixed := u.b.Value(p.Offset); {
	case u.alone && (fixed || !u.options.Lazy):
		symbolic.Update(u.b, s.mirror, guard, p.Offset, p.Size, value, mask)
	case u.alone:
		s.lapsed = s.lapsed.Hull(p.Span)
	case fixed:
		u.revise(s, p, guard, value, mask)
	default:
		clear(s.seen)
	}
}

// revise replaces the sightings that a write at a known offset overlaps.
func (u *unroller) revise(s *static, p pointee, guard term.Term, value memory.Value, mask term.Term) {
	last, had := s.seen[p.Span.From]
	const widest = 8
	for from := p.Span.From - widest + 1; from < p.Span.To && len(s.seen) > 0; from++ {
		if other, ok := s.seen[from]; ok && from+int64(other.size) > p.Span.From {
			delete(s.seen, from)
		}
	}
	switch {
	case mask != 0:
	case had && last.size == p.Size && u.b.Implies(guard, last.guard):
		u.remember(s, p, last.guard, u.choose(guard, value, last.value))
	default:
		u.remember(s, p, guard, value)
	}
}

// undisturbed reports whether nothing that writes span can run during this activation.
func (u *unroller) undisturbed(span ir.Span) bool {
	for writer := range u.facts.Writers(span).All() {
		if u.Context.Handler != nil && u.facts.RunsWithin(u.facts.Contexts[writer], u.Context) ||
			u.Context.Handler == nil && (writer != u.Context.ID || u.Context.Many) {
			return false
		}
	}
	return true
}
