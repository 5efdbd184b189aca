package flow_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/generate"
)

// stateful names the programs that try what the analysis knows of memory. They store, test and publish a few
// variables, and assert of what they read that it is none of several values, so the interpreter shows each value that it is.
const stateful generate.Profile = "stateful"

const statefulPrelude = `#include <assert.h>
#include <stdlib.h>
void enable_isr(int), disable_isr(int), NVIC_EnableIRQ(int), NVIC_DisableIRQ(int), NVIC_SetPriority(int, int), __disable_irq(void), __enable_irq(void); ` + kernelCalls + `void vTaskSuspendAll(void), xTaskResumeAll(void);
#define SREG (*(volatile char *)0x5F)
#define TIMER0 (*(volatile char *)0x6E)
#define TIMER1 (*(volatile char *)0x6F)
#define SEI __asm__ volatile("sei")
#define CLI __asm__ volatile("cli")
#define PROBE(x) do { int v = x; assert(v != 0); assert(v != 1); assert(v != 2); assert(v != 3); assert(v != 4); } while (0)
#define WIDE(x) do { int v = x; assert(v != 0); assert(v != 0xFF); assert(v != 0x100); assert(v != 0x1FF); assert(v != 0x101); assert(v != 1); } while (0)
struct pair { unsigned char x, y; } s, *p, *h; unsigned char a, b, ring[3], far[300], *q; union { unsigned short w; unsigned char low; } u;
struct { char before[70]; unsigned short w; } big; volatile char busy; void *memset(void *, int, size_t); unsigned __get_PRIMASK(void); void __set_PRIMASK(unsigned);
static void set(unsigned char *to, int value) { *to = value; }
static void fill(struct pair *to) { to->y = 2; }
struct pair pairs[2];
static void peek(struct pair *it) { PROBE(it->x); PROBE(it->y); }
static void swap(struct pair *it, struct pair *other) { if (a) other->x = 3; if (b == 2) it = other; PROBE(it->x); }
static struct pair *next(struct pair *it) { return it == pairs ? it + 1 : pairs; }
static void look(void) { WIDE(u.w); }
static void drop(struct pair *it) { free(it); }
static void post(struct pair *it) { h = it; }
static struct pair *make(int x) { struct pair *it = malloc(2); if (x) it->x = x; return it; }
`

// statefulFeatures holds families of statements. $v is a variable and $k a small number; one that ends in { has others inside.
var statefulFeatures = [][]string{
	{"$v = $k;", "$v = $k;", "PROBE($v);", "PROBE($v);", "if ($v == $k) {", "if ($v) {", "if ($v < $k) {", "if (rand() & 1) {", "$v = $v;", "set(&$v, $k);"},
	{"if (++a == 3) a = 0;", "a++; if (a >= 3) a = 0;", "ring[a] = $k;", "PROBE(ring[a]);", "PROBE(ring[$k & 1]);", "ring[$k & 1] = $k;", "if (a < 3) a++;", "if (a) a--;"},
	{"u.w = 0xFF;", "u.w = 0x100;", "if (++u.w == 0x101) u.w = 0xFF;", "WIDE(u.w);", "WIDE(u.w);", "if (u.w == 0x100) {", "if (u.w) {", "u.low = 1;", "if (u.w != 0x100) look();", "u.w = 0x100; if (u.w != 0x100) {", "u.w = $v;"},
	{"p = &s;", "p = 0;", "if (p) {", "p->x = $k;", "PROBE(p->x);", "q = &$v;", "if (q) *q = $k;", "PROBE(*q);", "if (!p) p = &s;", "q = &far[265 - (unsigned)far % 256];", "q = 0;", "PROBE(far[256 - (unsigned)far % 256]);",
		"memset(&s, $k, 2);", "memset(&big, $k & 1, sizeof big);", "big.w = 0x100;", "WIDE(big.w);", "memset(&u, 1, 1 + !a);", "WIDE(u.w);"},
	{"n = make($k);", "n = malloc(2); n->x = 1;", "if (n) fill(n);", "h = n;", "post(n);", "if (h) PROBE(h->x);", "if (h) PROBE(h->y);", "if (n) PROBE(n->x);", "if (n) PROBE(n->y);",
		"free(n);", "drop(n);", "drop(h);", "if (h) n = h;", "m = n;", "if (m) PROBE(m->x);", "if (m) m->y = 1;", "if (n && n->x == 1) {"},
	{"set(&own, $k);", "own = $k;", "PROBE(own);", "if (own == $k) {", "q = &own;", "if (q) *q = $k;", "{ unsigned char t; if (a) set(&t, 4); PROBE(t); }"},
	{"e = &pairs[a & 1];", "e = &pairs[b & 1];", "e = &pairs[a & 1]; e->x = $k;", "e->y = $k;", "e->x = $v;", "PROBE(e->x);", "peek(e);", "e->y = $k; peek(e);", "e->x = $k; swap(e, &pairs[b & 1]);",
		"pairs[$k & 1].x = $k;", "fill(e); PROBE(e->y);", "e->x = 4; e = next(e); PROBE(e->x);", "memset(pairs, 1, 4);", "e->x = 1; for (int i = 0; i < 2; i++) { PROBE(e->x); e = &pairs[i]; }"},
	{"switch ($v) { case 0: break; case 1: case 2: PROBE(a); PROBE(b); }", "switch (a) { case 3: b = 1; case $k / 2: case 2: PROBE(a); break; default: PROBE(a); }",
		"{ int t = b; if (t != 1) { if (a) t = 2; if (t == 2) PROBE(b); } }", "{ int t = a; if (t && t != 1 && t != 3) PROBE(a); }", "a = $k; switch (++a) { case 1: case 2: a = 0; }"},
	{"helper();", "helper();", "for (int i = 0; i < 2; i++) {", "while (!$v) b = s.x;", "if ($v == $k) return;", "for (int i = 2, j = 0; i > 0; i--, j += 1 + !a) ring[j]++;",
		"{ unsigned char *to = ring; for (int i = $k + !b; i--;) *to++ = i; }", "{ int j = a & 1, i = $k + 1; do PROBE(j++); while (--i); }",
		"for (unsigned left = 1 + $k + 12 * !a, j = 0; left; left >>= 1 + $k / 3, j++) PROBE(j);", "for (int i = b & 1, j = 4; i < $k; i++) { if (a) j--; PROBE(j); }", "for (int i = 0, j = 0; i < 3; j++) { PROBE(j); if (j == 1 && b) continue; i++; }"},
}

type statefulWriter struct {
	*rand.Rand
	strings.Builder
	statements []string
}

var placeholder = regexp.MustCompile(`\$.`)

func (w *statefulWriter) line(text string) {
	w.WriteString(placeholder.ReplaceAllStringFunc(text, func(name string) string {
		if name == "$k" {
			return fmt.Sprint(w.IntN(4))
		}
		return []string{"a", "a", "b", "b", "s.x"}[w.IntN(5)]
	}) + "\n")
}

func (w *statefulWriter) some(most int, more ...string) {
	choices := append(more, w.statements...)
	for range 1 + w.IntN(most) {
		w.statement(choices[w.IntN(len(choices))], most, more...)
	}
}

func (w *statefulWriter) statement(text string, most int, more ...string) {
	if opening, closing, encloses := strings.Cut(text, "..."); encloses {
		w.line(opening + " {")
		w.some(max(most-2, 1), more...)
		w.line("} " + closing)
	} else if w.line(text); strings.HasSuffix(text, "{") {
		w.some(max(most-2, 1), more...)
		w.line("}")
	}
}

func (w *statefulWriter) function(head string, body func()) {
	w.line(head + " { struct pair *n = 0, *m = 0, *e = pairs; unsigned char own;")
	body()
	w.line("}")
}

func statefulProgram(seed uint64) generate.Program {
	w := &statefulWriter{Rand: rand.New(rand.NewPCG(seed, 7))}
	w.statements = append(w.statements, statefulFeatures[0]...)
	for range 2 {
		w.statements = append(w.statements, statefulFeatures[w.IntN(len(statefulFeatures))]...)
	}
	c := config.Config{Arrivals: 2, Nesting: 2, Switches: 3, ISR: twoHandlers.ISR, IRQsAtStart: "off", AtomicBytes: []int{0, 1}[w.IntN(2)]}
	masks, start := []string{"enable_isr(1);", "enable_isr(2);", "enable_isr(-1);", "disable_isr(-1);...enable_isr(-1);", "disable_isr(2);", "disable_isr(1);...enable_isr(1);"}, ""
	names, latch := []string{"low", "high", "other"}, []string(nil)
	switch w.IntN(5) {
	case 0:
		c.Target, c.ISR, c.IRQsAtStart = "cortex-m3", []string{"low::1", "high::2"}, ""
		masks = []string{"NVIC_EnableIRQ(1);", "NVIC_EnableIRQ(2);", "NVIC_SetPriority(1, $k);", "NVIC_SetPriority(2, $k);",
			"NVIC_SetPriority(1, 1); NVIC_EnableIRQ(1);", "NVIC_SetPriority(2, 1); NVIC_EnableIRQ(2);", "NVIC_DisableIRQ(1);", "__disable_irq();...__enable_irq();",
			"{ unsigned saved = __get_PRIMASK(); __disable_irq();...__set_PRIMASK(saved); }", "__disable_irq();"}
	case 1:
		c.RTOS, c.ISR = "freertos", []string{"high:2:2"}
		masks = []string{"enable_isr(2);", "disable_isr(2);...enable_isr(2);"}
		start = `xTaskCreate(low, "", 99, 0, 1, 0); xTaskCreate(` + []string{"low", "other"}[w.IntN(2)] + `, "", 99, 0, 1 + $k / 3, 0);`
	case 2:
		c.Target, c.MCU, c.ISR, c.IRQsAtStart, c.AtomicBytes = "avr", "atmega328p", nil, "", 0
		names = []string{"__attribute__((signal)) __vector_11", "__attribute__((signal)) __vector_16"}
		masks = []string{"TIMER1 = 2; TIMER0 = 1; SEI;", "TIMER1 = 0; busy = 0;", "TIMER1 = 0; busy = 0;", "busy = 0;", "TIMER1 = 2;", "SEI;", "CLI;...SEI;", "{ char saved = SREG; CLI;...SREG = saved; }"}
		latch = []string{"if (busy) return; busy = 1; SEI;...busy = 0;"}
	}
	w.WriteString(statefulPrelude + "static void helper(void);\n")
	for i, name := range names {
		w.function("void "+name+"()", func() {
			if i == 0 && latch != nil {
				w.statement(latch[0], 7, masks[w.IntN(len(masks))])
				w.some(1)
			} else {
				w.some(5, masks[w.IntN(len(masks))])
			}
		})
	}
	w.function("void run(void)", func() {
		w.some(5, masks...)
		w.line(masks[0])
		w.line(start)
		w.some(3, masks...)
		if start != "" {
			w.line("vTaskStartScheduler();")
		}
		w.line([]string{"for (int turn = 0;;) if (turn < 2) { turn++;", "{"}[w.IntN(2)])
		w.some(4, masks...)
		w.line("}")
	})
	w.statements = statefulFeatures[0]
	w.function("static void helper(void)", func() { w.some(2, masks[w.IntN(len(masks))]) })
	return generate.Program{Text: w.String() + "int main(void) { run(); }\n", Config: c}
}
