package generate

import (
	"fmt"
	"math/rand/v2"
)

// Planted is the access-order race of one module of generated firmware.
type Planted struct {
	Variable string
	Lines    [3]int // of the main loop's first access, the handler's, and the main loop's second
	// Protected names the module's other variable, which the main loop touches only with the
	// handler masked. Its accesses are interleaved only across turns of the main loop.
	Protected string
}

const firmwareHandlers = 4

// Firmware returns a program for the generic target with independent modules under one main
// loop, served by four handlers of different priorities, and the race in each module.
func Firmware(modules int, seed uint64) (Program, []Planted) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0xf1))}
	g.line("void enable_isr(int); void disable_isr(int);")
	planted := make([]Planted, modules)
	served := make([][]int, firmwareHandlers)
	for n := range planted {
		handler := n % firmwareHandlers
		served[handler] = append(served[handler], n)
		planted[n] = g.module(n, handler+1)
	}
	for handler, members := range served {
		g.config.ISR = append(g.config.ISR, fmt.Sprintf("isr%d:%[1]d:%[1]d", handler+1))
		g.enclose(fmt.Sprintf("void isr%d(void) {", handler+1), "}", func() {
			for _, n := range members {
				g.line("serve%d();", n)
			}
		})
	}
	g.enclose("int main(void) {", "}", func() {
		g.enclose("for (;;) {", "}", func() {
			for n := range modules {
				g.line("poll%d();", n)
			}
		})
	})
	return Program{g.text.String(), g.config}, planted
}

func (g *generator) module(n, line int) Planted {
	p := Planted{Variable: fmt.Sprint("pending", n), Protected: fmt.Sprint("total", n)}
	accesses := pick(g,
		[3]string{"int seen = %s;", "%s = 1;", "%s = 0;"},
		[3]string{"int seen = %s;", "%s += 2;", "seen += %s;"},
		[3]string{"%s = 0;", "%s = 3;", "int seen = %s;"})
	plant := func(i int) {
		g.line(accesses[i], p.Variable)
		p.Lines[i] = g.lines
	}
	g.line("static volatile int %s = 0, %s = 0;", p.Variable, p.Protected)
	g.enclose(fmt.Sprintf("static void serve%d(void) {", n), "}", func() {
		plant(1)
		g.line("%s += %d;", p.Protected, 1+g.IntN(9))
	})
	g.enclose(fmt.Sprintf("static void poll%d(void) {", n), "}", func() {
		plant(0)
		plant(2)
		g.line("disable_isr(%d);", line)
		g.line("%s -= seen;", p.Protected)
		g.line("enable_isr(%d);", line)
	})
	return p
}
