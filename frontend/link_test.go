package frontend_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

func TestChosenDefinition(t *testing.T) {
	const one, two = "int f(void) { return 1; }", "int f(void) { return 2; }"
	const weak = "__attribute__((weak)) "
	for name, c := range map[string]struct {
		first, second string
		role          source.Role
	}{
		"strong over weak":         {weak + one, two, source.Program},
		"first weak":               {weak + two, weak + one, source.Program},
		"weak by prototype":        {weak + "int f(void);" + one, two, source.Program},
		"strong over inline":       {"inline " + one, two, source.Program},
		"static stays apart":       {"static " + two, one, source.Program},
		"alias":                    {`int g(void) { return 2; } int f(void) __attribute__((alias("g")));`, "", source.Program},
		"strong over weak alias":   {`int g(void) { return 1; } int f(void) __attribute__((weak, alias("g")));`, two, source.Program},
		"tentative":                {"int v; int f(void) { return v; }", "int v = 2;", source.Program},
		"extern array":             {"extern int v[]; int f(void) { return v[2]; }", "int v[] = {0, 1, 2};", source.Program},
		"override":                 {one, two, source.Override},
		"override a static inline": {"static inline " + one, two, source.Override},
		"result converted":         {"long long f(void);", "char f(void) { return 2; }", source.Override},
		"fallback used":            {"int f(void);", two, source.Fallback},
		"fallback unused":          {weak + two, one, source.Fallback},
		"variable against a model": {"int g = 2; int f(void) { return g; }", "int g(void) { return 1; }", source.Override},
	} {
		t.Run(name, func(t *testing.T) {
			files := programFiles("#include <assert.h>\n"+c.first+"\nint main(void) { assert(f() == 2); }", c.second)
			files[1].Role = c.role
			requireClean(t, lower(t, "generic", files))
		})
	}
}

func TestObjects(t *testing.T) {
	program := lower(t, "avr", programFiles(`
		extern int outside; extern const int table[]; const int fixed = 1; const volatile int port; int zero, unused;
		int kept __attribute__((section(".noinit")));
		int main(void) { return outside + table[1] + fixed + port + zero + kept + sizeof unused; }`))
	got, end := map[string]string{}, uint64(1)
	for _, o := range program.Objects[ir.Device+1:] {
		got[o.Name] = fmt.Sprint(o.Arbitrary, o.ReadOnly, o.Initialised)
		assert.GreaterOrEqual(t, o.Address, end)
		end = o.Address + uint64(o.Size)
	}
	const arbitrary, plain = "true false false", "false false false"
	assert.Equal(t, map[string]string{
		"main": plain, "zero": plain, "fixed": "false true true",
		"outside": arbitrary, "table": arbitrary, "port": arbitrary, "kept": arbitrary,
	}, got)
}

func TestOnlyWhatIsReachedIsLowered(t *testing.T) {
	program := lower(t, "generic", programFiles(`
		void broken(void) { undeclared++; } void listed(void) {} void outside(void), pointed(void), dead(void);
		void (*table[])(void) = {listed, pointed};
		int main(void) { if (0) { broken(); dead(); } outside(); table[0](); }`))
	var names []string
	for _, f := range program.Functions {
		names = append(names, f.Name)
	}
	assert.Equal(t, []string{"main", "listed", "pointed"}, names)
	assert.Equal(t, []string{"outside", "pointed"}, program.Bodiless)
}

func TestModelsHideTheirBookkeeping(t *testing.T) {
	files := programFiles("int x; int main(void) { put(&x); }", "static int calls; void put(volatile int *p) { calls = 1; *p = 1; }")
	files[1].Role = source.Override
	program := lower(t, "generic", files)
	program.Entry = objectNamed(t, program, "put").Func
	assert.True(t, program.Entry.Model)
	assert.Equal(t, "W *p 4", events(program))
}

func TestCopiesOfAHeaderFunctionShareSites(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "bump.h"), []byte("extern int x; static inline void bump(void) { x++; }"), 0o600))
	files := programFiles("#include <bump.h>\nint main(void) { bump(); other(); }", "#include <bump.h>\nvoid other(void) { bump(); }")
	files[0].Include, files[1].Include = []string{dir}, []string{dir}
	sites := map[ir.SiteID]int{}
	for _, instr := range lower(t, "generic", files).Instrs[1:] {
		if instr.Op == ir.Store {
			sites[instr.Site]++
		}
	}
	require.Len(t, sites, 1)
	for _, stores := range sites {
		assert.Equal(t, 2, stores)
	}
}

func TestDeclarationsAreVisibleBeforeLowering(t *testing.T) {
	linked, err := link(t, "generic", programFiles(`enum { LINE = -2 };
		void isr(int) __attribute__((__interrupt__(LINE + 7), section("s"), other(word))); void isr(int n) {}`))
	require.NoError(t, err)
	require.Len(t, linked.Functions(), 1)
	isr := linked.Functions()[0]
	assert.Equal(t, 1, isr.Params)
	assert.Equal(t, []frontend.Attribute{
		{Name: "interrupt", Args: []string{"5"}}, {Name: "section", Args: []string{"s"}}, {Name: "other", Args: []string{"word"}},
	}, isr.Attributes)
	line, ok := linked.Enumerator("LINE")
	assert.True(t, ok)
	assert.EqualValues(t, -2, line)
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"int main() { return x; }":                                     "a.c:1:21: x is not declared",
		"struct s { int a; } v; int main() { v.b; }":                   "a.c:1:39: struct s has no member b",
		"struct s { int a; } v; int main() { int n = v; }":             "cannot be initialised|cannot be converted",
		"struct s { int a; } v; int main() { if (v); }":                "a number or a pointer is needed",
		"int main() { 1 = 2; }":                                        "a.c:1:14: 1 cannot be assigned to",
		"const int c; int main() { c++; }":                             "c is const",
		"int main() { int n; *n; }":                                    "a pointer is needed",
		"int main() { int n; n(); }":                                   "n is not a function",
		"int main() { 1.0 % 2; }":                                      "% cannot be applied to double and int",
		"void f(int); int main() { f(1, 2); }":                         "f takes 1 arguments, not 2",
		"int main() { switch (1) { case 1: case 1:; } }":               "two cases for 1",
		"int main() { break; }":                                        "break stands outside",
		"int main() { int a, a; }":                                     "a is declared twice",
		"int x; int y = x;":                                            "a.c:1:16: the initialiser of a static object is not constant",
		"int x; char x;":                                               "another type",
		"int x = 1; int x = 2;":                                        "x is defined twice; the first definition is at a.c:1:5",
		"int a[-1];":                                                   "negative length",
		"int a[1 << 30][4];":                                           "larger than the target's",
		"char a[] = {[0 ... 1 << 30] = 1};":                            "more than 1048576 elements",
		"char a[] = {[1 << 30] = 1};":                                  "larger than 67108864 bytes",
		"struct s { struct s inner; };":                                "size is not known",
		"struct s { char a : 9; };":                                    "cannot have width 9",
		"struct s { int a; union { int a; }; };":                       "two members called a",
		`_Static_assert(sizeof(int) == 2, "small");`:                   `static assertion failed: "small"`,
		"int x = 99999999999999999999;":                                "at most 64 bits",
		`int main() __attribute__((alias("nothing")));`:                "alias of nothing",
		"int main() { struct { int a : 1; } s; &s.a; }":                "has no address",
		"int main() { __atomic_load_n(); }":                            "needs at least 1 arguments",
		"struct e {}; struct e a[] = {1, 2}; int main() { a[0] = 1; }": "cannot be converted",
	} {
		_, err := tryLower(t, "generic", programFiles(text))
		if assert.Error(t, err, text) {
			assert.Regexp(t, want, err.Error(), text)
		}
	}
	_, err := tryLower(t, "generic", programFiles("void f(void) {}", "void f(void) {}"))
	assert.EqualError(t, err, "b.c:1:6: f is defined twice; the first definition is at a.c:1:6")
}

func BenchmarkLower(b *testing.B) {
	var text strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&text, "struct { int n; char ring[8]; } m%[1]d;\nvoid f%[1]d(int k) { for (int i = 0; i < k; i++) if (m%[1]d.n) m%[1]d.ring[m%[1]d.n++ & 7] = i; }\n", i)
	}
	machine, err := target.Lookup("avr", "")
	require.NoError(b, err)
	units, err := source.Parse(b.Context(), source.Options{Target: machine}, programFiles(text.String()))
	require.NoError(b, err)
	b.ReportAllocs()
	for b.Loop() {
		linked, err := frontend.Link(machine, units, frontend.Options{})
		require.NoError(b, err)
		_, err = linked.Lower(linked.Functions()...)
		require.NoError(b, err)
	}
}
