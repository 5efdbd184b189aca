package flow_test

import (
	"slices"
	"testing"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/stretchr/testify/require"
)

var (
	maskedHandler = config.Config{ISR: oneHandler.ISR, IRQsAtStart: "off"}
	bytewise      = config.Config{ISR: oneHandler.ISR, AtomicBytes: 1}
	twoLines      = config.Config{ISR: twoHandlers.ISR, AtomicBytes: 1, IRQsAtStart: "off"}
	nvic          = config.Config{Target: "cortex-m3", ISR: []string{"first::1", "second::2"}}
	avr           = config.Config{Target: "avr", MCU: "atmega328p"}
)

const ruleCalls = `#include <assert.h>
#include <stdlib.h>
void enable_isr(int), disable_isr(int), NVIC_EnableIRQ(int), NVIC_SetPriority(int, int);
void *memset(void *, int, size_t); int sprintf(char *, const char *, ...); ` + kernelCalls + `
#define ISR(n) __attribute__((signal)) void __vector_##n(void)
#define TIMSK0 (*(volatile char *)0x6E)
#define TIMSK1 (*(volatile char *)0x6F)
#define SEI __asm__ volatile("sei")
#define TIMES_4(f, n) f(n) f(n + 1) f(n + 2) f(n + 3)
#define TIMES_16(f) TIMES_4(f, 0) TIMES_4(f, 4) TIMES_4(f, 8) TIMES_4(f, 12)
#define STATE(n) NVIC_SetPriority(1, n); helper(); NVIC_SetPriority(2, n); helper();
#define SO_MANY_STATES_THAT_THEY_ARE_MERGED TIMES_16(STATE)
`

// Each rule has a program in two variants. The first has no open candidate of the kind. In the second, one happens.
var rules = []struct {
	name   string
	config config.Config
	kind   race.Kind
	text   string
}{
	{"an index is stored, tested and wrapped", oneHandler, race.InvalidAccess, `char ring[3]; int i;
		void isr(void) { if (++i == EITHER(3, 4)) i = 0; }
		int main(void) { return ring[i]; }`},
	{"a handler sees the index before it is wrapped", oneHandler, race.InvalidAccess, `char ring[2], seen; int i;
		void isr(void) { seen = ring[i]; }
		int main(void) { for (;;) { EITHER(disable_isr(1);, ) if (++i == 2) i = 0; enable_isr(1); } }`},
	{"a callee sees the index before it is wrapped", oneHandler, race.InvalidAccess, `char ring[2], seen; int i;
		void look(void) { seen = ring[i]; }
		void isr(void) { i++; EITHER(, look();) if (i == 2) i = 0; look(); }
		int main(void) {}`},
	{"a bound is found in another function", oneHandler, race.InvalidAccess, `char ring[EITHER(100, 2)]; unsigned char head;
		unsigned char next(unsigned char i) { return ++i == 100 ? 0 : i; }
		void isr(void) { ring[head] = 1; head = next(head); }
		int main(void) {}`},
	{"a switch narrows the next read", oneHandler, race.InvalidAccess, `char table[3]; unsigned char id;
		void isr(void) { id = rand() & 1 ? 8 : 2; switch (id) { case 5: case 6: case EITHER(7, 8): table[id - 5] = 1; } }
		int main(void) {}`},
	{"a handler may change what a switch has read", oneHandler, race.InvalidAccess, `char table[3]; unsigned char id, other;
		void isr(void) { EITHER(other, id) = 9; }
		int main(void) { id = rand() & 1 ? 9 : 5; switch (id) { case 5: case 6: case 7: table[id - 5] = 1; } }`},
	{"a callee reads back what was stored through its argument", oneHandler, race.Assertion, `struct port { int mode, length; } ports[4];
		void start(struct port *p) { assert(p->length == 0); }
		void isr(void) { struct port *p = &ports[rand() & 3]; p->length = 0; ports[1].EITHER(mode, length) = 1; start(p); }
		int main(void) { ports[2].length = 5; }`},
	{"a handler may change what was stored through a pointer", oneHandler, race.Assertion, `struct port { int mode, length; } ports[4];
		void start(struct port *p) { assert(p->length == 0); }
		void isr(void) { ports[0].EITHER(mode, length) = 5; }
		int main(void) { ports[1].length = 5; struct port *p = &ports[rand() & 3]; p->length = 0; start(p); }`},
	{"a pointer that has moved on reads back nothing", oneHandler, race.Assertion, `struct port { int mode, length; } ports[4];
		void start(struct port *p) { EITHER(, p++;) assert(p->length == 0); }
		void isr(void) { struct port *p = &ports[rand() & 1]; p->length = 0; start(p); }
		int main(void) { ports[1].length = ports[2].length = 5; }`},
	{"a test narrows the next read", oneHandler, race.InvalidAccess, `int x, y, *p = &x;
		void isr(void) { EITHER(y = 0, p = 0); }
		void other(void) { y = 1; }
		int main(void) { if (rand()) p = 0; if (p) { other(); *p = 1; } }`},
	{"a callee undoes a test", oneHandler, race.InvalidAccess, `int x; struct { int *p, *q; } s = {&x};
		void isr(void) {}
		void clear(int **which) { *which = 0; }
		int main(void) { if (rand()) s.p = 0; if (s.p) { clear(EITHER(&s.q, &s.p)); *s.p = 1; } }`},
	{"a task does not interrupt itself", freeRTOS, race.InvalidAccess, `int x, *p;
		void task(void *_) { p = &x; *p = 1; p = 0; for (;;) vTaskDelay(1); }
		int main(void) { EITHER(, xTaskCreate(task, "", 99, 0, 1, 0);) xTaskCreate(task, "", 99, 0, 1, 0); vTaskStartScheduler(); }`},
	{"a pointer in pieces keeps its values", bytewise, race.InvalidAccess, `char a[300], *p = a, seen;
		void isr(void) { EITHER(seen = a[0], seen = *p); }
		int main(void) { p = &a[rand() ? 299 : 0]; seen = *p; p = &seen; }`},
	{"a closed line keeps a store whole", twoLines, race.Assertion, `unsigned short n = 0xFF;
		void low(void) { assert(n != 0x1FF); assert(n != 0); } void high(void) {}
		int main(void) { enable_isr(2); enable_isr(1); EITHER(disable_isr(1);, ) n = 0x100; enable_isr(1); }`},
	{"a line opens while a store is pending", twoLines, race.Assertion, `unsigned short n;
		void low(void) { assert(n != 7); } void high(void) {}
		int main(void) { EITHER(, enable_isr(2);) n = 7; EITHER(n = 0; enable_isr(1);, enable_isr(1); n = 0;) }`},
	{"a torn pointer has the origin of either half", bytewise, race.Assertion, `char a[600], *p;
		void isr(void) { char *to = p; if (to) *to = 1; }
		int main(void) { char *base = &a[256 - (unsigned)a % 256]; EITHER(disable_isr(1);, ) p = base + 9; p = 0; enable_isr(1); assert(!*base); }`},
	{"a handler changes half of what is pending", oneHandler, race.Assertion, `union { unsigned short all; unsigned char low; } u;
		void isr(void) { EITHER(, u.low = 1;) }
		void check(void) { assert(u.all != 0x101); }
		int main(void) { u.all = 0x100; if (u.all != 0x100) check(); }`},
	{"a string ends at its zero", oneHandler, race.InvalidAccess, `int sum; void isr(void) {}
		void add(const char *s) { while (*s) sum += *s++; }
		void count(const char *s) { for (char c; (c = *s++) EITHER(, || rand());) sum++; }
		int main(void) { add(rand() ? "some text" : "a longer text than that"); count("other text"); }`},
	{"memset clears a member at once", bytewise, race.Assertion, `struct { char other[EITHER(70, 2)]; unsigned short n; } s = {.n = 0x101}, t = {.n = 0x101};
		void isr(void) { EITHER(, assert(s.n != 0x100);) }
		int main(void) { memset(&s, 0, sizeof s); assert(s.n == 0); memset(&t.n, 0, 2); assert(t.n == 0); }`},
	{"a short memset leaves a member half cleared", oneHandler, race.Assertion, `unsigned n = 0x101;
		void isr(void) {}
		int main(void) { memset(&n, 0, EITHER(4, 1)); assert(n == 0); }`},
	{"start-up does not see the main loop", bytewise, race.Torn, `char running; int x;
		void isr(void) { if (running) x = 0; }
		void start(void) { disable_isr(1); running = 1; enable_isr(1); }
		int main(void) { EITHER(, start();) x++; for (;;) { start(); } }`},
	{"a region reaches into the main loop", twoLines, race.DataRace, `char x, running = 0; void low(void) { x = 1; }
		void high(void) { if (running) enable_isr(1); }
		int main(void) { enable_isr(2); x = 2; EITHER(disable_isr(2);, ) for (;;) running = 1; }`},
	{"a region reaches back into start-up", maskedHandler, race.DataRace, `char x, over; void isr(void) { if (!over) x = 1; }
		int main(void) { EITHER(over = 1; enable_isr(1);, enable_isr(1); over = 1;) for (;;) x = 2; }`},
	{"nothing runs before interrupts are enabled", maskedHandler, race.Assertion, `int events;
		void isr(void) { events = 1; }
		int main(void) { EITHER(, enable_isr(1);) assert(!events); enable_isr(1); }`},
	{"a variable is set before its handler is enabled", nvic, race.Order, `int period, seen;
		void first(void) { seen = period; } void second(void) {}
		void helper(void) { static volatile int calls; calls++; }
		int main(void) { SO_MANY_STATES_THAT_THEY_ARE_MERGED
			EITHER(period = 5; NVIC_EnableIRQ(1);, NVIC_EnableIRQ(1); period = 5;) helper(); }`},
	{"a later store initialises nothing", freeRTOS, race.Order, `int rate;
		void setter(void *_) { rate = 2; for (;;) vTaskDelay(1); }
		void user(void *_) { int seen = rate; for (;;) vTaskDelay(1); }
		int main(void) { EITHER(rate = 1;, ) xTaskCreate(setter, "", 99, 0, 1, 0); xTaskCreate(user, "", 99, 0, 1, 0); vTaskStartScheduler(); }`},
	{"a flag implies what came before it", oneHandler, race.InvalidAccess, `int x, *p, ready;
		void isr(void) { if (ready) *p = 1; }
		int main(void) { ready = 0; EITHER(p = &x; ready = 1;, ready = 1; p = &x;) }`},
	{"a block is filled before it is shared", oneHandler, race.Assertion, `int *shared;
		int *make(int n) { int *p = malloc(sizeof *p); if (n) *p = 1; else EITHER(*p = 2, shared = p); return p; }
		void isr(void) { int *p = shared; if (p) assert(*p); }
		int main(void) { shared = make(rand()); }`},
	{"a cleared local gets its members after an early return", oneHandler, race.Assertion, `void isr(void) {}
		struct plan { char speed, kind; }; void check(struct plan *p) { assert(p->kind); }
		void (*volatile checker)(struct plan *) = check; volatile int aborted;
		int main(void) { struct plan p; if (aborted) return 0; memset(&p, 0, sizeof p); EITHER(, checker(&p);) p.kind = 6; checker(&p); }`},
	{"a callee fills a local", oneHandler, race.Assertion, `void isr(void) {}
		void get(int *to) { if (rand()) *to = 1; else EITHER(*to = 2, ); }
		void (*volatile getter)(int *) = get;
		int main(void) { int n; getter(&n); assert(n); }`},
	{"two blocks from one place stay apart", oneHandler, race.Assertion, `void isr(void) {}
		int *make(void) { return malloc(sizeof(int)); }
		int main(void) { int *p; for (int i = 0, *last = 0; i < 2 + !rand(); i++, last = p) { p = make(); EITHER(*p = 1;, if (last) *last = 1; else *p = 1;) assert(*p); } }`},
	{"a block is used before it is freed", oneHandler, race.InvalidAccess, `void isr(void) {}
		void drop(int *p) { free(p); }
		int main(void) { int *p = malloc(sizeof *p); *p = 1; EITHER(*p = 2; drop(p);, drop(p); *p = 2;) }`},
	{"a block that is freed was never shared", oneHandler, race.InvalidAccess, `int *shared;
		void isr(void) { int *p = shared; if (p) *p = 1; }
		int main(void) { int *p = malloc(sizeof *p); if (rand()) { free(p); EITHER(return 0;, ) } shared = p; }`},
	{"a counter bounds a pointer", oneHandler, race.InvalidAccess, `char a[40]; void isr(void) {}
		void clear(char *to, int n) { while (n--) *to++ = rand(); }
		void wipe(char *to, int n) { do *to++ = 0; while (--n); }
		int main(void) { wipe(a, 40); clear(a + 38, EITHER(2, 3)); }`},
	{"the bits of a word bound its scan", oneHandler, race.InvalidAccess, `char a[EITHER(16, 15)]; void isr(void) {}
		int main(void) { for (unsigned pending = rand() ? 0x8000 : rand() & 0xFFFF, i = 0; pending; pending >>= 1, i++) if (pending & 1) a[i] = 1; }`},
	{"a counter that is skipped bounds nothing", oneHandler, race.InvalidAccess, `char a[2]; void isr(void) {}
		int main(void) { char *to = a; for (int i = 0, again = 1; i < 2; to++) { *to = 0; EITHER(, if (again && rand()) { again = 0; continue; }) i++; } }`},
	{"sprintf stays within its buffer", oneHandler, race.InvalidAccess, `char text[8]; void isr(void) {}
		int main(void) { sprintf(text + EITHER(0, 8), "%d", 1); }`},
	{"priorities are set before lines are enabled", nvic, race.AccessOrder, `int x, y;
		void first(void) { x++; } void second(void) { x++; }
		void helper(void) { y++; }
		int main(void) { SO_MANY_STATES_THAT_THEY_ARE_MERGED
			NVIC_SetPriority(1, 5); NVIC_EnableIRQ(1); EITHER(NVIC_SetPriority(2, 5); NVIC_EnableIRQ(2);, NVIC_EnableIRQ(2); NVIC_SetPriority(2, 5);) helper(); }`},
	{"a handler restores what it has saved", nvic, race.Assertion, `int y; unsigned __get_IPSR(void);
		void first(void) { EITHER(, assert(!__get_IPSR());) } void second(void) {} void helper(void) { y++; }
		int main(void) { NVIC_EnableIRQ(1); NVIC_EnableIRQ(2); SO_MANY_STATES_THAT_THEY_ARE_MERGED assert(!__get_IPSR()); }`},
	{"a flag keeps a handler out of itself", avr, race.Torn, `volatile char busy; volatile int steps;
		ISR(11) { if (busy) return; busy = 1; SEI; steps = 1; busy = 0; }
		ISR(16) { EITHER(TIMSK1 = 0;, ) busy = 0; }
		int main(void) { TIMSK1 = 2; TIMSK0 = 1; SEI; }`},
	{"a handler reopens the line behind a flag", avr, race.Torn, `volatile char busy; volatile int steps;
		ISR(11) { if (busy) return; busy = 1; SEI; steps = 1; busy = 0; }
		ISR(16) { TIMSK1 = 0; busy = 0; EITHER(, TIMSK1 = 2;) }
		int main(void) { TIMSK1 = 2; TIMSK0 = 1; SEI; }`},
	{"a callee frees the local of an outer call of itself", oneHandler, race.InvalidAccess, `void isr(void) {}
		void nest(int *outer) { volatile int own = 0; if (outer) { EITHER(, free(outer);) } else { nest((int *)&own); own = 1; } }
		int main(void) { nest(0); }`},
	{"a callee clears the flag early", avr, race.Torn, `volatile char busy; volatile int steps;
		void done(void) { busy = 0; }
		ISR(11) { if (busy) return; busy = 1; SEI; EITHER(steps = 1; done();, done(); steps = 1;) }
		int main(void) { TIMSK1 = 2; SEI; }`},
}

func TestAHandlerOfACrowdLeavesALineOpen(t *testing.T) {
	params := tuning.Default()
	params.Flow.SeparateHandlers = 0
	for opens, open := range map[string]bool{"": false, "enable_isr(2);": true} {
		facts := analyzeWith(t, twoLines, flow.Options{Params: &params}, ruleCalls+`volatile char x;
			void low(void) { `+opens+` } void high(void) { x = 0; }
			int main(void) { enable_isr(1); disable_isr(1); x++; }`)
		require.Equal(t, open, slices.ContainsFunc(facts.Candidates, func(c *flow.Candidate) bool { return c.Refuted == "" }))
	}
}

func TestRulesHoldUpToTheirNearMisses(t *testing.T) {
	for _, rule := range rules {
		t.Run(rule.name, func(t *testing.T) {
			open := func(either string) (facts *flow.Facts, keys []race.Key) {
				facts = analyzeWith(t, rule.config, flow.Options{DataRaces: true}, "#define EITHER(safe, broken) "+either+"\n"+ruleCalls+rule.text)
				for _, c := range facts.Candidates {
					if c.Key.Kind == rule.kind && c.Refuted == "" {
						keys = append(keys, c.Key)
					}
				}
				return facts, keys
			}
			facts, keys := open("safe")
			for _, key := range keys {
				t.Error("the safe variant has", describe(facts.Program, key))
			}
			facts, keys = open("broken")
			bounds := interp.Bounds{Arrivals: 3, Nesting: 3, Switches: 4, Inputs: []uint64{0, 1}, States: 5000, Kinds: []race.Kind{rule.kind}}
			explored, err := interp.Explore(t.Context(), facts.Program, bounds)
			require.NoError(t, err)
			require.NotEmpty(t, explored.Found)
			for _, found := range explored.Found {
				require.True(t, slices.Contains(keys, found.Key), describe(facts.Program, found.Key))
			}
		})
	}
}
