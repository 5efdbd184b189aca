package source_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/internal/testenv"
)

var mutations = flag.Int("mutations", 1500, "number of mutated programs to parse")

func TestSyntaxErrors(t *testing.T) {
	for text, want := range map[string]string{
		"int a;\nenum":                      `a.c:2:1: unexpected "enum"`,
		"void f(void) {}\n*;":               `a.c:2:2: unexpected ";", expected a declaration`,
		"int *__attribute__":                `a.c:1:5: syntax error near "*"`,
		"int a":                             `a.c:1:5: unexpected end of file, expected ";"`,
		"struct s { int a; }":               `a.c:1:19: unexpected end of file, expected ";"`,
		"\nint a[1]={=,2};":                 `a.c:2:11: unexpected "=", expected an expression`,
		"void f(void) {\n a = 1\n b = 2; }": `a.c:3:2: unexpected "b", expected ";": a ";" may be missing at a.c:2:6`,
		"u8 a;":                             `a.c:1:4: unexpected "a", expected a declaration: if "u8" is a type or a macro`,
		"void f(void) {\n if (1) {\n}":      `a.c:1:14: this "{" is never closed`,
		"int a = (1];":                      `a.c:1:11: this "]" does not match the "(" at a.c:1:9`,
		"void f(void) { g('a); }":           "a.c:1:18: this quote is not closed on its line",
		`char *s = u"a" L"b";`:              "a.c:1:16: strings with the prefixes u and L cannot be joined",
		"int a；":                            `a.c:1:6: stray "；" in the program`,
		"void f(void) { __asm nop }":        "a.c:1:16: this __asm has no __endasm",
		"\x7fELF\n\x01\x00\x02":             "a.c:2:2: this is not C source text",
	} {
		_, err := parseText(t, "", text)
		assert.ErrorContains(t, err, want, text)
	}
}

// doubling defines macros M0 to M40, of which each uses the one before as pattern says.
func doubling(params, first, pattern string) string {
	text := "#define M0" + params + " " + first + "\n"
	for i := 1; i <= 40; i++ {
		text += fmt.Sprintf("#define M%d%s %s\n", i, params, strings.ReplaceAll(pattern, "@", fmt.Sprint("M", i-1)))
	}
	return text
}

// numbered repeats a format with each number below n.
func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	const many = 100_000
	for name, c := range map[string]struct{ text, want string }{
		"macro bomb":     {doubling("", "1,", "@ @") + "M40", "a.c:42:1: the unit has more than 4000000 tokens"},
		"empty bomb":     {doubling("", "", "@ @") + "M40", "a.c:42:1: macros or includes multiply without end"},
		"argument bomb":  {doubling("(x)", "x x", "@(@(x))") + "M40(1)", "a.c:42:6: this macro expands to more than"},
		"paste bomb":     {doubling("(x)", "x", "@(x##x)") + "M40(a)", "a.c:42:6: macros or includes multiply without end"},
		"nested calls":   {"#define f(x) x\n" + strings.Repeat("f(", 1100) + strings.Repeat(")", 1100), "macro calls are nested more than"},
		"parentheses":    {"int a = " + strings.Repeat("(", 1_000_000), "a.c:1:509: brackets are nested more than 500 deep"},
		"condition":      {"#if " + strings.Repeat("!", many) + "1\n#endif", "a.c:1:1: the condition is nested"},
		"unary":          {"int a = " + strings.Repeat("!", many) + "1;", "nested too deeply"},
		"assignments":    {"int a = " + strings.Repeat("a=", many) + "1;", "nested too deeply"},
		"pointers":       {"int " + strings.Repeat("*", many) + "p;", "nested too deeply"},
		"redeclarations": {strings.Repeat("int a;", many), `"a" is declared too often`},
		"local ones":     {"typedef int T; void f(void) { T " + strings.Repeat("(a), ", many) + "b; }", `"a" is declared too often`},
		"scopes":         {"int a; void f(void) {" + strings.Repeat("if (1); else ", 2000) + "{" + strings.Repeat("a;", 20_000) + "}}", "too much code is nested"},
		"attributes":     {"int " + strings.Repeat("__attribute__((used)) const ", 2000) + "a;", "more than 1000 attributes"},
		"late crash":     {"typedef int T;" + numbered("T f%d(void) { return 0; }", 12_000) + "\nT a[1]={=,2};", `a.c:2:9: unexpected "="`},
		"long crash":     {"void f(int a) {" + strings.Repeat("a;", many/2+2000) + "\nint *__attribute__; }", "syntax error within the next 2048 tokens"},
		"else-if chains": {"void f(void) {" + strings.Repeat("if (1); else ", many) + ";}", "nested too deeply"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := parseText(t, "", c.text)
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestDeepButWithinLimits(t *testing.T) {
	_, err := parseText(t, "", "int a = "+strings.Repeat("(", 500)+"1"+strings.Repeat(")", 500)+strings.Repeat("+1", 20_000)+";"+
		"void f(void) {"+strings.Repeat("if (1); else ", 2000)+";}")
	assert.NoError(t, err)
	// Each of these declarations has a scope of its own, and a use is none.
	_, err = parseText(t, "", "enum { A }; int b, table[] = {"+strings.Repeat("A,", 7000)+"};"+
		numbered("int f%d(int a); int g%[1]d(int a) { for (int i = 0;;) b = a; }", 7000))
	assert.NoError(t, err)
}

func TestFirstFaultyFileIsReported(t *testing.T) {
	testenv.InDirectory(t, map[string]string{"ok.c": "int a;", "cycle.c": `#include "a.h"`, "a.h": `#include "b.h"`, "b.h": "\n#include \"a.h\""})
	files := []source.File{{Path: "ok.c"}, {Path: "cycle.c"}, {Path: "missing.c"}}
	for jobs := range 4 {
		_, err := source.Parse(t.Context(), source.Options{Jobs: jobs}, files)
		assert.EqualError(t, err, "a.h:1:1: includes are nested more than 200 deep: b.h includes itself without a guard")
	}
	_, err := source.Parse(t.Context(), source.Options{}, files[2:])
	assert.EqualError(t, err, "missing.c: no such file")
}

// expiring is a context that is cancelled once it has been asked often enough.
type expiring struct {
	context.Context
	left int
}

func (c *expiring) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellation(t *testing.T) {
	for stage, text := range map[string]string{"preprocessor": doubling("", "", "@ @") + "M40", "parser": "void f(void) {" + strings.Repeat("a: if (1) a++;", 2000) + "}"} {
		_, err := source.Parse(&expiring{t.Context(), 2}, source.Options{}, []source.File{{Path: "a.c", Text: []byte(text)}})
		assert.ErrorIs(t, err, context.Canceled, stage)
	}
}

const sample = `#include <stdint.h>
#define MAX(a, b) ((a) > (b) ? (a) : (b))
typedef struct s { uint8_t a : 2, b[3]; union { int c; } u; } S;
enum e { A = 1, B };
static const S table[] = { { .a = 1, .b = { [0] = 2 } }, { 0 } };
int (*pick(int (*)(void), char *const *, ...))[2];
#if defined(MAX) && 1 + 2
int old(a) int a; { return sizeof(S) + _Generic(a, int: 1, default: 2); }
#endif
void f(volatile S *p) { for (int i = 0; i < 2; i++) switch (p->a) { case 1 ... 2: goto out; default: p[i].u.c += MAX((int)1.5, ({ -i; })); }
out: do __asm__ volatile("nop" : "=r"(p) : : "memory"); while ((S){ 0 }.a); }
`

var placed = regexp.MustCompile(`^.*:\d+:\d+: [^\n]+$`)

func assertPlaced(t *testing.T, text string, err error) {
	t.Helper()
	if err != nil {
		require.Regexp(t, placed, err.Error(), text)
	}
}

func TestMutatedProgramsGiveATreeOrAPlacedError(t *testing.T) {
	word := regexp.MustCompile(`\w+ *|"[^"]*"|\S *|\n`)
	_, err := parseText(t, "", sample)
	require.NoError(t, err)
	for seed := range *mutations {
		random := rand.New(rand.NewPCG(2, uint64(seed)))
		c := translations[random.IntN(len(translations))]
		if seed%2 == 0 {
			c.text = sample
		}
		words, donor := word.FindAllString(c.text, -1), word.FindAllString(c.text+sample, -1)
		for range 1 + random.IntN(3) {
			i, other := random.IntN(len(words)+1), donor[random.IntN(len(donor))]+" "
			switch end := min(i+1, len(words)); random.IntN(7) {
			case 0:
				words = words[:i]
			case 1, 2:
				words = slices.Delete(words, i, end)
			case 3, 4:
				words = slices.Insert(words, i, other)
			default:
				words = slices.Replace(words, i, end, other)
			}
		}
		text := strings.Join(words, "")
		_, err := parseText(t, c.target, text)
		assertPlaced(t, text, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	for _, c := range translations {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "include", "") // no path that the fuzzer makes up is opened
		for _, machine := range []string{"mcs51", "msp430"} {
			_, err := parseText(t, machine, text)
			assertPlaced(t, text, err)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, functions := range []int{10, 1000, 10_000} {
		text := "#include <stdint.h>\n#include <string.h>\n"
		text += numbered("static uint8_t f%d(uint8_t *p, int n) {\n\tuint8_t sum = 0;\n\tfor (int i = 0; i < n; i++)\n\t\tsum += p[i] & UINT8_MAX;\n\treturn sum;\n}\n", functions)
		b.Run(fmt.Sprint(6*functions, " lines"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := parseText(b, "", text)
				require.NoError(b, err)
			}
		})
	}
}
