package interp

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/race"
)

// defectCase lists every defect of one kind in a program. The text begins on line 2.
type defectCase struct {
	name   string
	kind   race.Kind
	config config.Config
	text   string
	want   []string
}

func checkDefects(t *testing.T, cases []defectCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			p := load(t, c.config, prelude+c.text)
			e, err := Explore(t.Context(), p, Bounds{Arrivals: 2, Nesting: 2, Switches: 5, Kinds: []race.Kind{c.kind}})
			require.NoError(t, err)
			require.True(t, e.Complete)
			var got []string
			for _, found := range e.Found {
				got = append(got, lines(p, found.Key))
				run, err := Replay(t.Context(), p, found.Execution, Options{})
				require.NoError(t, err)
				require.NotNil(t, run.Find(found.Key))
			}
			slices.Sort(got)
			assert.Equal(t, c.want, slices.Compact(got))
		})
	}
}

func TestDefectsOfHandlers(t *testing.T) {
	one, two := isrs("a:1:1"), isrs("a:1:1", "b:2:2")
	narrow := config.Config{ISR: one.ISR, AtomicBytes: 2}
	checkDefects(t, []defectCase{
		{"only unserialisable patterns", race.AccessOrder, one, `
			int x; void a(void) { x = 1; }
			int main(void) { x = 2;
				x = 3;
				int t = x;
				return t + x; }`, []string{"4 2 5", "5 2 6"}},
		{"a mask protects", race.AccessOrder, one, `
			int x; void a(void) { x = 1; }
			int main(void) { disable_isr(1); x++; enable_isr(1); }`, nil},
		{"another handler lifts the mask", race.AccessOrder, two, `
			int x; void a(void) { x = 1; }
			void b(void) { enable_isr(1); }
			int main(void) { disable_isr(1); x++; }`, []string{"4 2 4"}},
		{"only a higher priority preempts", race.AccessOrder, two, `
			int x; void a(void) { x++; }
			void b(void) { x++; }
			int main(void) {}`, []string{"2 3 2"}},
		{"bytes alias, names do not", race.AccessOrder, one, `
			union { int whole; char part[4]; } u; void a(void) { u.part[1] = 1; }
			int main(void) { u.part[0]++;
				u.whole++; }`, []string{"4 2 4"}},
		{"two members", race.MultiVariable, one, `
			struct { int lo, hi; } s; void a(void) { s.hi = 1;
				s.lo = 1; }
			int main(void) { int t = s.lo;
				return s.hi; }`, []string{"4 3 2 5"}},
		{"two members of two handlers", race.MultiVariable, two, `
			struct { int lo, hi; } s; void a(void) { s.hi = 1; }
			void b(void) { s.lo = 1; }
			int main(void) { int t = s.lo; return s.hi; }`, nil},
		{"values that meet", race.MultiVariable, one, `
			int x, y; void a(void) { x = 1; y = 1; }
			int main(void) { return x - y; }`, []string{"3 2 2 3"}},
		{"only the members that meet", race.MultiVariable, one, `
			struct { int x, z; } s; int y; void rest(void) {} void (*apart)(void) = rest; void a(void) { s.x = 1; apart(); y = 1; }
			int main(void) { int t = s.z - y; s.x = 2;
				return y; }`, nil},
		{"pieces", race.Torn, narrow, `
			int x; short y; void a(void) { x = 1; y = 1; }
			int main(void) { int t = x;
				return y; }`, []string{"3 2"}},
		{"pieces are one variable", race.MultiVariable, narrow, `
			int x; void a(void) { x = 1; }
			int main(void) { return x; }`, nil},
		{"an inner unmask", race.Lock, one, `
			void a(void) {} int main(void) { disable_isr(1);
				disable_isr(1);
				enable_isr(1);
				enable_isr(1); }`, []string{"2 4 5"}},
		{"a preempting unmask", race.Lock, two, `
			void a(void) {} void b(void) { enable_isr(1); }
			int main(void) { disable_isr(1);
				enable_isr(1); }`, []string{"3 2 4"}},
		{"use before initialisation", race.Order, one, `
			int n, set = 0, zero, late; void a(void) { int t = n + set + zero + late; }
			int main(void) { n = 4;
				n = 5; set = 1; zero = 0;
				for (;;) late = 1; }`, []string{"2 3"}},
		{"use after free", race.Order, one, `
			char *p = 0; void a(void) { if (p) *p = 1; }
			int main(void) { p = malloc(1);
				free(p);
				*p = 2; }`, []string{"4 2"}},
		{"a write before the sleep", race.LostWakeup, config.Config{Target: "cortex-m3"}, `
			void __WFI(void); volatile int ready; void A_IRQHandler(void) { ready = 1; }
			int main(void) { if (!ready)
				__WFI(); }`, []string{"3 2 4"}},
		{"a region ends at a mask", race.DataRace, one, `
			int x, y; void a(void) { x = y = 1; }
			int main(void) { x = 2;
				disable_isr(1); y = 2; enable_isr(1); }`, []string{"2 3"}},
		{"inputs, and going on after a failure", race.Assertion, one, `
			void a(void) {} int main(void) { int n = rand() & 3; assert(n != 3);
				assert(n < 4);
				assert(n != 3); }`, []string{"2", "4"}},
		{"a handler after main spins", race.Assertion, one, `
			int x; void a(void) { assert(x == 0); }
			int main(void) { x = 1; for (;;) {} }`, []string{"2"}},
		{"invalid accesses", race.InvalidAccess, one, `
			int *p, v[2]; void (*f)(void); void a(void) {} void leak(void) { int gone = 0; p = &gone; }
			int main(void) { *p = 1;
				leak(); *p = 1;
				v[rand() & 3] = 1;
				v[rand() & 1] = 1; free(0);
				free(v);
				f();
				*p = 1; }`, []string{"3", "4", "5", "7", "8"}},
		{"a local dies between events", race.InvalidAccess, one, `
			int *p; void a(void) { if (p) *p = 1; }
			void f(void) { int local = 0; p = &local; }
			int main(void) { f(); p = 0; }`, []string{"2"}},
		{"nothing passes what is unsupported", race.Unsupported, one, `
			void a(void) {} int main(void) { __asm__("frobnicate");
				__asm__("twiddle"); }`, []string{"2"}},
	})
}

const threads = `
#include <pthread.h>
pthread_mutex_t m, n; int x; pthread_t t;`

const freeRTOS = `
long xTaskCreate(void (*)(void *), char *, int, void *, long, void *); void vTaskStartScheduler(void), vTaskDelay(unsigned long);
void *xSemaphoreCreateMutex(void), *m; long xSemaphoreTake(void *, unsigned long), xSemaphoreGive(void *); int x;
void low(void *), high(void *), middle(void *); void start(void (*f)(void *), long p) { xTaskCreate(f, "", 99, 0, p, 0); }`

func TestDefectsOfTasks(t *testing.T) {
	posix, rtos := config.Config{RTOS: "pthreads"}, config.Config{RTOS: "freertos"}
	checkDefects(t, []defectCase{
		{"create, lock and join order accesses", race.DataRace, posix, threads + `
			void *f(void *a) { pthread_mutex_lock(&m); x = 1; pthread_mutex_unlock(&m); return 0; }
			int main(void) { x = 2; pthread_create(&t, 0, f, 0);
				pthread_mutex_lock(&m); x = 3; pthread_mutex_unlock(&m);
				pthread_mutex_lock(&n); x = 4; pthread_mutex_unlock(&n);
				pthread_join(t, 0); x = 5; }`, []string{"4 7"}},
		{"a cycle of locks", race.Deadlock, posix, threads + `
			void *f(void *a) { pthread_mutex_lock(&m);
				pthread_mutex_lock(&n); pthread_mutex_unlock(&n); pthread_mutex_unlock(&m); return 0; }
			int main(void) { pthread_create(&t, 0, f, 0); pthread_mutex_lock(&n);
				pthread_mutex_lock(&m); pthread_mutex_unlock(&m); pthread_mutex_unlock(&n); }`, []string{"5", "7"}},
		{"a join under the lock", race.Deadlock, posix, threads + `
			void *f(void *a) { pthread_mutex_lock(&m); return 0; }
			int main(void) { pthread_mutex_lock(&m); pthread_create(&t, 0, f, 0);
				pthread_join(t, 0); }`, []string{"4", "6"}},
		{"a second lock and a stray unlock", race.Lock, posix, threads + `
			void *f(void *a) { pthread_mutex_unlock(&n); return 0; }
			int main(void) { pthread_create(&t, 0, f, 0); pthread_mutex_lock(&m);
				pthread_mutex_lock(&m); }`, []string{"4", "6"}},
		{"only the more urgent task preempts", race.AccessOrder, rtos, freeRTOS + `
			void low(void *a) { x++; }
			void high(void *a) { vTaskDelay(1); x++; }
			int main(void) { start(low, 1); start(high, 2); vTaskStartScheduler(); }`, []string{"5 6 5"}},
		{"equal priorities share time", race.AccessOrder, rtos, freeRTOS + `
			void low(void *a) { x++; }
			void high(void *a) { x++; }
			int main(void) { start(low, 1); start(high, 1); vTaskStartScheduler(); }`, []string{"5 6 5", "6 5 6"}},
		{"an owner inherits priority", race.Assertion, rtos, freeRTOS + `
			void low(void *a) { xSemaphoreTake(m, -1); start(high, 3); start(middle, 2); x = 1; xSemaphoreGive(m); }
			void high(void *a) { xSemaphoreTake(m, -1); }
			void middle(void *a) { assert(x == 1);
				assert(0); }
			int main(void) { m = xSemaphoreCreateMutex(); start(low, 1); vTaskStartScheduler(); }`, []string{"8"}},
	})
}
