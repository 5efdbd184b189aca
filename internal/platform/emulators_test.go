package platform_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/testenv"
)

var batches = flag.Int("batches", 1, "how many files of random programs or statements each emulator and compiler gets")

const programsPerBatch = 20

// A board is an emulated chip. Its programs raise their own interrupts, so each has one execution there.
type board struct {
	config   irqcheck.Config
	prelude  string   // for both the compiler and the checker
	handlers []string // how each is declared for the checker
	// statement returns a random one for a context, which may raise the handlers from a number on.
	statement func(r *rand.Rand, raisable int) string
	// harness defines put, reset and finish, calls run_all, and leads each interrupt to handlers[current].
	harness          string
	compile, emulate string
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

var mps2 = board{
	config: irqcheck.Config{Target: "cortex-m3"},
	prelude: `enum { A_IRQn = 0, B_IRQn = 9, C_IRQn = 30 };
#define __NVIC_PRIO_BITS 8
#define WORD(a) (*(volatile unsigned *)(a))
#define BYTE(a) (*(volatile unsigned char *)(a))
#define MSR(name, value) __asm__ volatile("msr " name ", %0" : : "r"(value))
#define SETTLE __asm__ volatile("dsb; isb")
`,
	handlers: []string{"void A_IRQHandler(void)", "void SysTick_Handler(void)", "void B_IRQHandler(void)", "void PendSV_Handler(void)", "void C_IRQHandler(void)"},
	statement: func(r *rand.Rand, raisable int) string {
		lines, priority := []int{0, -1, 9, -2, 30}, pick(r, 0, 0x20, 0x21, 0x40, 0x80, 0xC0, 0xFF)
		line := pick(r, 0, 9, 30)
		if raisable < len(lines) && r.IntN(3) == 0 {
			if line = pick(r, lines[raisable:]...); line < 0 {
				return fmt.Sprintf("WORD(0xE000ED04) = 1 << %d", 24-2*line)
			}
			return pick(r, fmt.Sprintf("WORD(0xE000E200) = 1 << %d", line), fmt.Sprintf("WORD(0xE000EF00) = %d", line))
		}
		return pick(r,
			fmt.Sprintf("WORD(0xE000E100) = 1 << %d", line), "WORD(0xE000E100) = 0x40000201", "WORD(0xE000E100) |= 0x200",
			fmt.Sprintf("WORD(%#x) = 1 << %d", pick(r, 0xE000E180, 0xE000E280), line),
			fmt.Sprintf("BYTE(%#x) = %d", 0xE000E400+line, priority), fmt.Sprintf("BYTE(%#x) = %d", 0xE000E400+line, priority),
			fmt.Sprintf("BYTE(%#x) = %d", pick(r, 0xE000ED22, 0xE000ED23), priority),
			fmt.Sprintf("WORD(0xE000ED04) = 1 << %d", pick(r, 25, 27)), fmt.Sprintf("WORD(0xE000E010) = %d", pick(r, 0, 2)),
			fmt.Sprintf("WORD(0xE000ED0C) = %#x", pick(r, 0x05FA0000, 0x05FA0000, 0)|r.IntN(8)<<8),
			fmt.Sprintf(`MSR("%s", %d)`, pick(r, "basepri", "basepri_max"), pick(r, 0, priority)),
			fmt.Sprintf(`__asm__ volatile("%s")`, pick(r, "cpsid i", "cpsid f")), `__asm__ volatile("cpsie i")`, `__asm__ volatile("cpsie f")`)
	},
	harness: `static void host(int call, const void *argument) {
	register int r0 __asm__("r0") = call; register const void *r1 __asm__("r1") = argument;
	__asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}
static void put(char c) { host(3, &c); }
static void reset(void) {
	__asm__ volatile("cpsid i");
	WORD(0xE000E180) = WORD(0xE000E280) = -1; WORD(0xE000ED04) = 5 << 25; WORD(0xE000ED0C) = 0x05FA0000;
	WORD(0xE000E400) = WORD(0xE000E408) = WORD(0xE000E41C) = WORD(0xE000ED20) = WORD(0xE000E010) = 0;
	MSR("basepri", 0); __asm__ volatile("cpsie f; cpsie i");
}
static void start(void) { run_all(); host(0x18, (void *)0x20026); }
#define LEAD(n) static void lead##n(void) { handlers[current][n](); }
LEAD(0) LEAD(1) LEAD(2) LEAD(3) LEAD(4)
__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) =
	{ (void *)0x20010000, start, [14] = lead3, lead1, lead0, [25] = lead2, [46] = lead4 };
`,
	compile: "arm-none-eabi-gcc -mcpu=cortex-m3 -O1 -nostdlib -Wl,--section-start=.vectors=0,-Ttext=0x400,-Tbss=0x20000000,-e0 all.c -o all.elf",
	emulate: "qemu-system-arm -M mps2-an385 -display none -monitor none -serial none -nic none -semihosting -kernel all.elf",
}

var atmega328p = board{
	config:   irqcheck.Config{Target: "avr", MCU: "atmega328p"},
	prelude:  "#include <avr/interrupt.h>\n#define SETTLE __asm__ volatile(\"nop\\nnop\\nnop\\nnop\\nnop\\nnop\\nnop\\nnop\")\n",
	handlers: []string{"ISR(PCINT0_vect)", "ISR(TIMER0_OVF_vect)", "ISR(PCINT1_vect)", "ISR(INT0_vect)"},
	statement: func(r *rand.Rand, raisable int) string {
		raises := []string{
			"DDRB = 1; PORTB ^= 1", "TCNT0 = 250; TCCR0B = 1; SETTLE; SETTLE; TCCR0B = 0",
			"DDRC = 1; PORTC ^= 1", "EICRA = 1; DDRD = 4; PORTD ^= 4",
		}
		if raisable < len(raises) && r.IntN(3) == 0 {
			return pick(r, raises[raisable:]...)
		}
		on := pick(r, 0, 1, 1)
		return pick(r, "sei()", "sei()", "cli()", fmt.Sprintf("SREG = %d", on<<7), "PCICR = 3; PCMSK0 = 1; PCMSK1 = 1", "TIMSK0 = 1; EIMSK = 1",
			fmt.Sprintf("%s = %d", pick(r, "PCMSK0", "PCMSK1", "TIMSK0", "EIMSK"), on), fmt.Sprintf("PCICR = %d", r.IntN(4)),
			pick(r, "PCIFR = 1", "PCIFR = 2", "TIFR0 = 1", "EIFR = 1"))
	},
	harness: `static void put(char c) { while (!(UCSR0A & _BV(UDRE0))) {} UDR0 = c; }
static void reset(void) { cli(); PCICR = PCMSK0 = PCMSK1 = TIMSK0 = EIMSK = TCCR0B = 0; sei(); SETTLE; SETTLE; cli(); PCIFR = TIFR0 = EIFR = 0xFF; }
int main(void) { UCSR0B = _BV(TXEN0); run_all(); put('\n'); SMCR = 1; __asm__ volatile("cli\nsleep"); }
ISR(PCINT0_vect) { handlers[current][0](); }
ISR(TIMER0_OVF_vect) { handlers[current][1](); }
ISR(PCINT1_vect) { handlers[current][2](); }
ISR(INT0_vect) { handlers[current][3](); }
`,
	compile: "avr-gcc -mmcu=atmega328p -std=gnu11 -Os all.c -o all.elf",
	emulate: "simavr -m atmega328p -f 16000000 all.elf",
}

// bodies returns the statements of each handler, and last those of main. Each first says where the program is.
func (b *board) bodies(seed uint64) (bodies []string) {
	r, place := rand.New(rand.NewPCG(seed, 14)), 0
	for context := range len(b.handlers) + 1 {
		length, raisable := r.IntN(4), context+1
		if context == len(b.handlers) {
			length, raisable = 8+r.IntN(10), 0
		}
		var text strings.Builder
		for range length {
			place++
			fmt.Fprintf(&text, "at = %d; %s; SETTLE; ", place, b.statement(r, raisable))
		}
		bodies = append(bodies, text.String())
	}
	return bodies
}

// An arrival is a handler that an emulator has started at some place, with so many active.
type arrival struct{ handler, place, depth int }

// run returns the arrivals in each program of a batch.
func (b *board) run(t *testing.T, first uint64) (arrivals [programsPerBatch][]arrival) {
	text := b.prelude + `static volatile unsigned char at, depth, current, count, seen[60][3];
static void put(char), reset(void);
static void note(int n) { if (count < 60) seen[count][0] = n, seen[count][1] = at, seen[count++][2] = depth; }
`
	var table string
	for p := range programsPerBatch {
		table += "{"
		for n, body := range b.bodies(first + uint64(p)) {
			if table += fmt.Sprintf("f%d_%d,", p, n); n < len(b.handlers) {
				body = fmt.Sprintf("unsigned char was = at; depth++; note(%d); %s at = was; depth--;", n, body)
			}
			text += fmt.Sprintf("static void f%d_%d(void) { %s }\n", p, n, body)
		}
		table += "},"
	}
	text += fmt.Sprintf(`static void (*const handlers[][%d])(void) = {%s};
static void number(int n) { put(' '); put('0' + n / 10); put('0' + n %% 10); }
static void run_all(void) {
	for (current = 0; current < %d; current++) {
		at = count = 0; handlers[current][%[1]d - 1]();
		int end = count; reset();
		for (int i = 0; i < end; i++) { put('@'); number(current); for (int k = 0; k < 3; k++) number(seen[i][k]); put('\n'); }
	}
}
`, len(b.handlers)+1, table, programsPerBatch) + b.harness
	require.NoError(t, os.WriteFile("all.c", []byte(text), 0o600))
	command(t, b.compile)
	for _, line := range regexp.MustCompile(`@( \d\d){4}`).FindAllString(command(t, b.emulate), -1) {
		var n [4]int
		for i, field := range strings.Fields(line)[1:] {
			n[i], _ = strconv.Atoi(field)
		}
		arrivals[n[0]] = append(arrivals[n[0]], arrival{n[1], n[2], n[3]})
	}
	return arrivals
}

func command(t *testing.T, line string) string {
	words := strings.Fields(line)
	output, err := exec.CommandContext(t.Context(), words[0], words[1:]...).CombinedOutput()
	require.NoError(t, err, "%s\n%s", line, output)
	return string(output)
}

// TestWhatEmulatorsDoIsFound asserts, in each handler, that it does not arrive where the emulator has started it.
// No such assertion may be refuted, nor pass within the bounds unless the execution has left them.
func TestWhatEmulatorsDoIsFound(t *testing.T) {
	for name, b := range map[string]*board{"QEMU": &mps2, "simavr": &atmega328p} {
		t.Run(name, func(t *testing.T) {
			testenv.Need(t, strings.Fields(b.compile)[0], strings.Fields(b.emulate)[0])
			t.Chdir(t.TempDir())
			verdicts := map[irqcheck.Verdict]int{}
			for batch := range uint64(*batches) {
				for p, arrivals := range b.run(t, batch*programsPerBatch) {
					b.check(t, batch*programsPerBatch+uint64(p), arrivals, verdicts)
				}
			}
			t.Log(*batches*programsPerBatch, "programs; arrivals:", verdicts)
			require.Greater(t, verdicts[irqcheck.Confirmed], *batches*programsPerBatch/2)
		})
	}
}

func (b *board) check(t *testing.T, seed uint64, arrivals []arrival, verdicts map[irqcheck.Verdict]int) {
	c, bodies := b.config, b.bodies(seed)
	c.Files, c.Arrivals, c.Nesting, c.Jobs = []string{"one.c"}, 4, 3, 1
	text, lines := b.prelude+"#include <assert.h>\nvolatile unsigned char at;\n", make([]int, len(arrivals))
	for n, declaration := range b.handlers {
		text += declaration + " { unsigned char was = at;\n"
		for i, a := range arrivals {
			if a.handler == n {
				text += fmt.Sprintf("assert(was != %d);\n", a.place)
				lines[i] = strings.Count(text, "\n")
			}
		}
		text += bodies[n] + "at = was; }\n"
	}
	text += "int main(void) { " + bodies[len(b.handlers)] + "}\n"
	if len(arrivals) == 0 {
		return
	}
	require.NoError(t, os.WriteFile("one.c", []byte(text), 0o600))
	report, err := irqcheck.Check(t.Context(), c)
	require.NoError(t, err, text)
	within := true
	for i, a := range arrivals {
		k := slices.IndexFunc(report.Findings, func(f irqcheck.Finding) bool {
			return f.Kind == irqcheck.Assertion && f.Accesses[len(f.Accesses)-1].Line == lines[i]
		})
		require.NotEqual(t, -1, k, "seed %d: line %d is not checked\n%s", seed, lines[i], text)
		verdict := report.Findings[k].Verdict
		verdicts[verdict]++
		within = within && i < c.Arrivals && a.depth <= c.Nesting
		require.False(t, verdict == irqcheck.Refuted || verdict == irqcheck.Bounded && within,
			"seed %d, line %d, of %v: %s: %s\n%s", seed, lines[i], arrivals, verdict, report.Findings[k].Reason, text)
	}
}
