package flow

import (
	"fmt"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// Candidates grow with the third or fourth power of the accesses to one object. These limits,
// for one kind and object, keep an extreme program from using up all memory and time.
const (
	mostCandidates = 60_000
	mostSteps      = 8_000_000
	// Once the whole enumeration has had its share of either, the limits are this many times lower.
	thrift = 10
	// sample is how many are listed of those that are too many.
	sample = 200
)

// mostRefuted is how many refuted candidates of each kind are worth listing.
func mostRefuted() map[race.Kind]int {
	return map[race.Kind]int{race.AccessOrder: 10_000, race.Torn: 5_000, race.DataRace: 5_000, race.MultiVariable: 500, race.LostWakeup: 500}
}

// tally is the work done for one kind and object, which a race.Key without sites names.
type tally struct {
	candidates, steps, kept int
	abandoned               bool
}

func (l *lister) tallyOf(key race.Key) *tally {
	key.Sites = [4]ir.SiteID{}
	if l.tallies[key] == nil {
		l.tallies[key] = &tally{}
	}
	return l.tallies[key]
}

// hasRoomFor reports whether one more candidate may be listed.
func (l *lister) hasRoomFor(key race.Key, open bool) bool {
	if !open {
		return l.thorough || l.room[key.Kind] > 0
	}
	t := l.tallyOf(key)
	t.abandoned = t.abandoned || !l.thorough && key.Object != 0 && t.candidates > 0 && l.isFull(t)
	return !t.abandoned
}

func (l *lister) share() int {
	if size := len(l.Program.Instrs); len(l.order) > 2*mostCandidates+4*size || l.tracer.steps > 2*mostSteps+200*size {
		return thrift
	}
	return 1
}

func (l *lister) isFull(t *tally) bool {
	return t.candidates >= mostCandidates/l.share() || t.steps > mostSteps/l.share()
}

// within lists the candidates of one kind on one or two locations, unless those of the object are too many already.
func (l *lister) within(key race.Key, at *location, list func()) bool {
	t, before := l.tallyOf(key), l.tracer.steps
	if !l.isFull(t) {
		l.tracer.limit = before + mostSteps/l.share()
		list()
		t.steps += l.tracer.steps - before + 1
		cut := l.tracer.isSpent()
		if l.tracer.limit = 0; !cut {
			return true
		}
	}
	if t.abandoned = true; t.candidates == 0 {
		l.standFor(key, at)
	}
	return false
}

// spend books some steps, and reports whether it is worth going on with the location.
func (l *lister) spend(key race.Key, steps int) bool {
	l.tracer.steps += steps
	return !l.tallyOf(key).abandoned && !l.tracer.isSpent()
}

// standFor makes up a candidate to stand for those that were never looked for.
func (l *lister) standFor(key race.Key, at *location) {
	victim, intruder := at.parties[0].accesses[0], at.parties[len(at.parties)-1].accesses[0]
	key.Sites = [4]ir.SiteID{victim.site, intruder.site}
	switch key.Kind {
	case race.AccessOrder:
		key.Sites[2] = victim.site
	case race.MultiVariable:
		key.Sites[2], key.Sites[3] = intruder.site, victim.site
	}
	d := l.single(key, victim.instance, victim.instr(), intruder.context)
	if d.Span = at.span; key.Other != 0 {
		d.Other = ir.Span{Object: key.Other, To: max(l.objects[key.Other].mostSize, 1)}
	}
}

// ownUp marks what the limits have left incomplete, and reports whether a candidate is worth keeping.
// Once a limit is passed, nothing is proved of any candidate of the kind and object, and a sample will do.
func (l *lister) ownUp(d *draft) bool {
	t := l.tallyOf(d.Key)
	if !t.abandoned {
		return true
	}
	if !d.open || t.kept == sample {
		return false
	}
	t.kept++
	d.MoreScopes = true
	d.Incomplete = fmt.Sprintf("%s has too many %s candidates, and only the first %d were checked",
		l.Program.Objects[d.Key.Object].Name, d.Key.Kind, min(t.candidates, sample))
	return true
}
