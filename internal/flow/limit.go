package flow

import (
	"fmt"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// Candidates grow with the third or fourth power of the accesses to one object. These limits,
// for one kind and object, keep an extreme program from using up all memory.
const (
	mostCandidates    = 50_000
	mostLocationPairs = 20_000
)

// mostRefuted is how many refuted candidates of each kind are worth listing.
func mostRefuted() map[race.Kind]int {
	return map[race.Kind]int{race.AccessOrder: 10_000, race.Torn: 5_000, race.DataRace: 5_000, race.MultiVariable: 500, race.LostWakeup: 500}
}

// tally is the work done for one kind and object, which a race.Key without sites names.
type tally struct {
	candidates, locationPairs int
	abandoned                 bool
}

func (l *lister) tallyOf(key race.Key) *tally {
	key.Sites = [4]ir.SiteID{}
	if l.tallies[key] == nil {
		l.tallies[key] = &tally{}
	}
	return l.tallies[key]
}

// hasRoomFor reports whether one more candidate may be listed. The first open one for which there is
// no room is listed all the same, to stand for the rest.
func (l *lister) hasRoomFor(key race.Key, open bool) bool {
	if !open {
		return l.thorough || l.room[key.Kind] > 0
	}
	t := l.tallyOf(key)
	t.candidates++
	return !t.abandoned
}

// abandonIfFull makes an open candidate stand for all that come after it, once a limit is passed.
func (l *lister) abandonIfFull(d *draft) {
	if t := l.tallyOf(d.Key); !t.abandoned && (t.candidates > mostCandidates || t.locationPairs > mostLocationPairs) {
		t.abandoned = true
		d.Incomplete = fmt.Sprintf("%s has too many %s candidates, and only the first %d were checked",
			l.Program.Objects[d.Key.Object].Name, d.Key.Kind, t.candidates-1)
	}
}
