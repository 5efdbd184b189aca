package prove

import (
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// mostBytes is the longest span whose bytes are tried one by one.
const mostBytes = 1 << 12

// proveByBytes shows that no byte is within reach of all the accesses that have to meet. The listing
// goes by the range and the stride of an address, and this by its known bits too.
func (g *goal) proveByBytes() string {
	type meeting struct {
		ir.Span
		sites []ir.SiteID
	}
	var meetings []meeting
	switch g.Key.Kind {
	case race.AccessOrder, race.Torn, race.DataRace:
		meetings = []meeting{{g.Span, g.sites}}
	case race.MultiVariable:
		meetings = []meeting{{g.Span, g.sites[:2]}, {g.Other, g.sites[2:]}}
	}
	for _, m := range meetings {
		if m.To-m.From <= mostBytes && !g.meet(m.sites, m.Span) {
			var instrs []*ir.Instr
			for _, site := range m.sites {
				instrs = append(instrs, g.bySite[site]...)
			}
			return fmt.Sprintf("the accesses at %s never touch the same byte", g.lines(instrs))
		}
	}
	return ""
}

func (x *index) meet(sites []ir.SiteID, span ir.Span) bool {
	reaches := make([][]reach, len(sites))
	for i, site := range sites {
		reaches[i] = x.reaches.Get(siteOn{site, span.Object}, x.reachesOf)
	}
	for offset := span.From; offset < span.To; offset++ {
		misses := func(reaches []reach) bool {
			return !slices.ContainsFunc(reaches, func(r reach) bool { return r.holds(uint64(offset) + x.Program.Objects[span.Object].Address) })
		}
		if !slices.ContainsFunc(reaches, misses) {
			return true
		}
	}
	return false
}

type siteOn struct {
	site   ir.SiteID
	object ir.ObjectID
}

// reach is the addresses of one piece of an access, and the extent of the whole.
type reach struct {
	addresses     value.Number
	before, after int
}

func (r reach) holds(address uint64) bool {
	for ahead := -r.before; ahead < r.after; ahead++ {
		if r.addresses.Has((address - uint64(ahead)) & ir.Mask(r.addresses.Width)) {
			return true
		}
	}
	return false
}

func (x *index) reachesOf(s siteOn) (reaches []reach) {
	for _, at := range x.placesOf(x.bySite[s.site], ir.Span{}) {
		if !at.Instr.Op.IsAccess() {
			continue
		}
		for _, part := range x.EffectOf(at.Instance, at.Instr).Address.Parts {
			r := reach{part.Bits.Resize(x.Program.PointerBits), at.Instr.Before, at.Instr.Size + at.Instr.After}
			if part.Object == s.object && !slices.Contains(reaches, r) {
				reaches = append(reaches, r)
			}
		}
	}
	return reaches
}
