package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// listBrokenSections lists the critical sections that an Unmasks may open before their end.
func (l *lister) listBrokenSections() {
	gating := make([]uint8, len(l.hardware.tracked))
	for _, handler := range l.hardware.Handlers {
		for _, gate := range handler.Gates {
			gating[l.hardware.index[gate.Address]] |= gate.Mask
		}
	}
	writes, uses := make([][]*access, 8*len(gating)), map[useKey]*use{}
	for _, in := range l.live {
		for i, instr := range in.layout.steps {
			s := &in.steps[i]
			if !s.reached || instr.Op != ir.Store && instr.Op != ir.SetBits {
				continue
			}
			l.hardware.writes(s.control, s.address, instr.Size, s.mask, s.data, func(tracked int, effect outcomes) {
				for bit := range bitset([]byte{gating[tracked] & (effect.zero | effect.one)}).all() {
					a := l.standIn(in, int32(i), uses)
					a.certain = effect.kept>>bit&1 == 0
					writes[8*tracked+bit] = append(writes[8*tracked+bit], a)
				}
			})
		}
	}
	for i, accesses := range writes {
		address := int64(l.hardware.tracked[i/8])
		l.listSectionsOn(newLocation(bytesAt(address, 1).span(ir.Device), accesses))
	}
}

// listSectionsOn takes the writes of one gating bit.
func (l *lister) listSectionsOn(at *location) {
	for _, victim := range at.parties {
		if !slices.ContainsFunc(victim.uses, func(u *use) bool { return u.Action == ir.Masks }) {
			continue
		}
		explicit := func(first, second *use) bool { return first.Action >= ir.Masks && second.Action >= ir.Masks }
		after := map[*use][]*succession{}
		successions := l.trace(marksOf(victim.accesses), explicit).successions
		for _, s := range successions {
			after[s.first] = append(after[s.first], s)
		}
		for _, s := range successions {
			switch {
			case s.first.Action != ir.Masks:
			case s.second.Action == ir.Masks:
				l.listNestedSections(at, s, after)
			default:
				for _, u := range l.intrudersOn(at, victim) {
					if u.Action == ir.Unmasks && l.admits(s.exposure, victim.context, u, race.Lock) {
						l.intrusion(keyOf(race.Lock, 0, s.first.site, u.site, s.second.site), at.span, ir.Span{}, s, u)
					}
				}
			}
		}
	}
}

// listNestedSections continues two Masks in a row with two Unmasks.
func (l *lister) listNestedSections(at *location, masks *succession, after map[*use][]*succession) {
	for _, inner := range after[masks.second] {
		for _, outer := range after[inner.second] {
			if inner.second.Action != ir.Unmasks || outer.second.Action != ir.Unmasks {
				continue
			}
			d := l.draft(keyOf(race.Lock, 0, masks.first.site, inner.second.site, outer.second.site), true)
			d.Span, d.MoreScopes = d.Span.Hull(at.span), true
			d.addPair(masks.first.context, nil)
			for _, start := range masks.scopes {
				for _, end := range outer.scopes {
					if start.Instance == end.Instance {
						d.addScope(Scope{start.Instance, start.First, end.Last})
					}
				}
			}
		}
	}
}
