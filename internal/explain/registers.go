package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/ir"
)

// register is some bytes of the device, with the name that reports give them.
type register struct {
	ir.Span
	name string
}

// spellings counts the ways in which the program names one register.
type spellings struct {
	uses   map[string]int
	direct bool // they give its address, rather than going through a pointer
}

// nameRegisters gives each register one name for the whole report. That is the program's, unless macros
// give it several: then an alias would mislead, and the chip's own name is taken if it is known.
func (e *Explainer) nameRegisters(sites []siteFacts) {
	all := map[ir.Span]spellings{}
	for id, known := range sites {
		if len(known.Spans) != 1 || known.Spans[0].Object != ir.Device || !known.spells || known.namesBit {
			continue
		}
		s := all[known.Spans[0]]
		if s.uses == nil || known.direct && !s.direct {
			s = spellings{map[string]int{}, known.direct}
		}
		if known.direct == s.direct {
			s.uses[e.program.Sites[id].Text]++
		}
		all[known.Spans[0]] = s
	}
	for id, known := range sites {
		for _, span := range known.Spans {
			uses, name := all[span].uses, e.program.Controller.Bytes[uint64(span.From)].Name
			if len(uses) == 0 {
				continue
			} else if len(uses) == 1 || name == "" {
				name = slices.MinFunc(slices.Collect(maps.Keys(uses)), func(a, b string) int { return cmp.Or(uses[b]-uses[a], strings.Compare(a, b)) })
			}
			sites[id].registers = append(sites[id].registers, register{span, name})
		}
	}
}

// registerName names some bytes of the device that a site accesses.
func (e *Explainer) registerName(span ir.Span, id ir.SiteID) string {
	known, own := e.sites()[id], e.program.Controller.Bytes[uint64(span.From)].Name
	switch i := slices.IndexFunc(known.registers, func(r register) bool { return r.Overlaps(span) }); {
	case i >= 0 && !known.namesBit:
		return known.registers[i].name
	case known.spells:
		return e.program.Sites[id].Text
	default:
		return cmp.Or(own, fmt.Sprintf("register 0x%X", span.From))
	}
}

// spelling names some bytes as one site does. Fingerprints rest on it, so it must not change, nor depend on other code.
func (e *Explainer) spelling(span ir.Span, id ir.SiteID) string {
	site := &e.program.Sites[id]
	switch own := e.program.Controller.Bytes[uint64(span.From)].Name; {
	case span.Object != ir.Device:
		return e.name(span, id)
	case own != "" && site.Bits == 0:
		return own
	case strings.HasSuffix(site.Text, "()"):
		return fmt.Sprintf("register 0x%X", span.From)
	default:
		return cmp.Or(site.Text, fmt.Sprintf("*%#x", span.From))
	}
}
