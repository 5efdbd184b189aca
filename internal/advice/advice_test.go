package advice_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/testenv"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

func alarms(t *testing.T, c irqcheck.Config) []irqcheck.Finding {
	t.Helper()
	c.Causes = true
	r, err := irqcheck.Check(t.Context(), c)
	require.NoError(t, err)
	return slices.DeleteFunc(r.Findings, func(f irqcheck.Finding) bool { return !f.Fails(irqcheck.Warning) && !f.Open() })
}

func apply(t *testing.T, edits []irqcheck.Edit) {
	t.Helper()
	for _, e := range slices.Backward(textfile.Sorted(edits)) {
		text, err := os.ReadFile(e.File)
		require.NoError(t, err)
		lines := slices.Replace(slices.Collect(strings.Lines(string(text))), e.Line-1, e.Line-1+e.Lines, e.Text)
		require.NoError(t, os.WriteFile(e.File, []byte(strings.Join(lines, "")), 0o600))
	}
}

var bytewise = irqcheck.Config{Files: []string{"a.c"}, ISR: []string{"isr:1:2"}, AtomicBytes: 1}

func TestTheRegionIsTheSmallestThatCanBeWritten(t *testing.T) {
	const head = "volatile char n, out; volatile short wide;\nvoid isr(void) { n++; wide++; }\n"
	for name, c := range map[string]struct{ body, want string }{
		"statement":   {"void main(void) {\n\tout = 1;\n\tn++; // count\n}\n", "void main(void) {\n\tout = 1;\n\t<\n\tn++; // count\n\t>\n}\n"},
		"statements":  {"void main(void) {\n\tchar v = n;\n\tn = v + 1;\n\tout = v;\n}\n", "void main(void) {\n\t<\n\tchar v = n;\n\tn = v + 1;\n\t>\n\tout = v;\n}\n"},
		"bare branch": {"void main(void) { if (!out) n++; else out = 2; }\n", "void main(void) { if (!out) { < n++; > } else out = 2; }\n"},
		"case":        {"void main(void) { switch (out) { case 0: n++; break; } }\n", "void main(void) { switch (out) { case 0: { < n++; > } break; } }\n"},
		"comment":     {"void main(void) {\n\tn++; /* a\n\tb */\n}\n", "void main(void) {\n\t<\n\tn++; > /* a\n\tb */\n}\n"},
		"line ends":   {"void main(void) {\r\n\tn++; // \xB2\xE2\r\n}\r\n", "void main(void) {\r\n\t<\n\tn++; // \xB2\xE2\r\n\t>\n}\r\n"},
		"condition": {
			"void main(void) {\n\tif (wide > 300)\n\t\treturn;\n\tout = 1;\n}\n",
			"void main(void) {\n\tint irq_value;\n\t<\n\tirq_value = !!(wide > 300);\n\t>\n\tif (irq_value)\n\t\treturn;\n\tout = 1;\n}\n",
		},
		"result": {
			"static unsigned short now(void) { return wide; }\nvoid main(void) { out = now() > 300; }\n",
			"static unsigned short now(void) { unsigned short irq_value; < irq_value = wide; > return irq_value; }\nvoid main(void) { out = now() > 300; }\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.InDirectory(t, map[string]string{"a.c": head + c.body})
			found := alarms(t, bytewise)
			require.Len(t, found, 1)
			require.NotNil(t, found[0].Fix, found[0].Advice)
			assert.True(t, found[0].Fix.Checked, found[0].Fix.Provided)
			apply(t, found[0].Fix.Edits)
			text, err := os.ReadFile("a.c")
			require.NoError(t, err)
			assert.Equal(t, head+c.want, strings.NewReplacer("disable_isr(2);", "<", "enable_isr(2);", ">").Replace(string(text)))
			assert.Empty(t, alarms(t, bytewise))
		})
	}
}

func TestWhatCannotBeASectionGetsNoFix(t *testing.T) {
	for name, body := range map[string]string{
		"early return": "void main(void) { char v = n; if (out) return; n = v + 1; }",
		"directive":    "void main(void) { char v = n;\n#if 1\nn = v + 1;\n#endif\n}",
		"long call":    "void wait(void) { while (out) {} } void main(void) { char v = n; wait(); n = v + 1; }",
	} {
		t.Run(name, func(t *testing.T) {
			testenv.InDirectory(t, map[string]string{"a.c": "volatile char n, out; void isr(void) { n++; }\n" + body})
			f := alarms(t, bytewise)[0]
			assert.Nil(t, f.Fix)
			assert.Contains(t, f.Advice, "no short stretch of one function")
		})
	}
}

func TestAFixThatBreaksSomethingIsNotChecked(t *testing.T) {
	testenv.InDirectory(t, map[string]string{"a.c": `volatile char n, m; void isr(void) { n++; m++; }
		void count(void) {
			n++;
		}
		void main(void) { count(); disable_isr(2); count(); m++; enable_isr(2); }`})
	fix := alarms(t, bytewise)[0].Fix
	assert.False(t, fix.Checked || fix.Ends)
	assert.Contains(t, fix.Status(), "the new ")
}

func TestAFixSaysWhatItLeavesOfItsCause(t *testing.T) {
	testenv.InDirectory(t, map[string]string{"a.c": `volatile char n, out; void isr(void) { n++; }
		void other(void) { char v = n; if (out) return;
			n = v + 1; }
		void main(void) { n++; other(); }`})
	fix := alarms(t, bytewise)[0].Fix
	require.NotNil(t, fix)
	assert.False(t, fix.Checked)
	assert.Equal(t, "ends this race, and nothing new appears; the cause is gone only if its other races do no harm (a.c:2)", fix.Status())
}

func TestTheProjectsOwnIdiomComesFirst(t *testing.T) {
	testenv.InDirectory(t, map[string]string{"a.c": `volatile char n, m; void isr(void) { n++; m++; }
		#define EnterCritical() disable_isr(2)
		#define ExitCritical() enable_isr(2)
		void main(void) { EnterCritical(); m++; ExitCritical(); n++; }`})
	f := alarms(t, bytewise)[0]
	assert.Equal(t, "keep isr out of line 4: put `EnterCritical();` before and `ExitCritical();` after", f.Advice)
	assert.True(t, f.Fix.Checked)
}

func TestASectionUsesOnlyNamesThatTheUnitHas(t *testing.T) {
	for name, c := range map[string]struct{ header, own, want string }{
		"comment":     {header: "/* call __get_PRIMASK() */", own: "// __get_PRIMASK();", want: "mrs %0, primask"},
		"dead branch": {header: "#if 0\nunsigned __get_PRIMASK(void);\n#endif", want: "mrs %0, primask"},
		"dead use":    {own: "#ifdef RTOS\nvoid f(void) { EnterCritical(); ExitCritical(); }\n#endif", want: "mrs %0, primask"},
		"declaration": {header: "unsigned __get_PRIMASK(void);", want: "__get_PRIMASK()"},
		"macro":       {header: "#define __get_PRIMASK() 0", want: "__get_PRIMASK()"},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.InDirectory(t, map[string]string{"a.h": c.header + "\n", "a.c": "#include \"a.h\"\n" + c.own + `
				volatile char n; void SysTick_Handler(void) { n++; }
				void main(void) { *(volatile unsigned *)0xE000E010 = 7; n++; }`})
			assert.Contains(t, alarms(t, irqcheck.Config{Files: []string{"a.c"}, Target: "cortex-m3"})[0].Advice, c.want)
		})
	}
}

func TestVendorCodeIsGuardedAtTheUsersCall(t *testing.T) {
	testenv.InDirectory(t, map[string]string{
		"vendor/lib.c": "volatile char n; void isr(void) { n++; } void count(void) { n++; }",
		"a.c":          "void count(void);\nvoid main(void) {\n\tcount();\n}\n",
	})
	c := bytewise
	c.Files = []string{"a.c", "vendor/lib.c"}
	f := alarms(t, c)[0]
	assert.Contains(t, f.Advice, "line 3 of a.c")
	assert.True(t, f.Fix.Checked)
	assert.NotContains(t, f.Fix.Diff, "vendor")
}

// Whatever is called checked must compile, and must pass once it is really applied.
func TestRandomFixesCompileAndPass(t *testing.T) {
	updates := []string{"$++;", "$ |= 4;", "$ = $ - 3;", "{ unsigned char v = $; $ = v + 2; }", "if ($ > 5) $ -= 5;"}
	places := []string{"@", "@ /* note */", "if (mode) @", "if (mode) mode = 0;\n\telse @", "switch (mode) {\n\tcase 0:\n\t@\n\tbreak;\n\t}", "do @ while (0);"}
	for _, chip := range []struct {
		config         irqcheck.Config
		head, start    string
		compile, flags string
	}{
		{irqcheck.Config{Target: "avr", MCU: "atmega328p"}, "#include <avr/interrupt.h>\nISR(INT0_vect)", "EIMSK = 1; sei();", "avr-gcc", "-mmcu=atmega328p -Werror"},
		{irqcheck.Config{Target: "avr", MCU: "atmega328p"}, "#include <avr/interrupt.h>\n#include <util/atomic.h>\nISR(INT0_vect)", "EIMSK = 1; sei();", "avr-gcc", "-mmcu=atmega328p -std=gnu99 -Werror"},
		{irqcheck.Config{Target: "cortex-m3"}, "void NMI(void); void SysTick_Handler(void)", "*(volatile unsigned *)0xE000E010 = 7;", "arm-none-eabi-gcc", "-mcpu=cortex-m3 -mthumb -Werror"},
		{irqcheck.Config{Target: "mcs51"}, "#include <8051.h>\nvoid tick(void) __interrupt(1)", "ET0 = 1; EA = 1;", "sdcc", "-mmcs51"},
		{irqcheck.Config{Target: "riscv32"}, "__attribute__((interrupt)) void trap(void)", `__asm__ volatile("csrw mtvec, %0; csrs mie, %1; csrsi mstatus, 8" : : "r"(trap), "r"(0x80));`, "riscv64-unknown-elf-gcc", "-march=rv32i_zicsr -mabi=ilp32 -Werror"},
	} {
		t.Run(chip.compile, func(t *testing.T) {
			testenv.Need(t, chip.compile, "patch")
			for seed := range uint64(8) {
				r := rand.New(rand.NewPCG(seed, 0))
				var body strings.Builder
				for _, variable := range []string{"a", "b", "a"} {
					update := strings.ReplaceAll(updates[r.IntN(len(updates))], "$", variable)
					fmt.Fprintf(&body, "\t%s\n", strings.ReplaceAll(places[r.IntN(len(places))], "@", update))
				}
				text := fmt.Sprintf("volatile unsigned char a, b, mode;\n%s { a += 7; b += 7; mode = !mode; }\nint main(void) {\n\t%s\n\tfor (;;) {\n%s\t}\n}\n", chip.head, chip.start, &body)
				testenv.InDirectory(t, map[string]string{"a.c": text})
				c := chip.config
				c.Files = []string{"a.c"}
				var edits []irqcheck.Edit
				var fixed []string
				for _, f := range alarms(t, c) {
					if f.Fix != nil && f.Fix.Checked {
						edits, fixed = append(edits, f.Fix.Edits...), append(fixed, f.Cause)
					}
				}
				require.NotEmpty(t, fixed, text)
				diff, err := textfile.Differ{}.Diff(edits)
				require.NoError(t, err)
				patch := exec.CommandContext(t.Context(), "patch", "-p1")
				patch.Stdin = strings.NewReader(diff)
				require.NoError(t, patch.Run(), diff)
				out, err := exec.CommandContext(t.Context(), chip.compile, append(strings.Fields(chip.flags), "-c", "a.c")...).CombinedOutput()
				require.NoError(t, err, "%s%s", out, diff)
				for _, f := range alarms(t, c) {
					assert.NotContains(t, fixed, f.Cause, diff)
				}
			}
		})
	}
}
