package project

import (
	"cmp"
	"maps"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/testenv"
	"github.com/irqcheck/irqcheck/target"
)

// Each macro that a flag changes must change as it does in the compiler itself.
func TestMacrosAgreeWithTheCompilers(t *testing.T) {
	watched := regexp.MustCompile(`^__(ARM_(FP|PCS|PCS_VFP|FEATURE_(FMA|DSP|SIMD32|CMSE|UNALIGNED|MVE)|BIG_ENDIAN)|SOFTFP__|OPTIMIZE\w*|NO_INLINE__|` +
		`STRICT_ANSI__|STDC_(VERSION|HOSTED)__|PIC__|SSP\w*|riscv_\w+|SDCC_(MODEL_\w+|STACK_AUTO|INT_LONG_REENT|USE_XSTACK|CHAR_UNSIGNED))$`)
	for base, variants := range map[string][]string{
		"arm-none-eabi-gcc -mthumb -mcpu=cortex-m4": {
			"-mfloat-abi=hard", "-mfloat-abi=softfp -mfpu=fpv4-sp-d16", "-mfloat-abi=soft -mfpu=fpv4-sp-d16", "-O", "-Os", "-Og", "-O3 -O0",
			"-std=c99", "-std=gnu11", "-ansi", "-std=gnu89", "-std=c2x", "-ffreestanding", "-fPIC", "-fstack-protector-strong",
			"-mno-unaligned-access", "-mbig-endian", "-Wp,-D__ARM_FP=6,-U__SOFTFP__",
		},
		"arm-none-eabi-gcc -mthumb -mcpu=cortex-m7":  {"-mfloat-abi=hard", "-mfloat-abi=hard -mfpu=fpv5-sp-d16", "-mfloat-abi=hard -mfpu=fpv5-d16"},
		"arm-none-eabi-gcc -mthumb -mcpu=cortex-m33": {"-mfloat-abi=hard -mcmse", "-mcpu=cortex-m33+nodsp"},
		"arm-none-eabi-gcc -mthumb -mcpu=cortex-m55": {"-mfloat-abi=hard"},
		"riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32": {
			"-march=rv32ec_zicsr -mabi=ilp32e", "-march=rv32imafc -mabi=ilp32f", "-march=rv32gc_zba -mabi=ilp32d", "-mcmodel=medany",
		},
		"sdcc -mmcs51": {"--model-large", "--stack-auto", "--xstack", "--fsigned-char", "--std-c99"},
	} {
		t.Run(base, func(t *testing.T) {
			testenv.Need(t, strings.Fields(base)[0])
			t.Chdir(t.TempDir())
			write(t, "a.c", "")
			before := compilerMacros(t, base)
			for _, flags := range variants {
				want, got := compilerMacros(t, base+" "+flags), ourMacros(t, base+" "+flags, before)
				for _, macros := range []map[string]string{want, got} {
					for name := range macros {
						if watched.MatchString(name) {
							assert.Equal(t, want[name], got[name], "%s with %s", name, flags)
						}
					}
				}
			}
		})
	}
}

func compilerMacros(t *testing.T, command string) map[string]string {
	words := strings.Fields(command + " -dM -E a.c")
	out, err := exec.CommandContext(t.Context(), words[0], words[1:]...).Output()
	require.NoError(t, err, command)
	macros := map[string]string{}
	for line := range strings.Lines(string(out)) {
		name, body, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "#define ")), " ")
		macros[name] = body
	}
	return macros
}

// ourMacros lays the options of the resolved file over the macros of the bare target.
func ourMacros(t *testing.T, command string, bare map[string]string) map[string]string {
	writeDatabase(t, ".", entry{File: "a.c", Command: command})
	_, files, err := Resolve(config.Config{Files: []string{databaseName}})
	require.NoError(t, err)
	macros := maps.Clone(bare)
	for _, definition := range files.C[0].Define {
		name, body, _ := strings.Cut(definition, "=")
		macros[name] = cmp.Or(body, "1")
	}
	for _, name := range files.C[0].Undefine {
		delete(macros, name)
	}
	return macros
}

func TestEveryDeviceHasATarget(t *testing.T) {
	for _, d := range devices {
		assert.Contains(t, target.Names(), d.target)
	}
	for part, want := range map[string]string{
		"STM32F103C8": "cortex-m3", "STM32G071RBTx": "cortex-m0plus", "STM32WBA52": "cortex-m33", "STM32WB55": "cortex-m4", "ATSAMD51J19A": "cortex-m4",
		"ATSAMD21G18A": "cortex-m0plus", "ATmega328P": "avr", "AT89C52": "mcs51", "CH32V003": "riscv32", "CH32F103": "cortex-m3", "PIC18F452": "",
	} {
		assert.Equal(t, want, targetOf(part), part)
	}
}
