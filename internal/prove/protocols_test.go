package prove

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/generate"
)

// protocolWriter writes programs whose accesses hang on flags, indices and pointers, which
// is where the prover has the most to get wrong.
type protocolWriter struct {
	*rand.Rand
	strings.Builder
	// special has the statements of the platform; a %s in one stands for a block.
	special []string
	calls   bool
}

func (w *protocolWriter) pick(texts ...string) string { return texts[w.IntN(len(texts))] }

// expand fills in the placeholders of a template: F a flag, K a constant, I an index, C a condition.
func (w *protocolWriter) expand(template string) string {
	var text strings.Builder
	for _, c := range template {
		switch c {
		case 'F':
			text.WriteString(w.pick("f", "f", "g", "s.u"))
		case 'K':
			text.WriteString(w.pick("0", "1", "1", "2"))
		case 'I':
			text.WriteString(w.expand(w.pick("K", "F", "n", "1 - F", "F & 1")))
		case 'C':
			text.WriteString(w.expand(w.pick("F", "!F", "F == K", "F != K", "F & 1", "F < F", "f + g > K", "n == K", "n < F", "!n", "p == &x")))
		default:
			text.WriteRune(c)
		}
	}
	return text.String()
}

func (w *protocolWriter) block(depth int) {
	for range 1 + w.IntN(2+depth) {
		statement := w.pick("x = K;", "x++;", "t = x;", "t = x;", "a[I] = K;", "t = a[I];", "a[I]++;", "*p = K;", "t = *p;", "t = x + a[0];",
			"F = K;", "F = K;", "F = !F;", "F |= 1;", "F &= ~1;", "n = F;", "n = K;", "s.all = K;", "f = (f + 1) & 3;",
			"p = &x;", "p = &a[I];", "p = 0;", "assert(C);")
		switch chance := w.IntN(20); {
		case chance < 6 && depth > 0:
			statement = w.pick("if (C) {%s}", "if (C) {%s}", "if (C) {%s} else {%s}", "f = 1; {%s} f = 0;", "if (!f) { f = 1; {%s} f = 0; }",
				"for (n = 0; n < 2; n++) {%s}", "for (n = 2; n > 0; n--) {%s}", "while (C) {%s}")
		case chance < 9 && depth > 0:
			statement = w.pick(w.special...)
		case chance == 9:
			statement = w.pick("while (C) {}", "if (C) return 0;")
		case chance == 10 && w.calls:
			statement = w.pick("helper(I);", "n = helper(K);")
		}
		for i, part := range strings.Split(statement, "%s") {
			if i > 0 {
				w.block(depth - 1)
			}
			w.WriteString(w.expand(part) + "\n")
		}
	}
}

func (w *protocolWriter) function(head, start string, loops bool) {
	fmt.Fprintf(&w.Builder, "%s {\nint t, n = %s;\n%s\n", head, w.pick("0", "1", "rand() & 3"), start)
	if loops {
		w.WriteString("for (;;) {\n")
	}
	if w.block(2); loops {
		w.WriteString("}\n")
	}
	w.WriteString("return 0; }\n")
}

func protocolProgram(seed uint64) generate.Program {
	w := &protocolWriter{Rand: rand.New(rand.NewPCG(seed, 7))}
	c := config.Config{Arrivals: 2, Nesting: 2, Switches: 3}
	fmt.Fprintf(&w.Builder, "#include <assert.h>\nint rand(void); volatile int x, a[2], *volatile p = &x;\n"+
		"volatile unsigned char f = %s, g; volatile union { short all; char u; } s;\n", w.pick("0", "0", "1"))
	var contexts []string
	var start string
	switch seed % 3 {
	case 0:
		w.WriteString("void enable_isr(int); void disable_isr(int);\n")
		w.special = []string{"disable_isr(1);", "enable_isr(1);", "disable_isr(2);", "enable_isr(2);", "disable_isr(-1); {%s} enable_isr(-1);"}
		contexts, start = []string{"int one(void)", "int two(void)"}, w.pick("", "disable_isr(2);")
		c.ISR = []string{"one:1:1", w.pick("two:2:2", "two:2:2", "two:1:2")}
	case 1:
		c.Target, c.MCU = "avr", "atmega328p"
		w.WriteString("#define SREG (*(volatile char *)0x5F)\n#define timer_mask (*(volatile char *)0x6E)\n")
		w.special = []string{`__asm__("sei");`, `__asm__("sei");`, `{ char old = SREG; __asm__("cli"); %s SREG = old; }`,
			"timer_mask &= ~1;", "timer_mask |= 1;", `if (!g) { g = 1; __asm__("sei"); %s g = 0; }`, `if (!f) __asm__("sleep");`}
		contexts = []string{"__attribute__((signal)) int __vector_16(void)", "__attribute__((signal)) int __vector_13(void)"}[:1+w.IntN(2)]
		start = `timer_mask = 1; *(volatile char *)0x6F = 1; __asm__("sei");`
	default:
		c.RTOS = "pthreads"
		w.WriteString("#include <pthread.h>\n#include <semaphore.h>\npthread_mutex_t m; sem_t full, empty; pthread_t id;\n")
		w.special = []string{"pthread_mutex_lock(&m); {%s} pthread_mutex_unlock(&m);", "sem_post(&full);", "sem_wait(&full);",
			"sem_wait(&empty); {%s} sem_post(&full);", "sem_wait(&full); {%s} sem_post(&empty);", "if (!sem_trywait(&full)) {%s}"}
		contexts, start = []string{"void *one(void *unused)"}, "sem_init(&empty, 0, 1); pthread_create(&id, 0, one, 0);"
	}
	w.WriteString("int helper(int n) {\nint t;\n")
	w.block(1)
	w.WriteString("return f; }\n")
	w.calls = true
	for _, head := range contexts {
		w.function(head, "", c.RTOS != "" && w.IntN(2) == 0)
	}
	w.function("int main(void)", start, w.IntN(2) == 0)
	return generate.Program{Text: w.String(), Config: c}
}
