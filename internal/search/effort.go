package search

import (
	"slices"
	"time"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// effort limits what one pass spends on one group. Each pass gives more to what the last left
// unfinished, so that a hard query holds up no easy one.
type effort struct {
	method method
	// steps limits the length of a sequential program, and terms the size of its formula.
	steps, terms int
	// gates limits what one query adds to the solver.
	gates int
	// query limits the time of one query, and misses how many queries of one formula may run out of it.
	query  time.Duration
	misses int
	// A candidate is tried on this many narrow windows, which stray from the shortest route by each of slacks.
	paths  int
	slacks []int
	// fuel is that of a walk, and states the limit on those of a route.
	fuel, states int
	// A soak explores for so much work in all, and pursues for so much each candidate that is undecided.
	exploring, pursuing int
	// upgrades is set if candidates that are already possible or bounded are looked for from reset again.
	upgrades bool
	// price is roughly what the pass costs for one candidate of a sprawling program.
	price time.Duration
}

// method is how a pass mainly looks for executions.
type method uint8

const (
	encoding method = 1 << iota
	walking
	soaking
)

const (
	briefQuery = 500 * time.Millisecond
	// briskTime is what the passes of a brisk search are planned for. Its candidates are often the hardest.
	briskTime = 500 * time.Millisecond
	// priceOfTasks is how many times more the light pass costs if there are any.
	priceOfTasks = 5
	// priceOfSoak is what the passes before one and its own pursuits take.
	priceOfSoak = 15 * time.Millisecond
	// A first soak does about so much work for each candidate, and a second at least so much for each that it pursues.
	exploringEach, pursuingEach = 1_500_000, 4_000_000
	// priceOfDoubt is that of following the routes of what a walk has found, too.
	priceOfDoubt = 10 * time.Millisecond
)

var (
	firstWalks = effort{method: walking, steps: 500, terms: 10_000, gates: 5_000, query: briefQuery, misses: 1, paths: 1, slacks: []int{0}, fuel: 6_000}
	moreWalks  = effort{method: walking, fuel: 20_000, states: 20_000, price: 2 * time.Millisecond}
	longWalks  = effort{method: walking, fuel: 200_000, states: 200_000, price: time.Second}
	light      = effort{method: encoding, steps: 2_000, terms: 60_000, gates: 15_000, query: briefQuery, misses: 2, paths: 2, slacks: []int{0}, price: 10 * time.Millisecond}
	heavy      = effort{
		method: encoding, steps: 50_000, terms: 1_000_000, gates: 300_000, query: 3 * time.Second, misses: 4, paths: 8, slacks: []int{0, 60},
		upgrades: true, price: 2 * time.Second,
	}
	utmost = effort{
		method: encoding, steps: 500_000, terms: 4_000_000, gates: 2_000_000, query: time.Hour, misses: 1, paths: 8, slacks: []int{1_000},
		upgrades: true, price: 20 * time.Second,
	}
)

// efforts returns the passes to make. A sprawling program begins with walks, and leaves out the
// passes that could not get through its candidates in the time allowed. So it still ends by itself,
// with outcomes that do not depend on the speed of the machine.
func (s *searcher) efforts() []effort {
	if !s.sprawling {
		return []effort{light, moreWalks, heavy, utmost}
	}
	firstSoak, moreSoak := s.soaks()
	return slices.DeleteFunc([]effort{firstWalks, firstSoak, moreWalks, light, longWalks, moreSoak, heavy, utmost}, func(e effort) bool {
		if s.facts.Program.Scheduler.Policy != ir.NoTasks && e.method == encoding && !e.upgrades {
			e.price *= priceOfTasks
		}
		if e.method == encoding && s.affords(priceOfSoak) {
			e.price += priceOfSoak
		}
		return !s.affords(e.price) || s.Brisk && e.price*time.Duration(len(s.Load)) > briskTime
	})
}

// soaks returns the pass that only explores, and the one that also pursues. They take about half of the time that the others leave.
func (s *searcher) soaks() (first, second effort) {
	const workPerSecond = 110_000_000
	load := max(1, len(s.Load))
	spare := int((s.Time - priceOfSoak*time.Duration(load)).Seconds() * workPerSecond)
	first = effort{method: soaking, exploring: min(spare, load*exploringEach), upgrades: true, price: priceOfSoak}
	second = effort{method: soaking, exploring: max(first.exploring, spare/2), pursuing: max(pursuingEach, spare/4/load), price: max(priceOfSoak, s.Time/2/time.Duration(load))}
	return first, second
}

// affords reports whether there is so much time for each candidate.
func (s *searcher) affords(price time.Duration) bool {
	return s.Time <= 0 || price*time.Duration(len(s.Load)) <= s.Time
}

// sprawls reports whether the program is large, and its entry function or a task has too many paths to unroll.
func (s *searcher) sprawls() bool {
	return s.isLarge() && slices.ContainsFunc(s.facts.Contexts, func(c *flow.Context) bool {
		return c.Handler == nil && s.library.Code(c).Exhausted
	})
}

// Limits on unrolling, in branches that are taken both ways.
const (
	forksOfLoop     = 2_000 // from the top of a main loop
	forksOfFunction = 200   // from the start of a function
	forksOfIntruder = 30    // from the access of a task that intrudes
	forksOfRoute    = 300   // from one access to the next

	instructionsPerFork = 2_000
	termsPerFork        = 60
)

// largeProgram is the number of instructions beyond which most of a trace is irrelevant to any one slice.
const largeProgram = 4_000

// forksFromReset grows with the program, so that code which branches little is unrolled whole at any size.
func forksFromReset(facts *flow.Facts) int { return 5_000 + len(facts.Program.Instrs)/2 }

func (s *searcher) isLarge() bool { return len(s.facts.Program.Instrs) > largeProgram }

func (s *searcher) limits(forks int) unroll.Options {
	return unroll.Options{
		Unwind: s.Bounds.Unwind, Forks: forks, Instructions: forks * instructionsPerFork, Terms: (forks + 500) * termsPerFork,
		Lazy: s.isLarge(), Plain: s.NoFolding,
	}
}
