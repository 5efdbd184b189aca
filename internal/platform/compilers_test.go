package platform_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/simplify"
	"github.com/irqcheck/irqcheck/internal/testenv"
	"github.com/irqcheck/irqcheck/ir"
)

const statementsPerBatch = 150

// An emitter is a compiler, with the places on which its statements work. Their names start with p_.
type emitter struct {
	target, command string
	levels          []string
	prelude         string
	statement       func(r *rand.Rand) string
	// access matches an instruction that reads or writes one of the places.
	access string
}

// update returns a random change of one of some places, in any spelling.
func update(places ...string) func(*rand.Rand) string {
	return func(r *rand.Rand) string {
		x, n := pick(r, places...), r.IntN(8)
		k := pick(r, fmt.Sprintf("(1 << %d)", n), fmt.Sprintf("(1 << %d)", n), fmt.Sprint(1+r.IntN(254)), "(1 << pin)", "byte", "word", "(1 << byte)", "(byte & 3)", "(byte + 1)", "0x1234")
		if strings.Contains(x, ".") {
			return fmt.Sprintf("%s%s", x, pick(r, " = 0", " = 1", " = byte", " ^= 1", " |= 1"))
		}
		return strings.NewReplacer("X", x, "K", k).Replace(pick(r, "X |= K", "X &= ~K", "X ^= K", "X &= K", "X = X | K", "X = K | X", "X = X & ~K",
			"X = X ^ K", "X = (X & ~K) | K", "X++", "--X", "X += 1", "X = X + 1", "X -= K", "X = K", "word = X", "word = X & K", "byte = X >> 3", "X <<= 1",
			"if (X) byte = 1", "if (X == K) byte = 1", "if (X > K) byte = 1", "word = X + 2"))
	}
}

func copies(r *rand.Rand) string {
	return strings.ReplaceAll(pick(r, "p_#0 = p_#1", "p_#1 = p_#0", "p_#0.x = p_#1.y"), "#", pick(r, "a", "b", "c", "d", "e"))
}

const (
	operands = "unsigned char byte; unsigned word; static const unsigned char pin = 3;\n"
	records  = `#define PAIR(name, type, align) struct __attribute__((aligned(align))) name { type x, y; }; volatile struct name p_##name##0; struct name p_##name##1;
PAIR(a, short, 4) PAIR(b, short, 2) PAIR(c, char, 2) PAIR(d, char, 1) PAIR(e, int, 8)
`
	variables = "unsigned char p_plain; volatile unsigned char p_volatile; volatile signed char p_signed; unsigned p_word; volatile unsigned p_shared;\n"
)

var emitters = []emitter{
	{"avr", "avr-gcc -mmcu=atmega328p -S", []string{"0", "g", "1", "s", "2"},
		operands + variables + "#define p_low (*(volatile unsigned char *)0x25)\n#define p_high (*(volatile unsigned char *)0x45)\n" +
			"#define p_bits (*(volatile struct { unsigned char a:1, b:2, c:1; } *)0x25)\n",
		update("p_low", "p_low", "p_low", "p_high", "p_volatile", "p_bits.a", "p_bits.b", "p_bits.c"), `\t(in|out|sbi[cs]?|cbi)\s.*0x2?5\b|\t(lds|sts) .*p_|\t(ld|st) .*\b[XZ]\b`},
	{"mcs51", "sdcc -mmcs51 -S", []string{""},
		operands + variables + "__sfr __at(0x90) p_port; __sfr __at(0x8E) p_sfr; volatile __xdata unsigned char p_far; volatile __idata unsigned char p_high;\n",
		update("p_port", "p_sfr", "p_plain", "p_volatile", "p_far", "p_high"), `[^#]_p_|\tmovx|@r[01]`},
	{"stm8", "sdcc -mstm8 -S", []string{""},
		operands + variables + "#define p_port (*(volatile unsigned char *)0x5005)\n",
		update("p_port", "p_plain", "p_volatile", "p_signed", "p_word", "p_shared"), `[^#(]\(?_p_|[^#]0x5005|\([xy]\)`},
	{"cortex-m3", "arm-none-eabi-gcc -mcpu=cortex-m3 -S", []string{"0", "g", "s", "2"}, records, copies, `\t(ldr|str|ldm|stm)\w*\t.*(\[r[0-6]|, \{)`},
	{"cortex-m0plus", "arm-none-eabi-gcc -mcpu=cortex-m0plus -S", []string{"g", "s", "2"}, records, copies, `\t(ldr|str|ldm|stm)\w*\t.*(\[r[0-6]|, \{)`},
	{"riscv32", "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -S", []string{"g", "s", "2"}, records, copies, `\t[ls][bhw]u?\t.*\([at]\d\)`},
}

// TestStatementsSplitWhereverCompilersSplitThem counts the indivisible accesses of random statements. With fewer than
// the compiler makes, a race could be missed. With more, it is a false alarm, so most must be equal.
func TestStatementsSplitWhereverCompilersSplitThem(t *testing.T) {
	for _, e := range emitters {
		t.Run(e.target, func(t *testing.T) {
			testenv.Need(t, strings.Fields(e.command)[0])
			t.Chdir(t.TempDir())
			equal, all := 0, 0
			for seed := range uint64(*batches) {
				r := rand.New(rand.NewPCG(seed, 15))
				text, calls, statements := e.prelude, "", make([]string, statementsPerBatch)
				for i := range statements {
					statements[i] = e.statement(r)
					text, calls = text+fmt.Sprintf("void f%d(void) { %s; }\n", i, statements[i]), calls+fmt.Sprintf("f%d();", i)
				}
				for _, level := range e.levels {
					emitted, modelled := e.emit(t, text, level), e.model(t, text+"void tick(void) {} int main(void) {"+calls+"}", level)
					for i, statement := range statements {
						name := fmt.Sprint("f", i)
						count := len(regexp.MustCompile(`(?m)^.*(`+e.access+`).*$`).FindAllString(emitted[name], -1))
						// SDCC may shift in the destination itself, which then shows values in between.
						if !regexp.MustCompile(`\t(sll|srl|sra)\t_p_`).MatchString(emitted[name]) {
							assert.GreaterOrEqual(t, modelled[name], count, "%s at -O%s:%s", statement, level, emitted[name])
						}
						if all++; modelled[name] == count {
							equal++
						}
					}
				}
			}
			t.Logf("%d of %d are equal", equal, all)
			assert.Greater(t, 2*equal, all)
		})
	}
}

// emit returns the assembly of each function.
func (e *emitter) emit(t *testing.T, text, level string) map[string]string {
	require.NoError(t, os.WriteFile("all.c", []byte(text), 0o600))
	if level != "" {
		level = " -fno-ipa-icf -O" + level
	}
	command(t, e.command+level+" all.c -o all.s")
	assembly, err := os.ReadFile("all.s")
	require.NoError(t, err)
	functions, name, label := map[string]string{}, "", regexp.MustCompile(`^_?(\w+):`)
	for line := range strings.Lines(string(assembly)) {
		line, _, _ = strings.Cut(strings.TrimRight(line, "\n"), ";")
		if m := label.FindStringSubmatch(line); m != nil {
			name = m[1]
		} else if strings.HasPrefix(line, "\t") && !strings.HasPrefix(line, "\t.") {
			functions[name] += "\n" + line
		}
	}
	return functions
}

// model returns how many indivisible accesses to the places each function makes.
func (e *emitter) model(t *testing.T, text, level string) map[string]int {
	loaded, err := platform.LoadTextWith(t.Context(), config.Config{Target: e.target, Optimize: level, ISR: []string{"tick"}}, "all.c", text, simplify.Options{NoInlining: true})
	require.NoError(t, err)
	counts := map[string]int{}
	for _, f := range loaded.Program.Functions {
		inSection := false
		for instr := range f.Instructions() {
			switch {
			case instr.Op == ir.AtomicBegin || instr.Op == ir.AtomicEnd:
				if inSection = !inSection; inSection {
					counts[f.Name]++
				}
			case instr.Op.IsAccess() && !inSection && strings.Contains(loaded.Program.Sites[instr.Site].Text, "p_"):
				counts[f.Name]++
			}
		}
	}
	return counts
}

// TestHelpersAreThoseThatSDCCCalls has each random statement run in main and in a handler.
func TestHelpersAreThoseThatSDCCCalls(t *testing.T) {
	testenv.Need(t, "sdcc")
	t.Chdir(t.TempDir())
	const prelude = "volatile unsigned char u8; volatile signed char s8; volatile unsigned u16; volatile int s16; volatile unsigned long u32; volatile long s32;\n"
	e, names, equal := emitter{command: "sdcc -mmcs51 -S"}, []string{"u8", "s8", "u16", "s16", "u32", "s32"}, 0
	for seed := range uint64(*batches) {
		r := rand.New(rand.NewPCG(seed, 16))
		text, calls, statements := prelude, "", make([]string, statementsPerBatch)
		for i := range statements {
			statements[i] = fmt.Sprint(pick(r, names...), " = ", pick(r, append(names, "(u8 + 1)", "u8")...), pick(r, " * ", " / ", " % "), pick(r, append(names, "4", "10", "1000")...))
			text, calls = text+fmt.Sprintf("void f%d(void) { %s; }\n", i, statements[i]), calls+fmt.Sprintf("f%d();", i)
		}
		emitted := e.emit(t, text, "")
		loaded, err := platform.LoadTextWith(t.Context(), config.Config{Target: "mcs51"}, "all.c",
			text+"void tick(void) __interrupt(1) {"+calls+"} void main(void) {"+calls+"}", simplify.Options{NoInlining: true})
		require.NoError(t, err)
		modelled := map[string]bool{}
		for _, instr := range loaded.Program.Instrs[1:] {
			modelled[instr.Block.Func.Name] = modelled[instr.Block.Func.Name] || loaded.Program.Sites[instr.Site].Scratch
		}
		for i, statement := range statements {
			name := fmt.Sprint("f", i)
			called := strings.Contains(emitted[name], "_PARM_2")
			if assert.True(t, modelled[name] || !called, "%s:%s", statement, emitted[name]) && modelled[name] == called {
				equal++
			}
		}
	}
	t.Logf("%d of %d are equal", equal, *batches*statementsPerBatch)
	assert.Greater(t, equal, *batches*statementsPerBatch*9/10)
}

// TestEnableBitsOfEachClassicAVR compares what is read from each of avr-libc's headers with what the compiler makes of it.
func TestEnableBitsOfEachClassicAVR(t *testing.T) {
	testenv.Need(t, "avr-gcc")
	t.Chdir(t.TempDir())
	parts := regexp.MustCompile(`\bat(mega|tiny|90)\w+`).FindAllString(command(t, "avr-gcc --target-help"), -1)
	rand.New(rand.NewPCG(1, 17)).Shuffle(len(parts), reflect.Swapper(parts))
	known, all := 0, 0
	for _, mcu := range parts[:min(len(parts), 8**batches)] {
		require.NoError(t, os.WriteFile("io.c", []byte("#include <avr/interrupt.h>\n"), 0o600))
		macros, err := exec.Command("avr-gcc", "-mmcu="+mcu, "-E", "-dM", "io.c").Output()
		text := "#include <avr/interrupt.h>\nint main(void) {}\n"
		for _, m := range regexp.MustCompile(`_VECTOR ?\((\d+)\)`).FindAllStringSubmatch(string(macros), -1) {
			if handler := "ISR(_VECTOR(" + m[1] + ")) {}\n"; !strings.Contains(text, handler) {
				text += handler
			}
		}
		if err != nil || !strings.Contains(text, "ISR") {
			continue // it has no C library
		}
		loaded, checks := load(t, config.Config{Target: "avr", MCU: mcu}, text), "#define _SFR_ASM_COMPAT 1\n#include <avr/io.h>\n"
		for _, h := range loaded.Program.Controller.Handlers {
			if all++; len(h.Gates) > 1 {
				gate, register := h.Gates[1], loaded.Program.Controller.Bytes[h.Gates[1].Address]
				assert.NotZero(t, register.Control&gate.Mask, "%s of %s", gate.Name, mcu)
				known, checks = known+1, checks+fmt.Sprintf("_Static_assert(%s == %d && 1 << %s == %d, %q);\n", register.Name, gate.Address, gate.Name, gate.Mask, h.Func.Name)
			}
		}
		require.NoError(t, os.WriteFile("io.c", []byte(checks), 0o600))
		command(t, "avr-gcc -fsyntax-only io.c -mmcu="+mcu)
	}
	t.Logf("%d of %d vectors have a known enable bit", known, all)
	assert.Greater(t, 3*known, 2*all)
}
