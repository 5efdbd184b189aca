package explain

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
)

// name returns the source name of some bytes that the site accesses.
func (e *Explainer) name(span ir.Span, id ir.SiteID) string {
	switch o, text := e.program.Objects[span.Object], e.program.Sites[id].Text; {
	case o == nil, o.Storage == ir.Heap && text != "":
		return text
	case o.Storage == ir.Fixed:
		return e.registerName(span, id)
	default:
		return o.NameOf(span)
	}
}

// namer names the bytes that a site accesses.
type namer func(ir.Span, ir.SiteID) string

// names returns one name for each distinct location of a key.
func (name namer) names(key race.Key, spans []ir.Span) []string {
	names := []string{}
	for i, span := range spans {
		site := key.Sites[0]
		if i > 0 || key.Kind == race.Order {
			site = key.Sites[i+1]
		}
		if span.Object != 0 {
			names = append(names, name(span, site))
		}
	}
	return slices.Compact(names)
}

// identify says what a candidate is about and where, without an execution.
func (e *Explainer) identify(c *flow.Candidate, f *result.Finding) {
	spans := []ir.Span{c.Span}
	if c.Key.Kind == race.MultiVariable {
		spans = append(spans, c.Other)
	}
	f.Variables, f.Spelt, f.Accesses = namer(e.name).names(c.Key, spans), namer(e.spelling).names(c.Key, spans), e.staticAccesses(c)
	e.nameFault(c.Key, f)
}

// nameFault gives a check that a model makes the variable that it is about.
func (e *Explainer) nameFault(key race.Key, f *result.Finding) {
	if site := &e.program.Sites[key.Sites[0]]; key.Kind == race.Assertion && site.Fault != nil {
		f.Variables, f.Spelt = []string{site.Text}, nil
	}
}

// identify says what the finding is about and where.
func (s *scene) identify(f *result.Finding) {
	var spans []ir.Span
	for _, span := range s.seen.Spans {
		spans = append(spans, ir.Span{Object: span.Instance.Object, From: span.From, To: span.To})
	}
	if s.kind() == race.Torn {
		spans = []ir.Span{wholeSpan(s.event(s.first()))}
	}
	f.Variables, f.Spelt, f.Accesses = namer(s.name).names(s.candidate.Key, spans), namer(s.spelling).names(s.candidate.Key, spans), s.accesses()
	s.nameFault(s.candidate.Key, f)
}

// piece names what some consecutive events access, and gives its value. If that is only a part of a variable, it says which.
func (s *scene) piece(events []int) (name, value string) {
	i, d := events[0], s.joined(events)
	e, site := s.event(i), s.site(i)
	span, whole := spanOf(e), wholeSpan(e)
	span.To, name = span.From+int64(d.size), s.nameAt(i)
	if o := s.program.Objects[span.Object]; o.Shape != nil && o.Storage != ir.Heap {
		name, whole = o.NameOf(span), o.Holder(span)
	}
	switch from, to := span.From-whole.From, span.To-whole.From-1; {
	case site.Bits != 0 && !s.sites()[e.Instr.Site].namesBit:
		name = fmt.Sprintf("bit %d of %s", bits.TrailingZeros8(site.Bits), name)
	case span == whole:
	case from == to:
		name = fmt.Sprintf("byte %d of %s", from, name)
	default:
		name = fmt.Sprintf("bytes %d to %d of %s", from, to, name)
	}
	return name, s.formatAt(d, i, span)
}

// nameAt names what the event accesses, locks or frees.
func (s *scene) nameAt(i int) string {
	e := s.event(i)
	switch o := s.program.Objects[e.Instance.Object]; {
	case isAccess(e) && !e.Invalid:
		return s.name(wholeSpan(e), e.Instr.Site)
	case isAccess(e) || o == nil:
		return s.site(i).Text
	case e.Instr.Op == ir.Free:
		return o.Name
	default:
		return s.facts.MutexName(o.ID, e.Offset)
	}
}

// format shows a value of what event i accesses.
func (s *scene) format(d datum, i int) string { return s.formatAt(d, i, wholeSpan(s.event(i))) }

// formatAt shows a value as the type of some bytes says, or else that of event i. Where bytes or bits matter it is hexadecimal.
func (s *scene) formatAt(d datum, i int, span ir.Span) string {
	shape, width := s.site(i).Shape, 8*d.size
	if o := s.program.Objects[span.Object]; o != nil && o.Shape != nil && o.Storage != ir.Heap && !s.event(i).Invalid {
		_, shape = o.Shape.Part(span.From, span.To)
	}
	hex := fmt.Sprintf("0x%0*X", 2*d.size, d.Bits)
	// An assumed state may give a number any origin that the static analysis could not rule out.
	isNumber := len(s.execution.Start) > 0 && shape != nil && shape.Kind < ir.Pointer
	switch o := s.program.Objects[d.Origin.Object]; {
	case o != nil && o.Storage != ir.Fixed && width == s.program.PointerBits && !isNumber:
		return addressText(o, ir.Signed(d.Bits-o.Address, width))
	case s.site(i).Bits != 0:
		return strconv.FormatUint(min(d.Bits&uint64(s.site(i).Bits), 1), 10)
	case shape == nil || int(shape.Size) != d.size || s.event(i).Instance.Object == ir.Device:
		return hex
	case shape.Kind == ir.Float:
		return strconv.FormatFloat(ir.FloatValue(d.Bits, width), 'g', -1, width)
	case shape.Kind == ir.Pointer && d.Bits == 0:
		return "NULL"
	case shape.Kind > ir.SignedInt || s.kind() == race.Torn && s.event(i).Instance.Object == s.candidate.Key.Object:
		return hex
	case shape.Kind == ir.SignedInt:
		return strconv.FormatInt(ir.Signed(d.Bits, width), 10)
	default:
		return strconv.FormatUint(d.Bits, 10)
	}
}

func addressText(o *ir.Object, offset int64) string {
	switch {
	case o.Storage == ir.Code:
		return o.Name
	case offset == 0:
		return "&" + o.Name
	case offset > 0 && offset < o.Size && o.Shape != nil:
		return "&" + o.NameOf(ir.Span{From: offset, To: offset + 1})
	default:
		return fmt.Sprintf("&%s%+d", o.Name, offset)
	}
}
