package racebench

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLabelsInEverySpelling(t *testing.T) {
	labels, err := readLabels("p.c", "int a = b <r+1;\r\n"+`// 1: a <W, #1>, <W,#2>, <R,#3>
//误报点：
//1.a<R#4><w#5>,<<R#6>
// bug点:
// 1.a[1] <R, #7>, <W, 8>, <W#9
// 可能误报
// 1.a <#10,R> <#11,W>,<#12,R>`)
	require.NoError(t, err)
	assert.Equal(t, []label{bug("W1 W2 R3"), trap("R4 W5 R6"), bug("R7 W8 W9"), trap("R10 W11 R12")}, labels)

	_, err = readLabels("p.c", "\n// a <R#1>, <W#2>")
	assert.ErrorContains(t, err, "p.c:2: a label needs three accesses")
}

func checkout(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

func TestScoreAsPublishedAndAsCorrected(t *testing.T) {
	scores, err := Run(t.Context(), checkout(t, map[string]string{
		"2.1_remarks/README.md": "| n | file | entry | handlers |\n| 1 | svp_simple_001_001.c | my_main | my_isr/4/1 |\n",
		"2.1_remarks/common.c":  "void enable_isr(int);\nvoid init(void) { enable_isr(4); }\n",
		"2.1_remarks/svp_simple_001/svp_simple_001_001.c": `int a, b; void init(void);
void my__main(void) {
	b = 1;
	b = 2;
	init();
#line 43
	a = 1;
	a = 2;
}
#line 64
void my_isr(void) { int sum = a + b; }
// a <W#43>,<R#64>,<W#44>
// b <W#3>,<R#64>,<W#4>
// 误报点
// a <W#43>,<R#63>,<W#44>
`,
	}))
	require.NoError(t, err)
	require.Len(t, scores, 1)
	assert.Equal(t, Tally{Bugs: 2, Found: 1, Traps: 1}, scores[0].Published)
	assert.Equal(t, Tally{Bugs: 3, Found: 2}, scores[0].Corrected)
	assert.Equal(t, []string{"svp_simple_001: bug W3 R64 W4"}, scores[0].Shortfalls)
	assert.Contains(t, scores[0].String(), "the entry function is my__main")
	assert.Contains(t, scores[0].String(), "trap W43 R63 W44 becomes bug W43 R64 W44")
}

func TestScoreTheOriginalSuite(t *testing.T) {
	scores, err := Run(t.Context(), checkout(t, map[string]string{
		"racebench.c": `void lock(void) {} void unlock(void) {} void get(void), put(void), test(void), clear(void);
void racebench_entry(void) { lock(); unlock(); get(); test(); }
void bench_isr1(void) { put(); } void bench_isr2(void) { clear(); } void bench_isr3(void) {} void bench_isr4(void) {}
`,
		"case1.c": `long wide; static void set(long *p) { *p = -1; }
void get(void) { long copy = wide; }
void put(void) {
	set(&wide); /*bug: */
}
`,
		"case8.c": `char g1_case8;
void test(void) { if (g1_case8 > 10) g1_case8 = 1; }
void clear(void) { g1_case8 = 0; } /* bug */
`,
	}))
	require.NoError(t, err)
	require.Len(t, scores, 1)
	assert.Equal(t, Tally{Bugs: 2, Found: 1}, scores[0].Published)
	assert.Equal(t, Tally{Bugs: 2, Found: 2}, scores[0].Corrected)
	assert.Len(t, scores[0].Corrections, 1)
}

func TestRunNeedsASuite(t *testing.T) {
	_, err := Run(t.Context(), t.TempDir())
	assert.ErrorContains(t, err, "is not a checkout of RaceBench")
}
