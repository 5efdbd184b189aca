package prove

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/generate"
)

// callWriter writes programs in which flags, results and loops decide which accesses can follow one another across calls.
type callWriter struct {
	*rand.Rand
	strings.Builder
	callees int
}

func callProgram(seed uint64) generate.Program {
	w := &callWriter{Rand: rand.New(rand.NewPCG(seed, 9))}
	w.WriteString("void disable_isr(int), enable_isr(int); int rand(void);\n")
	w.WriteString("volatile unsigned char f, g; volatile struct { short x, y; } s; volatile short a[3], *volatile p;\n")
	w.WriteString("volatile short mode; volatile struct slot { char c; short v[2]; } ring[2], *volatile in = ring;\n")
	for ; w.callees < 3; w.callees++ {
		w.write("int h%d(int k) {\nint i = 0, t = 0;\n", w.callees)
		w.statements(5, 1, "return %d;")
		if w.IntN(4) == 0 {
			w.write("if (k == 1) t = h%d(0);\n", w.callees)
			w.statements(1, 0, "return %d;")
		}
		w.WriteString("return t & 1;\n}\n")
	}
	for _, name := range []string{"low", "high"} {
		w.write("void %s(void) {\nint i = 0, t = 0, k = 1;\n", name)
		w.write("if (%s) { s.x = 4; %s = 4; }\n", w.oneOf("1", w.test()), w.place())
		w.statements(2, 1, "t = %d; return;")
		w.WriteString("}\n")
	}
	w.WriteString("int main(void) {\nint i = 0, t = 0, k = 0;\n")
	w.statements(2, 1, "return %d;")
	w.WriteString(w.oneOf("{\n", "for (;;) {\nt = g;\n"))
	w.statements(6, 2, "return %d;")
	w.WriteString("t = " + w.call() + ";\nt = " + w.call() + ";\n")
	w.WriteString("}\n}\n")
	return generate.Program{Text: w.String(), Config: config.Config{
		ISR: []string{"low:1:1", "high:2:2"}, AtomicBytes: []int{0, 0, 1}[seed%3], Arrivals: 1, Nesting: 2, Unwind: 3,
	}}
}

func (w *callWriter) oneOf(texts ...string) string { return texts[w.IntN(len(texts))] }

func (w *callWriter) place() string {
	return w.oneOf("s.x", "s.x", "s.y", "a[i]", "a[k & 1]", "a[2]", "*p", "in->v[i & 1]", "ring[k & 1].v[1]")
}

func (w *callWriter) call() string {
	if w.callees == 0 {
		return "k"
	}
	return fmt.Sprintf("h%d(%s)", w.IntN(w.callees), w.oneOf("0", "1", "k", "g"))
}

func (w *callWriter) test() string {
	return w.oneOf("", "!") + "(" + w.oneOf("f & 1", "f & 2", "f & 3", "f == 2", "g", "g == 1", "mode == 256", "mode & 1", "k", "t", "p", "rand() & 1", w.call(), w.call()+" == 1") + ")"
}

func (w *callWriter) statements(most, depth int, leave string) {
	for range 1 + w.IntN(most) {
		choice := w.IntN(12)
		switch {
		case choice < 4:
			w.WriteString(w.oneOf(w.place()+" = 1;", "t = "+w.place()+";", w.place()+" |= 2;") + "\n")
		case choice < 7:
			w.WriteString(w.oneOf("f |= 1;", "f |= 2;", "f &= ~1;", "f &= ~2;", "f ^= 1;", "f = 0;", "f = 2;", "f |= k;", "g = 0;", "g = 1;", "g = f;",
				"t = f;", "k = t & 1;", "p = 0;", "p = &s.x;", "p = a + 1;", "in = ring + (k & 1);",
				"mode = 256;", "mode = 1;", "__atomic_fetch_or(&f, 2, 5);", "disable_isr(1);", "enable_isr(1);", "disable_isr(2);", "enable_isr(2);", "while (!(f & 1)) {}") + "\n")
		case choice == 7 || depth == 0:
			w.WriteString(w.oneOf("t = "+w.call()+";", "if ("+w.test()+") { "+fmt.Sprintf(leave, w.IntN(2))+" }") + "\n")
		default:
			brackets := [][2]string{
				{"if (" + w.test() + ") {", "}"}, {"if (" + w.test() + ") {", "} else { " + w.place() + " = 3; }"},
				{"for (i = 0; i < 2; i++) {", "}"}, {"disable_isr(-1);", "enable_isr(-1);"},
			}[choice-8]
			w.WriteString(brackets[0] + "\n")
			w.statements(3, depth-1, leave)
			w.WriteString(brackets[1] + "\n")
		}
	}
}

func (w *callWriter) write(format string, args ...any) { fmt.Fprintf(&w.Builder, format, args...) }
