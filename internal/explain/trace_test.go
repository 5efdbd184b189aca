package explain_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/race"
)

func TestWideAccessesOfTwoThreadsMayOverlap(t *testing.T) {
	f := worst(t, threads, race.Torn, `#include <pthread.h>
		struct range { long low, high; } limits, narrow = {1, 2}, wide = {3, 4};
		void *run(void *p) { limits = narrow; return p; }
		void main(void) { pthread_t t; pthread_create(&t, 0, run, 0); limits = wide; pthread_join(t, 0); }`)
	assert.True(t, f.Verdict.Happens(), f.Reason)
	assert.Equal(t, []string{"limits"}, f.Variables)
}

func TestCopyOfPartOfAVariableSaysWhichPart(t *testing.T) {
	f := worst(t, bytewise, race.MultiVariable, `#include <string.h>
		long pos = 1000, copy; void isr(void) { pos = -1; } void main(void) { memcpy(&copy, &pos, 4); }`)
	assert.Regexp(t, `main: read byte \d of pos = 0x\w\w .*isr: write pos = -1 .*main: read byte \d of pos = 0xFF\]`, fmt.Sprint(story(f)))
	assertEveryAccessIsAStep(t, f)
}

func assertEveryAccessIsAStep(t *testing.T, f irqcheck.Finding) {
	t.Helper()
	shown := 0
	for _, step := range f.Trace {
		if step.Access != 0 {
			require.Equal(t, shown+1, step.Access, "%q", story(f))
			require.Equal(t, f.Accesses[shown].Place, step.Place)
			shown = max(step.Access, step.LastAccess)
		}
	}
	require.Len(t, f.Accesses, shown, "%q", story(f))
}

const nvic = "#define ISER (*(volatile unsigned *)0xE000E100)\n"

var cortex = irqcheck.Config{Target: "cortex-m3", ISR: []string{"uart:1:3", "timer:1:4"}}

func TestRestoredMaskIsShownOrNeitherHalfIs(t *testing.T) {
	const program = nvic + `int n, step; void uart(void) { n++; } void timer(void) {}
		void main(void) { unsigned saved; ISER = 8;
		__asm volatile("mrs %%0, primask" : "=r"(saved)); __asm volatile("cpsid i"); %s __asm volatile("msr primask, %%0" :: "r"(saved));
		n += step + 2; }`
	ops := func(inside string) (ops []string) {
		for _, step := range worst(t, cortex, race.AccessOrder, fmt.Sprintf(program, inside)).Trace {
			if step.Op == "mask" || step.Op == "unmask" {
				ops = append(ops, step.Op)
			}
		}
		return ops
	}
	assert.Equal(t, []string{"mask", "unmask"}, ops("step = 1;"))
	assert.Empty(t, ops(""))
}

func TestAnotherHandlersLineIsNoProtection(t *testing.T) {
	f := worst(t, cortex, race.AccessOrder, nvic+"int n; void uart(void) { n++; } void timer(void) {} void main(void) { ISER = 8; n++; }")
	assert.Equal(t, []string{"read in main", "write in uart", "write in main"}, described(f))
}

func TestRegisterHasOneName(t *testing.T) {
	const port = "#define PORT (*(volatile char *)64)\n#define LED_PORT PORT\n#define MOTOR_PORT PORT\n"
	r := check(t, generic, port+"void isr(void) { LED_PORT ^= 1; } void main(void) { MOTOR_PORT ^= 2; MOTOR_PORT ^= 2; }")
	f := r.Findings[0]
	assert.Equal(t, []string{"MOTOR_PORT"}, f.Variables)
	assert.Equal(t, "MOTOR_PORT", r.Sharing[0].Variable)
	assert.NotContains(t, fmt.Sprint(f.Reason, f.Harm, story(f)), "LED_PORT")
}

func TestMutexHasNoMembers(t *testing.T) {
	r := check(t, threads, `#include <pthread.h>
		struct { int n; pthread_mutex_t lock; char pad[80]; } dev;
		void *run(void *p) { pthread_mutex_unlock(&dev.lock); return p; }
		void main(void) { pthread_t t; pthread_create(&t, 0, run, 0); pthread_join(t, 0); }`)
	assert.Equal(t, "run releases dev.lock without holding it", r.Findings[0].Reason)
}

func TestLongWindowKeepsItsSwitchesInView(t *testing.T) {
	f := worst(t, generic, race.AccessOrder, `int n, sum, table[40];
		void isr(void) { int s = 1; for (int i = 0; i < 40; i++) sum += table[i]; n = sum + 5; }
		void main(void) { n++; }`)
	assert.Less(t, len(f.Trace), 30)
	assert.Regexp(t, `main: read n = 0 isr: arrive .*\.\.\. \d+ steps .*isr: write n = 5 isr: return main: write n = 1\]`, fmt.Sprint(story(f)))
}

func TestSharing(t *testing.T) {
	r := check(t, irqcheck.Config{ISR: []string{"tick:1:1"}}, `int guarded, half, mine, setting;
		void tick(void) { guarded = setting; half = 1; }
		int main(void) { disable_isr(1); mine = guarded + half + setting; enable_isr(1); half = mine; }`)
	var rows []string
	for _, use := range r.Sharing {
		rows = append(rows, fmt.Sprint(use))
	}
	assert.Equal(t, []string{
		"{guarded main true false [tick masked]}", "{guarded tick false true [unprotected]}",
		"{half main true true [tick masked unprotected]}", "{half tick false true [unprotected]}",
	}, rows)
}
