package summary

import "slices"

// Depth says how many attempts to make. Each includes those before it.
type Depth int

// The depths.
const (
	Brief    = aroundIntrusions
	Thorough = aroundAll
	Utmost   = depths
)

// The attempts go for different reasons why a race cannot happen. The work grows steeply with
// the bits that are kept, so several small ones do better than one large.
const (
	byAddresses Depth = iota
	byPointers
	aroundEnds
	aroundIntrusions
	aroundOpenings
	beyondIntrusions
	beyondEnds
	aroundAll
	beyondAll
	depths
)

// attempt says what one pass keeps.
type attempt struct {
	// It takes so many bits of the flags around some operations, and so many steps of work.
	foci       []focus
	bits, work int
	// counters is set if small numbers and pointers count as flags, and locals if variables that only hold constants are kept.
	counters, locals bool
	// fromReset is set if flags are followed ahead of the function of the first access too.
	fromReset bool
	// deepens, if not zero, is an earlier attempt that must have refuted something.
	deepens Depth
}

var attempts = [depths]attempt{
	byAddresses:      {work: 1_500_000, fromReset: true},
	byPointers:       {foci: []focus{pointers}, bits: 12, work: 2_500_000, counters: true},
	aroundEnds:       {foci: []focus{ends}, bits: 6, work: 1_500_000, fromReset: true},
	aroundIntrusions: {foci: []focus{intrusions}, bits: 8, work: 1_500_000, fromReset: true},
	aroundOpenings:   {foci: []focus{openings}, bits: 9, work: 1_500_000, fromReset: true, counters: true},
	beyondIntrusions: {foci: []focus{intrusions}, bits: 12, work: 2_500_000, deepens: aroundIntrusions},
	beyondEnds:       {foci: []focus{ends}, bits: 12, work: 5_000_000, fromReset: true, deepens: aroundEnds},
	aroundAll:        {foci: []focus{intrusions, ends, interveners}, bits: 16, work: mostWork, fromReset: true},
	beyondAll:        {foci: []focus{intrusions, ends, interveners, openings}, bits: 28, work: mostWork, fromReset: true, counters: true, locals: true},
}

// A question gets the work of an attempt once more for each so many open members. The limit keeps a store to some 300 MB.
const (
	membersPerShare = 200
	mostShares      = 5
	mostWork        = 20_000_000
)

func (a attempt) workFor(members int) int {
	return min(a.work*min(1+members/membersPerShare, mostShares), mostWork)
}

// repeats reports whether an attempt that keeps some flags can show nothing that an earlier one has not.
func (q *question) repeats(depth Depth, flags []*flag) bool {
	for earlier, old := range attempts[:depth] {
		a, now := &q.answers[earlier], attempts[depth]
		if a.made && (!a.spent || old.work >= now.work) && (old.fromReset || !now.fromReset || len(flags) == 0) && (old.locals || !now.locals) &&
			slices.EqualFunc(a.flags, flags, func(f, g *flag) bool { return *f == *g }) {
			return true
		}
	}
	return false
}
