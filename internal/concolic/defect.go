package concolic

import (
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// progress is how much of the defect has happened.
type progress struct {
	begun bool
	// spots has the byte of the victim's first access and that of its last, which are often the same.
	spots *[2]spot
	// pending has a bit for each spot that the intruder has yet to access.
	pending uint8
	// detours is set until the victim has been where the intruder can come, if that is not on its way.
	detours bool
	// route is that of the victim, once it has made its first access.
	route *window.Route
	// ending is set once the victim has begun its last access.
	ending bool
	// deferred, if not nil, is why the intruder could not come. It stays away until that may have changed.
	deferred *blame
}

// spot is a byte of some, which is settled only as the accesses to it are.
type spot struct {
	touch
	index term.Term // from the first of them, as wide as a pointer
}

func (w *run) spotIn(among touch) spot {
	size, width := uint64(among.To-among.From), w.program.PointerBits
	s := spot{among, w.b.Const(width, 0)}
	if size > 1 {
		s.index = w.b.Resize(w.variable(spotKey{among, w.spotsMade}, min(width, bits.Len64(size-1))), width)
		w.spotsMade++
		w.want(w.b.Apply(ir.ULe, 1, s.index, w.b.Const(width, size-1)))
	}
	return s
}

// covers returns when the whole of the access that begins with an instruction has a spot.
func (w *run) covers(instr *ir.Instr, address value, s spot) term.Term {
	b, width := w.b, w.program.PointerBits
	if origin, known := b.Value(address.Origin); known && symbolic.Origin(origin) != s.origin {
		return term.False
	}
	same := b.Eq(address.Origin, s.origin.Term(b))
	start := b.Apply(ir.Sub, width, address.Bits, b.Const(width, w.program.Objects[s.Object].Address+uint64(s.From)))
	size := uint64(instr.Size + instr.After)
	if known, ok := b.Value(start); ok {
		from := ir.Signed(known, width)
		if to := from + int64(size); to <= 0 || from >= s.To-s.From || from <= 0 && to >= s.To-s.From {
			return b.And(same, b.Bool(to > 0 && from <= 0))
		}
	}
	return b.And(same, b.Apply(ir.ULt, 1, b.Apply(ir.Sub, width, s.index, start), b.Const(width, size)))
}

// hits reports whether an access can be made to have a spot. A pointer into any of many objects is too much for the solver, so its object is settled first.
func (w *run) hits(c *choice, instr *ir.Instr, address value, s spot) bool {
	if !w.isFixed(address.Origin) {
		if !w.wantFor(c, w.b.Eq(address.Origin, s.origin.Term(w.b))) {
			return false
		}
		address.Bits, address.Origin = w.chosen(address.Bits), s.origin.Term(w.b)
	}
	return w.wantFor(c, w.covers(instr, address, s))
}

// chosen returns the alternative that an address has at present, of those between which single bits choose. These stay as they are.
func (w *run) chosen(address term.Term) term.Term {
	switch n := w.b.Node(address); {
	case n.Op == ir.Select && w.b.IsVar(n.Args[0]):
		return w.chosen(n.Args[2-w.fix(n.Args[0])])
	case n.Op == ir.Add:
		return w.b.Apply(ir.Add, int(n.Width), w.chosen(n.Args[0]), w.chosen(n.Args[1]))
	default:
		return address
	}
}

// aim steers the address of an access to or from the spots, and reports whether the path can go on.
func (w *run) aim(c *choice, instr *ir.Instr, address value) bool {
	switch {
	case !w.begun:
		return w.aimFirst(instr, address)
	case w.scouts:
		w.ending = instr.Site == w.last && (w.from.Object == 0 || w.hits(c, instr, address, w.spots[0]))
		c.shorter = instr.Site == w.last && !w.ending
	case w.errand.yields != nil:
	case w.Candidate.Key.Kind == race.InvalidAccess && !w.errand.helps:
		w.aimAstray(c, instr, address)
	case w.program.Sites[instr.Site].Hidden:
	case !w.isVictim():
		w.aimIntruder(c, instr, address)
	case w.ending || w.Candidate.Key.Kind == race.Order && instr.Op == ir.Load:
	default:
		if instr.Site == w.last && w.pending == 0 && !w.detours {
			w.ending = w.hits(c, instr, address, w.spots[1])
			if c.shorter = !w.ending; c.shorter {
				w.noteMiss(1, instr, address)
			}
		}
		for i, s := range w.spots {
			spared := w.ending && (i == 1 || s == w.spots[1])
			if !spared && !w.need(w.b.Not(w.covers(instr, address, s))) {
				return false
			}
		}
	}
	return true
}

// aimAstray tries to make an address null, or else to put it out of bounds.
func (w *run) aimAstray(c *choice, instr *ir.Instr, address value) {
	if instr.Site != w.Candidate.Key.Sites[0] {
		return
	}
	origin := w.b.Const(symbolic.OriginBits, w.value(address.Origin))
	w.ending = w.wantFor(c, w.b.Eq(address.Origin, w.none)) ||
		w.wantFor(c, w.b.And(w.b.Eq(address.Origin, origin), w.b.Not(w.fits(address, instr.Size+instr.After))))
	c.shorter = !w.ending
}

func (w *run) aimFirst(instr *ir.Instr, address value) bool {
	w.spotsMade = 0
	x := w.spotIn(touch{originOf(w.from.Object), w.from})
	w.spots = &[2]spot{x, x}
	if w.Candidate.Key.Kind == race.MultiVariable {
		w.spots[1] = w.spotIn(touch{originOf(w.to.Object), w.to})
		return w.need(w.covers(instr, address, x)) && w.need(w.b.Not(w.covers(instr, address, w.spots[1])))
	}
	return w.need(w.covers(instr, address, x))
}

func (w *run) aimIntruder(c *choice, instr *ir.Instr, address value) {
	hit := false
	if w.spots[0].origin != 0 && w.context().Func == w.intruder.Func {
		for i, site := range w.between {
			if w.pending&(1<<i) != 0 && site == instr.Site && w.hits(c, instr, address, w.spots[i]) {
				w.pending &^= 1 << i
				hit = !w.errand.helps
			}
		}
	}
	if instr.Site == w.errand.site {
		hit = hit || w.errand.helps && w.hits(c, instr, address, w.errand.spot)
		c.shorter = !hit
		if i := slices.Index(w.between[:], instr.Site); !hit && !w.errand.helps && i >= 0 {
			w.noteMiss(i, instr, address)
		}
	}
	if hit {
		w.errand.site, w.errand.done, w.errand.stretch = 0, true, stretch{}
	}
}

// noteMiss keeps the bytes of an access that should have had a spot, in case the others can be made to go there.
func (w *run) noteMiss(spot int, instr *ir.Instr, address value) {
	object := w.program.Objects[symbolic.Origin(w.value(address.Origin)).Object()]
	if among := w.spots[spot].Span; object != nil && w.missed[spot].Object == 0 {
		from := int64(w.value(address.Bits) - object.Address)
		if touched := (ir.Span{Object: object.ID, From: from, To: from + int64(instr.Size+instr.After)}); touched.Overlaps(among) {
			w.missed[spot] = common(among, touched)
		}
	}
}

// afterEvent notes what an event has done for the defect.
func (w *run) afterEvent(instr *ir.Instr, touched touch) outcome {
	whole := instr.After == 0
	switch {
	case !w.begun:
		w.begun = true
		return w.setOut(instr, touched)
	case w.ending && whole:
		return shown
	case !w.isVictim():
		if whole && w.pending == 0 && w.Candidate.Key.Kind == race.DataRace {
			return shown
		}
		w.turning = whole && w.errand.done
	case whole && w.Candidate.Key.Kind == race.Torn, instr.Op == ir.Sleep && w.Candidate.Key.Kind == race.LostWakeup:
		if w.pending == 0 && (w.last == 0 || instr.Site == w.last) {
			return shown
		}
		return w.miss()
	}
	if w.detours && w.isVictim() && w.facts.Admits(w.instance, instr, w.intruder) {
		w.detours, w.frame = false, w.steered(w.frame, *w.route)
	}
	if w.deferred != nil && slices.ContainsFunc(w.deferred.reads, func(r read) bool {
		return r.span.Overlaps(touched.Span) && (r.since == intruded || instr.Op != ir.Load)
	}) {
		w.deferred = nil
	}
	return going
}

// setOut points the victim at its last operation, now that its first has settled the bytes.
func (w *run) setOut(first *ir.Instr, touched touch) outcome {
	if touched.origin == 0 {
		return stuck
	}
	touched.To += int64(first.After)
	span := common(w.from, touched.Span)
	route := window.Route{Last: w.last, From: span, To: span}
	if w.Candidate.Key.Kind == race.MultiVariable {
		route.To = w.to
	}
	if w.route = new(route); w.detours {
		route.Last = w.via
	}
	w.frame = w.steered(w.frame, route)
	return goingIf(w.last == 0 || w.compass.Beyond(first) < window.Far)
}

// miss ends a path on which the victim has got to its end before the intruder came.
func (w *run) miss() outcome {
	if w.deferred != nil {
		w.fault.add(*w.deferred)
	} else if w.isVictim() && w.pending != 0 && w.intruder.Handler != nil {
		w.controller(&w.fault).Holds(w.intruder.Handler.Gates)
	}
	return stuck
}

func originOf(object ir.ObjectID) symbolic.Origin { return symbolic.Origin(object) }
