package prove

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/prove/summary"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// In each of these, the candidates on x that begin on the line marked FIRST and end on that marked LAST happen in the broken twin only.
var summarised = map[string]string{
	"a loop in a callee reads every element": `volatile long x[3]; long sum;
		void isr(void) { x[2] = 1; }
		long get(volatile long *from, char i) { return from[i]; }
		void sweep(void) { for (char i = 0; i < EITHER(3, 2); i++) sum += get(x, i); }
		int main(void) { x[2] = 0; // FIRST
			sweep(); return x[2]; } // LAST`,
	"members of an array of structures": `struct slot { long steps[3], count; char way; } volatile x[4], *volatile in = x; int rand(void);
		void isr(void) { x[0].way = x[0].count + x[1].count; }
		int main(void) { in = x + (rand() & 1);
			for (char i = 0; i < EITHER(3, 4); i++) in->steps[i] = 1; // FIRST
			in->count = 2; } // LAST`,
	"the line is opened only after a write": `volatile int x, seen; int rand(void); void enable_isr(int), disable_isr(int);
		void isr(void) { seen = x; }
		void start(void) { EITHER(x = 1;,) enable_isr(1); }
		int main(void) { disable_isr(1); x = 0; // FIRST
			if (rand()) start();
			x = 2; } // LAST`,
	"the handler makes its victim give up": `volatile int x; volatile char reset, aborted;
		void isr(void) { if (!reset) { reset = 1; x = 1; } }
		char poll(void) { if (reset) aborted = EITHER(1, 0); return aborted; }
		int main(void) { void disable_isr(int); int t = x; // FIRST
			disable_isr(1); if (poll()) return 0;
			return t + x; } // LAST`,
	"a pointer that stays as it is": `volatile int x, *volatile to; int rand(void);
		void isr(void) { x = 1; }
		int main(void) { if (rand()) to = &x;
			int t = *to; // FIRST
			EITHER(, to = 0;) *to = 2;
			return t + x; } // LAST`,
	"recursion": `volatile int x; volatile char busy; int rand(void);
		void isr(void) { if (!busy) x = 1; }
		void descend(int n) { if (n) { descend(n - 1); EITHER(, busy = 0;) } busy = busy | 0; }
		int main(void) { busy = 1; int t = x; // FIRST
			descend(rand() & 1);
			return t + x; } // LAST`,
}

func marked(facts *flow.Facts, text string) []*flow.Candidate {
	lines := strings.Split(text, "\n")
	has := func(site ir.SiteID, mark string) bool {
		return strings.HasSuffix(lines[facts.Program.Sites[site].Pos.Line-1], mark)
	}
	return slices.DeleteFunc(slices.Clone(facts.Candidates), func(c *flow.Candidate) bool {
		return c.Key.Kind != race.AccessOrder || c.Refuted != "" || facts.Program.Objects[c.Key.Object].Name != "x" ||
			!has(c.Key.Sites[0], "FIRST") || !has(c.Key.Sites[2], "LAST")
	})
}

func TestSummariesRefuteTheSafeTwinOnly(t *testing.T) {
	for name, text := range summarised {
		text = "//! isr = [\"isr:1:1\"]\n//! atomic-bytes = 1\n" + text
		t.Run(name, func(t *testing.T) {
			safe, broken := twin(t, text, "safe"), twin(t, text, "broken")
			require.NotEmpty(t, marked(safe, text))
			for _, c := range marked(safe, text) {
				assert.NotEmpty(t, New(safe).Summarise(t.Context(), c, summary.Utmost))
			}
			explored, err := interp.Explore(t.Context(), broken.Program, interp.Bounds{Arrivals: 1, Nesting: 1, States: 50_000})
			require.NoError(t, err)
			assert.True(t, slices.ContainsFunc(marked(broken, text), func(c *flow.Candidate) bool {
				return slices.ContainsFunc(explored.Found, func(f interp.Found) bool { return f.Key == c.Key })
			}))
			happening(t, broken, race.AccessOrder)
		})
	}
}

func TestSummariesLetAnotherTaskDoAnyOfItsWrites(t *testing.T) {
	const text = `//! rtos = "pthreads"
		#include <pthread.h>
		volatile int x, skip; int rand(void);
		void *other(void *unused) { EITHER(, skip = 0;) x = 1; return 0; }
		void check(void) { if (!skip) x = 2; if (skip) x = 3; }
		int main(void) { pthread_t id; pthread_create(&id, 0, other, 0); skip = rand() & 1; int t = x; // FIRST
			check();
			return t + x; } // LAST`
	for side, refuted := range map[string]bool{"safe": true, "broken": false} {
		text := strings.ReplaceAll(text, "\t", "")
		facts := twin(t, text, side)
		require.Len(t, marked(facts, text), 1)
		assert.Equal(t, refuted, New(facts).Summarise(t.Context(), marked(facts, text)[0], summary.Utmost) != "", side)
		happening(t, facts, race.AccessOrder)
	}
}

func TestSummariesKnowWhichWriteIsFirst(t *testing.T) {
	const text = `//! isr = ["isr:1:1"]
//! irqs-at-start = "off"
		volatile char x, seen, mode; void enable_isr(int); int rand(void);
		void isr(void) { seen = x; }
		int main(void) { mode = rand() & 3; if (mode & 1) x = 1; if (!(mode & EITHER(1, 2))) x = 3;
			enable_isr(1); x = 2; }`
	for side, happens := range map[string]int{"safe": 0, "broken": 1} {
		facts := twin(t, text, side)
		i := slices.IndexFunc(facts.Candidates, func(c *flow.Candidate) bool { return c.Key.Kind == race.Order && c.Refuted == "" })
		require.GreaterOrEqual(t, i, 0, side)
		assert.Equal(t, happens, happening(t, facts, race.Order), side)
		assert.Equal(t, happens == 0, New(facts).Summarise(t.Context(), facts.Candidates[i], summary.Utmost) != "", side)
	}
}

func TestNoSummaryOnceCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	text := "//! isr = [\"isr:1:1\"]\n" + summarised["recursion"]
	facts := twin(t, text, "safe")
	require.NotEmpty(t, marked(facts, text))
	assert.Empty(t, New(facts).Summarise(ctx, marked(facts, text)[0], summary.Utmost))
}
