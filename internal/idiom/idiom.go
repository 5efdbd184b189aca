// Package idiom tells from the structure of a program which races are meant: those whose accesses do
// not depend on each other, and the lock-free idioms. A candidate goes in, and the rule that covers
// it, if any, comes out. A rule yields to harm that a replay shows. docs/severity.md states each with its limits.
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
	// Excludes is set if it claims to keep the intruder away until the victim has handed the data over, and not
	// just to tolerate it. An execution from reset that goes against the claim shows that the program is not of that shape.
	Excludes bool

	kinds   []race.Kind
	applies func(*suspect) bool
}

func (r *Rule) String() string { return r.Name + ": " + r.Statement }

var (
	spanning = []race.Kind{race.AccessOrder, race.MultiVariable}
	overlaps = []race.Kind{race.AccessOrder, race.MultiVariable, race.Torn, race.DataRace}
)

// rules is tried in order. Those that exclude come last, since an execution may overrule them.
var rules = []Rule{
	{"scratch", "the memory only keeps a value from a write to its reads, and this does not come between those", false, append(overlaps, race.Order), (*suspect).sparesScratch},
	{"different turns", "the two accesses lie in different turns of a main or polling loop, or one is ahead of it", false, spanning, (*suspect).inDifferentTurns},
	{"independent", "the second access does not rely on the first, so the other context may come between", false, spanning, (*suspect).isIndependent},
	{"fresh test", "the variable is only tested again, after some work or until it changes", false, spanning, (*suspect).isFreshTest},
	{"same bits", "the update sets or clears every bit that the other context changes", false, []race.Kind{race.AccessOrder}, (*suspect).overridesSameBits},
	{"retry", "the value is read again and discarded if it has changed", false, overlaps, (*suspect).isRetried},
	{"clock", "each read samples a counter that the other context only advances", false, spanning, (*suspect).isClockSample},
	{"delay", "the sleep is part of a wait for some ticks of a clock, so the next tick ends it", false, []race.Kind{race.LostWakeup}, (*suspect).isDelay},
	{"ring index", "each of the two counters is advanced by one context alone", false, []race.Kind{race.MultiVariable}, (*suspect).isRingIndex},
	{"one byte", "all values of the variable differ in their lowest byte alone", false, []race.Kind{race.Torn}, (*suspect).changesOneByte},
	{"no initialisation", "the early reader tests the value first, the write updates the initial zero, or both hold one mutex", false, []race.Kind{race.Order}, (*suspect).isNoInitialisation},
	{"flag handshake", "the value of a flag says which context owns the data", true, overlaps, (*suspect).isHandshake},
	{"single-producer ring", "each side checks for room or data, uses the slot at its own index, and only then hands it over", true, overlaps, (*suspect).isRingSlot},
	{"double buffer", "the contexts use different halves, and one of them swaps the halves", true, overlaps, (*suspect).isDoubleBuffer},
}

// Recogniser matches the candidates of one program. Several goroutines may use it.
type Recogniser struct {
	program *ir.Program
	facts   *flow.Facts
	graph   *depend.Graph
	index   func() *index
	// masksByVariable tells whether a depth of nesting, or a mask that is saved in memory, ends critical sections.
	masksByVariable func() bool

	mu         sync.Mutex // guards what follows, and what the index caches
	matches    map[match]*Rule
	everywhere map[*flow.Candidate]int // the index of a rule, or -1
}

// Meeting is where the victim's two accesses meet: each access, or the call that leads to it, in one function.
type Meeting struct {
	First, Last *ir.Instr
	Lapped      bool // a new turn of a main loop is known to begin between them
}

type match struct {
	race.Key
	Meeting
}

// New returns a recogniser. It does no work until it is asked.
func New(facts *flow.Facts, graph *depend.Graph) *Recogniser {
	r := &Recogniser{program: facts.Program, facts: facts, graph: graph, matches: map[match]*Rule{}, everywhere: map[*flow.Candidate]int{}}
	r.index, r.masksByVariable = sync.OnceValue(r.buildIndex), sync.OnceValue(r.findMaskVariable)
	return r
}

// Match returns nil unless some rule covers the candidate wherever its accesses meet. Of several, it returns the last in order.
func (r *Recogniser) Match(c *flow.Candidate) (rule *Rule) {
	if rule = r.MatchAt(c, Meeting{}); rule != nil && !rule.Excludes || !slices.Contains(spanning, c.Key.Kind) {
		return rule
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	last := cached(r.everywhere, c, func() int {
		last, s := -1, r.suspect(c)
		if s == nil || !c.EveryMeeting(func(scope flow.Scope) bool {
			found := s.firstRule(Meeting{First: scope.First, Last: scope.Last})
			last = max(last, found)
			return found >= 0
		}) {
			return -1
		}
		return last
	})
	if last < 0 {
		return rule
	}
	return &rules[last]
}

// MatchAt returns the first rule that covers the candidate at one meeting, or nil. The zero Meeting stands for any.
func (r *Recogniser) MatchAt(c *flow.Candidate, at Meeting) *Rule {
	r.mu.Lock()
	defer r.mu.Unlock()
	return cached(r.matches, match{c.Key, at}, func() *Rule {
		if s := r.suspect(c); s != nil {
			if i := s.firstRule(at); i >= 0 {
				return &rules[i]
			}
		}
		return nil
	})
}

// firstRule returns its index, or -1.
func (s *suspect) firstRule(at Meeting) int {
	s.Meeting = at
	return slices.IndexFunc(rules, func(rule Rule) bool {
		return slices.Contains(rule.kinds, s.Key.Kind) && !s.spoilsScratch() && rule.applies(s)
	})
}

// ask answers a question about a candidate, or gives false if its accesses are not known.
func (r *Recogniser) ask(c *flow.Candidate, question func(*suspect) bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.suspect(c)
	return s != nil && question(s)
}

// RestsOnProtocol reports whether the program may keep the two sides of a race apart by means of its
// variables: one side tests a flag that the other sets, or a variable decides when a critical section ends.
// An assumed state may then be one that the program never gets into.
func (r *Recogniser) RestsOnProtocol(c *flow.Candidate) bool {
	waitsFor := func(a *access, other *flow.Context) bool {
		return slices.ContainsFunc(a.gates(), func(test gate) bool { return test.isOfFlag() && test.isWrittenBy(other) })
	}
	return r.ask(c, func(s *suspect) bool {
		return !s.forAllPairs(func(victim, intruder *flow.Context) bool {
			return !waitsFor(s.a1, intruder) && !waitsFor(s.b1, victim) && !r.masksByVariable()
		})
	})
}

// LooksHarmful reports whether the race has a shape that is an error as soon as the values suit: a value is torn
// and used, or the victim writes over what the intruder has written, on the strength of an earlier read.
func (r *Recogniser) LooksHarmful(c *flow.Candidate) bool {
	return r.ask(c, func(s *suspect) bool {
		switch s.Key.Kind {
		case race.Torn:
			return s.a1.writes() && s.b1.writes() || len(s.a1.sinks())+len(s.b1.sinks()) > 0
		case race.AccessOrder:
			return s.spoilsScratch() || s.a1.reads() && s.b1.writes() && s.a2.writes() && (s.writesBackStale() ||
				s.b1.isUpdate() && !s.a2.isUpdate() && (!s.a1.isOnlyTested() || s.b1.operation() == ir.Or))
		default:
			return false
		}
	})
}

// Corrects reports whether the victim stores a value, finds that it is out of range and replaces it, and the intruder sees the first.
func (r *Recogniser) Corrects(c *flow.Candidate) bool {
	return r.ask(c, func(s *suspect) bool {
		if op := s.a2.operation(); s.Key.Kind != race.AccessOrder || s.b1.writes() || s.a2.reads() || s.a2.isOfDevice() || len(s.b1.sinks()) == 0 {
			return false
		} else if s.a1.reads() {
			return op == 0 || op == ir.URem || op == ir.SRem || op == ir.Sub || op == ir.And && s.a1.followsCount()
		}
		return s.a1.isUpdate() && slices.ContainsFunc(s.graph.Slice(s.graph.LocalGuards(s.a2.instrs[0])...), func(instr *ir.Instr) bool { return instr == s.a1.lastStep() })
	})
}

// MayDiscard reports whether the reader in a torn access uses the value only after a test of what the writer sets, if at all.
func (r *Recogniser) MayDiscard(c *flow.Candidate) bool {
	return r.ask(c, func(s *suspect) bool {
		return s.forAllPairs(func(victim, intruder *flow.Context) bool {
			read, writer := s.a1, intruder
			if read.writes() {
				read, writer = s.b1, victim
			}
			return len(s.graph.Influence(read.instrs[0])) == 0 || slices.ContainsFunc(read.gates(), func(g gate) bool { return !g.overlaps(read) && g.isWrittenBy(writer) })
		})
	})
}

// IsPeriodic reports whether the intruder is the handler of a timer, which comes again unasked.
func (r *Recogniser) IsPeriodic(c *flow.Candidate) bool { return r.ask(c, (*suspect).isPeriodic) }

// MayFault reports whether a race that a rule covers is worth a search all the same, since a replay might show harm.
func (r *Recogniser) MayFault(c *flow.Candidate) bool {
	return r.ask(c, func(s *suspect) bool {
		divides := func(a *access) bool { return a.reads() && slices.ContainsFunc(a.sinks(), depend.Sink.IsDivisor) }
		if divides(s.b1) || divides(s.a2) || s.Key.Kind != race.AccessOrder {
			return divides(s.b1) || divides(s.a2)
		}
		// The intruder may give up at a lock, or the victim may clear an answer that it then waits for.
		return s.b1.reads() && s.a1.isConstant() && s.a2.isConstant() && s.a1.isOfSwitch() && s.b1.isOnlyTested() ||
			s.a1.reads() && s.a2.isConstant() && s.b1.isConstant() && s.a1.isPolledAt(s.a1.instrs[0]) && !s.isPeriodic()
	})
}

// suspect is a candidate with its accesses: the victim's first and last, and the intruder's.
// Where a side has only one, both are that one.
type suspect struct {
	*Recogniser
	*flow.Candidate
	a1, b1, b2, a2 *access
	Meeting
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
	return &suspect{r, c, accesses[0], accesses[1], accesses[2], accesses[3], Meeting{}}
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
