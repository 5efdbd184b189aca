package flow_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/tuning"
)

// prelude shares the first line of a program, so that line numbers are those of the test's text.
const prelude = "void enable_isr(int), disable_isr(int); int rand(void); "

var (
	oneHandler      = config.Config{ISR: []string{"isr:1:1"}}
	twoHandlers     = config.Config{ISR: []string{"low:1:1", "high:2:2"}}
	threads         = config.Config{RTOS: "pthreads"}
	freeRTOS        = config.Config{RTOS: "freertos"}
	freeRTOSHandler = config.Config{RTOS: "freertos", ISR: oneHandler.ISR}
)

const (
	threadCalls = "#include <pthread.h>\n"
	kernelCalls = "long xTaskCreate(void (*)(void *), const char *, int, void *, int, void *); void vTaskStartScheduler(void), vTaskDelay(unsigned); " +
		"void *xSemaphoreCreateMutex(void); long xSemaphoreTake(void *, unsigned), xSemaphoreGive(void *); "
)

func analyze(t testing.TB, c config.Config, text string) *flow.Facts {
	return analyzeWith(t, c, flow.Options{}, text)
}

func analyzeWith(t testing.TB, c config.Config, options flow.Options, text string) *flow.Facts {
	if !strings.HasPrefix(text, "#") {
		text = prelude + text
	}
	loaded, err := platform.LoadText(t.Context(), c, "test.c", text)
	require.NoError(t, err)
	facts, err := flow.Analyze(t.Context(), loaded.Program, options)
	require.NoError(t, err)
	return facts
}

var candidateCases = []struct {
	name   string
	config config.Config
	kind   race.Kind
	text   string
	want   []string // each candidate of the kind, with its reason if it is refuted
}{
	{"a mask protects, and only while it lasts", oneHandler, race.AccessOrder, `int x;
		void isr(void) { x = 1; }
		int main(void) { disable_isr(1);
			int seen = x;
			x = seen + 1;
			enable_isr(1);
			return x; }`,
		[]string{"R4 W2 W5: isr is masked from line 3 to line 5", "W5 W2 R7"}},
	{"a handler's unmasking outlives it", twoHandlers, race.AccessOrder, `int x;
		void low(void) { enable_isr(2); }
		void high(void) { x = 1; }
		int main(void) { disable_isr(2); x++; }`,
		[]string{"R4 W3 W4"}},
	{"priorities protect one way", twoHandlers, race.AccessOrder, `int x;
		void low(void) { x++; }
		void high(void) { x++; }
		int main(void) {}`,
		[]string{"R2 W3 W2", "R3 W2 W3: low cannot preempt high, since its priority is not higher"}},
	{"a helper is told apart by its argument", oneHandler, race.AccessOrder, `int x, y;
		void isr(void) { x = 1; y = 1; }
		void bump(int *p) { ++*p; }
		int main(void) { disable_isr(1); bump(&x); enable_isr(1); bump(&y); }`,
		[]string{"R3 W2 W3: isr is masked from line 4 to line 3", "R3 W2 W3"}},
	{"members of an array of structures stay apart", oneHandler, race.AccessOrder, `struct { int a, b, c; } all[8];
		void isr(void) { all[rand() % 8].a = 1; }
		int main(void) { all[rand() % 8].b++;
			all[rand() % 8].a++; }`,
		[]string{"R4 W2 W4"}},
	{"an uncertain access hides nothing", oneHandler, race.AccessOrder, `int a[2];
		void isr(void) { int seen = a[0]; }
		int main(void) { a[0] = 1;
			a[rand() & 1] = 2;
			a[0] = 3; }`,
		[]string{"W3 R2 W4", "W3 R2 W5", "W4 R2 W5"}},
	{"a handler reads back its own store, or that of a higher one", twoHandlers, race.AccessOrder, `int x, mode;
		void low(void) { mode = 1; if (mode == 2)
			x++; }
		void high(void) { mode = 2; if (mode != 2)
			x = 0; }
		int main(void) { x++; }`,
		[]string{"W2 W4 R2", "W4 W2 R4: low cannot preempt high, since its priority is not higher", "R6 W3 W6"}},
	{"recursion", oneHandler, race.AccessOrder, `int x;
		void isr(void) { x = 0; }
		int down(int n) { if (n == 0) return 0; int r = down(n - 1);
			return r + x; }
		int main(void) { return down(rand()); }`,
		[]string{"R4 W2 R4"}},
	{"a saved status word is restored", config.Config{ISR: []string{"isr"}, Target: "cortex-m3"}, race.AccessOrder, `unsigned __get_PRIMASK(void); void __set_PRIMASK(unsigned), __disable_irq(void); int x, y;
		void isr(void) { x = y = 0; }
		void inner(void) { unsigned saved = __get_PRIMASK(); __disable_irq(); __set_PRIMASK(saved); }
		int main(void) { inner(); y++;
			__disable_irq(); int seen = x; inner();
			x = seen; }`,
		[]string{"R4 W2 W4", "R5 W2 W6: isr is masked from line 5 to line 6 by PRIMASK"}},
	{"a wide access tears", config.Config{ISR: []string{"isr:1:1"}, AtomicBytes: 1}, race.Torn, `int x; char c;
		void isr(void) { x = 1; c = 1; }
		int main(void) { return x + c; }`,
		[]string{"R3 W2"}},
	{"two members", oneHandler, race.MultiVariable, `struct { int x, y; } at;
		void isr(void) { at.x = 1;
			at.y = 1; }
		int main(void) { int x = at.x;
			return at.y; }`,
		[]string{"R4 W2 W3 R5"}},
	{"only the members that meet", oneHandler, race.MultiVariable, `struct { int x, y; } at; int limit; void rest(void) {} void (*apart)(void) = rest;
		void isr(void) { at.x = 1; apart(); limit = 1; }
		int main(void) { at.x = 2;
			return limit - at.y; }`,
		nil},
	{"nested sections", oneHandler, race.Lock, `void isr(void) {}
		int main(void) { disable_isr(1);
			disable_isr(1);
			enable_isr(1);
			enable_isr(1); }`,
		[]string{"M2 U4 U5"}},
	{"a read before the first write", oneHandler, race.Order, `int early, late, count;
		void isr(void) { int sum = early + late; count++; }
		int main(void) { early = 1;
			count = 1; }`,
		[]string{"R2 W3"}},
	{"a ring index stays in bounds", oneHandler, race.InvalidAccess, `char ring[10]; int head, count;
		void isr(void) { int next = head + 1; if (next == 10) next = 0; ring[next] = 1; head = next; count++; }
		int main(void) { return ring[head] +
			ring[count]; }`,
		[]string{"R4"}},
	{"a pointer is set before its handler is enabled", config.Config{ISR: twoHandlers.ISR, IRQsAtStart: "off"}, race.InvalidAccess, `int x, *early, *late;
		void low(void) { *early = 1;
			*late = 1; }
		void high(void) { *late = 1; }
		int main(void) { early = &x; enable_isr(1); late = &x; }`,
		[]string{"W3"}},
	{"mutex, create and join", threads, race.DataRace, threadCalls + `int x, y; pthread_mutex_t m;
		void *work(void *_) { pthread_mutex_lock(&m);
			x = 1; pthread_mutex_unlock(&m); y = 1; return 0; }
		int main(void) { pthread_t t; pthread_create(&t, 0, work, 0);
			pthread_mutex_lock(&m); x = 2; pthread_mutex_unlock(&m);
			y = 2;
			pthread_join(t, 0); return y; }`,
		[]string{
			"W6 W4: both hold m, taken at line 3 and line 6",
			"W7 W4",
			"R8 W4: work has not been created, or has been joined, at line 8; line 8 comes before work starts or after it has been joined",
		}},
	{"a thread that exists twice races with itself", threads, race.AccessOrder, threadCalls + `int x;
		void *work(void *_) { x++; return 0; }
		int main(void) { pthread_t t; while (1) pthread_create(&t, 0, work, 0); }`,
		[]string{"R3 W3 W3"}},
	{"mutexes taken in one order", threads, race.Deadlock, threadCalls + `pthread_mutex_t a, b;
		void *work(void *_) { pthread_mutex_lock(&a); pthread_mutex_lock(&b); pthread_mutex_unlock(&b); pthread_mutex_unlock(&a); return 0; }
		int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); work(0); pthread_join(t, 0); }`,
		nil},
	{"a lower task runs only while the higher one blocks", freeRTOS, race.AccessOrder, kernelCalls + `int x;
		void low(void *_) { for (;;) x = 0; }
		void high(void *_) { x++; vTaskDelay(1);
			int seen = x; for (;;) vTaskDelay(1); }
		int main(void) { xTaskCreate(low, "", 99, 0, 1, 0); xTaskCreate(high, "", 99, 0, 2, 0); vTaskStartScheduler(); }`,
		[]string{"W2 R3 W2", "W2 R4 W2", "R3 W2 W3: low has a lower priority than high, which does not block at line 3", "W3 W2 R4"}},
	{"start-up does not see what tasks write", freeRTOSHandler, race.AccessOrder, kernelCalls + `int x, y, ready;
		void isr(void) { if (ready) x = y = 0; }
		void task(void *_) { ready = 1; y++; for (;;) vTaskDelay(1); }
		int main(void) { x++;
			xTaskCreate(task, "", 99, 0, 1, 0); vTaskStartScheduler(); }`,
		[]string{"R3 W2 W3", "R4 W2 W4: isr does not get to line 2 until a task has run, and none has at line 4"}},
	{"tasks from one wrapper keep their priorities", freeRTOS, race.AccessOrder, kernelCalls + `int x;
		long create(void (*f)(void *), int priority) { return xTaskCreate(f, "", 99, 0, priority, 0); }
		void low(void *_) { x = 0; for (;;) vTaskDelay(1); }
		void high(void *_) { x++; for (;;) vTaskDelay(1); }
		int main(void) { create(low, 1); create(high, 2); vTaskStartScheduler(); }`,
		[]string{"R4 W3 W4: low has a lower priority than high, which does not block at line 4"}},
	{"a mutex behind a handle", freeRTOS, race.AccessOrder, kernelCalls + `int x; void *guard;
		void task(void *_) { if (xSemaphoreTake(guard, 5)) {
			x++; xSemaphoreGive(guard); } for (;;) vTaskDelay(1); }
		int main(void) { guard = xSemaphoreCreateMutex();
			xTaskCreate(task, "", 99, 0, 1, 0); xTaskCreate(task, "", 99, 0, 1, 0); vTaskStartScheduler(); }`,
		[]string{"R2 W4 R3: line 4 comes before task starts or after it has been joined", "R3 W3 W3: both hold guard, taken at line 2"}},
}

func TestCandidates(t *testing.T) {
	for _, c := range candidateCases {
		t.Run(c.name, func(t *testing.T) {
			facts := analyze(t, c.config, c.text)
			var got []string
			for _, candidate := range facts.Candidates {
				if text, ok := strings.CutPrefix(describe(facts.Program, candidate.Key), string(c.kind)+" "); ok {
					got = append(got, strings.TrimSuffix(text+": "+candidate.Refuted, ": "))
				}
			}
			require.Equal(t, c.want, got)
		})
	}
}

// A long main loop is crossed in hops, which must keep every gap and no other.
func TestLongFunctionKeepsItsGaps(t *testing.T) {
	filler := strings.Repeat("if (rand()) other++; ", 300)
	facts := analyze(t, oneHandler, `int x, other;
		void isr(void) { x = 0; }
		int main(void) { disable_isr(1); int a = x; `+filler+`
			int b = x; `+filler+"if (rand()) { enable_isr(1); disable_isr(1); }"+filler+`
			return x; }`)
	open := slices.DeleteFunc(slices.Clone(facts.Candidates), func(c *flow.Candidate) bool { return c.Refuted != "" })
	require.Len(t, open, 1)
	require.Equal(t, "access-order R4 W2 R5", describe(facts.Program, open[0].Key))
}

// crowded has so many harmless pairs of critical sections, and then a lost update on line 3 and a torn read on line 4.
func crowded(sections int) string {
	return "volatile long long x; void isr(void) {" + strings.Repeat("if (rand()) x += 2;", 10) + "}\nint main(void) { for (;;) {" +
		strings.Repeat("if (rand()) { disable_isr(1); x--; enable_isr(1); }", sections) + "\nif (rand()) x += 5;\nif (x) rand(); } }"
}

func TestNoLimitDisplacesAnUpdateOrATornAccess(t *testing.T) {
	fewSteps, fewListed := tuning.Default(), tuning.Default()
	fewSteps.Flow.ListingSteps, fewListed.Flow.Listed = 100, 1
	for name, params := range map[string]tuning.Params{"steps": fewSteps, "candidates": fewListed, "usual": tuning.Default()} {
		t.Run(name, func(t *testing.T) {
			facts := analyzeWith(t, config.Config{ISR: oneHandler.ISR, AtomicBytes: 4}, flow.Options{Params: &params}, crowded(120))
			var open []string
			for _, c := range facts.Candidates {
				if c.Refuted == "" {
					open = append(open, describe(facts.Program, c.Key))
				}
			}
			require.Subset(t, open, []string{"access-order R3 W1 W3", "torn R4 W1"})
			require.NotEmpty(t, facts.Omissions)
			require.Contains(t, facts.Omissions[0].Reason, "too many access-order candidates on x")
		})
	}
}

func TestAnEarlyBundleHasTheSameMembers(t *testing.T) {
	const text = `struct { int x, y; } s; void isr(void) { s.x = 1; s.x = 2; s.x = 3; s.y = 1; s.y = 2; s.y = 3; rand(); s.y = 4; }
		int main(void) { int a = s.x; disable_isr(1); a += s.y; return a + s.x; }`
	params := tuning.Default()
	params.Flow.Members = 0
	var want, got []race.Key
	for _, c := range analyze(t, oneHandler, text).Candidates {
		if c.Refuted == "" {
			want = append(want, c.Key)
		}
	}
	bundles := 0
	for _, c := range analyzeWith(t, oneHandler, flow.Options{Causes: true, Params: &params}, text).Candidates {
		for _, member := range c.Members() {
			if c.Refuted == "" {
				got = append(got, c.Member(member.Key).Key)
			}
		}
		if swapped := c.Key; c.Bundle != nil {
			swapped.Sites[1], swapped.Sites[2] = swapped.Sites[2], swapped.Sites[1]
			require.Nil(t, c.Member(swapped))
			bundles++
		}
	}
	require.Equal(t, 1, bundles)
	require.ElementsMatch(t, want, got)
}

func TestALineKeepsTheMultiVariableCandidatesOnIt(t *testing.T) {
	loaded, err := platform.LoadText(t.Context(), oneHandler, "test.c", `struct { int x, y; } near, far;
		void isr(void) { near.x = near.y = 1;
			far.x = far.y = 1; }
		int main(void) { return near.x + near.y + far.x + far.y; }`)
	require.NoError(t, err)
	for line, want := range map[int][]string{0: {"far", "near"}, 2: {"near"}, 3: {"far"}, 4: {"far", "near"}} {
		var options flow.Options
		if line != 0 {
			options.Lines = map[int]bool{line: true}
		}
		facts, err := flow.Analyze(t.Context(), loaded.Program, options)
		require.NoError(t, err)
		var names []string
		for _, c := range facts.Candidates {
			if c.Key.Kind == race.MultiVariable && c.Key.Object == c.Key.Other {
				names = append(names, loaded.Program.Objects[c.Key.Object].Name)
			}
		}
		slices.Sort(names)
		require.Equal(t, want, slices.Compact(names), "line %d", line)
	}
}
