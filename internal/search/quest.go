package search

import (
	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// windowArrivals bounds the arrivals within a window, whose start stands for any number of earlier ones.
const windowArrivals = 2

// quest is a search of windows.
type quest struct {
	*inquiry
	purpose purpose
}

type purpose uint8

const (
	anyExecution purpose = iota
	harmfulExecution
	// noExecution is for what is reported only from reset: all that counts is that a window has none.
	noExecution
)

func (q quest) isOpen(c *suspect) bool {
	switch q.purpose {
	case harmfulExecution:
		return c.Harmful == nil && !c.telling
	case noExecution:
		return c.inWindows == covered
	default:
		return c.Verdict == "" || c.provisional
	}
}

// byKey collects members under keys, in the order in which the keys first appear.
type byKey[K comparable] struct {
	keys    []K
	members map[K]group
}

func (b *byKey[K]) add(key K, c *suspect) {
	if b.members == nil {
		b.members = map[K]group{}
	}
	members := b.members[key]
	if members == nil {
		b.keys = append(b.keys, key)
	}
	if len(members) == 0 || members[len(members)-1] != c {
		b.members[key] = append(members, c)
	}
}

// present returns the open members whose victim's operations a window holds.
func (q quest) present(members group, codes []*seqz.Code) group {
	return members.filter(func(c *suspect) bool {
		first, _, last := c.Key.Roles()
		has := func(site ir.SiteID) bool { return site == 0 || codes[0].Has(site, seqz.Spans(c.Candidate)...) }
		if c.Key.Kind == race.InvalidAccess && !has(first) && codes[0].Executes(first) {
			return false // it is sure to be valid
		}
		present := has(first) && has(last) || c.Key.Kind == race.DataRace && has(c.Key.Sites[1])
		if !present {
			group{c}.lower(q.blame(c, first, codes))
		}
		return present && q.isOpen(c)
	})
}

// probe returns a probe of a window with so many arrivals, or nil.
func (q quest) probe(members group, codes []*seqz.Code, arrivals int, alone bool) *probe {
	if len(members) == 0 || q.isSpent() {
		return nil
	}
	options := seqz.Options{Bounds: q.Bounds, Values: q.purpose == harmfulExecution, Start: codes, Alone: alone, Sample: alone}
	options.Bounds.Arrivals = min(q.Bounds.Arrivals, arrivals)
	options.Bounds.Switches = min(q.Bounds.Switches, arrivals)
	p := q.newProbe(q.library, members, options, encode.Options{})
	switch {
	case p == nil:
	case q.purpose == harmfulExecution:
		p.tellingOnly, p.found = true, recordHarm
	case q.purpose == noExecution:
		p.found = func(c *suspect, _ *sighting) { c.inWindows = blocked }
	}
	return p
}

func recordHarm(c *suspect, s *sighting) {
	if len(c.Execution.Start) > 0 {
		c.Execution, c.telling = s.execution, true
	} else {
		c.Harmful = s.execution
	}
}

// inPairs looks for members with only their own two contexts and one arrival. Most races need
// no more, and that slice is far smaller. It returns those that it does not find.
func (q quest) inPairs(members group, codes []*seqz.Code) group {
	var byIntruder byKey[*flow.Context]
	for _, c := range members {
		byIntruder.add(c.Pairs[0].Intruder, c)
	}
	for _, intruder := range byIntruder.keys {
		if p := q.probe(byIntruder.members[intruder], codes, 1, true); p != nil {
			p.deepen(p.program.Rounds, fromTheStart)
			p.close()
		}
	}
	return members.filter(q.isOpen)
}

// judge looks for members with all contexts, and lowers their coverage to what that is worth.
func (q quest) judge(members group, codes []*seqz.Code) {
	p := q.probe(members, codes, windowArrivals, false)
	if p == nil {
		members.lower(unfinished)
		return
	}
	defer p.close()
	through := p.deepen(p.program.Rounds, fromTheStart)
	for _, c := range p.open {
		if through && !p.failed[c] {
			group{c}.lower(p.coverage(c))
		} else {
			group{c}.lower(unfinished)
		}
	}
}
