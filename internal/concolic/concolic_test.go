package concolic_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/concolic"
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/internal/window"
)

const prelude = "int rand(void); void enable_isr(int); volatile int x; void other(void);\n"

// Each program has a defect that the shortest path and the first choices do not show.
func TestRunsGoBackToTheChoiceThatIsToBlame(t *testing.T) {
	for name, test := range map[string]struct {
		kind race.Kind
		text string
		// assumed is how many activations are under way at the start.
		assumed int
	}{
		"the element that a pointer was first taken to have": {race.AccessOrder, `
			struct slot { int kind, data; } slots[5], *volatile current;
			void isr(void) { struct slot *s = current; if (s->kind) s->data = 0; }
			void other(void) { current = &slots[(unsigned)rand() % 5]; current->kind = 1; }
			int main(void) { int first = *(volatile int *)&slots[3].data; return first + *(volatile int *)&slots[3].data; }`, 1},
		"a short cut that sets a flag": {race.AccessOrder, `
			volatile int failed, sum;
			void isr(void) { x = 1; } void other(void) { failed = 0; }
			void work(void) { if (rand()) { failed = 1; return; } for (int i = 0; i < 30; i++) sum += i; }
			int main(void) { int first = x; work(); return failed ? 0 : first + x; }`, 1},
		"a flag that only another handler sets": {race.AccessOrder, `
			volatile int ready;
			void isr(void) { if (ready) x = 1; } void other(void) { ready = 1; }
			int main(void) { int first = x; ready = 0; while (!ready) {} return first + x; }`, 1},
		"a value that takes a solver": {race.AccessOrder, `
			volatile unsigned code;
			void isr(void) { unsigned c = code; if ((c ^ c >> 7) == 0x1234560D) x = 1; }
			void other(void) { code = rand(); }
			int main(void) { int first = x; return first + x; }`, 1},
		"floats in a range": {race.AccessOrder, `
			volatile float rate, time;
			void isr(void) { float steps = rate / time; if (steps > 4000 && steps < 90000) x = 1; }
			void other(void) { rate = rand(); time = rand(); }
			int main(void) { int first = x; return first + x; }`, 1},
		"a poll whose time-out counts the turns": {race.AccessOrder, `
			#define STATUS (*(volatile int *)0x4000)
			void isr(void) { int n = 0; STATUS = 1; do { if (++n > 200000) break; } while (STATUS); x = 1; } void other(void) {}
			int main(void) { int first = x; return first + x; }`, 1},
		"a delay of more ticks than there may be arrivals": {race.AccessOrder, `
			volatile unsigned ticks; void isr(void) { x = 1; } void other(void) { ticks++; }
			int main(void) { int first = x; unsigned start = ticks; while (ticks - start < 50) {} return first + x; }`, 1},
		"the one element that the intruder gets to": {race.AccessOrder, `
			volatile int table[32]; volatile unsigned id;
			void isr(void) { unsigned i = id & 31; if ((i ^ i >> 1) == 19) table[i] = 1; } void other(void) { id = rand(); }
			int main(void) { unsigned i = (unsigned)rand() & 31; int first = table[i]; return first + table[i]; }`, 1},
		"a remainder of two unknowns": {race.AccessOrder, `
			volatile unsigned length, packet;
			void isr(void) { if (length > 1 && length % packet == 0) x = 1; } void other(void) { length = rand(); packet = rand() & 64; }
			int main(void) { int first = x; return first + x; }`, 1},
		"a fault behind a flag of another handler, from reset": {race.InvalidAccess, `
			int registers[2], *volatile handle; void isr(void) { if (x) handle[1] = 1; } void other(void) { x = 1; }
			int main(void) { enable_isr(1); handle = registers; }`, 0},
		"a tear in a main loop": {race.Torn, `
			volatile long long wide; void isr(void) { wide = -1; } void other(void) {}
			int main(void) { for (;;) x = wide; }`, 1},
		"a poll with a time-out, from reset": {race.Order, `
			int period; void isr(void) { x = period; } void other(void) {}
			int main(void) { enable_isr(1); while (*(volatile int *)0x4000) if (x > 9) return 1; period = 5; for (;;) {} }`, 0},
		"a handle that is still null, from reset": {race.InvalidAccess, `
			int registers[2], *volatile handle; void isr(void) { handle[1] = 1; } void other(void) {}
			int main(void) { enable_isr(1); handle = registers; }`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			c := config.Config{ISR: []string{"isr:1:1", "other:2:2"}, AtomicBytes: 4}
			assertShown(t, c, prelude+test.text, test.assumed, func(c *flow.Candidate) bool { return c.Key.Kind == test.kind && concernsISR(c) })
		})
	}
}

func concernsISR(c *flow.Candidate) bool {
	pair := c.Pairs[0]
	return pair.Victim.Func.Name == "isr" || pair.Intruder != nil && pair.Intruder.Func.Name == "isr"
}

func TestRunsGoFromResetThroughTasks(t *testing.T) {
	const kernel = `int xTaskCreate(void *, const char *, int, void *, int, void *); void vTaskStartScheduler(void), vTaskDelay(int), enable_isr(int);
		int period, seen, registers[2], *volatile handle;
		void urgent(void *p) { for (;;) vTaskDelay(1); }
		void first(void *), second(void *);
		int main(void) {
			xTaskCreate(first, "", 99, 0, 2, 0); xTaskCreate(second, "", 99, 0, 1, 0); xTaskCreate(urgent, "", 99, 0, 3, 0);
			vTaskStartScheduler();
		}`
	for name, test := range map[string]struct {
		kind race.Kind
		text string
	}{
		"a more urgent task reads first": {race.Order, `void isr(void) {}
			void first(void *p) { seen = period; for (;;) vTaskDelay(1); } void second(void *p) { period = 5; for (;;) vTaskDelay(1); }`},
		"a less urgent task reads while the writer waits": {race.Order, `void isr(void) {}
			void first(void *p) { vTaskDelay(1); period = 5; for (;;) vTaskDelay(1); } void second(void *p) { seen = period; for (;;) vTaskDelay(1); }`},
		"a task enables a handler too early": {race.InvalidAccess, `void isr(void) { handle[1] = 1; }
			void first(void *p) { for (;;) vTaskDelay(1); } void second(void *p) { seen = 1; enable_isr(1); handle = registers; for (;;) vTaskDelay(1); }`},
		"a task finds a handle null": {race.InvalidAccess, `void isr(void) {}
			void first(void *p) { vTaskDelay(1); handle = registers; for (;;) vTaskDelay(1); } void second(void *p) { handle[1] = 1; for (;;) vTaskDelay(1); }`},
	} {
		t.Run(name, func(t *testing.T) {
			c := config.Config{ISR: []string{"isr:1:1"}, RTOS: "freertos", IRQsAtStart: "off"}
			assertShown(t, c, kernel+test.text, 0, func(c *flow.Candidate) bool { return c.Key.Kind == test.kind })
		})
	}
}

// assertShown checks that runs find a wanted candidate, and that each which they find replays.
func assertShown(t *testing.T, c config.Config, text string, assumed int, wanted func(*flow.Candidate) bool) {
	loaded, err := platform.LoadText(t.Context(), c, "test.c", text)
	require.NoError(t, err)
	facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{})
	require.NoError(t, err)
	searcher, shown := concolic.New(facts, window.New(facts), unroll.New(facts)).Searcher(t.Context()), 0
	for _, candidate := range facts.Candidates {
		if candidate.Refuted != "" || !wanted(candidate) {
			continue
		}
		execution := searcher.Search(concolic.Plan{Candidate: candidate, Fuel: 20_000, Arrivals: 4, Nesting: 3, Helpers: true, Ticks: true, Attempt: 1})
		if execution == nil {
			continue
		}
		run, err := interp.NewReplayer(loaded.Program).Replay(t.Context(), execution, interp.Options{})
		require.NoError(t, err)
		assert.NotNil(t, run.Find(candidate.Key))
		assert.Len(t, execution.Start, assumed)
		shown++
	}
	assert.Positive(t, shown)
}

func TestAnAssumedAddressAgreesWithItsIndex(t *testing.T) {
	loaded, err := platform.LoadText(t.Context(), config.Config{ISR: []string{"isr:1:1"}}, "test.c", prelude+`
		struct { volatile int first, second; } table[8];
		void isr(void) { table[2].first = 1; table[5].second = 1; }
		int main(void) { unsigned i = rand() & 7; int first = table[i].first; return first + table[i].second; }`)
	require.NoError(t, err)
	facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{})
	require.NoError(t, err)
	searcher, asked := concolic.New(facts, window.New(facts), unroll.New(facts)).Searcher(t.Context()), 0
	for _, c := range facts.Candidates {
		if c.Key.Kind == race.MultiVariable && c.Refuted == "" {
			assert.Nil(t, searcher.Search(concolic.Plan{Candidate: c, Fuel: 20_000, Arrivals: 4, Nesting: 3}))
			asked++
		}
	}
	assert.Positive(t, asked)
}
