package platform_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
)

const plain = `
volatile int count, limit, unused;
void enter(void), leave(void), absent(void);
void timer_isr(void) { count++; }
int main(void) { enter(); count = limit; leave(); return rand(); }
`

func load(t *testing.T, c config.Config, text string) *platform.Loaded {
	t.Helper()
	loaded, err := platform.LoadText(t.Context(), c, "main.c", text)
	require.NoError(t, err)
	return loaded
}

func TestErrors(t *testing.T) {
	isr := []string{"timer_isr:1:1"}
	for want, c := range map[string]config.Config{
		"name a handler with --isr":                      {},
		"declared with ISR(NAME_vect)":                   {Target: "avr"},
		"no interrupt handler or task found":             {RTOS: "freertos"},
		"no function timer_irs; did you mean timer_isr?": {ISR: []string{"timer_irs"}},
		"absent is declared, but none of the files":      {ISR: []string{"absent"}},
		"main is the entry function":                     {ISR: []string{"main"}},
		"names timer_isr twice":                          {ISR: []string{"timer_isr", "timer_isr:2"}},
		"the priority must be a number from 1":           {ISR: []string{"timer_isr:0"}},
		"the line must be a number":                      {ISR: []string{"timer_isr:1:x"}},
		"the line must not be negative":                  {ISR: []string{"timer_isr:1:-1"}},
		"expected NAME[:PRIORITY]":                       {Task: []string{"timer_isr:1:1"}},
		"no function mian; did you mean main?":           {ISR: isr, Entry: "mian"},
		"no function entre; did you mean enter?":         {ISR: isr, MaskFn: []string{"entre"}},
		"no function x(){}":                              {ISR: isr, LockFn: []string{"x(){}"}},
		"no function count":                              {ISR: isr, DelayFn: []string{"count"}},
		"no handler has that line":                       {ISR: isr, MaskFn: []string{"enter=2"}},
		"both --mask-fn and --unmask-fn":                 {ISR: isr, MaskFn: []string{"enter"}, UnmaskFn: []string{"enter"}},
		"variable cuont; did you mean count?":            {ISR: isr, Input: []string{"cuont"}},
		"related: the program has no":                    {ISR: isr, Related: [][]string{{"count", "main"}}},
		"both driven and stable":                         {ISR: isr, Registers: []config.Register{{Address: 8, Driven: 1, Stable: 3}}},
		"is no address on generic":                       {ISR: isr, Registers: []config.Register{{Address: 1 << 32}}},
		"an enable bit of the target cannot be driven":   {Target: "avr", ISR: isr, Registers: []config.Register{{Address: 0x5F, Driven: 0x80}}},
	} {
		_, err := platform.LoadText(t.Context(), c, "main.c", plain)
		assert.ErrorContains(t, err, want, want)
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := platform.LoadText(ctx, config.Config{ISR: []string{"timer_isr"}}, "main.c", plain)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestFacts(t *testing.T) {
	p := load(t, config.Config{
		Target: "sparc", ISR: []string{"timer_isr"}, Input: []string{"limit", "unused"}, Related: [][]string{{"limit", "count"}},
		Registers: []config.Register{{Name: "STATUS", Address: 0x100, Size: 2, Driven: 0x0100, Stable: 0x0003, Reset: 0x0002}},
	}, plain).Program
	require.Len(t, p.Related, 1)
	arbitrary := map[string]bool{}
	for _, span := range p.Related[0] {
		arbitrary[p.Objects[span.Object].Name] = p.Objects[span.Object].Arbitrary
	}
	assert.Equal(t, map[string]bool{"count": false, "limit": true}, arbitrary)
	assert.Equal(t, ir.DeviceByte{Name: "STATUS", Driven: 1}, p.Controller.Bytes[0x100])
	assert.Equal(t, ir.DeviceByte{Name: "STATUS", Control: 3, Reset: 2}, p.Controller.Bytes[0x101])
}

func TestManyLines(t *testing.T) {
	var c config.Config
	text := "#include <assert.h>\nvolatile int on;\n"
	for line := range 70 {
		c.ISR = append(c.ISR, fmt.Sprintf("isr%d:1:%[1]d", line))
		text += fmt.Sprintf("void isr%d(void) { assert(!on); }\n", line)
	}
	text += "int main(void) { disable_isr(-1); on = 1; enable_isr(33); enable_isr(69); }"
	assert.Equal(t, []string{" 36 assertion", " 72 assertion"}, explore(t, load(t, c, text)))
}

func TestAVRModel(t *testing.T) {
	needAvrLibc(t)
	const text = "#include <avr/interrupt.h>\nISR(TIMER0_OVF_vect) {}\nint main(void) { sei(); }"
	known := load(t, config.Config{Target: "avr", MCU: "ATmega328P"}, text)
	assert.Equal(t, result.Context{Name: "TIMER0_OVF_vect", Role: "handler", Enable: "the I flag, TOIE0", EnableFrom: "avr/io.h"}, known.Model.Contexts[1])
	assert.Equal(t, "TIMER0_OVF_vect", known.Program.Controller.Handlers[0].Func.Name)
	assert.Contains(t, known.Model.Unchecked[0].What, "TIMER0_OVF_vect never runs")
	assert.Empty(t, load(t, config.Config{Target: "avr", MCU: "atmega328p", IRQsAtStart: "on"}, text).Model.Unchecked)

	other := load(t, config.Config{Target: "avr", MCU: "attiny85"}, text).Model
	assert.Equal(t, result.Context{Name: "TIMER0_OVF_vect", Role: "handler", Enable: "the I flag, TOIE0", EnableFrom: "avr/io.h"}, other.Contexts[1])
}

func TestCortexHandlers(t *testing.T) {
	model := load(t, config.Config{Target: "cortex-m0"}, `
		enum { SVCall_IRQn = -5, UART_IRQn = 2, TC3_IRQn = 18 };
		void DRIVER_IRQHandler(void) {}
		void HAL_FLASH_IRQHandler(void) {}
		void BUS_IRQHandler(int bus) {}
		void Default_Handler(void) {}
		void SVCall_Handler(void) {}
		void SPI_IRQHandler(void) __attribute__((weak, alias("Default_Handler")));
		void UART_IRQHandler(void) { DRIVER_IRQHandler(); }
		void TC3_Handler(void) {}
		void RADIO_IRQHandler(void) {}
		int main(void) { NVIC_EnableIRQ(UART_IRQn); NVIC_EnableIRQ(TC3_IRQn); }`).Model
	var names []string
	for _, c := range model.Contexts {
		names = append(names, c.Name)
	}
	assert.ElementsMatch(t, []string{"main", "UART_IRQHandler", "TC3_Handler", "RADIO_IRQHandler"}, names)
	assert.Equal(t, []string{
		"RADIO_IRQHandler is taken to have NVIC priority 0, as after reset",
		"no enable bit is known for RADIO_IRQHandler, so each is taken to be enabled",
	}, model.Remarks)
}

func TestMaskFunctionsUseTheChipsOwnBits(t *testing.T) {
	c := config.Config{Target: "mcs51", MaskFn: []string{"no_usb=8", "no_timer=1"}, IRQsAtStart: "on"}
	got := explore(t, load(t, c, `#include <assert.h>
		__sbit __at(0xA9) ET0; volatile char on;
		void usb(void) __interrupt(8) { assert(!on); }
		void timer(void) __interrupt(1) { assert(on != 1);
			assert(on != 2); }
		void main(void) { no_usb(); no_timer(); on = 1; on = 2; ET0 = 1; }`))
	assert.Equal(t, []string{"  5 assertion"}, got)
}

func TestKernelSourcesAreReplaced(t *testing.T) {
	dir := t.TempDir()
	var c config.Config
	for name, text := range map[string]string{
		"tasks.c": "void *pxCurrentTCB; void vTaskEndScheduler(void); int xTaskAbortDelay(void) { return 0; }",
		"main.c":  "void task(void *p) {\nxTaskAbortDelay(); }\nint main(void) { xTaskCreate(task, 0, 0, 0, 3, 0); vTaskStartScheduler(); }",
	} {
		c.Files = append(c.Files, filepath.Join(dir, name))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	loaded, err := platform.Load(t.Context(), c)
	require.NoError(t, err)
	assert.Equal(t, []string{"  2 unsupported"}, explore(t, loaded))
	assert.Equal(t, result.Context{Name: "task", Role: "task", Priority: "3"}, loaded.Model.Contexts[1])
	assert.Equal(t, []string{"the program uses xTaskCreate, so it is taken to run on FreeRTOS"}, loaded.Model.Remarks)
	assert.Equal(t, []string{filepath.Join(dir, "main.c")}, loaded.Sources)
}

func TestMutexHandlesArePinned(t *testing.T) {
	waits := func(setup string) bool {
		p := load(t, config.Config{}, `void *m, *other, *xSemaphoreCreateMutex(), *xSemaphoreCreateBinary();
			void task(void *p) { xSemaphoreTake(m, -1); xSemaphoreGive(m); }
			int main(void) { m = xSemaphoreCreateMutex(); other = xSemaphoreCreateBinary(); `+setup+` xTaskCreate(task, 0, 0, 0, 1, 0); }`).Program
		return slices.ContainsFunc(p.Instrs[1:], func(instr *ir.Instr) bool { return instr.Op == ir.Wait })
	}
	assert.False(t, waits(""))
	assert.False(t, waits("m = 0;"))
	for _, setup := range []string{"m = other;", "m = xSemaphoreCreateBinary();", "fill(&m);", "((char *)&m)[1] = 1;",
		"static void **p = &m; *p = other;", "m = rand() ? xSemaphoreCreateMutex() : other;"} {
		assert.True(t, waits(setup), setup)
	}
}

func TestQueueItemsHaveConstantSize(t *testing.T) {
	loadsSize := func(setup string) bool {
		p := load(t, config.Config{}, `void *q, *xQueueCreate(); char item[6];
			void task(void *p) { xQueueSend(q, item, -1); }
			int main(void) { q = xQueueCreate(3, 6); `+setup+` xTaskCreate(task, 0, 0, 0, 1, 0); }`).Program
		return slices.ContainsFunc(p.Instrs[1:], func(instr *ir.Instr) bool {
			return instr.Block.Func.Name == "task" && instr.Op == ir.Mul && instr.Args[0].Reg != 0 && instr.Args[1].Reg != 0
		})
	}
	assert.False(t, loadsSize("q = xQueueCreate(1, 6);"))
	assert.True(t, loadsSize("q = xQueueCreate(3, 2);"))
}

// TestDocumentedModel runs the model that the manual shows.
func TestDocumentedModel(t *testing.T) {
	page, err := os.ReadFile("../../docs/kernels.md")
	require.NoError(t, err)
	_, model, _ := strings.Cut(string(page), "```c\n")
	model, _, _ = strings.Cut(model, "```")
	path := filepath.Join(t.TempDir(), "model.c")
	require.NoError(t, os.WriteFile(path, []byte(model), 0o600))
	got := explore(t, load(t, config.Config{Model: []string{path}}, `#include <assert.h>
		unsigned char event; volatile int step;
		void task(void *p) { os_event_wait(&event); assert(step == 1);
			assert(!step); }
		int main(void) { os_start_task(task, 0, 1); step = 1; os_event_post(&event); step = 2; }`))
	assert.Equal(t, []string{"  4 assertion"}, got)
}

func BenchmarkLoad(b *testing.B) {
	for name, c := range map[string]config.Config{
		"generic":   {ISR: []string{"timer_isr:1:1"}, MaskFn: []string{"enter"}, UnmaskFn: []string{"leave"}},
		"cortex-m3": {ISR: []string{"timer_isr:1:1"}, Target: "cortex-m3"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := platform.LoadText(b.Context(), c, "main.c", plain)
				require.NoError(b, err)
			}
		})
	}
}

func TestStaticLocalsAreRemarkedOn(t *testing.T) {
	const text = `char scale(char a, char b) { return a * b; } char safe(char a) __reentrant { return a; } char mine(char a) { return a; }
		void tick(void) __interrupt(1) { scale(1, 2); safe(1); }
		void main(void) { scale(3, 4); safe(2); mine(1); }`
	c := config.Config{Target: "mcs51", IRQsAtStart: "on"}
	remarks := load(t, c, text).Model.Remarks
	require.Len(t, remarks, 1)
	assert.Contains(t, remarks[0], "more than one context: scale; ")
	c.Layout = []string{"--stack-auto"}
	assert.Empty(t, load(t, c, text).Model.Remarks)
}

func TestWhatIsNotCIsRemarkedOn(t *testing.T) {
	t.Chdir(t.TempDir())
	var entries []string
	for _, file := range [][2]string{
		{"main.c", "void SysTick_Handler(void) {} void CAN_IRQHandler(void), USB_IRQHandler(void); int main(void) { vTaskDelay(1); }"},
		{"port.c", "#error needs its own compiler\nvoid xPortStartScheduler(void) {}"},
		{"usb.cpp", "extern \"C\" void USB_IRQHandler() {}\nvoid helper() {}"},
		{"startup.s", ".weak ADC_IRQHandler\nADC_IRQHandler:\n b .\nDMA_IRQHandler:\n bx lr"},
	} {
		require.NoError(t, os.WriteFile(file[0], []byte(file[1]), 0o600))
		entries = append(entries, fmt.Sprintf(`{"directory": ".", "file": %q, "command": "arm-none-eabi-gcc -mcpu=cortex-m0"}`, file[0]))
	}
	require.NoError(t, os.WriteFile("db.json", []byte("["+strings.Join(entries, ",")+"]"), 0o600))
	for _, input := range []string{"db.json", "."} {
		loaded, err := platform.Load(t.Context(), config.Config{Files: []string{input}, Target: "cortex-m0"})
		require.NoError(t, err)
		for _, gap := range []string{
			"the handler USB_IRQHandler is written in C++ (usb.cpp)", "the handler DMA_IRQHandler is written in assembly (startup.s)",
			"no C file defines the handler CAN_IRQHandler", "C++ is not read: usb.cpp",
		} {
			assert.Contains(t, fmt.Sprint(loaded.Model.Unchecked), gap)
		}
	}
}

func TestAssemblyThatOnlyComputes(t *testing.T) {
	const sfrs = "__sbit __at(0x91) PIN; __sbit __at(0xA9) ET0; char byte; int word;"
	for _, c := range []struct {
		target, statement string
		computes          bool
	}{
		{"mcs51", `asm("mov r7,#8\n1$: mov c,_PIN\nrrc a\nsetb _PIN\ndjnz r7,1$\nmov dpl,a")`, true},
		{"mcs51", `asm("add a,_byte\nda a\nret")`, true},
		{"mcs51", `asm("1$: add a,_byte\njnz 1$")`, false},
		{"mcs51", `asm("inc _byte")`, false},
		{"mcs51", `asm("mov a,_word")`, false},
		{"mcs51", `asm("clr _ET0")`, false},
		{"mcs51", `asm("mov ie,a")`, false},
		{"mcs51", `asm("mov 0xA8,a")`, false},
		{"mcs51", `asm("mov @r0,a")`, false},
		{"mcs51", `asm("jz _main")`, false},
		{"mcs51", `asm("push acc\npush acc\nret")`, false},
		{"cortex-m3", `asm("1: subs %0, #1\n bne 1b" : "+r"(n))`, true},
		{"cortex-m3", `asm("ssat %0, %1, %2" : "=r"(n) : "I"(8), "r"(n))`, true},
		{"cortex-m3", `asm("add %0, #1" : "+r"(p))`, false},
		{"cortex-m3", `asm("mov pc, %0" :: "r"(n))`, false},
		{"cortex-m3", `asm("1: b 1b")`, false},
		{"avr", `asm("mul %A0, %B0\n movw %0, r0\n clr __zero_reg__" : "+r"(n))`, true},
		{"avr", `asm("out 0x05, %0" :: "r"(n))`, false},
		{"msp430", `asm("rra.w %0" : "+r"(n))`, true},
		{"msp430", `asm("inc %0" : "+m"(n))`, false},
		{"msp430", `asm("clr r2")`, false},
	} {
		text := "void tick(void) {} int main(void) { int n = 1, *p = 0; " + c.statement + "; }"
		if c.target == "mcs51" {
			text = sfrs + text
		}
		p := load(t, config.Config{Target: c.target, ISR: []string{"tick"}}, text).Program
		assert.Equal(t, !c.computes, slices.ContainsFunc(p.Instrs[1:], func(i *ir.Instr) bool { return i.Op == ir.Unsupported }), c.statement)
		assert.Equal(t, c.computes, slices.Contains(p.Bodiless, "the assembly at main.c:1"), c.statement)
	}
}

func TestAComputedEnableCounts(t *testing.T) {
	const text = `enum { CAN_IRQn = 40 }; volatile int line; void CAN_IRQHandler(void) {}
		int main(void) { ((volatile unsigned *)0xE000E100)[line / 32] = 1 << line % 32; }`
	assert.Empty(t, load(t, config.Config{Target: "cortex-m3"}, text).Model.Remarks)
}

func TestWhichUnalignedAccessesComeInPieces(t *testing.T) {
	const text = `struct __attribute__((packed)) { char c; unsigned word; unsigned long long wide; unsigned field : 20; } s;
		unsigned input(void); void tick(void) { s.c = s.word + s.wide + s.field; }
		int main(void) { s.word = input();
			s.word = 5; }`
	for target, want := range map[string]map[string]int{
		"cortex-m0": {"2 s.word": 4, "2 s.wide": 8, "2 s.field": 3, "3 s.word": 4, "4 s.word": 4},
		"cortex-m4": {"2 s.wide": 2, "2 s.field": 3, "4 s.word": 4},
	} {
		loaded, err := platform.LoadText(t.Context(), config.Config{Target: target, ISR: []string{"tick"}}, "test.c", text)
		require.NoError(t, err)
		pieces := map[string]int{}
		for _, instr := range loaded.Program.Instrs[1:] {
			if site := loaded.Program.Sites[instr.Site]; instr.Before+instr.After > 0 {
				pieces[fmt.Sprint(site.Pos.Line, " ", site.Text)]++
			}
		}
		assert.Equal(t, want, pieces, target)
	}
}
