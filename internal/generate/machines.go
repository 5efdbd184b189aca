package generate

import "fmt"

// generic has handlers on lines 1 and up, whose priorities may be equal.
func (g *generator) generic(handlers int) {
	g.line("void enable_isr(int); void disable_isr(int);")
	for line := 1; line <= handlers; line++ {
		g.handlers = append(g.handlers, fmt.Sprintf("void isr%d(void)", line))
		g.config.ISR = append(g.config.ISR, fmt.Sprintf("isr%d:%d:%d", line, 1+g.IntN(3), line))
	}
	line := func() int { return pick(g, -1, 1, 1+g.IntN(handlers), 1+g.IntN(handlers)) }
	if g.oneIn(4) {
		g.config.IRQsAtStart = "off"
		g.setup = append(g.setup, fmt.Sprintf("enable_isr(%d);", line()))
	}
	section := func() {
		n := line()
		g.around(fmt.Sprintf("disable_isr(%d);", n), fmt.Sprintf("enable_isr(%d);", n))()
	}
	g.statements = append(g.statements, section, section,
		func() { g.line("%s_isr(%d);", pick(g, "enable", "disable"), line()) })
	if g.oneIn(5) {
		g.config.Arrivals, g.config.Nesting = 3, 1+g.IntN(3)
	}
}

func (g *generator) narrowGeneric() {
	g.generic(1 + g.IntN(2))
	g.config.AtomicBytes, g.config.Arrivals = pick(g, 1, 2, 2), 2
	g.port("unsigned char", 0x4000)
}

func (g *generator) port(kind string, address int) {
	if g.oneIn(2) {
		g.line("#define PORT (*(volatile %s *)%#x)", kind, address)
		g.fixed("PORT")
	}
}

func (g *generator) sleep(sleep, mask, unmask string) {
	if g.oneIn(2) {
		g.blocking = append(g.blocking, g.simple(
			"if (!x) "+sleep, "if (!y) { x = 0; "+sleep+" }",
			fmt.Sprintf("%s if (!x) { %s %s } %s", mask, unmask, sleep, unmask)))
	}
}

// avr uses the overflow interrupts of the three timers of an ATmega328P.
func (g *generator) avr() {
	g.config.Target, g.config.MCU = "avr", "atmega328p"
	g.line("#define SREG (*(volatile unsigned char *)0x5F)")
	g.line("#define TIMSK(n) (*(volatile unsigned char *)(0x6E + n))")
	g.line(`#define cli() __asm__ volatile("cli")`)
	g.line(`#define sei() __asm__ volatile("sei")`)
	g.port("unsigned char", pick(g, 0x25, 0xB3))
	for timer, vector := range []int{16, 13, 9}[:1+g.IntN(2)] {
		g.handlers = append(g.handlers, fmt.Sprintf("__attribute__((%s)) void __vector_%d(void)", pick(g, "signal", "signal", "interrupt"), vector))
		g.setup = append(g.setup, fmt.Sprintf("TIMSK(%d) = 1;", timer))
	}
	g.setup = append(g.setup, "sei();")
	g.statements = append(g.statements, g.around("cli();", "sei();"), g.simple("sei();", "sei();", "cli();"),
		g.around("TIMSK(0) &= ~1;", "TIMSK(0) |= 1;"),
		func() { g.block("{ unsigned char saved = SREG; cli();", "SREG = saved; }") })
	g.sleep(`__asm__ volatile("sleep");`, "cli();", "sei();")
}

func (g *generator) cortexM() {
	g.config.Target = "cortex-m3"
	g.line("#define __NVIC_PRIO_BITS 4")
	g.line("typedef enum { T0_IRQn, T1_IRQn, T2_IRQn } IRQn_Type;")
	g.line("void NVIC_EnableIRQ(IRQn_Type); void NVIC_DisableIRQ(IRQn_Type); void NVIC_SetPriority(IRQn_Type, unsigned);")
	g.line("void __disable_irq(void); void __enable_irq(void); void __WFI(void);")
	g.line("unsigned __get_PRIMASK(void); void __set_PRIMASK(unsigned); void __set_BASEPRI(unsigned);")
	g.port("unsigned", 0x40000000)
	handlers := 1 + g.IntN(3)
	prioritise := func(n int) string { return fmt.Sprintf("NVIC_SetPriority(T%d_IRQn, %d);", n, g.IntN(3)) }
	for n := range handlers {
		g.handlers = append(g.handlers, fmt.Sprintf("void T%d_IRQHandler(void)", n))
		g.setup = append(g.setup, prioritise(n), fmt.Sprintf("NVIC_EnableIRQ(T%d_IRQn);", n))
	}
	g.statements = append(g.statements, g.around("__disable_irq();", "__enable_irq();"),
		g.around("NVIC_DisableIRQ(T0_IRQn);", "NVIC_EnableIRQ(T0_IRQn);"),
		g.simple("*(volatile unsigned *)0xE000E180 = 1;", "*(volatile unsigned *)0xE000E100 = 3;", "__enable_irq();"),
		func() { g.line("%s", prioritise(g.IntN(handlers))) },
		func() { g.around(fmt.Sprintf("__set_BASEPRI(%d << 4);", 1+g.IntN(2)), "__set_BASEPRI(0);")() },
		func() { g.block("{ unsigned saved = __get_PRIMASK(); __disable_irq();", "__set_PRIMASK(saved); }") })
	g.sleep("__WFI();", "__disable_irq();", "__enable_irq();")
}
