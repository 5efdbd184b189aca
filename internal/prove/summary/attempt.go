package summary

import "slices"

// Levels is the number of trials that a question can have. Each makes more attempts than the last, with more work.
const Levels = 4

// Depth is a level.
type Depth = int

// Some levels.
const (
	Brief    = 1
	Thorough = 2
	Utmost   = 3
)

// attempt says what one pass keeps.
type attempt struct {
	// level is the first at which it is made.
	level int
	// It takes so many bits of the flags around some operations.
	foci []focus
	bits int
	// counters is set if small numbers and pointers count as flags, and locals if variables that only hold constants are kept.
	counters, locals bool
	// fromReset is set if flags are followed ahead of the function of the first access too.
	fromReset bool
}

// The attempts go for different reasons why a race cannot happen. The work grows steeply with
// the bits that are kept, so several small ones do better than one large.
var attempts = [...]attempt{
	{fromReset: true},
	{level: 1, foci: []focus{pointers}, bits: 12, counters: true},
	{level: 1, foci: []focus{ends}, bits: 6, fromReset: true},
	{level: 1, foci: []focus{intrusions}, bits: 8, fromReset: true},
	{level: 1, foci: []focus{openings}, bits: 9, fromReset: true, counters: true},
	{level: 2, foci: []focus{intrusions, ends, interveners}, bits: 16, fromReset: true},
	{level: 3, foci: []focus{intrusions, ends, interveners, openings}, bits: 28, fromReset: true, counters: true, locals: true},
}

// A pass gets its steps once more for each so many open members. The limit keeps a store to some 300 MB.
const (
	membersPerShare = 200
	mostShares      = 5
	mostSteps       = 20_000_000
	growth          = 5
	// These are in units of tuning.Work.
	workOfStep = 10
	workOfPass = 60_000
)

func (x *program) stepsFor(level, members int) int {
	steps := x.Params.Prove.SummarySteps * min(1+members/membersPerShare, mostShares)
	for range level {
		steps *= growth
	}
	return min(steps, mostSteps)
}

// repeats reports whether an attempt that keeps some flags can show nothing that an earlier one has not.
func repeats(earlier []answer, level int, now attempt, flags []*flag) bool {
	for i := range earlier {
		a, old := &earlier[i], attempts[i%len(attempts)]
		if a.made && (a.settled || i/len(attempts) == level) && (old.fromReset || !now.fromReset || len(flags) == 0) && (old.locals || !now.locals) &&
			slices.EqualFunc(a.flags, flags, func(f, g *flag) bool { return *f == *g }) {
			return true
		}
	}
	return false
}
