// Package idiom recognises the lock-free idioms that make a race a note. A candidate goes in, and
// the rule that covers it, if any, comes out. Rules look only at the structure of the program,
// never at one execution. docs/severity.md states each with its limits.
package idiom

import (
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// Rule is one idiom.
type Rule struct {
	Name, Statement string
	Claim           Claim

	kinds   []race.Kind
	applies func(*suspect) bool
}

// Claim is what an idiom does about the intruder. An execution from reset that goes against
// the claim shows that the program does not follow the idiom.
type Claim uint8

const (
	Tolerates  Claim = iota // the intruder may come between
	Excludes                // it may not
	TakesTurns              // it may, once the victim has handed the data over
)

func (r *Rule) String() string { return r.Name + ": " + r.Statement }

var (
	triples  = []race.Kind{race.AccessOrder}
	spanning = []race.Kind{race.AccessOrder, race.MultiVariable}
	overlaps = []race.Kind{race.AccessOrder, race.MultiVariable, race.Torn, race.DataRace}
)

// rules is tried in order. Those that claim more than to tolerate come last, since an execution may overrule them.
var rules = []Rule{
	{"different turns", "the two accesses lie in different turns of a main or polling loop", Tolerates, spanning, (*suspect).inDifferentTurns},
	{"start-up", "the first access is made once, ahead of the main loop that makes the second", Tolerates, spanning, (*suspect).startsUp},
	{"retry", "the value is read again and discarded if it has changed", Tolerates, overlaps, (*suspect).isRetried},
	{"polling", "a loop waits for this very write, and the value is only tested", Tolerates, triples, (*suspect).isPolled},
	{"test before sleep", "the first read only decides whether to sleep, and the variable is then read afresh", Tolerates, triples, (*suspect).isReadAfterWaking},
	{"event flag", "the flag is changed as soon as it is seen, so a second event merges with the first", Tolerates, triples, (*suspect).isEventFlag},
	{"request flag", "one side sets the flag, the other answers through it, and the answer is only tested", Tolerates, triples, (*suspect).isRequestFlag},
	{"busy flag", "the first write announces work to a context that only tests it", Tolerates, triples, (*suspect).isBusyFlag},
	{"separate update", "the second access starts an update of its own that does not undo the other context's", Tolerates, triples, (*suspect).isSeparateUpdate},
	{"peek", "the first read only finds that there is work, to which the other context can only add", Tolerates, triples, (*suspect).isPeek},
	{"next case", "the first read rules out one state, and the second tests for another", Tolerates, triples, (*suspect).isNextCase},
	{"clock", "each read samples a counter that the other context only advances", Tolerates, triples, (*suspect).isClockSample},
	{"countdown", "the victim sets a timer that the other context only runs down, and then only tests it", Tolerates, triples, (*suspect).isCountdown},
	{"successive values", "one statement publishes a new value each time, which the other context may see", Tolerates, triples, (*suspect).publishesAgain},
	{"next transaction", "an update is complete, and a new critical section reads what the other context has added", Tolerates, triples, (*suspect).isNextTransaction},
	{"delay", "the sleep is part of a wait for some ticks of a clock, so the next tick ends it", Tolerates, []race.Kind{race.LostWakeup}, (*suspect).isDelay},
	{"separate bits", "the second access tests other bits than those of the first", Tolerates, triples, (*suspect).testsOtherBits},
	{"enable bit", "the other context changes only bits of the register that this write sets anyway", Tolerates, triples, (*suspect).isSameEnableBit},
	{"withdrawn pointer", "a pointer is set for some work and cleared afterwards, while the other context is masked", Tolerates, triples, (*suspect).isWithdrawnPointer},
	{"ring index", "each of the two counters is advanced by one context alone", Tolerates, spanning, (*suspect).isRingIndex},
	{"atomics", "every access is atomic, and the second does not rely on the first", Tolerates, triples, (*suspect).isAtomic},
	{"tested before use", "the early reader only acts on the value after testing it", Tolerates, []race.Kind{race.Order}, (*suspect).isTestedEarlyRead},
	{"no initialisation", "the write updates the initial zero, or both sides hold one mutex", Tolerates, []race.Kind{race.Order}, (*suspect).isNoInitialisation},
	{"hand-over", "the thread waits for another between its accesses, and carries no value across the wait", Tolerates, spanning, (*suspect).handsOver},
	{"flag handshake", "each side writes the flag only when it is its turn", Excludes, triples, (*suspect).isHandshakeFlag},
	{"flag handshake", "the value of a flag says which context owns the data", TakesTurns, overlaps, (*suspect).isHandshake},
	{"single-producer ring", "each side checks for room or data, uses the slot at its own index, and only then hands it over", TakesTurns, overlaps, (*suspect).isRingSlot},
	{"double buffer", "the contexts use different halves, and one of them swaps the halves", TakesTurns, overlaps, (*suspect).isDoubleBuffer},
}

// Recogniser matches the candidates of one program. Several goroutines may use it.
type Recogniser struct {
	program *ir.Program
	facts   *flow.Facts
	graph   *depend.Graph
	index   func() *index
	// masksByVariable tells whether a depth of nesting, or a mask that is saved in memory, ends critical sections.
	masksByVariable func() bool

	mu        sync.Mutex // guards what follows, and what the index caches
	matches   map[race.Key]*Rule
	stretches map[[2]*ir.Instr]stretch
}

// New returns a recogniser. It does no work until it is asked.
func New(facts *flow.Facts, graph *depend.Graph) *Recogniser {
	r := &Recogniser{program: facts.Program, facts: facts, graph: graph, matches: map[race.Key]*Rule{}, stretches: map[[2]*ir.Instr]stretch{}}
	r.index, r.masksByVariable = sync.OnceValue(r.buildIndex), sync.OnceValue(r.findMaskVariable)
	return r
}

// Match returns the first rule that covers the candidate, or nil.
func (r *Recogniser) Match(c *flow.Candidate) *Rule {
	r.mu.Lock()
	defer r.mu.Unlock()
	rule, known := r.matches[c.Key]
	if known {
		return rule
	}
	if s := r.suspect(c); s != nil {
		if i := slices.IndexFunc(rules, func(rule Rule) bool { return slices.Contains(rule.kinds, c.Key.Kind) && rule.applies(s) }); i >= 0 {
			rule = &rules[i]
		}
	}
	r.matches[c.Key] = rule
	return rule
}

// RestsOnProtocol reports whether the program may keep the two sides of a race apart by means of its
// variables: one side tests a flag that the other sets, or a variable decides when a critical section ends.
// An assumed state may then be one that the program never gets into.
func (r *Recogniser) RestsOnProtocol(c *flow.Candidate) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.suspect(c)
	if s == nil {
		return false
	}
	waitsFor := func(a *access, other *flow.Context) bool {
		return slices.ContainsFunc(a.gates(), func(test gate) bool { return test.isOfFlag() && test.isWrittenBy(other) })
	}
	return !s.forAllPairs(func(victim, intruder *flow.Context) bool {
		return !waitsFor(s.a1, intruder) && !waitsFor(s.b1, victim) && !r.masksByVariable()
	})
}

// TakesAndClears reports whether the victim uses a variable's value as data and then zeroes it, while the
// intruder adds to it or sets bits in it.
func (r *Recogniser) TakesAndClears(c *flow.Candidate) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.suspect(c)
	if s == nil || !s.a1.reads() || s.a1.isOnlyTested() || len(s.a1.sinks()) == 0 && !s.a1.site.Output {
		return false
	}
	stored, known := s.a2.constant()
	isIndex := len(s.b1.neighbours((*access).isIndex)) > 0
	return known && stored == 0 && !isIndex && slices.Contains([]ir.Op{ir.Add, ir.Sub, ir.Or}, s.b1.operation())
}

// suspect is a candidate with its accesses: the victim's first and last, and the intruder's.
// Where a side has only one, both are that one.
type suspect struct {
	*Recogniser
	*flow.Candidate
	a1, b1, b2, a2 *access
}

func (r *Recogniser) suspect(c *flow.Candidate) *suspect {
	var roles [4]int
	switch c.Key.Kind {
	case race.AccessOrder:
		roles = [4]int{0, 1, 1, 2}
	case race.MultiVariable:
		roles = [4]int{0, 1, 2, 3}
	case race.Torn, race.DataRace, race.Order, race.LostWakeup:
		roles = [4]int{0, 1, 1, 0}
	default:
		return nil
	}
	var accesses [4]*access
	for i, role := range roles {
		if accesses[i] = r.index().bySite[c.Key.Sites[role]]; accesses[i] == nil {
			return nil
		}
	}
	if len(c.Pairs) == 0 || slices.ContainsFunc(c.Pairs, func(p flow.Pair) bool { return p.Intruder == nil }) {
		return nil
	}
	return &suspect{r, c, accesses[0], accesses[1], accesses[2], accesses[3]}
}

// forAllPairs reports whether something holds for every victim and intruder.
func (s *suspect) forAllPairs(holds func(victim, intruder *flow.Context) bool) bool {
	return all(s.Pairs, func(p flow.Pair) bool {
		// The sites of a data race are in no order, so the pair may be the other way round.
		if !s.a1.contexts.Has(p.Victim.ID) || !s.b1.contexts.Has(p.Intruder.ID) {
			return holds(p.Intruder, p.Victim)
		}
		return holds(p.Victim, p.Intruder)
	})
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// each is like all, but needs at least one item.
func each[T any](items []T, holds func(T) bool) bool { return len(items) > 0 && all(items, holds) }
