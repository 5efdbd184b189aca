package bmc

import (
	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// WindowArrivals bounds the arrivals within a window, whose start stands for any number of earlier ones.
const WindowArrivals = 2

// windowSearch is a search of windows.
type windowSearch struct {
	*trial
	purpose purpose
	// start, if not nil, is the state in which its windows begin.
	start engine.Snapshot
	// doubted has the witnesses that a wider window may show to assume too much.
	doubted map[*engine.Goal]*engine.Witness
	// told has the goals that have been shown to change a value.
	told map[*engine.Goal]bool
}

type purpose uint8

const (
	anyExecution purpose = iota
	harmfulExecution
	executionFromReset
	// noExecution is for what is reported only from reset: all that counts is that a window has none.
	noExecution
)

func (q windowSearch) isOpen(c *engine.Goal) bool {
	switch q.purpose {
	case harmfulExecution:
		return c.LacksHarm() && !q.told[c]
	case executionFromReset:
		return c.Witness == nil || len(c.Witness.Execution.Start) > 0
	case noExecution:
		return c.InWindows == engine.Covered
	default:
		return c.Witness == nil || q.doubted[c] == c.Witness
	}
}

// byKey collects members under keys, in the order in which the keys first appear.
type byKey[K comparable] struct {
	keys    []K
	members map[K]engine.Goals
}

func (b *byKey[K]) add(key K, c *engine.Goal) {
	if b.members == nil {
		b.members = map[K]engine.Goals{}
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
func (q windowSearch) present(members engine.Goals, codes []*seqz.Code) engine.Goals {
	return members.Filter(func(c *engine.Goal) bool {
		first, _, last := c.Key.Roles()
		has := func(site ir.SiteID) bool { return site == 0 || codes[0].Has(site, seqz.Spans(c.Candidate)...) }
		if c.Key.Kind == race.InvalidAccess && !has(first) && codes[0].Executes(first) {
			return false // it is sure to be valid
		}
		present := has(first) && has(last) || c.Key.Kind == race.DataRace && has(c.Key.Sites[1])
		if !present {
			lower(engine.Goals{c}, q.blame(c, first, codes))
		}
		return present && q.isOpen(c)
	})
}

// probe returns a probe of a window with so many arrivals, or nil.
func (q windowSearch) probe(members engine.Goals, codes []*seqz.Code, arrivals int, alone bool) *probe {
	if len(members) == 0 || q.isSpent() {
		return nil
	}
	options := seqz.Options{Bounds: q.Bounds, Values: q.purpose == harmfulExecution || q.start != nil, Start: codes, Alone: alone, Sample: alone}
	options.Bounds.Arrivals = min(q.Bounds.Arrivals, arrivals)
	options.Bounds.Switches = min(q.Bounds.Switches, arrivals)
	p := q.windowProbe(members, options)
	if p != nil {
		p.tellingOnly, p.unwanted = q.purpose == harmfulExecution, q.purpose == noExecution
	}
	if p != nil && p.tellingOnly {
		p.done = q.told
	}
	return p
}

func (q windowSearch) windowProbe(members engine.Goals, options seqz.Options) *probe {
	p := q.newProbe(q.library, members, options, encode.Options{Start: q.start})
	if p != nil {
		p.start = q.start
	}
	return p
}

// inPairs looks for members with only their own two contexts and one arrival. Most races need
// no more, and that slice is far smaller. It returns those that it does not find.
func (q windowSearch) inPairs(members engine.Goals, codes []*seqz.Code) engine.Goals {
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
	return members.Filter(q.isOpen)
}

// judge looks for members with all contexts, and lowers their coverage to what that is worth.
func (q windowSearch) judge(members engine.Goals, codes []*seqz.Code) {
	p := q.probe(members, codes, WindowArrivals, false)
	if p == nil {
		lower(members, engine.Unfinished)
		return
	}
	defer p.close()
	through := p.deepen(p.program.Rounds, fromTheStart)
	for _, c := range p.open {
		if through && !p.failed[c] {
			lower(engine.Goals{c}, p.coverage(c))
		} else {
			lower(engine.Goals{c}, engine.Unfinished)
		}
	}
}
