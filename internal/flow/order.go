package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// listEarlyReads lists the reads that may come before the write that initialises a location.
func (l *lister) listEarlyReads(at *location) {
	o := l.objects[at.span.Object]
	if o.Storage != ir.Heap && (o.Storage != ir.Static || o.Initialised || o.Arbitrary) {
		return
	}
	if at.span.To-at.span.From <= int64(len(o.born)) && o.writtenAtBirth(bytesAt(at.span.From, at.span.To-at.span.From)) {
		return
	}
	for _, writer := range at.parties {
		writes := slices.DeleteFunc(slices.Clone(writer.accesses), func(a *access) bool { return !a.mayInitialise() || !l.mayFindUnwritten(at, a) })
		if len(writes) == 0 {
			continue
		}
		first := map[*use]exposure{}
		for _, r := range l.traceWrites(writer).opening {
			first[r.use] = r.exposure
		}
		writes = slices.DeleteFunc(writes, func(a *access) bool { _, ok := first[a.use]; return !ok })
		for _, reader := range at.parties {
			if reader == writer && !writer.context.Many || len(writes) == 0 {
				continue
			}
			for _, read := range l.earlyReads(at, reader) {
				l.tracer.steps += len(writes)
				for _, write := range writes {
					l.listEarlyRead(at, read.use, write, first[write.use])
				}
			}
		}
	}
}

func (l *lister) listEarlyRead(at *location, read *use, write *access, before exposure) {
	if l.Program.Sites[read.site].Updates {
		return
	}
	// The entry exists from reset, so the exposure since it began covers all that comes before its write.
	if write.context == l.entry && !l.admits(before, write.context, read, race.Order) || !read.loose && !write.loose {
		return
	}
	d := l.single(keyOf(race.Order, at.span.Object, read.site, write.site), write.instance, write.instr(), read.context)
	d.Span = d.Span.Hull(at.span)
}

func (a *access) mayInitialise() bool {
	instr := a.instr()
	if a.context.Handler != nil || instr.Op != ir.Store || !a.instance.startUp || instr.Block.MainLoop() != nil {
		return false
	}
	for i := range a.instance.piecesFrom(a.step) {
		if s := &a.instance.steps[a.step+i]; s.data.zeros != s.mask.ones {
			return true
		}
	}
	return false
}

// mayFindUnwritten reports whether nothing may have written a byte of the location by the time of an access.
func (f *Facts) mayFindUnwritten(at *location, a *access) bool {
	s, bytes := a.state(), bytesAt(at.span.From, at.span.To-at.span.From)
	part := s.address.Parts[slices.IndexFunc(s.address.Parts, func(part value.Part) bool { return part.Object == a.object })]
	if bytes.size > a.at.size {
		bytes = a.at
	}
	return !f.isWritten(&s.machine, part, bytes)
}

// earlyReads returns the reads after which the location may still be unwritten when a task next runs.
func (l *lister) earlyReads(at *location, p *party) []reach {
	unwritten := map[*use]bool{}
	for _, a := range p.accesses {
		unwritten[a.use] = unwritten[a.use] || l.mayFindUnwritten(at, a)
	}
	t := l.traceWrites(p)
	mayEnd := p.context.Handler == nil || slices.ContainsFunc(p.context.Roots, func(root *Instance) bool { return root.exited.reached })
	return slices.DeleteFunc(t.opening, func(first reach) bool {
		return first.Writes() || !unwritten[first.use] || !mayEnd && !slices.ContainsFunc(t.closing, func(last reach) bool { return last.use == first.use })
	})
}

// traceWrites traces a party's accesses so that only its writes end anything.
func (l *lister) traceWrites(p *party) *trace {
	marks := marksOf(p.accesses)
	for i, m := range marks {
		marks[i].ends = m.ends && m.Writes()
	}
	return l.trace(marks, nil)
}

func (l *lister) listUsesAfterFree(o *object) {
	for _, free := range l.frees[o.ID] {
		c := free.Instance.Context
		parts := free.Instance.stepOf(free.Instr).address.Parts
		loose := slices.ContainsFunc(parts, func(p value.Part) bool { return p.Object == o.ID && p.Loose })
		for _, a := range l.usage[o.ID].attempts {
			if (a.context != c || c.Many || c.Handler != nil) && (loose || a.loose) {
				d := l.single(keyOf(race.Order, o.ID, free.Instr.Site, a.site), free.Instance, free.Instr, a.context)
				d.Span = ir.Span{Object: o.ID, To: max(o.mostSize, 1)}
			}
		}
	}
}

// findSleeps returns the Sleep steps of each context, as marks that end.
func (l *lister) findSleeps() map[*Context][]mark {
	sleeps, uses := map[*Context][]mark{}, map[useKey]*use{}
	if len(l.Program.WakeTests) == 0 {
		return sleeps
	}
	for _, in := range l.live {
		for i, instr := range in.layout.steps {
			if instr.Op == ir.Sleep && in.steps[i].reached {
				sleeps[in.Context] = append(sleeps[in.Context], mark{l.standIn(in, int32(i), uses), true})
			}
		}
	}
	return sleeps
}

func (l *lister) listLostWakeups(at *location, sleeps map[*Context][]mark) {
	decides := func(test, sleep *use) bool { return slices.Contains(l.Program.WakeTests[sleep.site], test.site) }
	for _, victim := range at.parties {
		own := sleeps[victim.context]
		if !slices.ContainsFunc(own, func(sleep mark) bool {
			return slices.ContainsFunc(victim.uses, func(test *use) bool { return decides(test, sleep.use) })
		}) {
			continue
		}
		for _, s := range l.trace(append(marksOf(victim.accesses), own...), decides).successions {
			for _, b := range l.intrudersOn(at, victim) {
				if b.Writes() {
					l.intrusion(keyOf(race.LostWakeup, at.span.Object, s.first.site, b.site, s.second.site), at.span, ir.Span{}, s, b)
				}
			}
		}
	}
}
