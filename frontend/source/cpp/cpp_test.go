package cpp_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/frontend/source/cpp"
	"github.com/irqcheck/irqcheck/frontend/source/lex"
	"github.com/irqcheck/irqcheck/internal/testenv"
)

type noHeaders struct{}

func (noHeaders) Find(cpp.Include) (*cpp.File, error) { return nil, nil }
func (noHeaders) Same(a, b *cpp.File) bool            { return a == b }

func run(text string) (*cpp.Preprocessor, []lex.Token, error) {
	table := lex.NewTable()
	file, err := cpp.Compile(table, "a.c", []byte(text))
	if err != nil {
		return nil, nil, err
	}
	p := cpp.New(context.Background(), table, noHeaders{})
	tokens, err := p.Run(nil, file)
	return p, tokens, err
}

func spell(tokens []lex.Token) string {
	words := make([]string, len(tokens))
	for i, t := range tokens {
		words[i] = t.Text
	}
	return strings.Join(words, " ")
}

func TestExpansion(t *testing.T) {
	for text, want := range map[string]string{
		"#define x x + y\n#define y x\nx y":                                                        "x + x x + y",
		"#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)":                                             "2 * 9 * g",
		"#define f(a) [a]\nf f\n(\n1) f((1,2))":                                                    "f [ 1 ] [ ( 1 , 2 ) ]",
		"#define s(a) #a\ns( p  +\n\"q\\n\" '\"' )":                                                `"p + \"q\\n\" '\"'"`,
		"#define j(a,b,c) a##b##c\nj(1,,3) j(,,) j(,x,) j(<,<,=)":                                  "13 x <<=",
		"#define one 1\n#define j(a) a##_ a\nj(one)":                                               "one_ 1",
		"#define p(f,...) (f, ##__VA_ARGS__)\np(1) p(1,2,3)":                                       "( 1 ) ( 1 , 2 , 3 )",
		"#define p(rest...) <rest>\np() p(1,2)":                                                    "< > < 1 , 2 >",
		"#define p(a,...) a __VA_OPT__(; __VA_ARGS__)\np(1) p(1,2)":                                "1 1 ; 2",
		"#define f(a) a\nf(1\n#ifdef f\n2\n#else\n3\n#endif\n)":                                    "1 2",
		"#define L __LINE__\n\nL __FILE__ __COUNTER__ __COUNTER__":                                 `3 "a.c" 0 1`,
		"# 40 \"b.c\" 1\n__LINE__ __FILE__\n#line 7\n__LINE__":                                     `40 "b.c" 7`,
		"#if 0\ndon't\n#bad\n#elif 1\na\n#elif 1/0\nb\n#else\nc\n#endif":                           "a",
		"#define D defined(D)\n#if D && !__has_include(<no.h>)\na\n#endif":                         "a",
		"#if -1 > 0u && (0 && 1/0) == 0 && '\\0' == 0 && 0b11 == 3\na\n#endif":                     "a",
		"#define a 1\n#pragma push_macro(\"a\")\n#undef a\na\n_Pragma(\"pop_macro(\\\"a\\\")\") a": "a 1",
		"#def\\\nine a \\ \n 1\na":                                                                 "1",
	} {
		_, tokens, err := run(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, spell(tokens), text)
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\n#if 1\n":                        "a.c:2:1: #if without #endif",
		"#if 1\n#else\n#else\n#endif":      "a.c:3:1: #else after #else",
		"#endif":                           "a.c:1:1: #endif without #if",
		"#if 1 +\n#endif":                  "a.c:1:1: the condition is incomplete",
		"#if 0\n#elif 1/0\n#endif":         "a.c:2:1: the condition divides by zero",
		"#error it's over":                 "a.c:1:1: #error it's over",
		"#inclde <a.h>":                    `a.c:1:1: unknown directive "#inclde"`,
		"#define f(a,) 1":                  "a.c:1:1: the parameter list of macro f is malformed",
		"#define f(a) 1\n f(1,2)":          "a.c:2:2: macro f takes 1 arguments, but is given 2",
		"#define f(a) 1\n f(1":             "a.c:2:2: the call of macro f is never closed",
		"#define f(a) a##+\nf(x)":          `a.c:2:4: pasting "x" and "+" does not give one token`,
		"int a;\n  /* text":                "a.c:2:3: this comment is never closed",
		"#include \"sub\\no.h\" // a note": `a.c:1:1: cannot find the header "sub\no.h": add its directory with -I`,
	} {
		_, _, err := run(text)
		assert.EqualError(t, err, want)
	}
}

func TestValue(t *testing.T) {
	p, _, err := run("#define BITS 4U\n#define TOP ((uint8_t)(0xFF << (8 - BITS)))\n#define CAST (UBaseType_t) 5\n" +
		"#define NAME other\n#define LESS (other) - 1\n#define F(a) a\n#define OPEN F(")
	require.NoError(t, err)
	for _, name := range []string{"NAME", "LESS", "F", "OPEN", "MISSING", ""} {
		_, ok := p.Value(name)
		assert.False(t, ok, name)
	}
	for name, want := range map[string]int64{"BITS": 4, "TOP": 0xF0, "CAST": 5} {
		got, ok := p.Value(name)
		assert.True(t, ok, name)
		assert.Equal(t, want, got, name)
	}
}

// generator writes random macros that call, paste and quote each other, and random conditions.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) text(depth int, inFunction bool) string {
	var words []string
	for range g.IntN(4) {
		switch choice := g.IntN(8); {
		case choice < 2 && depth > 0:
			words = append(words, g.pick("F", "G", "H")+"("+g.text(depth-1, inFunction)+","+g.text(depth-1, inFunction)+")")
		case choice == 2 && depth > 0:
			words = append(words, "("+g.text(depth-1, inFunction)+","+g.text(depth-1, inFunction)+")")
		case choice < 6 && inFunction:
			words = append(words, g.pick("x", "y", "x", "y", "#x"))
		default:
			words = append(words, g.pick("A", "B", "F", "G", "J(A,)", "J(,B)", "J(A,B)", "AB", "1", "+"))
		}
	}
	return strings.Join(words, " ")
}

func (g generator) condition(depth int) string {
	if depth == 0 {
		return g.pick("0", "1", "7", "3u", "0x7fffffff", "18446744073709551615u", "'a'", "nothing", "defined A")
	}
	a, b := g.condition(depth-1), g.condition(g.IntN(depth))
	return g.pick(
		a+" "+g.pick("+", "-", "*", "&", "|", "^", "&&", "||", "<", "<=", ">", ">=", "==", "!=")+" "+b,
		g.pick("-", "~", "!", "+")+"("+a+")",
		"(("+a+")"+g.pick("<< 3", ">> 2u", "/ 3", "% 5u", "/ -2")+")",
		"("+a+" ? "+b+" : "+g.condition(0)+")",
	)
}

func (g generator) program() string {
	var text strings.Builder
	for _, name := range []string{"A", "B", "AB", "F(x,y)", "G(x,y)", "H(x,y)"} {
		fmt.Fprintf(&text, "#undef %s\n#define %s %s\n", strings.TrimSuffix(name, "(x,y)"), name, g.text(1, len(name) > 2))
	}
	fmt.Fprintf(&text, "#define J(x,y) x##y\n%s ;\n#if %s\nyes\n#endif\n", g.text(2, false), g.condition(4))
	return text.String()
}

func TestAgreesWithGCC(t *testing.T) {
	testenv.Need(t, "gcc")
	programs := make([]string, 2000)
	for i := range programs {
		programs[i] = generator{rand.New(rand.NewPCG(1, uint64(i)))}.program()
	}
	gcc := exec.Command("gcc", "-E", "-P", "-w", "-x", "c", "-")
	gcc.Stdin = strings.NewReader(strings.Join(programs, "SEPARATOR\n"))
	output, err := gcc.Output()
	require.NoError(t, err)
	results := strings.Split(string(output), "SEPARATOR")
	require.Len(t, results, len(programs))
	// Where the spaces of an empty expansion go in a quoted argument is up to the compiler.
	normal := func(text string) string {
		_, tokens, err := run(text)
		require.NoError(t, err, text)
		for i, token := range tokens {
			tokens[i].Symbol = &lex.Symbol{Text: strings.ReplaceAll(token.Text, " ", "")}
		}
		return spell(tokens)
	}
	for i, program := range programs {
		require.Equal(t, normal(results[i]), normal(program), program)
	}
}
