package flow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/tuning"
)

var cortex = config.Config{ISR: []string{"isr"}, Target: "cortex-m3"}

// strayFirmware writes to some address inside a critical section, among so many other statements.
func strayFirmware(address string, statements int) string {
	return `void __disable_irq(void), __enable_irq(void); volatile int other; int guarded;
		struct { char buffer[8]; int count; } port;
		void isr(void) { guarded = 0; port.count = 0; }
		int main(void) { __disable_irq(); int seen = guarded; *(volatile int *)` + address + ` = rand();
			guarded = seen; __enable_irq();
			port.buffer[rand()]++;
			port.count++; ` + strings.Repeat("other++; ", statements) + "}"
}

func openRaces(facts *flow.Facts) (races []string) {
	for _, c := range facts.Candidates {
		if c.Refuted == "" && c.Key.Kind == race.AccessOrder {
			races = append(races, describe(facts.Program, c.Key))
		}
	}
	return races
}

func TestPointersAreTrustedOnlyAsALastResort(t *testing.T) {
	const masked, overrun = "access-order R4 W3 W5", "access-order R6 W3 W6"
	for _, padding := range []int{1, 2000} {
		facts := analyze(t, cortex, strayFirmware("(rand() * 3)", padding))
		require.Empty(t, facts.Omissions)
		require.Subset(t, openRaces(facts), []string{masked, overrun})
	}

	params := tuning.Default()
	params.Flow.StrayWork, params.Flow.StrayWorkPerInstr = 0, 0
	bounded := analyzeWith(t, cortex, flow.Options{Params: &params}, strayFirmware("0x40000000", 1))
	require.Empty(t, bounded.Omissions)
	require.Contains(t, openRaces(bounded), overrun)

	assumed := analyzeWith(t, cortex, flow.Options{Params: &params}, strayFirmware("(rand() * 3)", 1))
	require.Contains(t, assumed.Assumption(), "at test.c:4 could not be bounded")
	require.Equal(t, []string{"access-order R7 W3 W7"}, openRaces(assumed))
	require.Len(t, assumed.Omissions, 1)
	require.Equal(t, race.Unsupported, assumed.Omissions[0].Kind)
	require.True(t, slices.ContainsFunc(assumed.Candidates, func(c *flow.Candidate) bool {
		return describe(assumed.Program, c.Key) == "invalid-access W6"
	}), "an index that is taken to stay within its array may still leave it")
}

func TestEveryMeetingGoesBeyondTheListedScopes(t *testing.T) {
	facts := analyze(t, oneHandler, `int x; void isr(void) { x = 0; }
		int get(void) { return x; }
		int main(void) { `+strings.Repeat("get(); ", 20)+"}")
	c, meetings := facts.Candidates[0], map[flow.Scope]bool{}
	require.True(t, c.MoreScopes)
	require.True(t, c.EveryMeeting(func(scope flow.Scope) bool { meetings[scope] = true; return true }))
	require.Len(t, meetings, 19)
}

// Start-up code enables one handler after another, and each state that it passes through lets more of them in.
func BenchmarkStartUpOfManyLines(b *testing.B) {
	var handlers, startUp strings.Builder
	c := config.Config{Target: "cortex-m4"}
	for line := range 30 {
		fmt.Fprintf(&handlers, "volatile int n%d; void isr%[1]d(void) { %s}\n", line, strings.Repeat(fmt.Sprintf("n%d++; ", line), 50))
		fmt.Fprintf(&startUp, "((volatile char *)0xE000E400)[%d] = %d; *(volatile unsigned *)0xE000E100 = 1u << %[1]d;\n", line, line%8<<4)
		c.ISR = append(c.ISR, fmt.Sprintf("isr%d:%d:%[1]d", line, 1+line%8))
	}
	program := analyze(b, c, handlers.String()+"int main(void) {"+startUp.String()+"for (;;) {} }").Program
	for b.Loop() {
		_, err := flow.Analyze(b.Context(), program, flow.Options{})
		require.NoError(b, err)
	}
}
