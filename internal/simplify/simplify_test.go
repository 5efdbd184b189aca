package simplify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/simplify"
	"github.com/irqcheck/irqcheck/ir"
)

var (
	plain    = simplify.Options{NoInlining: true, NoFolding: true, NoPromotion: true, NoLoopSkipping: true}
	variants = []simplify.Options{{}, {NoInlining: true}, {NoFolding: true}, {NoPromotion: true}, {NoLoopSkipping: true}}
	generic  = config.Config{ISR: []string{"isr"}}
	bytewise = config.Config{ISR: []string{"isr"}, AtomicBytes: 1}
)

const prelude = "#include <stdint.h>\n#include <string.h>\n#include <stdlib.h>\nvolatile int x, y, z; void isr(void) {}\n"

func load(t testing.TB, c config.Config, text string, options simplify.Options) *ir.Program {
	t.Helper()
	loaded, err := platform.LoadTextWith(t.Context(), c, "a.c", text, options)
	require.NoError(t, err, text)
	require.NoError(t, loaded.Program.Validate(), text)
	return loaded.Program
}

// effects lists all that the entry function does besides arithmetic.
func effects(p *ir.Program) string {
	var words []string
	for instr := range p.Entry.Instructions() {
		if !instr.Op.IsPure() && instr.Op != ir.Return {
			words = append(words, instr.Op.String())
		}
	}
	return strings.Join(words, " ")
}

func TestWhatIsLeft(t *testing.T) {
	for name, c := range map[string]struct{ body, want string }{
		"dead code":      {"int a, b = x; if (0) x = 1; if (b) a = 2;", "load"},
		"observable":     {"int a = x; a = x; x = 1; x = 1;", "load load store store"},
		"escaping local": {"static int *volatile p; int a = 1; p = &a;", "alloc store store"},
		"indexed local":  {"int a[2]; x = a[y];", "alloc load load store"},
		"members":        {"struct { int a, b; } s, *p = &s; p->a = 1; s.b = 2; if (s.a + p->b == 3) x = 1;", "store"},
		"constant table": {"static const int n[] = {0, 7}; if (n[1] == 7) x = 1;", "store"},
		"one turn":       {"for (int once = 1; once; once = 0) if (x) y = 1;", "load branch store jump"},
		"nested loops":   {"for (int i = 0; i < 10000; i++) for (int j = 0; j < 10000; j++) if (i == 9999 && j == 1000) x = 1;", "store"},
		"counting down":  {"for (int j = 1000000; j > 0; j -= 3) if (j == 999997 || j == 5 || j == 4) x = j;", "store store"},
		"volatile delay": {"for (volatile long i = 0; i < 100000000; i++) {}", ""},
		"open delay":     {"int n = x; for (int i = 0; i < n; i++) {}", "load"},
		"nested delay":   {"unsigned n = x; while (n--) for (int i = 0; i < 50000; i++) {}", "load"},
		"narrow delay":   {"uint8_t n = x; for (uint8_t i = 0; i != n; i++) {}", "load"},
		"sum":            {"int n = 0; for (int i = 0; i < 30000; i++) for (int j = 0; j < 30000; j++) n += 2; if (n == 1800000000) x = 1;", "store"},
	} {
		t.Run(name, func(t *testing.T) {
			p := load(t, generic, prelude+"void main(void) {"+c.body+"}", simplify.Options{})
			assert.Equal(t, c.want, effects(p), p.String())
		})
	}
}

func TestVolatileCounterInPiecesIsSkipped(t *testing.T) {
	p := load(t, bytewise, prelude+"void main(void) { volatile uint32_t i = 4000000000u; while (i) i--; }", simplify.Options{})
	assert.Empty(t, effects(p), p.String())
}

func TestAtomicBlockBecomesStraightCode(t *testing.T) {
	p := load(t, config.Config{Target: "avr", ISR: []string{"isr"}}, `
volatile char x; void isr(void) {}
#define STATUS (*(volatile unsigned char *)0x5f)
static inline char __enter(void) { __asm__("cli"); return 1; }
static inline void __leave(const unsigned char *saved) { STATUS = *saved; }
void main(void) {
	for (unsigned char saved __attribute__((cleanup(__leave))) = STATUS, once = __enter(); once; once = 0) x = 1;
}`, simplify.Options{})
	assert.Equal(t, "load setbits store store", effects(p), p.String())
	for instr := range p.Entry.Instructions() {
		assert.True(t, instr.Site == 0 || p.Sites[instr.Site].Pos.Line == 7, "%s stands in the header", instr.Op)
	}
}

func TestModelsGetSitesAndObjectsOfTheirOwn(t *testing.T) {
	p := load(t, generic, prelude+"void *volatile a, *volatile b;\nvoid main(void) {\na = malloc(4);\nb = malloc(4);\n}", plain)
	var heaps []string
	for instr := range p.Entry.Instructions() {
		assert.NotEqual(t, ir.Call, instr.Op)
		if instr.Op == ir.Alloc {
			heaps = append(heaps, fmt.Sprint(p.Objects[instr.Object].Name, " ", p.Sites[instr.Site].Pos.Line))
		}
	}
	assert.Equal(t, []string{"malloc@7 7", "malloc@8 8"}, heaps)
	assert.False(t, slices.ContainsFunc(p.Functions, func(f *ir.Function) bool { return f.Model }))
}

func TestRelated(t *testing.T) {
	for body, want := range map[string][]string{
		"int a = x * x, b = y; a = a + b;":               {"x y"},
		"if (get() < z) y = 1;":                          {"x z"},
		"volatile int a = x; a -= y; a += z;":            {"x y", "x z", "y z"},
		"int t = x; table[0] = t; t = y; t += z;":        {"y z"},
		"y = table[x] + fixed[z]; y = cursor[x]; y = x;": nil,
		"y = s.a + x;":                                {"s.a x"},
		"y = s.inner.c[z] < x;":                       {"s.inner.c x"},
		"y = s.inner.c[1] < x;":                       {"s.inner.c x"},
		"int *p = &s.inner.b; y = *p - x;":            {"s.inner.b x"},
		"int *p = z ? &s.a : &s.inner.b; y = *p - x;": {"s x"},
		"y = ((char *)&s)[z] + x;":                    {"s x"},
	} {
		p := load(t, generic, prelude+"struct { int a; struct { int b, c[3]; } inner; } s; int table[4], *cursor; const int fixed[4] = {1}; int get(void) { return x; } void main(void) {"+body+"}", simplify.Options{})
		var got []string
		for _, pair := range p.Related {
			names := []string{p.Objects[pair[0].Object].NameOf(pair[0]), p.Objects[pair[1].Object].NameOf(pair[1])}
			slices.Sort(names)
			got = append(got, strings.Join(names, " "))
		}
		assert.ElementsMatch(t, want, got, body)
	}
}

func TestWakeTests(t *testing.T) {
	for body, want := range map[string][]string{
		"if (x) z = 1; if (!y) __WFI();":                    {"y"},
		"while (!x) __WFI();":                               {"x"},
		"if (x) continue; nap();":                           {"x"},
		"if (!busy()) nap();":                               {"x", "y"},
		"int t = x; z = t; t = y; nap_unless(t);":           {"y"},
		"while (x) {} __WFI(); if (y) z = 1;":               nil,
		"int idle = 1; if (x) idle = 0; if (idle) __WFI();": {"x"},
	} {
		p := load(t, config.Config{Target: "cortex-m3"}, prelude+`void __WFI(void); void SysTick_Handler(void) {}
			void nap(void) { __WFI(); } void nap_unless(int work) { if (!work) __WFI(); } int busy(void) { return x || y; }
			void main(void) { for (;;) {`+body+"} }", simplify.Options{})
		var got []string
		for _, tests := range p.WakeTests {
			for _, site := range tests {
				got = append(got, p.Sites[site].Text)
			}
		}
		assert.ElementsMatch(t, want, got, body)
	}
}

// defects names by their places all that can happen in a program.
func defects(t *testing.T, p *ir.Program) (found []string, complete bool) {
	exploration, err := interp.Explore(t.Context(), p, interp.Bounds{Arrivals: 1, Nesting: 1, Switches: 2, States: 2000})
	require.NoError(t, err)
	for _, f := range exploration.Found {
		var places []string
		for _, site := range f.Key.Sites {
			places = append(places, fmt.Sprint(p.Sites[site].Pos, p.Sites[site].Action))
		}
		slices.Sort(places)
		found = append(found, fmt.Sprint(f.Key.Kind, places))
	}
	slices.Sort(found)
	return slices.Compact(found), exploration.Complete
}

func TestPassesChangeNoDefect(t *testing.T) {
	compared := 0
	for seed := range uint64(*rounds / 5) {
		source := generate.Small(generate.Profiles()[seed%3], seed)
		want, complete := defects(t, load(t, source.Config, source.Text, plain))
		options := variants[seed/3%uint64(len(variants))]
		if got, alsoComplete := defects(t, load(t, source.Config, source.Text, options)); complete && alsoComplete {
			require.Equal(t, want, got, "seed %d, %+v\n%s", seed, options, source.Text)
			compared++
		}
	}
	assert.Greater(t, compared, *rounds/10)
}

func BenchmarkLoad(b *testing.B) {
	source, _ := generate.Firmware(1000, 1, generate.Style{})
	for b.Loop() {
		_, err := platform.LoadText(b.Context(), source.Config, "a.c", source.Text)
		require.NoError(b, err)
	}
}
