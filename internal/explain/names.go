package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// name returns the source name of some bytes that the site accesses.
func (e *Explainer) name(span ir.Span, site *ir.Site) string {
	o := e.program.Objects[span.Object]
	known := e.program.Controller.Bytes[uint64(span.From)].Name
	switch {
	case o == nil:
		return site.Text
	case o.Storage == ir.Fixed && known != "" && site.Bits == 0:
		return known
	case o.Storage == ir.Fixed && strings.HasSuffix(site.Text, "()"):
		return fmt.Sprintf("register 0x%X", span.From) // the text is that of a macro, which names an action
	case (o.Storage == ir.Fixed || o.Storage == ir.Heap) && site.Text != "":
		return site.Text
	default:
		return o.NameOf(span)
	}
}

// names returns one name for each distinct location of a key.
func (e *Explainer) names(key race.Key, spans ...ir.Span) []string {
	names := []string{}
	for i, span := range spans {
		site := key.Sites[0]
		if i > 0 || key.Kind == race.Order {
			site = key.Sites[i+1]
		}
		if span.Object != 0 {
			names = append(names, e.name(span, &e.program.Sites[site]))
		}
	}
	return slices.Compact(names)
}

func (e *Explainer) staticVariables(c *flow.Candidate) []string {
	if c.Key.Kind == race.MultiVariable {
		return e.names(c.Key, c.Span, c.Other)
	}
	return e.names(c.Key, c.Span)
}

func (s *scene) variables() []string {
	var spans []ir.Span
	for _, span := range s.seen.Spans {
		spans = append(spans, ir.Span{Object: span.Instance.Object, From: span.From, To: span.To})
	}
	if s.kind() == race.Torn {
		spans = []ir.Span{wholeSpan(s.event(s.first()))}
	}
	return s.names(s.candidate.Key, spans...)
}

// nameAt names what the event accesses, locks or frees.
func (s *scene) nameAt(i int) string {
	e := s.event(i)
	switch o := s.program.Objects[e.Instance.Object]; {
	case isAccess(e) && !e.Invalid:
		return s.name(wholeSpan(e), s.site(i))
	case isAccess(e) || o == nil:
		return s.site(i).Text
	case e.Instr.Op == ir.Free:
		return o.Name
	default:
		return s.facts.MutexName(o.ID, e.Offset)
	}
}

// format shows a value as the type of event i says. Where bytes or bits matter it is hexadecimal.
func (s *scene) format(d datum, i int) string {
	shape, width := s.site(i).Shape, 8*d.size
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
