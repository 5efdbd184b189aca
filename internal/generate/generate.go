// Package generate writes C programs for tests and benchmarks. The same seed gives the same text.
//
// [Small] programs are for comparing engines. Every value that is open (an input, an invalid
// read, a device register, fresh heap) is cut to its low two bits, and no loop makes more than
// three turns, or two if that depends on data. Trying the inputs 0 to 3 is therefore exact.
// [Shrink] cuts such a program down, and [Firmware] writes large ones with known races.
package generate

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/irqcheck/irqcheck/internal/config"
)

// Program is a C file, and how to check it.
type Program struct {
	Text   string
	Units  []string // further files
	Config config.Config
}

// Profile is a family of small programs.
type Profile string

// The profiles.
const (
	Handlers Profile = "handlers" // the generic target: masks, priorities and the C language
	Chips    Profile = "chips"    // torn accesses, real interrupt controllers, devices, sleep and the heap
	Tasks    Profile = "tasks"    // FreeRTOS, SpaceOS and POSIX threads
)

// Profiles lists them all.
func Profiles() []Profile { return []Profile{Handlers, Chips, Tasks} }

// Small returns the program of a profile for a seed. Its Config sets every bound.
func Small(profile Profile, seed uint64) Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0x1c))}
	g.config = config.Config{Arrivals: 2, Nesting: 2, Unwind: 3, Switches: 3}
	g.basics()
	switch profile {
	case Handlers:
		g.someOf(3, g.arrays, g.unions, g.records, g.pointers, g.functionPointers, g.flags)
		g.generic(1 + g.IntN(3))
		g.interruptProgram()
	case Chips:
		g.someOf(3, g.wideValues, g.bitFields, g.records, g.arrays, g.heap, g.lateStart, g.flags, g.pointers)
		pick(g, g.narrowGeneric, g.avr, g.cortexM)()
		g.interruptProgram()
	case Tasks:
		g.someOf(1, g.arrays, g.records, g.heap, g.lateStart, g.flags, g.pointers)
		pick(g, g.freeRTOS, g.freeRTOS, g.spaceOS, g.pthreads, g.pthreads)()
	}
	return Program{Text: g.text.String(), Config: g.config}
}

// generator writes one statement to a line. Each program has only a few features, which add
// to the lists that statements are drawn from, so that its accesses often meet.
type generator struct {
	*rand.Rand
	text   strings.Builder
	config config.Config
	indent int
	lines  int
	names  int

	places     []func() string // lvalues
	statements []func()        // that may stand anywhere
	blocking   []func()        // that may stand only in a task or in main
	mayBlock   bool
	setup      []string // the first lines of main
	handlers   []string // their declarators
	budget     int      // statements left for the function being written
}

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// someOf turns on up to most features.
func (g *generator) someOf(most int, features ...func()) {
	for _, i := range g.Perm(len(features))[:g.IntN(most+1)] {
		features[i]()
	}
}

func (g *generator) line(format string, args ...any) {
	g.lines++
	g.text.WriteString(strings.Repeat("  ", g.indent) + fmt.Sprintf(format, args...) + "\n")
}

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// fixed adds lvalues that are always written the same way.
func (g *generator) fixed(lvalues ...string) {
	g.places = append(g.places, func() string { return pick(g, lvalues...) })
}

// simple returns a statement that is one of some lines.
func (g *generator) simple(lines ...string) func() {
	return func() { g.line("%s", pick(g, lines...)) }
}

// around returns a statement that puts others between two calls.
func (g *generator) around(before, after string) func() {
	return func() { g.block(before+" {", "} "+after) }
}

// block writes some statements. Whatever must go together stands in the opening and
// closing lines, which the shrinker keeps or drops as a pair.
func (g *generator) block(opening, closing string) {
	g.enclose(opening, closing, func() {
		for g.statement(); g.budget > 0 && g.oneIn(2); {
			g.statement()
		}
	})
}

func (g *generator) enclose(opening, closing string, body func()) {
	g.line("%s", opening)
	g.indent++
	body()
	g.indent--
	g.line("%s", closing)
}

func (g *generator) statement() {
	g.budget--
	switch {
	case g.budget < 0 || g.indent > 3 || g.IntN(5) < 2:
		g.access()
	case g.mayBlock && len(g.blocking) > 0 && g.oneIn(2):
		pick(g, g.blocking...)()
	default:
		pick(g, g.statements...)()
	}
}

// body writes about size statements.
func (g *generator) body(size int, mayBlock bool) {
	for g.budget, g.mayBlock = size, mayBlock; g.budget > 0; {
		g.statement()
	}
}

// mainLoop writes statements, at times in a loop that is endless but for a halt.
func (g *generator) mainLoop(size int) {
	if !g.oneIn(4) {
		g.body(size, true)
		return
	}
	g.enclose("for (int turn = 0;;) {", "if (++turn == 2) exit(0); }", func() { g.body((size+1)/2, true) })
}

// routines writes the handlers and, at times, a function that all contexts share.
func (g *generator) routines() {
	if g.oneIn(3) {
		g.enclose("int shared(int n) {", fmt.Sprintf("return n + %s; }", g.read()), func() { g.body(1+g.IntN(2), false) })
		g.statements = append(g.statements,
			func() { g.line("shared(%s);", g.value()) },
			func() { g.line("%s = shared(%d);", g.place(), g.IntN(2)) })
	}
	for _, declarator := range g.handlers {
		g.enclose(declarator+" {", "}", func() { g.body(1+g.IntN(3), false) })
	}
}

func (g *generator) main(body func()) {
	g.enclose("int main(void) {", "return 0; }", func() {
		for _, line := range g.setup {
			g.line("%s", line)
		}
		body()
	})
}

func (g *generator) interruptProgram() {
	g.routines()
	g.main(func() {
		if g.mainLoop(3 + g.IntN(4)); g.oneIn(5) {
			g.line("for (;;) {}")
		}
	})
}
