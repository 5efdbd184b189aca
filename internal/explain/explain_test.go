package explain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/race"
)

var (
	generic  = irqcheck.Config{ISR: []string{"isr:1:2"}}
	bytewise = irqcheck.Config{ISR: []string{"isr"}, AtomicBytes: 1}
	threads  = irqcheck.Config{RTOS: "pthreads"}
)

func check(t *testing.T, c irqcheck.Config, text string) *irqcheck.Report {
	t.Helper()
	c.Files = []string{filepath.Join(t.TempDir(), "a.c")}
	require.NoError(t, os.WriteFile(c.Files[0], []byte(text), 0o600))
	report, err := irqcheck.Check(t.Context(), c)
	require.NoError(t, err)
	return report
}

// worst returns the most urgent finding of a kind.
func worst(t *testing.T, c irqcheck.Config, kind race.Kind, text string) irqcheck.Finding {
	t.Helper()
	report := check(t, c, text)
	i := slices.IndexFunc(report.Findings, func(f irqcheck.Finding) bool { return f.Kind == kind })
	require.GreaterOrEqual(t, i, 0, "no %s in %+v", kind, report.Findings)
	return report.Findings[i]
}

func story(f irqcheck.Finding) (steps []string) {
	for _, step := range f.Trace {
		steps = append(steps, step.Context+": "+step.Describe())
	}
	return steps
}

func described(f irqcheck.Finding) (accesses []string) {
	for _, access := range f.Accesses {
		accesses = append(accesses, access.Describe())
	}
	return accesses
}

func TestLostUpdate(t *testing.T) {
	f := worst(t, generic, race.AccessOrder, `volatile struct { int other, count; } s = {0, 3}; int armed, noise; int sensor(void);
void isr(void) { noise = 1; if (armed) s.count++; }
void main(void) {
	if (sensor() == -7) armed = 1;
	int old = s.count;
	s.count = old + 1;
}`)
	assert.Equal(t, irqcheck.Error, f.Severity)
	assert.Equal(t, []string{"s.count"}, f.Variables)
	assert.Equal(t, "s.count ends at 4; in either serial order it is 5", f.Harm)
	assert.Equal(t, "keep isr out of lines 5 to 6: put `disable_isr(2);` before and `enable_isr(2);` after", f.Advice)
	assert.Equal(t, []string{"read in main", "write in isr", "write in main"}, described(f))
	assert.Equal(t, []string{
		"main: input sensor = -7", "main: write armed = 1", "main: read s.count = 3",
		"isr: arrive", "isr: read armed = 1", "isr: read s.count = 3", "isr: write s.count = 4", "isr: return",
		"main: write s.count = 4",
	}, story(f))
}

func TestHarm(t *testing.T) {
	for name, c := range map[string]struct {
		config     irqcheck.Config
		kind       race.Kind
		text, harm string
	}{
		"orders differ": {generic, race.AccessOrder, "int x = 3; void isr(void) { x = 10; } void main(void) { x *= 2; }",
			"x ends at 6; it is 20 if isr runs first, and 10 if it runs afterwards"},
		"blind write": {generic, race.AccessOrder, "int x, y; void isr(void) { x = 5; } void main(void) { y = x; x = 0; }",
			"main takes 0 from x, and overwrites the 5 that isr has just made of it; in either serial order that update is kept"},
		"take and clear": {generic, race.AccessOrder, "int x = 3, y; void isr(void) { x++; } void main(void) { y = x; x = 0; }",
			"main takes 3 from x, and overwrites the 4 that isr has just made of it; in either serial order that update is kept"},
		"handed to a function without a body": {bytewise, race.Torn, `short t = 255; void isr(void) { t = 256; } void lcd(int);
			short get(void) { return t; } void show(int v) { lcd(v + 1); } void main(void) { show(get()); }`,
			"main reads t as 0x01FF, which is neither the old value 0x00FF nor the new value 0x0100"},
		"printed": {bytewise, race.Torn, "#include <stdio.h>\nshort t = 255; void isr(void) { t = 256; } void main(void) { printf(\"%d\", t); }",
			"main reads t as 0x01FF, which is neither the old value 0x00FF nor the new value 0x0100"},
		"same result":  {generic, race.AccessOrder, "int x; void isr(void) { x |= 1; } void main(void) { x |= 1; }", ""},
		"unused value": {bytewise, race.Torn, "volatile short t = 255; void isr(void) { t++; } void main(void) { t; }", ""},
		"torn read": {bytewise, race.Torn, "short t = 255, y; void isr(void) { t = 256; } void main(void) { y = t; }",
			"main reads t as 0x01FF, which is neither the old value 0x00FF nor the new value 0x0100"},
		"big-endian": {irqcheck.Config{Target: "sparc", ISR: []string{"isr"}, AtomicBytes: 1, IRQsAtStart: "on"}, race.Torn,
			"short t = 255, y; void isr(void) { t = 256; } void main(void) { y = t; }",
			"main reads t as 0x0000, which is neither the old value 0x00FF nor the new value 0x0100"},
		"torn write": {bytewise, race.Torn, "short t = 255, y; void isr(void) { y = t; } void main(void) { t = 256; }",
			"isr reads t as 0x0000, which is neither the old value 0x00FF nor the new value 0x0100"},
		"two writes": {bytewise, race.Torn, "short t; void isr(void) { t = 0x1111; } void main(void) { t = 0x2222; }",
			"t ends at 0x2211, a mixture of two values; it is 0x2222 if isr runs first, and 0x1111 if it runs afterwards"},
		"register": {generic, race.AccessOrder, "#define R (*(volatile char *)64)\nvoid isr(void) { R |= 2; } void main(void) { disable_isr(2); R = 0; enable_isr(2); R |= 1; }",
			"R ends at 0x01; in either serial order it is 0x03"},
		"assertion": {generic, race.Assertion, "#include <assert.h>\nint x; void isr(void) { x = 1; } void main(void) { assert(!x); }",
			"the program's own check does not hold"},
		"freed": {generic, race.Order, "#include <stdlib.h>\nint *p = 0; void isr(void) { if (p) *p = 1; } void main(void) { p = malloc(4); free(p); }",
			"isr uses memory that has been freed"},
		"threads": {threads, race.AccessOrder, `#include <pthread.h>
			int x; void *run(void *p) { x++; return p; } void main(void) { pthread_t t; pthread_create(&t, 0, run, 0); x++; pthread_join(t, 0); }`,
			"x ends at 1; in either serial order it is 2"},
	} {
		t.Run(name, func(t *testing.T) {
			f := worst(t, c.config, c.kind, c.text)
			assert.Equal(t, c.harm, f.Harm)
			assert.Equal(t, c.harm != "", f.Severity == irqcheck.Error)
			assert.Equal(t, c.harm == "", f.Severity == irqcheck.Note)
		})
	}
}

func TestNullPointerShowsTheRaceBehindIt(t *testing.T) {
	const hook = "void (*volatile hook)(void); void act(void) {}\nvoid isr(void) { hook(); }\n"
	off := irqcheck.Config{ISR: []string{"isr"}, IRQsAtStart: "off"}
	for _, body := range []string{"hook = 0; enable_isr(-1); hook = act;", "enable_isr(-1); hook = act;"} {
		f := worst(t, off, race.InvalidAccess, hook+"void main(void) {"+body+"}")
		require.Len(t, f.Accesses, 3, body)
		assert.Equal(t, []string{"write in main", "read in isr", "call in isr"}, described(f))
		assert.Contains(t, f.Reason, "hook, which main has left null")
	}
	assert.Len(t, worst(t, off, race.InvalidAccess, hook+"void main(void) { hook(); }").Accesses, 1)
}

func TestRegisterBehindAMacroIsNamedByItsAddress(t *testing.T) {
	f := worst(t, generic, race.AccessOrder, "#define toggle() (*(volatile char *)64 ^= 1)\nvoid isr(void) { toggle(); } void main(void) { toggle(); }")
	assert.Equal(t, []string{"register 0x40"}, f.Variables)
}

func TestAdviceForHandlerWithoutLine(t *testing.T) {
	assert.Contains(t, worst(t, bytewise, race.AccessOrder, "char x; void isr(void) { x++; } void main(void) { x++; }").Advice, "`disable_isr(-1);`")
}

func TestAssumedValueIsNamed(t *testing.T) {
	f := worst(t, bytewise, race.Torn, "unsigned short ticks, y, unrelated; void isr(void) { ticks++; unrelated++; } void main(void) { for (;;) y = ticks; }")
	assert.Contains(t, f.Harm, "neither the old value")
	assert.Regexp(t, `^\[main has got to a.c:1 ticks is 0x00FF\]$`, f.Assumptions)
}

func TestDeviceAssumptionIsNoError(t *testing.T) {
	f := worst(t, generic, race.Assertion, "#include <assert.h>\n#define R (*(volatile char *)64)\nvoid isr(void) {} void main(void) { R = 5; assert(R != 4); }")
	assert.Equal(t, irqcheck.Warning, f.Severity)
	assert.Equal(t, []string{"R does not read back: at a.c:3 it gives 0x04, not 0x05"}, f.Assumptions)
}

func TestLongRunsAreFolded(t *testing.T) {
	f := worst(t, generic, race.Assertion, "#include <assert.h>\nint n; void isr(void) {} void main(void) { for (int i = 0; i < 100; i++) n++; assert(n != 100); }")
	assert.Less(t, len(f.Trace), 32)
	assert.Contains(t, story(f), "main: ... 191 steps on the way here")
}

const twoLocks = `#include <pthread.h>
pthread_mutex_t a, b; int x;
void *run(void *p) { pthread_mutex_lock(&b); x = 1; pthread_mutex_lock(&a); pthread_mutex_unlock(&a); pthread_mutex_unlock(&b); return p; }
void main(void) {
	pthread_t t; pthread_create(&t, 0, run, 0);
	x = 2; pthread_mutex_lock(&a); pthread_mutex_lock(&b); pthread_mutex_unlock(&b); pthread_mutex_unlock(&a); pthread_join(t, 0);
}`

func TestDeadlockListsEveryWait(t *testing.T) {
	f := worst(t, threads, race.Deadlock, twoLocks)
	assert.Equal(t, irqcheck.Error, f.Severity)
	assert.Contains(t, f.Advice, "in the same order")
	assert.ElementsMatch(t, []string{"lock in main (holds a)", "lock in run (holds b)"}, described(f))
}

func TestDataRaceSaysWhichLocksAreHeld(t *testing.T) {
	assert.ElementsMatch(t, []string{"write in main (holds no lock)", "write in run (holds b)"}, described(worst(t, threads, race.DataRace, twoLocks)))
}

func TestMutexIsNamedByItsHandle(t *testing.T) {
	f := worst(t, irqcheck.Config{RTOS: "freertos"}, race.Lock, `void *guard, *xSemaphoreCreateMutex(void); long xSemaphoreGive(void *);
		void run(void *p) { xSemaphoreGive(guard); for (;;) {} }
		void main(void) { guard = xSemaphoreCreateMutex(); xSemaphoreTake(guard, 0); xTaskCreate(run, "", 99, 0, 1, 0); vTaskStartScheduler(); }`)
	assert.Equal(t, "run releases guard without holding it", f.Reason)
}

func TestRefutedFindingStillNamesItsAccesses(t *testing.T) {
	f := worst(t, generic, race.AccessOrder, "int x[4]; void isr(void) { x[3] = 1; } void main(void) { disable_isr(2); x[3]++; enable_isr(2); }")
	require.Equal(t, irqcheck.Refuted, f.Verdict)
	assert.Equal(t, []string{"x[3]"}, f.Variables)
	assert.Equal(t, []string{"main", "isr", "main"}, []string{f.Accesses[0].Context, f.Accesses[1].Context, f.Accesses[2].Context})
}

func TestAssumedIntegerIsNoAddress(t *testing.T) {
	c := irqcheck.Config{ISR: []string{"isr"}}
	f := worst(t, c, race.AccessOrder, `char text[4]; unsigned ticks, count = 1, total;
		void isr(void) { if (++ticks > 1000) total++; }
		void add(unsigned n) { if (n > 9 && count > 9) total += n; }
		void main(void) { for (;;) { add(count); count = (unsigned)text; } }`)
	require.Equal(t, irqcheck.Possible, f.Verdict)
	assert.Regexp(t, `count is \d+`, f.Assumptions)
	assert.NotContains(t, fmt.Sprint(f.Assumptions, story(f)), "&text")
}
