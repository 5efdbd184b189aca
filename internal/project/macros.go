package project

import (
	"cmp"
	"regexp"
	"strings"
)

// macros returns how the compiler's predefined macros differ from the target's under the command's
// flags: NAME=BODY for each that is defined, and -NAME for each that is not.
func (c *command) macros(target, optimization string) (list []string) {
	add := func(condition bool, macros string) {
		if condition {
			list = append(list, strings.Fields(macros)...)
		}
	}
	if target == "mcs51" || target == "stm8" {
		model := c.option("--model-")
		add(model != "", "-__SDCC_MODEL_SMALL -__SDCC_MODEL_MEDIUM __SDCC_MODEL_"+strings.ToUpper(model))
		add(c.has("--stack-auto"), "__SDCC_STACK_AUTO __SDCC_INT_LONG_REENT")
		add(c.has("--int-long-reent"), "__SDCC_INT_LONG_REENT")
		add(c.has("--xstack"), "__SDCC_USE_XSTACK")
		add(c.has("--fsigned-char"), "-__SDCC_CHAR_UNSIGNED")
	} else {
		add(optimization == "0", "-__OPTIMIZE__ __NO_INLINE__")
		add(optimization != "0" && optimization != "", "__OPTIMIZE__ -__NO_INLINE__")
		add(optimization == "s" || optimization == "z", "__OPTIMIZE_SIZE__")
		add(optimization == "fast" || c.has("-ffast-math"), "__FAST_MATH__")
	}
	standard := strings.TrimLeft(cmp.Or(c.option("-std="), c.option("--std")), "=-")
	version := versions[strings.TrimLeft(strings.TrimPrefix(standard, "iso9899:"), "cdgnsu")]
	add(version != "", "__STDC_VERSION__="+version)
	add(version == "0" || c.has("-ansi"), "-__STDC_VERSION__")
	add(version == "0" || c.has("-ansi") || c.has("-fgnu89-inline"), "-__GNUC_STDC_INLINE__ __GNUC_GNU_INLINE__")
	add(c.has("-ansi") || strings.HasPrefix(c.option("-std="), "c") || strings.HasPrefix(standard, "iso"), "__STRICT_ANSI__")
	add(c.has("-ffreestanding"), "__STDC_HOSTED__=0")
	add(c.has("-pthread"), "_REENTRANT")
	add(c.has("-fPIC") || c.has("-fPIE"), "__PIC__=2 __pic__=2")
	add(c.has("-fpic") || c.has("-fpie"), "__PIC__ __pic__")
	add(c.has("-fstack-protector"), "__SSP__")
	add(c.has("-fstack-protector-all"), "__SSP_ALL__=2")
	add(c.has("-fstack-protector-strong"), "__SSP_STRONG__=3")
	add(c.isA("c51", "cx51"), "__C51__=960 __CX51__=960")
	add(c.isA("icc"), "__IAR_SYSTEMS_ICC__=9 __VER__=9030001 __"+strings.ToUpper(c.compiler)+"__")
	add(c.isA("clang", "armclang"), "__clang__ __clang_major__=16 __clang_minor__=0 __clang_patchlevel__=0")
	switch family(target) {
	case "cortex":
		c.armMacros(target, add)
	case "riscv32":
		c.riscvMacros(add)
	}
	return list
}

// versions gives __STDC_VERSION__ by the year in -std, and 0 where there is none.
var versions = map[string]string{
	"89": "0", "90": "0", "1990": "0", "99": "199901L", "1999": "199901L", "11": "201112L", "2011": "201112L", "2x": "202000L", "23": "202000L",
}

func (c *command) armMacros(target string, add func(bool, string)) {
	cpu, fpu, abi := c.processor(), c.option("-mfpu="), c.option("-mfloat-abi=")
	hasUnit := fpu != "" && fpu != "none" && fpu != "softvfp" && fpu != "auto" || strings.Contains(cpu, ".fp")
	floats := abi == "hard" || abi == "softfp" && !strings.Contains(cpu, "+nofp") || abi == "" && hasUnit && c.isA("armcc", "armclang", "iccarm")
	double := strings.Contains(cpu, "fp.dp") && !strings.Contains(cpu, "nofp.dp")
	if hasUnit {
		double = double || fpu != "" && !strings.Contains(fpu, "sp")
	} else {
		double = double || (target == "cortex-m7" || target == "cortex-m55") && !strings.Contains(cpu, "nofp.dp")
	}
	add(floats, "-__SOFTFP__ __ARM_FEATURE_FMA __ARM_FP=4")
	add(floats && double, "__ARM_FP=14")
	add(floats && abi != "softfp", "-__ARM_PCS __ARM_PCS_VFP")
	add(floats && target == "cortex-m55" && !strings.Contains(cpu, "+nomve"), "__ARM_FEATURE_MVE=3")
	add(strings.Contains(cpu, "+nodsp") || strings.HasSuffix(cpu, "m.main"), "-__ARM_FEATURE_DSP -__ARM_FEATURE_SIMD32")
	add(c.has("-mcmse") || c.has("--cmse"), "__ARM_FEATURE_CMSE=3")
	add(c.has("-mno-unaligned-access"), "-__ARM_FEATURE_UNALIGNED")
	add(c.has("-mbig-endian"), "-__ARMEL__ -__THUMBEL__ __ARMEB__ __THUMBEB__ __ARM_BIG_ENDIAN")
	add(floats && c.isA("iccarm"), "__ARMVFP__=4")
	// These keywords of Arm's compilers only choose a calling convention, or promise what the body shows.
	add(c.isA("armcc", "armclang"), "__value_in_regs= __pure= __softfp=")
	if c.isA("armcc") {
		add(true, "__CC_ARM __ARMCC_VERSION=5060960 __TARGET_CPU_"+strings.ToUpper(strings.ReplaceAll(target, "-", "_")))
		add(floats, "__TARGET_FPU_VFP")
		add(strings.HasPrefix(target, "cortex-m0"), "__TARGET_ARCH_6S_M")
		add(target == "cortex-m3", "__TARGET_ARCH_7_M")
		add(target == "cortex-m4" || target == "cortex-m7", "__TARGET_ARCH_7E_M")
	}
	// CMSIS's header for this compiler calls its built-in functions, where the one for gcc has assembly.
	add(c.isA("armclang"), `__ARMCC_VERSION=6190004 __ARM_COMPAT_H __builtin_arm_nop=__NOP __builtin_arm_wfi=__wfi __builtin_arm_wfe=__wfe
		__builtin_arm_sev=__sev __builtin_arm_isb=__isb __builtin_arm_dsb=__dsb __builtin_arm_dmb=__dmb __builtin_arm_clrex=__clrex
		__builtin_arm_ldrex=__ldrex __builtin_arm_strex=__strex __builtin_arm_rbit=__rbit`)
}

// riscvExtensions gives the macros of each letter of -march, with the version that gcc 12 states.
var riscvExtensions = map[rune]string{
	'i': "__riscv_i=2001000", 'e': "-__riscv_i __riscv_e=1009000 __riscv_32e", 'm': "__riscv_m=2000000 __riscv_mul __riscv_div __riscv_muldiv",
	'a': "__riscv_a=2001000 __riscv_atomic", 'c': "__riscv_c=2000000 __riscv_compressed",
	'f': "__riscv_f=2002000 __riscv_flen=32 __riscv_fdiv __riscv_fsqrt __riscv_zicsr=2000000", 'd': "__riscv_d=2002000 __riscv_flen=64",
}

var riscvArchitecture = regexp.MustCompile(`^rv32([^_sxz]*)(.*)`)

func (c *command) riscvMacros(add func(bool, string)) {
	parts := riscvArchitecture.FindStringSubmatch(c.processor())
	if parts == nil {
		return
	}
	add(true, "__riscv_arch_test -__riscv_m -__riscv_mul -__riscv_div -__riscv_muldiv -__riscv_a -__riscv_atomic -__riscv_c -__riscv_compressed")
	for _, letter := range strings.Replace(parts[1], "g", "imafd", 1) {
		add(true, riscvExtensions[letter])
	}
	add(strings.Contains(parts[1], "g"), "__riscv_zifencei=2000000")
	for name := range strings.SplitSeq(parts[2], "_") {
		add(name != "", "__riscv_"+name+"=1000000")
		add(name == "zicsr" || name == "zifencei", "__riscv_"+name+"=2000000")
	}
	abi := c.option("-mabi=")
	add(abi == "ilp32e", "__riscv_abi_rve")
	add(true, "-__riscv_float_abi_soft __riscv_float_abi_"+cmp.Or(map[string]string{"ilp32f": "single", "ilp32d": "double"}[abi], "soft"))
	add(true, "-__riscv_cmodel_medlow __riscv_cmodel_"+cmp.Or(c.option("-mcmodel="), "medlow"))
}

// unmodelled lists the flags that change types or macros in a way that is not followed.
var unmodelled = []string{"-mint8", "-mlarge", "-fshort-double", "-undef", "-mms-bitfields", "-iprefix", "-iwithprefix", "-iwithprefixbefore"}
